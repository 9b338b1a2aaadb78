// A column tile's values in both fields, in a block's shared memory.
#pragma once

#include "device/exposure.cuh"
#include "ntt/column_stage.hpp"
#include "ntt/gaussian.cuh"
#include "ntt/memory.cuh"

namespace lehmer::kernels::ntt {

class TilePoints {
 public:
  LEHMER_DEVICE explicit TilePoints(const Places& places) : places_(places) {}

  template <class F>
  [[nodiscard]] LEHMER_DEVICE F& part(unsigned place) const {
    char* const first = static_cast<char*>(dynamic_shared_memory());
    if constexpr (F::bits == M31::bits) return *reinterpret_cast<F*>(first + place);
    return *reinterpret_cast<F*>(twice_as_far(first + places_.in_tile, place));
  }

  template <class F>
  [[nodiscard]] LEHMER_DEVICE Gaussian<F>& point(unsigned place) const {
    return reinterpret_cast<Gaussian<F>&>(part<F>(place));
  }

  template <class F>
  [[nodiscard]] LEHMER_DEVICE Gaussian<F> load(unsigned place) const {
    return load_shared(point<F>(place));
  }

  template <class F>
  LEHMER_DEVICE void store(unsigned place, Gaussian<F> value) const {
    store_shared(point<F>(place), value);
  }

  LEHMER_DEVICE void expose() const {
    expose_shared_memory(dynamic_shared_memory(), 3 * places_.in_tile);
  }

 private:
  // One instruction of the multiplier.
  static LEHMER_DEVICE void* twice_as_far(char* first, unsigned bytes) {
#ifdef __CUDA_ARCH__
    unsigned address = shared_address(first);
    asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(address) : "r"(bytes), "r"(2 * hidden_one()));
    return __cvta_shared_to_generic(address);
#else
    return first + 2 * bytes;
#endif
  }

  const Places& places_;
};

}  // namespace lehmer::kernels::ntt
