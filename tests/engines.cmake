# The engines' tests, on the emulator and on a card.

# The GPU engines' own source, compiled for the CPU against emulator/include.
add_library(lehmer_emulated_gpu STATIC
  ${gpu_sources} emulator/cufft.cpp emulator/fibers.cpp emulator/hopper.cpp
  emulator/runtime.cpp)
set_source_files_properties(${gpu_sources} PROPERTIES LANGUAGE CXX)
# The fortified _longjmp refuses to change stacks.
set_source_files_properties(emulator/fibers.cpp PROPERTIES COMPILE_OPTIONS "-O2;-U_FORTIFY_SOURCE")
target_include_directories(lehmer_emulated_gpu PUBLIC emulator/include .)
# Ahead of kernels/, whatever the order of the libraries.
target_compile_options(lehmer_emulated_gpu PUBLIC -iquote${CMAKE_CURRENT_SOURCE_DIR}/faults/exposed
  -iquote${CMAKE_CURRENT_SOURCE_DIR}/emulator/kernels)
target_compile_options(lehmer_emulated_gpu PRIVATE -O1 -fno-strict-aliasing)
target_link_libraries(lehmer_emulated_gpu PUBLIC lehmer_base)
compile_by_folder(lehmer_emulated_gpu emulator/fibers.cpp)

add_executable(lehmer_emulated)
target_link_libraries(lehmer_emulated PRIVATE lehmer_main lehmer_host lehmer_emulated_gpu)

# Found through LD_LIBRARY_PATH.
add_library(emulated_nvml SHARED emulator/nvml.cpp)
set_target_properties(emulated_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/emulated)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE .)
target_compile_options(test_support INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
target_link_libraries(test_support INTERFACE lehmer_host)

# Faults get in through faults/device_memory.hpp and faults/host_memory.hpp.
set(wrapped cudaMalloc cudaFree cudaMemcpyAsync crc32_z
  __gmpn_mod_1 __gmpz_add __gmpz_fdiv_q_2exp __gmpz_mul
  _ZNK6lehmer10WordLayout8to_wordsERKNS_7ResidueE
  _ZNK6lehmer10WordLayout10to_residueESt4spanIKiLm18446744073709551615EE)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
set(trial_sources faults/campaign.cpp faults/device_memory.cpp faults/host_memory.cpp
  faults/trial.cpp)
add_library(trial_support INTERFACE)
target_link_libraries(trial_support INTERFACE test_support ZLIB::ZLIB)
target_link_options(trial_support INTERFACE ${wrapped})

add_library(emulated_trials OBJECT ${trial_sources} faults/emulated_saboteur.cpp)
target_link_libraries(emulated_trials PUBLIC trial_support lehmer_emulated_gpu)
compile_by_folder(emulated_trials)
add_executable(emulated_fault_campaign faults/fault_campaign.cpp)
target_link_libraries(emulated_fault_campaign PRIVATE emulated_trials)

# One suite for every engine. It is linked twice: with the emulated GPU, and with the real one.
add_library(engine_suite OBJECT engine/engine_test.cpp engine/floating_point_test.cpp
  engine/fused_test.cpp engine/ntt_test.cpp)
target_link_libraries(engine_suite PUBLIC test_support GTest::gtest_main ${GMPXX_LIBRARY})
compile_by_folder(engine_suite)

add_executable(cpu_tests
  engine/damage_test.cpp
  engine/pm1_faults_test.cpp
  engine/exact_check_test.cpp
  engine/hopper_test.cpp
  engine/factory_test.cpp
  engine/ring_test.cpp
  kernels/arithmetic_test.cpp
  kernels/check_test.cpp
  kernels/fused_transform_test.cpp
  kernels/ntt_arithmetic_test.cpp
  kernels/ntt_column_plan_test.cpp
  unit/memory_test_test.cpp)
target_compile_definitions(cpu_tests PRIVATE TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(cpu_tests PRIVATE engine_suite emulated_trials)
compile_by_folder(cpu_tests)

add_executable(gpu_tests engine/large_lengths_test.cpp)
target_link_libraries(gpu_tests PRIVATE engine_suite lehmer_host lehmer_gpu)
if(LEHMER_CUDA)
  add_library(trials OBJECT ${trial_sources} faults/saboteur.cu)
  target_link_libraries(trials PUBLIC trial_support CUDA::cudart_static)
  compile_by_folder(trials)
  target_sources(gpu_tests PRIVATE engine/damage_test.cpp engine/pm1_faults_test.cpp)
  target_link_libraries(gpu_tests PRIVATE trials)
  compile_by_folder(gpu_tests)

  # The kernels once more, open to faults in the cores. They take minutes, so only by name.
  set(kernel_sources ${gpu_sources})
  list(FILTER kernel_sources INCLUDE REGEX "\\.cu$")
  # The same files as for the emulator, which are C++ in this folder.
  set(exposed_sources)
  foreach(source IN LISTS kernel_sources)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    file(CONFIGURE OUTPUT exposed/${source} CONTENT "#include \"${PROJECT_SOURCE_DIR}/${source}\"\n")
    list(APPEND exposed_sources ${CMAKE_CURRENT_BINARY_DIR}/exposed/${source})
  endforeach()
  add_library(exposed_kernels OBJECT EXCLUDE_FROM_ALL ${exposed_sources})
  target_include_directories(exposed_kernels PRIVATE faults/exposed .)
  target_link_libraries(exposed_kernels PRIVATE lehmer_base)
  add_executable(fault_campaign EXCLUDE_FROM_ALL faults/fault_campaign.cpp)
  target_link_libraries(fault_campaign PRIVATE exposed_kernels trials lehmer_host lehmer_gpu)
endif()

gtest_discover_tests(cpu_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST)
gtest_discover_tests(gpu_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
  TEST_PREFIX gpu: TEST_FILTER "-*/gmp" PROPERTIES RESOURCE_LOCK gpu)
