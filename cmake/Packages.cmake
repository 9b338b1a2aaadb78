# What CPack makes of the installed files: the zip on Windows, and elsewhere the tarball and the .deb.
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Mersenne prime tester for NVIDIA GPUs")
# The program alone. A library would bring a second copy of every kernel.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} lehmer Unspecified /)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
  set(CPACK_SYSTEM_NAME windows-x64)
  include(CPack)
  return()
endif()

set(LEHMER_MAINTAINER "The lehmer authors" CACHE STRING "Of the .deb. Debian wants: Name <address>")

# Debian wants these two under its own names.
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${made}/changelog "lehmer (${PROJECT_VERSION}) unstable; urgency=medium\n\n"
  "  * See CHANGELOG.md.\n\n -- ${LEHMER_MAINTAINER}  ${now}\n")
execute_process(COMMAND gzip -9nf ${made}/changelog COMMAND_ERROR_IS_FATAL ANY)
file(READ LICENSE license)
file(WRITE ${made}/copyright "${license}\nThe program also contains NVIDIA's CUDA runtime and other "
  "libraries, under the\nterms in the folder licenses/ beside this file.\n")
install(FILES ${made}/changelog.gz ${made}/copyright TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT ${LEHMER_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION "Runs Lucas-Lehmer tests, PRP tests with proofs, and P-1 factoring for GIMPS.
It takes the flags, ini file and checkpoints of CUDALucas. Without an NVIDIA
driver it runs on the CPU.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, python3 (>= 3.10), python3-requests")
include(CPack)
