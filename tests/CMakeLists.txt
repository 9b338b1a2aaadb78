find_package(GTest REQUIRED)
find_library(GMPXX_LIBRARY NAMES libgmpxx.a gmpxx REQUIRED)  # prints an mpz_class
include(GoogleTest)

include(engines.cmake)

# The code above engine/gpu.hpp once more, under the sanitizers if there are any.
get_target_property(base_sources lehmer_base SOURCES)
get_target_property(host_sources lehmer_host SOURCES)
set(sanitized_sources src/engine/no_gpu.cpp)
if(LEHMER_SANITIZERS)
  list(PREPEND sanitized_sources ${base_sources} ${host_sources})
endif()
list(REMOVE_ITEM sanitized_sources ${library_fronts} ${PROJECT_BINARY_DIR}/generated/embedded.cpp)
list(TRANSFORM sanitized_sources PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(lehmer_sanitized OBJECT ${sanitized_sources})
if(LEHMER_SANITIZERS AND NOT MINGW)  # which has none
  set(sanitizers -fsanitize=${LEHMER_SANITIZERS} -fno-sanitize-recover=all)
endif()
target_compile_options(lehmer_sanitized PUBLIC ${sanitizers} -O0 -g1)
target_compile_definitions(lehmer_sanitized PUBLIC _GLIBCXX_ASSERTIONS)
target_link_options(lehmer_sanitized PUBLIC ${sanitizers})
target_include_directories(lehmer_sanitized PUBLIC .)
target_link_libraries(lehmer_sanitized PUBLIC lehmer_host OpenSSL::Crypto ZLIB::ZLIB)
compile_by_folder(lehmer_sanitized)

add_executable(lehmer_faulty faults/file_faults.cpp)
target_link_libraries(lehmer_faulty PRIVATE lehmer_main lehmer_sanitized ${CMAKE_DL_LIBS})
set_target_properties(lehmer_faulty PROPERTIES ENABLE_EXPORTS ON)

add_executable(host_tests
  fuzz/seeded_test.cpp
  fuzz/targets.cpp
  unit/checkpoint_test.cpp
  unit/detour_test.cpp
  unit/fingerprint_test.cpp
  unit/last_check_test.cpp
  unit/lucas_lehmer_test.cpp
  unit/math_test.cpp
  unit/peer_files_test.cpp
  unit/platform_test.cpp
  unit/pm1_test.cpp
  unit/proof_test.cpp
  unit/property_test.cpp
  unit/prp_test.cpp
  unit/queue_test.cpp
  unit/recovery_test.cpp
  unit/result_test.cpp
  unit/run_test.cpp
  unit/self_test_test.cpp
  unit/settings_test.cpp
  unit/user_text_test.cpp
  unit/work_line_test.cpp)
target_compile_definitions(host_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(host_tests PRIVATE lehmer_sanitized GTest::gtest_main ${GMPXX_LIBRARY})
compile_by_folder(host_tests)

# Needs Clang, so it is built only by name.
add_executable(fuzz EXCLUDE_FROM_ALL fuzz/libfuzzer.cpp fuzz/targets.cpp)
target_link_libraries(fuzz PRIVATE lehmer_sanitized)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

gtest_discover_tests(host_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)

# The program as a user runs it.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS cli_tests)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME cli:${name} COMMAND Python3::Interpreter -B ${script} --verbose)
  set_tests_properties(cli:${name} PROPERTIES
    ENVIRONMENT LEHMER_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77 TIMEOUT 900)
endforeach()
set_tests_properties(cli:test_gpu PROPERTIES RESOURCE_LOCK gpu)

if(LEHMER_CUDA AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  add_test(NAME kernels:imports
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/cmake/check_kernels.py
            ${CMAKE_CUDA_COMPILER} 120 ${CMAKE_CURRENT_SOURCE_DIR}/kernels/transfers.cu)
endif()

if(TARGET lehmer_library)
  add_subdirectory(library)
endif()
