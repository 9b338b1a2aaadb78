// Up to 2048 points of a row and of its mirror, in one field, in the registers of a block.
//
// The mirror is conjugated. Then the two belong to the same node of the tree, and the same twists
// take them to the two lines that pointwise.cuh needs. The stages are the rounds of a loop, so that
// the code stays in the instruction cache.
#pragma once

#include "ntt/points.cuh"
#include "ntt/row_exchange.cuh"

namespace lehmer::kernels::ntt {

template <class F, bool IsFull>
class RowPart {
 public:
  using Point = Gaussian<F>;

  LEHMER_DEVICE RowPart(const FieldArguments<F>& field, const Shape& shape, unsigned row_tile,
                        unsigned part)
      : field_(field),
        stored_(field.points + (row_tile * shape.pitch() + (part << shape.log_part_points()) +
                                cell_of<F>(threadIdx.x, 0))),
        first_factor_(((row_tile << shape.log_parts) + part) * shape.factor_points() + threadIdx.x),
        chunks_(IsFull ? 8 : shape.row_chunks()),
        table_(field.row_twiddles +
               (((shape.band_tile(row_tile) << shape.log_parts) + part) * Exchange::warps() +
                Exchange::warp())) {}

  LEHMER_DEVICE void load() {
    constexpr unsigned entries = std::extent_v<decltype(Twiddles::powers)>;
    constexpr unsigned rounds = (entries + warp_threads - 1) / warp_threads;
    const auto entry = [](unsigned i) {
      return min(i * warp_threads + Exchange::lane(), entries - 1);
    };
    Twiddle<F> powers[rounds];
    LEHMER_UNROLL
    for (unsigned i = 0; i < rounds; ++i) powers[i] = load_once(table_->powers + entry(i));
    LEHMER_UNROLL
    for (unsigned i = 0; i < 8; ++i)
      load_pair(stored(i < chunks_ ? i : 0), lines_.a[i], lines_.b[i]);
    LEHMER_UNROLL
    for (unsigned i = 0; i < rounds; ++i) {
      if (i * warp_threads + Exchange::lane() < entries) {
        exchange_.twiddles().powers[entry(i)] = powers[i];
      }
    }
    __syncwarp();
    clear_missing_chunks();
  }

  LEHMER_DEVICE void store() const {
    LEHMER_UNROLL
    for (unsigned i = 0; i < 8; ++i) {
      if (i < chunks_) store_pair(stored(i), lines_.a[i], lines_.b[i]);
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
    LeafRoots<F> roots(
        times(load_constant(field_.leaf_turns + threadIdx.x % 4), powers_of(inner_twist())(0)));
    Leaves<F> leaves;
    exchange_.to_leaves(lines_, leaves);
    LEHMER_NO_UNROLL
    for (unsigned half = 0; half < 2; ++half) {
      leaves.use(roots);
      if (has_work_in(2)) multiply<Job>(leaves, first_factor_ + half * 8 * Exchange::threads());
      exchange_.swap_leaves(leaves);
      roots.turn();
    }
    exchange_.from_leaves(leaves, lines_);
  }

 private:
  using Exchange = RowExchange<F, IsFull>;
  using Twiddles = WarpTwiddles<F>;
  static_assert(Twiddles::middle + 2 == Twiddles::outer &&
                Twiddles::inverse_middle + 1 == Twiddles::outer);

  static LEHMER_DEVICE void load_pair(const Point* from, Point& a, Point& b) {
    if constexpr (std::is_same_v<F, M31>) {
      const BothSides both = load_once(reinterpret_cast<const BothSides*>(from));
      a = both.leader;
      b = both.mirror;
    } else {
      a = load_once(from);
      b = load_once(from + cell_of<F>(0, 1));
    }
  }

  static LEHMER_DEVICE void store_pair(Point* to, Point a, Point b) {
    if constexpr (std::is_same_v<F, M31>) {
      *reinterpret_cast<BothSides*>(to) = {a, b};
    } else {
      to[0] = a;
      to[cell_of<F>(0, 1)] = b;
    }
  }

  [[nodiscard]] LEHMER_DEVICE Point* stored(unsigned i) const {
    return stored_ + i * 2 * Exchange::threads();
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
    return IsFull || stage == 1 || (stage == 2 && inner_twist() < chunks_);
  }

  static LEHMER_DEVICE unsigned inner_twist() { return Exchange::lane() / 4; }

  [[nodiscard]] LEHMER_DEVICE auto powers_of(unsigned twist) const {
    return [first = exchange_.twiddles().powers + twist](unsigned i) {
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

  template <Direction D, unsigned Size>
  LEHMER_DEVICE void outer_butterflies() {
    constexpr unsigned count = 8 / Size;
    LEHMER_UNROLL
    for (unsigned first = 0; first < count; ++first) {
      Point a[Size];
      Point b[Size];
      LEHMER_UNROLL
      for (unsigned i = 0; i < Size; ++i) {
        a[i] = lines_.a[first + i * count];
        b[i] = lines_.b[first + i * count];
      }
      butterfly<D>(powers_of(Twiddles::outer), a, b);
      LEHMER_UNROLL
      for (unsigned i = 0; i < Size; ++i) {
        lines_.a[first + i * count] = a[i];
        lines_.b[first + i * count] = b[i];
      }
    }
  }

  template <RowJob Job>
  LEHMER_DEVICE void multiply(Leaves<F>& leaves, unsigned first_factor) const {
    Point* const factor = field_.factor;
    leaves.template transform<Direction::forward>();
    LEHMER_UNROLL
    for (unsigned i = 0; i < Leaves<F>::size; ++i) {
      const unsigned at = first_factor + 2 * i * Exchange::threads();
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
  Point* stored_;  // this thread's first point
  unsigned first_factor_;
  unsigned chunks_;
  const Twiddles* table_;
  Exchange exchange_;
  Lines<F> lines_;
};

}  // namespace lehmer::kernels::ntt
