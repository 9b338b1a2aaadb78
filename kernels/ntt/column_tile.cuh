// The stages of the transforms of two neighbouring columns, in place in shared memory. Each takes
// both fields at once, since one keeps the multiplier busy and the other the adder.
#pragma once

#include "ntt/arguments.hpp"
#include "ntt/butterfly.cuh"
#include "ntt/odd_dft.cuh"
#include "ntt/tile_points.cuh"

namespace lehmer::kernels::ntt {

class ColumnTile {
 public:
  LEHMER_DEVICE ColumnTile(const Arguments& arguments, const ColumnStage& stage)
      : arguments_(arguments), stage_(stage), tile_(arguments.places) {}

  LEHMER_DEVICE void along_bands(Share share) const {
    if (share.first() == Share::none) return;
    const unsigned first = min(share.first(), stage_.most_first) * Places::of_point;
    const unsigned twiddle = min(share.second(), stage_.most_second);
    if (share.second() != Share::none) {
      is_forward() ? with_twist<Direction::forward>(first, twiddle)
                   : with_twist<Direction::inverse>(first, twiddle);
    } else if (stage_.radix == 8) {
      without_twist<8>(first);
    } else if (stage_.radix == 4) {
      without_twist<4>(first);
    } else {
      without_twist<2>(first);
    }
  }

  // Has code only for the radices that a length with this odd factor can have.
  template <unsigned Odd>
  LEHMER_DEVICE void across_bands() const {
    constexpr bool has_many = Odd == any_odd || Odd == 21;
    const auto offer = [&]<unsigned Size>() {
      if constexpr (Odd % Size == 0 && (has_many || Odd == Size)) {
        if (!has_many || stage_.radix == Size) odd_stage<Size>();
      }
    };
    offer.template operator()<3>();
    offer.template operator()<7>();
    offer.template operator()<9>();
  }

 private:
  struct Wing {
    Gaussian<M61> wide[8];
    Gaussian<M31> narrow[8];
  };

  [[nodiscard]] LEHMER_DEVICE bool is_forward() const {
    return stage_.direction == Direction::forward;
  }

  static LEHMER_DEVICE unsigned place_of(unsigned i, unsigned first,
                                         const ColumnStage::Flips& flips) {
    LEHMER_UNROLL
    for (unsigned bit = 3; bit-- != 0;) first ^= (i >> bit & 1) * flips[bit];
    return first;
  }

  LEHMER_DEVICE void load(Wing& wing, unsigned first, const ColumnStage::Flips& flips) const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < 8; ++i) wing.narrow[i] = tile_.load<M31>(place_of(i, first, flips));
    LEHMER_UNROLL
    for (unsigned i = 0; i < 8; ++i) wing.wide[i] = tile_.load<M61>(place_of(i, first, flips));
  }

  LEHMER_DEVICE void store(const Wing& wing, unsigned first,
                           const ColumnStage::Flips& flips) const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < 8; ++i) tile_.store<M31>(place_of(i, first, flips), wing.narrow[i]);
    LEHMER_UNROLL
    for (unsigned i = 0; i < 8; ++i) tile_.store<M61>(place_of(i, first, flips), wing.wide[i]);
  }

  template <Direction D>
  LEHMER_DEVICE void with_twist(unsigned first, unsigned twiddle) const {
    constexpr bool forward = D == Direction::forward;
    const ColumnStage::Flips& in_order = forward ? stage_.of_input : stage_.of_output;
    Wing wing;
    load(wing, first, in_order);
    if (!forward && stage_.conjugates != 0) conjugate_odd_rows(wing);
    butterfly<D>(twist_from<8>(arguments_.m31.twiddles + twiddle), wing.narrow);
    butterfly<D>(twist_from<8>(arguments_.m61.twiddles + twiddle), wing.wide);
    if (forward && stage_.conjugates != 0) conjugate_odd_rows(wing);
    store(wing, first, in_order);
  }

  static LEHMER_DEVICE void conjugate_odd_rows(Wing& wing) {
    LEHMER_UNROLL
    for (unsigned i = 1; i < 8; i += 2) {
      wing.wide[i].im = wing.wide[i].im.complement();
      wing.narrow[i].im = wing.narrow[i].im.complement();
    }
  }

  // For node 0. Both directions share this code, and leave the reordering to the flips.
  template <unsigned Radix>
  LEHMER_DEVICE void without_twist(unsigned first) const {
    Wing wing;
    load(wing, first, stage_.of_input);
    if (Radix == 8 && is_forward() && stage_.reduces != 0) reduce(wing.wide);
    dft_of_each<Radix>(wing.wide, wing.narrow);
    if (!is_forward() && stage_.reduces != 0) reduce(wing.wide);
    store(wing, first, stage_.of_output);
  }

  // The DFTs of one prime power across the bands. Band g Size + i odd / Size is input i of DFT g,
  // which needs no twiddle factors (Good, J. R. Stat. Soc. B 20, 1958). The inverse is the same
  // DFT, read backwards. Every band has the same swizzle, so that does not matter here.
  template <unsigned Size>
  LEHMER_DEVICE void odd_stage() const {
    const unsigned half_band = arguments_.places.in_band / 2;
    const unsigned stride = 2 * stage_.jobs * Places::of_part;
    LEHMER_NO_UNROLL
    for (unsigned job = threadIdx.x; job < stage_.jobs; job += blockDim.x) {
      const unsigned in_half = job * Places::of_part & (half_band - 1);
      unsigned places[Size]{(job * Places::of_part - in_half) * 2 * Size + in_half};
      M61 wide[2][Size];
      M31 narrow[2][Size];
      LEHMER_UNROLL
      for (unsigned i = 0; i < Size; ++i) {
        if (i != 0) places[i] = less_if_at_least(places[i - 1] + stride, arguments_.places.in_tile);
        LEHMER_UNROLL
        for (unsigned half = 0; half < 2; ++half) {
          wide[half][i] = tile_.part<M61>(places[i] + half * half_band);
          narrow[half][i] = tile_.part<M31>(places[i] + half * half_band);
        }
      }
      LEHMER_UNROLL
      for (unsigned half = 0; half < 2; ++half) {
        odd_dft(wide[half]);
        odd_dft(narrow[half]);
      }
      if (Size != 9 && stage_.halves != 0) {
        add_sub_each(wide[0], wide[1]);
        add_sub_each(narrow[0], narrow[1]);
      }
      LEHMER_UNROLL
      for (unsigned i = 0; i < Size; ++i) {
        const unsigned place = is_forward() ? places[i] : places[(Size - i) % Size];
        LEHMER_UNROLL
        for (unsigned half = 0; half < 2; ++half) {
          tile_.part<M61>(place + half * half_band) = wide[half][i];
          tile_.part<M31>(place + half * half_band) = narrow[half][i];
        }
      }
    }
  }

  const Arguments& arguments_;
  const ColumnStage& stage_;
  TilePoints tile_;
};

}  // namespace lehmer::kernels::ntt
