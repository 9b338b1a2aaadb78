# The Python package: whole in <build>/python for the tests, and installed only into a wheel.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED HINTS ${PROJECT_BINARY_DIR}/python-packages/nanobind/cmake)

# Our warnings are for our code.
get_directory_property(warnings COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(lehmer_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN lehmer
  native.cpp)
target_compile_options(lehmer_python PRIVATE ${warnings})

# Nanobind's own files are quick to compile as one, and are not for clang-tidy.
get_target_property(nanobind_library lehmer_python LINK_LIBRARIES)
set_target_properties(${nanobind_library} PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)

target_link_libraries(lehmer_python PRIVATE lehmer_library)
set_target_properties(lehmer_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lehmer)

if(SKBUILD)
  set_target_properties(lehmer_python PROPERTIES INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS lehmer_python lehmer_library
    LIBRARY DESTINATION lehmer COMPONENT wheel NAMELINK_SKIP)
  install(TARGETS lehmer RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
else()
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} lehmer/*.py)
  foreach(file IN LISTS files)
    configure_file(${file} ${file} COPYONLY)
  endforeach()
endif()
