// Up to 2048 points of a row and of its mirror, in one field, in the registers of a block.
//
// The mirror is conjugated. Then the two belong to the same node of the tree, and the same twists
// take them to the two lines that pointwise.cuh needs. The stages are the rounds of a loop, so that
// the code stays in the instruction cache.
#pragma once

#include "ntt/memory.cuh"
#include "ntt/row_block.cuh"
#include "ntt/row_exchange.cuh"

namespace lehmer::kernels::ntt {

template <class F, RowSize Size>
class RowPart {
 public:
  using Point = Gaussian<F>;

  LEHMER_DEVICE RowPart(const FieldArguments<F>& field, const Shape& shape)
      : field_(field), shape_(shape), chunks_(is_full ? 8 : shape.row_chunks()) {}

  // The first two barriers keep the compiler to this order, in which all requests go out at once.
  LEHMER_DEVICE void load() {
    const RowBlock<Size> block(shape_);
    const unsigned part = (shape_.band_tile(block.tile) << block.log_parts) + block.part;
    const auto* const table = reinterpret_cast<const Quad*>(
        field_.row_twiddles + (part * Exchange::warps() + Exchange::warp()));
    auto* const own = reinterpret_cast<Quad*>(&exchange_.twiddles());
    constexpr unsigned quads = sizeof(Twiddles) / sizeof(Quad);
    LEHMER_UNROLL
    for (unsigned first = 0; first < quads; first += warp_threads) {
      const unsigned i = first + Exchange::lane();
      if (i < quads) start_copy(own[i], table[i]);
    }
    __syncwarp();
    const Point* const cells = first_cell();
    LEHMER_UNROLL
    for (unsigned i = 0; i < 8; ++i) {
      load_pair(cells + (i < chunks_ ? i : 0) * cell_offset<F>(2 * Exchange::threads()),
                lines_.a[i], lines_.b[i]);
    }
    __syncwarp();
    finish_copies();
    __syncwarp();
    clear_missing_chunks();
  }

  LEHMER_DEVICE void store() const {
    Point* const cells = first_cell();
    LEHMER_UNROLL
    for (unsigned i = 0; i < 8; ++i) {
      if (i < chunks_)
        store_pair(cells + i * cell_offset<F>(2 * Exchange::threads()), lines_.a[i], lines_.b[i]);
    }
  }

  LEHMER_DEVICE void forward() {
    constexpr auto direction = Direction::forward;
    short_outer_stage<direction>([] {});
    LEHMER_NO_UNROLL
    for (unsigned stage = 0;; ++stage) {
      if (has_work_in(stage)) {
        const unsigned twist = stage == 2 ? inner_twist() : Twiddles::outer - 2 * stage;
        butterfly<direction>(powers_of(twist), lines_.a, lines_.b);
      }
      if (stage == 2) break;
      if (stage == 0) {
        exchange_.template trade<RowStage::outer, RowStage::middle>(lines_);
      } else {
        exchange_.template trade<RowStage::middle, RowStage::inner>(lines_);
      }
    }
  }

  LEHMER_DEVICE void inverse() {
    constexpr auto direction = Direction::inverse;
    LEHMER_NO_UNROLL
    for (unsigned stage = 2;; --stage) {
      if (has_work_in(stage)) {
        const unsigned twist = stage == 2 ? inner_twist() : Twiddles::outer - stage;
        butterfly<direction>(powers_of(twist), lines_.a, lines_.b);
      }
      if (stage == 0) break;
      if (stage == 2) {
        exchange_.template trade<RowStage::inner, RowStage::middle>(lines_);
        clear_missing_chunks();
      } else {
        const Twiddle<F> scale = powers_of(Twiddles::inverse_middle)(0);
        lines_.a[0] = times(lines_.a[0], scale);
        lines_.b[0] = times(lines_.b[0], scale);
        exchange_.template trade<RowStage::middle, RowStage::outer>(lines_);
      }
    }
    short_outer_stage<direction>([&] { store(); });
  }

  // W is multiplicative in the bits of a node's number.
  template <RowJob Job>
  LEHMER_DEVICE void pointwise() {
    const Point turn = load_constant(field_.leaf_turns + Exchange::lane() % 4);
    Leaves<F> leaves;
    exchange_.to_leaves(lines_, leaves);
    leaves.use(times(turn, powers_of(inner_twist())(0)));
    LEHMER_NO_UNROLL
    for (unsigned half = 0; half < 2; ++half) {
      if (half != 0) leaves.turn();
      if (has_work_in(2)) multiply<Job>(leaves, half);
      exchange_.swap_leaves(leaves);
    }
    exchange_.from_leaves(leaves, lines_);
  }

 private:
  static constexpr bool is_full = Size != RowSize::brief;

  // A split row is wanted again at once, and a brief one belongs to a small matrix.
  static constexpr Caching caching =
      Size == RowSize::full && F::bits == M61::bits ? Caching::streamed : Caching::kept;

