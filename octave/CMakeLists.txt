# The Octave package, whole in <build>/octave.
find_package(PkgConfig REQUIRED)
pkg_check_modules(octave REQUIRED octinterp)

# As with mkoctfile, Octave's own symbols are found in the process that loads it.
set(CMAKE_CXX_STANDARD 17)  # Clang cannot read the headers of Octave 7 as C++20
add_library(lehmer_octave MODULE native.cpp)
target_include_directories(lehmer_octave SYSTEM PRIVATE ${octave_INCLUDE_DIRS})
target_link_libraries(lehmer_octave PRIVATE lehmer_library)
set_target_properties(lehmer_octave PROPERTIES OUTPUT_NAME __lehmer__ PREFIX "" SUFFIX .oct
  INSTALL_RPATH "$ORIGIN/..;$ORIGIN/../.." BUILD_WITH_INSTALL_RPATH ON)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} +lehmer/*.m)
foreach(file IN LISTS files)
  configure_file(${file} ${file} COPYONLY)
endforeach()

set(folder ${CMAKE_INSTALL_LIBDIR}/lehmer/octave)
install(TARGETS lehmer_octave DESTINATION ${folder} COMPONENT library)
install(DIRECTORY +lehmer DESTINATION ${folder} COMPONENT library)
