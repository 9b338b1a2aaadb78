# What `cmake --install` puts in place. Packages.cmake makes the downloads of it.
include(GNUInstallDirs)

set(data ${CMAKE_INSTALL_DATADIR}/lehmer)
install(TARGETS lehmer)
install(PROGRAMS ${PROJECT_BINARY_DIR}/CUDALucas${CMAKE_EXECUTABLE_SUFFIX} TYPE BIN)
install(PROGRAMS deploy/lehmer-gimps RENAME lehmer-gimps$<$<BOOL:${WIN32}>:.py> TYPE BIN)
install(DIRECTORY deploy/lehmer_gimps DESTINATION ${data} PATTERN __pycache__ EXCLUDE)
install(FILES deploy/CUDALucas.ini DESTINATION ${data})
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# What the manual links to.
install(DIRECTORY deploy fft_sizes selftest TYPE DOC
  FILES_MATCHING REGEX "(\\.(md|tsv|ini|service|sbatch|ipynb|patch)|Dockerfile)$"
  PATTERN lehmer_gimps EXCLUDE)

# The notices of the libraries that go with the program. A download must have them all.
set(licenses ${CMAKE_INSTALL_DOCDIR}/licenses)
function(install_license file name)
  if(LEHMER_FOR_DOWNLOAD AND NOT EXISTS ${file})
    message(FATAL_ERROR "A download needs the licence of ${name}, and ${file} is missing")
  endif()
  install(FILES ${file} RENAME ${name} DESTINATION ${licenses} OPTIONAL)
  if(SKBUILD)
    install(FILES ${file} RENAME ${name} DESTINATION ${SKBUILD_METADATA_DIR}/licenses OPTIONAL
      COMPONENT wheel)
  endif()
endfunction()
if(LEHMER_CUDA)
  set(LEHMER_CUDA_LICENSE ${CUDAToolkit_BIN_DIR}/../EULA.txt CACHE FILEPATH "NVIDIA's licence text")
  install_license(${LEHMER_CUDA_LICENSE} cuda)
endif()

if(WIN32)
  foreach(port cli11 fmt gmp nlohmann-json openssl spdlog utf8proc zlib)
    install_license(${VCPKG_INSTALLED_DIR}/${VCPKG_TARGET_TRIPLET}/share/${port}/copyright ${port})
  endforeach()
  include(InstallRequiredSystemLibraries)
  include(cmake/Packages.cmake)
  return()
endif()

foreach(package libcli11-dev libfmt-dev libspdlog-dev libutf8proc-dev nlohmann-json3-dev)
  install_license(/usr/share/doc/${package}/copyright ${package})
endforeach()

# A cuFFT may be put in lib/lehmer.
# One path for both trees: CMake makes room for a second with empty entries, which the loader takes
# for the current folder.
set_target_properties(lehmer PROPERTIES
  INSTALL_RPATH $ORIGIN/../lib/lehmer INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)

install(FILES deploy/lehmer.service DESTINATION lib/systemd/system)
install(PROGRAMS deploy/lehmer.sbatch DESTINATION ${data})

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

include(cmake/Packages.cmake)
