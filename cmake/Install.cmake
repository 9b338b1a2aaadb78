# What `cmake --install` puts in place, and the .deb and the tarball that CPack makes of it.
include(GNUInstallDirs)

install(TARGETS lehmer)
install(PROGRAMS ${PROJECT_BINARY_DIR}/CUDALucas${CMAKE_EXECUTABLE_SUFFIX} TYPE BIN)
install(FILES deploy/CUDALucas.ini DESTINATION ${CMAKE_INSTALL_DATADIR}/lehmer)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# What the manual links to.
install(DIRECTORY deploy fft_sizes selftest TYPE DOC
  FILES_MATCHING REGEX "\\.(md|tsv|ini|service|sbatch)$")
if(WIN32)
  return()
endif()

# The notices of the libraries that are compiled in, from where Debian keeps them.
set(licenses ${CMAKE_INSTALL_DOCDIR}/licenses)
foreach(package libcli11-dev libfmt-dev libspdlog-dev libutf8proc-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package} DESTINATION ${licenses} OPTIONAL)
endforeach()

# cuFFT comes with the CUDA Toolkit, not with the driver, and without it the program would not even
# start. So it gets a copy of its own.
if(LEHMER_CUDA)
  file(GLOB cufft ${CUDA_cufft_LIBRARY}.*)
  install(FILES ${cufft} DESTINATION lib/lehmer)
  install(FILES ${CUDAToolkit_BIN_DIR}/../EULA.txt RENAME cuda DESTINATION ${licenses} OPTIONAL)
endif()
# One path for both trees: CMake makes room for a second with empty entries, which the loader takes
# for the current folder.
set_target_properties(lehmer PROPERTIES
  INSTALL_RPATH $ORIGIN/../lib/lehmer INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

install(FILES deploy/lehmer.service DESTINATION lib/systemd/system)
install(PROGRAMS deploy/lehmer.sbatch DESTINATION ${CMAKE_INSTALL_DATADIR}/lehmer)

set(made ${PROJECT_BINARY_DIR}/generated)
file(CREATE_LINK lehmer ${made}/CUDALucas SYMBOLIC)
file(CREATE_LINK lehmer.1.gz ${made}/CUDALucas.1.gz SYMBOLIC)

set(completions ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES deploy/completion.bash RENAME lehmer DESTINATION ${completions})
install(FILES ${made}/CUDALucas DESTINATION ${completions})

# Made from --help, and only now, so that a plain build needs no help2man. The old one may be root's.
install(CODE "
  file(REMOVE [[${made}/lehmer.1.gz]])
  execute_process(
    COMMAND help2man --no-info --include [[${PROJECT_SOURCE_DIR}/deploy/lehmer.h2m]]
            [[$<TARGET_FILE:lehmer>]]
    COMMAND gzip -9n
    OUTPUT_FILE [[${made}/lehmer.1.gz]] COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${made}/lehmer.1.gz ${made}/CUDALucas.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The lehmer authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Mersenne prime tester for NVIDIA GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Runs Lucas-Lehmer tests, and PRP tests with proofs, for GIMPS. It takes
the flags, ini file and checkpoints of CUDALucas. Without an NVIDIA driver
it runs on the CPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
