// cuFFT is many times the size of the program, and only one engine needs it. So it is not linked,
// but loaded when it is first wanted.
#pragma once

#include <cufft.h>

namespace lehmer::cuda {

struct CufftLibrary {
  decltype(&cufftGetVersion) get_version;
  decltype(&cufftCreate) create;
  decltype(&cufftDestroy) destroy;
  decltype(&cufftSetAutoAllocation) set_auto_allocation;
  decltype(&cufftMakePlan1d) make_plan_1d;
  decltype(&cufftSetStream) set_stream;
  decltype(&cufftSetWorkArea) set_work_area;
  decltype(&cufftExecZ2Z) exec_z2z;
};

// Throws a FileError with the cause if it cannot be loaded.
const CufftLibrary& cufft();

}  // namespace lehmer::cuda
