find_package(GTest REQUIRED)
find_library(GMPXX_LIBRARY NAMES libgmpxx.a gmpxx REQUIRED)  # prints an mpz_class
include(GoogleTest)

# The GPU engines' own source, compiled for the CPU against emulator/include.
add_library(lehmer_emulated_gpu STATIC
  ${gpu_sources} emulator/cufft.cpp emulator/fibers.cpp emulator/runtime.cpp
  emulator/tensor_map.cpp)
set_source_files_properties(${gpu_sources} PROPERTIES LANGUAGE CXX)
# The fortified _longjmp refuses to change stacks.
set_source_files_properties(emulator/fibers.cpp PROPERTIES COMPILE_OPTIONS -U_FORTIFY_SOURCE)
target_include_directories(lehmer_emulated_gpu PUBLIC emulator/include)
target_compile_options(lehmer_emulated_gpu PRIVATE -O1 -fno-strict-aliasing)
target_link_libraries(lehmer_emulated_gpu PUBLIC lehmer_base)

add_executable(lehmer_emulated)
target_link_libraries(lehmer_emulated PRIVATE lehmer_main lehmer_host lehmer_emulated_gpu)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE .)
target_compile_options(test_support INTERFACE -O1)
target_link_libraries(test_support INTERFACE GTest::gtest_main ${GMPXX_LIBRARY} lehmer_host)

# One suite for every engine. It is linked twice: with the real GPU, and with the emulated one.
add_library(engine_suite OBJECT
  engine/engine_test.cpp engine/floating_point_test.cpp engine/fused_test.cpp)
target_link_libraries(engine_suite PUBLIC test_support)

add_executable(gpu_tests engine/large_lengths_test.cpp)
target_link_libraries(gpu_tests PRIVATE engine_suite lehmer_gpu)

add_executable(cpu_tests
  engine/factory_test.cpp
  kernels/arithmetic_test.cpp
  unit/checkpoint_test.cpp
  unit/lucas_lehmer_test.cpp
  unit/math_test.cpp
  unit/memory_test_test.cpp
  unit/peer_files_test.cpp
  unit/queue_test.cpp
  unit/result_test.cpp
  unit/self_test_test.cpp
  unit/settings_test.cpp
  unit/work_line_test.cpp)
target_compile_definitions(cpu_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(cpu_tests PRIVATE engine_suite lehmer_emulated_gpu ZLIB::ZLIB)

gtest_discover_tests(cpu_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(gpu_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
  TEST_PREFIX gpu: TEST_FILTER "-*/gmp" PROPERTIES RESOURCE_LOCK gpu)

# The program as a user runs it.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS cli_tests)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli:${name} COMMAND Python3::Interpreter -B ${script} --verbose)
  set_tests_properties(cli:${name} PROPERTIES
    ENVIRONMENT LEHMER_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(cli:test_gpu PROPERTIES RESOURCE_LOCK gpu)
