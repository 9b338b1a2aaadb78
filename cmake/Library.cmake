# liblehmer, its bindings, and what `cmake --install` puts in place for them.
if(WIN32)
  return()
endif()
option(LEHMER_PYTHON "Build the Python package, which needs nanobind" OFF)
option(LEHMER_OCTAVE "Build the Octave package, which needs Octave's headers" OFF)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The program's own objects go into the library. The flag lets them inline as in a program.
foreach(part lehmer_base lehmer_host lehmer_gpu)
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${part} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
endforeach()

# The rest of src/library/ is in lehmer_host, where it shares the compiling of its headers. One
# function of each file that has any brings it in.
add_library(lehmer_library SHARED src/library/version.cpp)
target_link_libraries(lehmer_library PRIVATE lehmer_host lehmer_gpu)
target_link_options(lehmer_library PRIVATE
  LINKER:-u,lehmer_devices,-u,lehmer_last_error,-u,lehmer_ring_new)
target_include_directories(lehmer_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# It is never unloaded, since the CUDA runtime inside it, or a thread in a hung GPU, may still run.
set(exports ${PROJECT_SOURCE_DIR}/src/library/exports.map)
target_link_options(lehmer_library PRIVATE
  LINKER:--version-script=${exports} LINKER:--no-undefined LINKER:-z,nodelete)
# The paths are where the program has its cuFFT, seen from the library.
file(RELATIVE_PATH to_private /${CMAKE_INSTALL_LIBDIR} /lib/lehmer)
set_target_properties(lehmer_library PROPERTIES
  OUTPUT_NAME lehmer EXPORT_NAME lehmer SOVERSION 1 LINK_DEPENDS ${exports}
  INSTALL_RPATH $ORIGIN/${to_private} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
# So that whatever builds the program leaves all that is to be installed.
add_dependencies(lehmer lehmer_library)

set(made ${PROJECT_BINARY_DIR}/generated)
file(RELATIVE_PATH pkgconfig_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lehmer.pc.in ${made}/lehmer.pc @ONLY)
write_basic_package_version_file(${made}/lehmer-config-version.cmake COMPATIBILITY SameMajorVersion)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/lehmer)
install(TARGETS lehmer_library EXPORT lehmer COMPONENT library)
install(EXPORT lehmer NAMESPACE lehmer:: FILE lehmer-config.cmake DESTINATION ${package}
  COMPONENT library)
install(FILES ${made}/lehmer-config-version.cmake DESTINATION ${package} COMPONENT library)
install(FILES ${made}/lehmer.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
install(FILES include/lehmer.h TYPE INCLUDE COMPONENT library)
install(DIRECTORY examples TYPE DOC COMPONENT library)

if(LEHMER_PYTHON)
  add_subdirectory(python)
endif()
if(LEHMER_OCTAVE)
  add_subdirectory(octave)
  add_dependencies(lehmer lehmer_octave)
endif()
