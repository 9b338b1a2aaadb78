// The part of cuFFT that lehmer uses, on the CPU. See cuda_runtime.h beside this file.
#pragma once

#include <cuda_runtime.h>

#include <complex>

// NOLINTBEGIN(readability-identifier-naming): the names are cuFFT's.
#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

enum cufftResult { CUFFT_SUCCESS, CUFFT_ALLOC_FAILED };
enum cufftType { CUFFT_Z2Z };
using cufftHandle = struct EmulatedPlan*;
using cufftDoubleComplex = std::complex<double>;

cufftResult cufftGetVersion(int* version);
cufftResult cufftCreate(cufftHandle* plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int automatic);
cufftResult cufftMakePlan1d(cufftHandle plan, int points, cufftType type, int batch,
                            std::size_t* work_bytes);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftSetWorkArea(cufftHandle plan, void* work);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* in, cufftDoubleComplex* out,
                         int direction);
// NOLINTEND(readability-identifier-naming)
