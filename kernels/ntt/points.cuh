// Where a block finds one field's points: in its shared memory, or in a row tile of the matrix.
//
// Both hold two lines, interleaved. A butterfly's point `i` is at base + i 2^log_stride, where the
// two terms have no bit in common.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "ntt/gaussian.cuh"

namespace lehmer::kernels::ntt {

// Reads 8 or 16 bytes past the L1 cache, which is small on most cards and holds the tables.
template <class T>
LEHMER_DEVICE T load_once(const T* from) {
#ifdef __CUDA_ARCH__
  using Vector = std::conditional_t<sizeof(T) == sizeof(int4), int4, int2>;
  return std::bit_cast<T>(__ldcg(reinterpret_cast<const Vector*>(from)));
#else
  return *from;
#endif
}

template <class F>
class SharedPoints {
 public:
  using Field = F;
  using Point = Gaussian<F>;

  LEHMER_DEVICE explicit SharedPoints(void* memory) : bytes_(static_cast<char*>(memory)) {}

  // Bit by bit, so that each of a butterfly's places costs one instruction.
  [[nodiscard]] LEHMER_DEVICE Point& at(unsigned base, unsigned i = 0,
                                        unsigned log_stride = 0) const {
    unsigned place = swizzled(base * point_bytes);
    LEHMER_UNROLL
    for (unsigned bit = 8; bit != 0; bit /= 2) {
      if ((i & bit) != 0) place ^= swizzled(bit * point_bytes << log_stride);
    }
    return *reinterpret_cast<Point*>(bytes_ + place);
  }

  // The real and imaginary parts in turn, swizzled as their points are.
  [[nodiscard]] LEHMER_DEVICE F& part(unsigned index) const {
    return reinterpret_cast<F*>(bytes_)[index ^ (index >> 3 & 30)];
  }

  [[nodiscard]] LEHMER_DEVICE Point load(unsigned base, unsigned i, unsigned log_stride) const {
    return at(base, i, log_stride);
  }
  LEHMER_DEVICE void store(unsigned base, unsigned i, unsigned log_stride, Point point) const {
    at(base, i, log_stride) = point;
  }

 private:
  static constexpr unsigned point_bytes = sizeof(Point);

  // Points swap places within each 16, so that neighbouring lanes reach different banks at every
  // stride that a stage has. The map is linear in the bits of the offset.
  static LEHMER_DEVICE unsigned swizzled(unsigned offset) {
    return offset ^ (offset >> 3 & 15 * point_bytes);
  }

  char* bytes_;
};

// A row tile.
template <class F>
class StoredPoints {
 public:
  using Field = F;
  using Point = Gaussian<F>;

  LEHMER_DEVICE explicit StoredPoints(Point* first) : first_(first) {}

  [[nodiscard]] LEHMER_DEVICE Point load(unsigned base, unsigned i, unsigned log_stride) const {
    return load_once(first_ + base + (i << log_stride));
  }
  LEHMER_DEVICE void store(unsigned base, unsigned i, unsigned log_stride, Point point) const {
    (first_ + base)[i << log_stride] = point;
  }

 private:
  Point* first_;
};

}  // namespace lehmer::kernels::ntt
