// The twists of a tile's stages.
//
// With r the root of order n = L M, line x of length L goes inwards as
//
//   out[f] = sum over j of in[j] r^(j (x + M f)),
//
// so the twiddle factors between the two passes are part of the twists. Each is a fixed root times
// one that depends on the line alone. Outwards, the transform is a plain one of length L.
#pragma once

#include "fused/arguments.hpp"
#include "fused/dft.cuh"
#include "fused/tile.cuh"

namespace lehmer::kernels::fused {

// The way that a stage goes. Inwards, rows are transformed forward and columns back.
enum class Way { inward, outward };

template <Shape S, Way W>
inline constexpr Direction direction_of = S.is_column == (W == Way::outward) ? Direction::forward
                                                                             : Direction::inverse;

template <Shape S>
class Twiddles {
 public:
  static constexpr Radix first = S.first_radix();
  static constexpr Radix outer{S.outer};
  static constexpr Radix middle{S.middle};
  static constexpr Radix inner{S.inner};

  LEHMER_DEVICE Twiddles(Tile<S>& tile, const TwiddleTables& tables)
      : lines_(tile.twiddles), tables_(tables) {}

  // The block calls this, and then meets at a barrier.
  LEHMER_DEVICE void fetch(unsigned tile_index) const {
    constexpr unsigned count = S.tile_twiddles();
    for (unsigned i = threadIdx.x; i < count; i += S.threads) {
      lines_[i] = load_constant(tables_.lines + tile_index * count + i);
    }
  }

  [[nodiscard]] LEHMER_DEVICE Twist<first> inward_outer(unsigned line) const {
    Twist<first> twist;
    LEHMER_UNROLL
    for (int i = 0; i < Twist<first>::powers; ++i) twist.power[i] = lines_[line * per_line + i];
    return twist;
  }

  [[nodiscard]] LEHMER_DEVICE auto inward_middle(unsigned line, unsigned sub) const {
    return turned(fixed<middle>(tables_.inward_middle + sub, S.outer), line, Twist<first>::powers);
  }

  [[nodiscard]] LEHMER_DEVICE Twist<inner> inward_inner(unsigned line, unsigned position) const {
    return turned(fixed<inner>(tables_.inward_inner + position, S.positions()), line,
                  Twist<first>::powers + Twist<middle>::powers);
  }

  [[nodiscard]] LEHMER_DEVICE auto outward_middle(unsigned point) const {
    return fixed<middle>(tables_.outward_middle + point, S.inner);
  }

  [[nodiscard]] LEHMER_DEVICE Twist<outer> outward_outer(unsigned point) const {
    return fixed<outer>(tables_.outward_outer + point, S.sub_length());
  }

 private:
  static constexpr int per_line = S.line_twiddles();

  template <Radix R>
  static LEHMER_DEVICE Twist<R> fixed(const Complex* column, int pitch) {
    Twist<R> twist;
    LEHMER_UNROLL
    for (int i = 0; i < Twist<R>::powers; ++i) twist.power[i] = load_constant(column + i * pitch);
    return twist;
  }

  // The line's part is stored less 1: it is small, so its own rounding error is negligible.
  template <Radix R>
  [[nodiscard]] LEHMER_DEVICE Twist<R> turned(Twist<R> twist, unsigned line, int start) const {
    LEHMER_UNROLL
    for (int i = 0; i < Twist<R>::powers; ++i) {
      const Complex root = twist.power[i];
      twist.power[i] = root + root * lines_[line * per_line + start + i];
    }
    return twist;
  }

  Complex* lines_;
  const TwiddleTables& tables_;
};

}  // namespace lehmer::kernels::fused
