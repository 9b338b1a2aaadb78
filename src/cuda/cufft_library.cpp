#include "cuda/cufft_library.hpp"

#include "platform/shared_library.hpp"

namespace lehmer::cuda {

const CufftLibrary& cufft() {
  static const CufftLibrary loaded = [] {
    const platform::SharedLibrary file("cufft", CUFFT_VER_MAJOR);
    CufftLibrary library{};
    file.find(library.get_version, "cufftGetVersion");
    file.find(library.create, "cufftCreate");
    file.find(library.destroy, "cufftDestroy");
    file.find(library.set_auto_allocation, "cufftSetAutoAllocation");
    file.find(library.make_plan_1d, "cufftMakePlan1d");
    file.find(library.set_stream, "cufftSetStream");
    file.find(library.set_work_area, "cufftSetWorkArea");
    file.find(library.exec_z2z, "cufftExecZ2Z");
    return library;
  }();
  return loaded;
}

}  // namespace lehmer::cuda
