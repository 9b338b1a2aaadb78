// Where a block finds one field's points: in its shared memory, or in a row tile of the matrix.
//
// Both hold two lines, interleaved. Point `base` + `offset` is asked for in two parts with no bit
// in common, of which the offset is the same for the whole warp.
#pragma once

#include <cstdint>

#include "ntt/gaussian.cuh"

namespace lehmer::kernels::ntt {

template <class F>
class SharedPoints {
 public:
  using Field = F;
  using Point = Gaussian<F>;

  LEHMER_DEVICE explicit SharedPoints(void* memory) : bytes_(static_cast<char*>(memory)) {}

  [[nodiscard]] LEHMER_DEVICE Point& at(unsigned base, unsigned offset = 0) const {
    return *reinterpret_cast<Point*>(bytes_ + (swizzled(base) ^ swizzled(offset)));
  }

  // The real and imaginary parts in turn, swizzled as their points are.
  [[nodiscard]] LEHMER_DEVICE F& part(unsigned index) const {
    return reinterpret_cast<F*>(bytes_)[index ^ (index >> 3 & 30)];
  }

  [[nodiscard]] LEHMER_DEVICE Point load(unsigned base, unsigned offset) const {
    return at(base, offset);
  }
  LEHMER_DEVICE void store(unsigned base, unsigned offset, Point point) const {
    at(base, offset) = point;
  }

 private:
  // Points swap places within each 16, so that neighbouring lanes reach different banks at every
  // stride that a stage has. The map is linear in the bits of the index.
  static LEHMER_DEVICE unsigned swizzled(unsigned index) {
    return (index ^ (index >> 3 & 15)) * static_cast<unsigned>(sizeof(Point));
  }

  char* bytes_;
};

// Zeros are the transform of zeros, so wiped memory would pass the range check. Row 0 is therefore
// stored with a mark, and taking that from a wiped field spoils every word.
template <class F>
LEHMER_DEVICE Gaussian<F> toggle_mark(Gaussian<F> point, unsigned row_tile) {
  point.re.value ^= row_tile == 0 ? 0x5A3C'96E1 : 0;
  return point;
}

// The block's row tile, or a part of it.
template <class F>
class StoredPoints {
 public:
  using Field = F;
  using Point = Gaussian<F>;

  LEHMER_DEVICE explicit StoredPoints(Point* first) : first_(first) {}

  [[nodiscard]] LEHMER_DEVICE Point load(unsigned base, unsigned offset) const {
    return toggle_mark((first_ + base)[offset], blockIdx.x);
  }
  LEHMER_DEVICE void store(unsigned base, unsigned offset, Point point) const {
    (first_ + base)[offset] = toggle_mark(point, blockIdx.x);
  }

 private:
  Point* first_;
};

}  // namespace lehmer::kernels::ntt
