cmake_minimum_required(VERSION 3.22)
project(lehmer VERSION 1.0.0 LANGUAGES CXX)

option(LEHMER_TESTS "Build the tests" ON)
option(LEHMER_WERROR "Treat warnings as errors" ON)
option(LEHMER_UNITY "Compile a folder at a time" ON)
option(LEHMER_FOR_DOWNLOAD "Build for other machines: small, and with every licence" OFF)
set(LEHMER_SANITIZERS address,undefined CACHE STRING "For host_tests and lehmer_faulty")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/ByFolder.cmake)
include(cmake/Cuda.cmake)
include(cmake/Embed.cmake)

if(MSVC)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:/W3;/utf-8>")
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS NOMINMAX)
else()
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-psabi>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-psabi>")
endif()
# GCC 12 sees an overlap inside std::string where there is none.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>")
if(LEHMER_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:$<IF:$<BOOL:${MSVC}>,/WX,-Werror>>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(GMP_INCLUDE_DIR gmpxx.h REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
# Linked in, since few systems have it. vcpkg's may be a DLL, which goes beside the program.
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
if(MSVC)
  find_library(UTF8PROC_LIBRARY NAMES utf8proc_static utf8proc REQUIRED)
else()
  find_library(UTF8PROC_LIBRARY libutf8proc.a REQUIRED)
endif()
if(NOT MSVC OR UTF8PROC_LIBRARY MATCHES _static)
  add_compile_definitions(UTF8PROC_STATIC)
endif()

configure_file(src/base/version.hpp.in generated/base/version.hpp)
embed_text(${PROJECT_BINARY_DIR}/generated/embedded.cpp
  cufft_limits fft_sizes/cufft_limits.tsv
  fused_limits fft_sizes/fused_limits.tsv
  h100_timings fft_sizes/h100_timings.tsv
  short_self_test selftest/short.tsv
  long_self_test selftest/long.tsv)

# What both sides of engine/gpu.hpp need. spdlog and fmt are compiled in, because their shared
# libraries differ from one distribution to the next.
add_library(lehmer_base STATIC
  ${PROJECT_BINARY_DIR}/generated/embedded.cpp
  src/base/files.cpp
  src/base/owned_file.cpp
  src/base/side_thread.cpp
  src/base/stopwatch.cpp
  src/base/text.cpp
  src/base/user_text.cpp
  src/engine/engine_kind.cpp
  src/engine/fused/plan.cpp
  src/engine/ntt/plan.cpp
  src/math/exponent.cpp
  src/math/fingerprint.cpp
  src/math/length_limits.cpp
  src/math/residue.cpp
  src/math/word_layout.cpp
  src/platform/$<IF:$<BOOL:${WIN32}>,windows,posix>.cpp
  src/platform/$<IF:$<BOOL:${WIN32}>,windows,posix>_process.cpp
  src/platform/shared_library.cpp)
target_include_directories(lehmer_base PUBLIC src kernels ${PROJECT_BINARY_DIR}/generated)
target_include_directories(lehmer_base SYSTEM PUBLIC ${GMP_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(lehmer_base
  PUBLIC ${GMP_LIBRARY} ${UTF8PROC_LIBRARY} fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})
compile_by_folder(lehmer_base)

# Above engine/gpu.hpp. CUDA's headers are not on this include path.
add_library(lehmer_host STATIC
  src/app/arguments.cpp
  src/app/bench_command.cpp
  src/app/card_processes.cpp
  src/app/console.cpp
  src/app/control_command.cpp
  src/app/diagnostic_commands.cpp
  src/app/exponent_command.cpp
  src/app/exponent_words.cpp
  src/app/hooks.cpp
  src/app/info_command.cpp
  src/app/ini_file.cpp
  src/app/journal.cpp
  src/app/keys.cpp
  src/app/list_command.cpp
  src/app/log_file.cpp
  src/app/message.cpp
  src/app/options.cpp
  src/app/queue_command.cpp
  src/app/report_line.cpp
  src/app/run_services.cpp
  src/app/sensors.cpp
  src/app/settings.cpp
  src/app/status_command.cpp
  src/app/status_metrics.cpp
  src/app/status_page.cpp
  src/app/tune_command.cpp
  src/app/verify_command.cpp
  src/base/file_lock.cpp
  src/base/hashes.cpp
  src/compat/foreign_saves.cpp
  src/compat/peer_files.cpp
  src/compat/peer_formats.cpp
  src/compat/prpll_files.cpp
  src/diagnostics/memory_test.cpp
  src/diagnostics/self_test.cpp
  src/engine/choice/cudalucas_lengths.cpp
  src/engine/choice/factory.cpp
  src/engine/choice/timing.cpp
  src/engine/choice/timing_table.cpp
  src/engine/detouring_engine.cpp
  src/engine/gmp/gmp_engine.cpp
  src/engine/supervised_engine.cpp
  src/kinds/kinds.cpp
  src/kinds/ll/checks.cpp
  src/kinds/ll/kind.cpp
  src/kinds/ll/loop.cpp
  src/kinds/ll/task.cpp
  src/kinds/pm1/chance.cpp
  src/kinds/pm1/gcd.cpp
  src/kinds/pm1/kind.cpp
  src/kinds/pm1/lines.cpp
  src/kinds/pm1/loop.cpp
  src/kinds/pm1/planning.cpp
  src/kinds/pm1/stage_1.cpp
  src/kinds/pm1/stage_2.cpp
  src/kinds/pm1/state.cpp
  src/kinds/prp/cert_task.cpp
  src/kinds/prp/gerbicz.cpp
  src/kinds/prp/kind.cpp
  src/kinds/prp/loop.cpp
  src/kinds/prp/proof/builder.cpp
  src/kinds/prp/proof/format.cpp
  src/kinds/prp/proof/leftovers.cpp
  src/kinds/prp/proof/pietrzak.cpp
  src/kinds/prp/proof/plan.cpp
  src/kinds/prp/proof/planner.cpp
  src/kinds/prp/proof/point_store.cpp
  src/kinds/prp/prp_task.cpp
  src/kinds/prp/verdict.cpp
  src/library/arguments.cpp
  src/library/caller.cpp
  src/library/ring.cpp
  src/library/ring_calls.cpp
  src/library/runs.cpp
  src/library/status.cpp
  src/library/test_calls.cpp
  src/math/factors.cpp
  src/queue/intake.cpp
  src/queue/other_queues.cpp
  src/queue/run_record.cpp
  src/queue/status.cpp
  src/queue/work_file.cpp
  src/queue/work_line.cpp
  src/queue/work_queue.cpp
  src/queue/work_queues.cpp
  src/queue/workers.cpp
  src/run/calculator.cpp
  src/run/checkpoint_format.cpp
  src/run/checkpoint_store.cpp
  src/run/live_progress.cpp
  src/run/recovery.cpp
  src/run/requests.cpp
  src/run/result.cpp
  src/run/results_file.cpp
  src/run/run.cpp)
target_include_directories(lehmer_host PUBLIC include)
target_link_libraries(lehmer_host
  PUBLIC lehmer_base nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11 OpenSSL::Crypto spdlog::spdlog_header_only ZLIB::ZLIB)
# Nearly all library code, and slow to compile. The sanitized tests take these two as they are.
set(library_fronts src/app/arguments.cpp src/app/log_file.cpp)
compile_by_folder(lehmer_host ${library_fronts})

# Behind engine/gpu.hpp. The tests compile these a second time, for their emulator.
set(gpu_sources
  kernels/audit/audit.cu
  kernels/correlate/correlate.cu
  kernels/cufft/carry.cu
  kernels/cufft/pointwise.cu
  kernels/fused/columns.cu
  kernels/fused/rows.cu
  kernels/memory/sweep.cu
  kernels/ntt/columns.cu
  kernels/ntt/rows.cu
  kernels/registers/linear.cu
  src/cuda/check.cpp
  src/cuda/fft_plan.cpp
  src/cuda/kernel.cpp
  src/cuda/replay.cpp
  src/engine/check_weights.cpp
  src/engine/cufft/cufft_engine.cpp
  src/engine/fused/fused_engine.cpp
  src/engine/fused/fused_tables.cpp
  src/engine/fused/transform_gain.cpp
  src/engine/gpu.cpp
  src/engine/memory_sweep.cpp
  src/engine/ntt/column_plan.cpp
  src/engine/ntt/ntt_engine.cpp
  src/engine/ntt/ntt_tables.cpp
  src/engine/tables.cpp
  src/engine/word_engine.cpp)
list(TRANSFORM gpu_sources PREPEND ${PROJECT_SOURCE_DIR}/)
if(LEHMER_CUDA)
  add_library(lehmer_gpu STATIC ${gpu_sources} src/cuda/cufft_library.cpp src/cuda/tensor_map.cpp)
  target_link_libraries(lehmer_gpu PRIVATE CUDA::cudart_static)
else()
  add_library(lehmer_gpu STATIC src/engine/no_gpu.cpp)
endif()
target_link_libraries(lehmer_gpu PUBLIC lehmer_base)
compile_by_folder(lehmer_gpu)

add_library(lehmer_main OBJECT src/app/main.cpp)
target_link_libraries(lehmer_main PUBLIC lehmer_host)

add_executable(lehmer)
if(WIN32)
  target_sources(lehmer PRIVATE src/platform/windows.$<IF:$<BOOL:${MINGW}>,rc,manifest>)
endif()
target_link_libraries(lehmer PRIVATE lehmer_main lehmer_host lehmer_gpu)
add_custom_command(TARGET lehmer POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E $<IF:$<BOOL:${WIN32}>,copy,create_symlink>
          $<TARGET_FILE_NAME:lehmer> CUDALucas${CMAKE_EXECUTABLE_SUFFIX}
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
include(cmake/Library.cmake)
include(cmake/Install.cmake)

add_executable(measure_limits fft_sizes/limit_model.cpp fft_sizes/measure_limits.cpp)
target_link_libraries(measure_limits PRIVATE lehmer_host lehmer_gpu)
compile_by_folder(measure_limits)

if(LEHMER_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