  using Exchange = RowExchange<F, is_full>;
  using Twiddles = WarpTwiddles<F>;
  static_assert(Twiddles::middle + 2 == Twiddles::outer &&
                Twiddles::inverse_middle + 1 == Twiddles::outer);

  static LEHMER_DEVICE void load_pair(const Point* from, Point& a, Point& b) {
    if constexpr (std::is_same_v<F, M31>) {
      const BothSides both = load_point<caching>(*reinterpret_cast<const BothSides*>(from));
      a = both.leader;
      b = both.mirror;
    } else {
      a = load_point<caching>(from[0]);
      b = load_point<caching>(from[cell_of<F>(0, 1)]);
    }
  }

  static LEHMER_DEVICE void store_pair(Point* to, Point a, Point b) {
    if constexpr (std::is_same_v<F, M31>) {
      store_point<caching>(*reinterpret_cast<BothSides*>(to), {a, b});
    } else {
      store_point<caching>(to[0], a);
      store_point<caching>(to[cell_of<F>(0, 1)], b);
    }
  }

  // This thread's.
  [[nodiscard]] LEHMER_DEVICE Point* first_cell() const {
    const RowBlock<Size> block(shape_);
    return field_.points + (row_tile_offset<F>(shape_, block.tile) +
                            cell_offset<F>((block.part << shape_.log_part_points()) +
                                           cell_of<F>(fresh_thread_index(), 0)));
  }

  // With zeros for the chunks that a short row lacks, the middle stage does a smaller radix.
  LEHMER_DEVICE void clear_missing_chunks() {
    if (chunks_ >= 8) return;
    LEHMER_UNROLL
    for (unsigned i = 1; i < 8; ++i) {
      if (i >= chunks_) lines_.a[i] = lines_.b[i] = {};
    }
  }

  // Of the stages of radix 8, counted from the outer one.
  [[nodiscard]] LEHMER_DEVICE bool has_work_in(unsigned stage) const {
    return is_full || stage == 1 || (stage == 2 && inner_twist() < chunks_);
  }

  static LEHMER_DEVICE unsigned inner_twist() { return Exchange::lane() / 4; }

  // The barriers keep the compiler from loading all the powers at once, which would spill.
  [[nodiscard]] LEHMER_DEVICE auto powers_of(unsigned twist) const {
    return [first = exchange_.twiddles().powers + twist](unsigned i) {
      if (is_full && F::bits == M61::bits && i != 0 && i % 2 == 0) __syncwarp();
      return first[i * Twiddles::twists];
    };
  }

  // The outer stage's radix is the number of warps.
  template <Direction D, class Then>
  LEHMER_DEVICE void short_outer_stage(const Then& then) {
    if (Exchange::warps() == 4) {
      outer_butterflies<D, 4>();
      then();
    } else if (Exchange::warps() == 2) {
      outer_butterflies<D, 2>();
      then();
    } else {
      then();
    }
  }

  template <Direction D, unsigned Radix>
  LEHMER_DEVICE void outer_butterflies() {
    constexpr unsigned count = 8 / Radix;
    LEHMER_UNROLL
    for (unsigned first = 0; first < count; ++first) {
      Point a[Radix];
      Point b[Radix];
      LEHMER_UNROLL
      for (unsigned i = 0; i < Radix; ++i) {
        a[i] = lines_.a[first + i * count];
        b[i] = lines_.b[first + i * count];
      }
      butterfly<D>(powers_of(Twiddles::outer), a, b);
      LEHMER_UNROLL
      for (unsigned i = 0; i < Radix; ++i) {
        lines_.a[first + i * count] = a[i];
        lines_.b[first + i * count] = b[i];
      }
    }
  }

  // This thread's, for one of its two leaves.
  [[nodiscard]] LEHMER_DEVICE Point* first_factor(unsigned half) const {
    const RowBlock<Size> block(shape_);
    const unsigned part = (block.tile << block.log_parts) + block.part;
    return field_.factor +
           (part * shape_.factor_points() + half * 8 * Exchange::threads() + fresh_thread_index());
  }

  template <RowJob Job>
  LEHMER_DEVICE void multiply(Leaves<F>& leaves, unsigned half) const {
    Point* const factor = Job == RowJob::square ? nullptr : first_factor(half);
    leaves.template transform<Direction::forward>();
    LEHMER_UNROLL
    for (unsigned i = 0; i < Leaves<F>::size; ++i) {
      const unsigned at = 2 * i * Exchange::threads();
      if constexpr (Job == RowJob::prepare) {
        factor[at] = leaves.as_factor(leaves.a[i]);
        factor[at + Exchange::threads()] = leaves.as_factor(leaves.b[i]);
      } else if constexpr (Job == RowJob::multiply) {
        leaves.multiply_at(i, factor[at], factor[at + Exchange::threads()]);
      } else {
        leaves.square_at(i);
      }
    }
    if constexpr (Job != RowJob::prepare) leaves.template transform<Direction::inverse>();
  }

  const FieldArguments<F>& field_;
  const Shape& shape_;
  unsigned chunks_;
  Exchange exchange_;
  Lines<F> lines_;
};

}  // namespace lehmer::kernels::ntt
