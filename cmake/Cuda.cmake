# Finds the CUDA Toolkit, and sets LEHMER_CUDA and the architectures to build for.
find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(CMAKE_CUDA_COMPILER)
  set(have_nvcc ON)
else()
  set(have_nvcc OFF)
endif()
option(LEHMER_CUDA "Build the GPU engines" ${have_nvcc})

if(NOT LEHMER_CUDA)
  message(STATUS "Building without CUDA: lehmer will run on the CPU only")
  return()
endif()

# The cards in this machine. With none: the H100, and PTX that a driver compiles for any other.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  RESULT_VARIABLE failed OUTPUT_VARIABLE capabilities ERROR_QUIET)
  if(failed)
    set(capabilities "")
  endif()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-arch OUTPUT_VARIABLE known)
  include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)
  choose_architectures("${capabilities}" "${known}" architectures)
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "GPU architectures")
endif()

enable_language(CUDA)
find_package(CUDAToolkit 12.5 REQUIRED)

if(LEHMER_FOR_DOWNLOAD)
  # Two fifths smaller than what gzip makes of the kernels.
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--compress-mode=size;-Xfatbin=-compress-all>")
else()
  # For profilers. It more than doubles the kernels' size.
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
  # cuFFT is loaded by name, so the linker would not record its folder.
  add_link_options($<$<BOOL:${UNIX}>:LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}>)
endif()

set(CMAKE_CUDA_STANDARD 20)
# CMake knows nvcc's flag for this only from 3.25.2 on.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
