#include "engine/ntt/ntt_tables.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/ntt/column_plan.hpp"
#include "ntt/odd_dft.cuh"

namespace lehmer {
namespace {

using namespace kernels::ntt;

template <class F>
Gaussian<F> operator*(Gaussian<F> a, Gaussian<F> b) {
  return times(a, twiddle_of(b));
}

template <class F>
bool are_equal(Gaussian<F> a, Gaussian<F> b) {
  return a.re.canonical() == b.re.canonical() && a.im.canonical() == b.im.canonical();
}

// W of arguments.hpp.
template <class F>
class TreeRoots {
 public:
  // z / conj(z) has an order that divides 2^bits. Take one of the full order, among whose powers
  // the eighth root is that of the butterflies.
  TreeRoots() {
    for (std::int64_t k = 1; !are_equal(of_bit_[2], times_eighth_root(one)); ++k) {
      const Gaussian<F> z{F::of(k), F::of(1)};
      const F inverse_norm = power(F::of(k * k + 1), F::modulus - 2);
      of_bit_.back() = z * z * Gaussian<F>{inverse_norm, F::of(0)};
      for (std::size_t bit = F::bits - 1; bit > 0; --bit) {
        of_bit_.at(bit - 1) = of_bit_.at(bit) * of_bit_.at(bit);
      }
    }
  }

  [[nodiscard]] Gaussian<F> of(std::uint32_t node) const {
    Gaussian<F> root = one;
    for (; node != 0; node &= node - 1) root = root * of_bit_.at(std::countr_zero(node));
    return root;
  }

  static constexpr Gaussian<F> one{F::of(1), F::of(0)};

 private:
  std::array<Gaussian<F>, F::bits> of_bit_{};  // W(2^bit), which has the order 2^(bit + 1)
};

// first root^i, for i below `count`, at places that are `stride` apart.
template <class F>
void write_powers(Twiddle<F>* places, std::size_t stride, Gaussian<F> first, Gaussian<F> root,
                  std::uint32_t count = 8) {
  const Twiddle<F> step = twiddle_of(root);
  for (std::uint32_t i = 0; i < count; ++i, first = times(first, step)) {
    places[i * stride] = twiddle_of(first);
  }
}

// The nodes of a column's last stage have 8 rows, and those that are split have one.
template <class F>
std::vector<Twiddle<F>> tree_table(const TreeRoots<F>& roots, const Shape& shape) {
  const std::uint32_t nodes = std::max(8U, shape.band_rows() / (shape.log_parts == 0 ? 8 : 1));
  std::vector<Twiddle<F>> table(twiddle_index(nodes, 1));
  for (std::uint32_t node = 0; node < nodes; ++node) {
    const Gaussian<F> root = roots.of(8 * node);
    write_powers(&table[twiddle_index(node, 1)], twiddle_index(0, 2), root, root, 7);
  }
  return table;
}

// The transforms multiply by N / 2, and the pointwise products by their gain.
template <class F>
std::vector<WarpTwiddles<F>> row_table(const TreeRoots<F>& roots, const Shape& shape) {
  using Twiddles = WarpTwiddles<F>;
  constexpr Gaussian<F> one = TreeRoots<F>::one;
  const F scale =
      power(F::of(std::int64_t{F::square_gain} * shape.fft_length() / 2), F::modulus - 2);
  const std::uint32_t warps = shape.row_warps();
  const std::uint32_t chunks = shape.row_chunks() / warps;
  const std::uint32_t tile_warps = warps << shape.log_parts;
  return tabulate((shape.band_rows() / 2 + 1) * tile_warps, [&](std::uint32_t i) {
    const std::uint32_t band_tile = i / tile_warps;
    const std::uint32_t row = band_tile == shape.band_rows() / 2 ? 1 : 2 * band_tile;
    const std::uint32_t node = row * tile_warps + i % tile_warps;
    Twiddles twiddles{};
    const auto write = [&](std::uint32_t twist, Gaussian<F> first, Gaussian<F> root) {
      write_powers(twiddles.powers + twist, Twiddles::twists, first, root);
    };
    write(Twiddles::outer, one, roots.of(node - node % warps));
    const Gaussian<F> middle = roots.of(chunks * node);
    write(Twiddles::middle, one, middle);
    write(Twiddles::inverse_middle, {scale, F::of(0)}, middle);
    const Gaussian<F> first_leaf = roots.of(32 * chunks * node);
    for (std::uint32_t twist = 0; twist < 8; ++twist) {
      const Gaussian<F> leaf = first_leaf * roots.of(32 * twist);
      const Gaussian<F> squared = leaf * leaf;
      write(twist, one, squared * squared);
      twiddles.powers[twist] = twiddle_of(leaf);
    }
    return twiddles;
  });
}

template <class F>
FieldArguments<F> make_field(ConstantTables& tables, const Shape& shape) {
  const TreeRoots<F> roots;
  const auto leaf_turn = [&](std::uint32_t j) { return over<F::gain>(roots.of(8 * j)); };
  return {.points = nullptr,
          .factor = nullptr,
          .twiddles = tables.add(tree_table(roots, shape)),
          .row_twiddles = tables.add(row_table(roots, shape)),
          .leaf_turns = tables.add(tabulate(4, leaf_turn))};
}

WordStep step_to(const WordMark& mark, const kernels::WordGrid& grid) {
  return {grid.length - ~mark.lag, (mark.m61_log + M61::bits - 1) % M61::bits,
          (mark.m31_log + M31::bits - 1) % M31::bits, mark.band};
}

ChainWeights chain_weights(const CheckWeights& check) {
  using kernels::BalancedWeight;
  const auto of_word = [&](std::uint32_t i) { return BalancedWeight::of(check.of_word(i).weight); };
  constexpr kernels::CheckNumber over_radix{1};
  return {{of_word(1), of_word(2), of_word(3)},
          BalancedWeight::of(check.of_word(1).weight * over_radix)};
}

}  // namespace

std::uint32_t weight_log(std::uint32_t bits, std::uint32_t fft_length, std::uint32_t phase) {
  std::uint32_t per_phase = 1;
  while (per_phase * (fft_length % bits) % bits != 1) ++per_phase;
  return phase % bits * per_phase % bits;
}

Arguments make_ntt_tables(ConstantTables& tables, const Shape& shape, const CheckWeights& check,
                          kernels::IterationState state) {
  const kernels::WordGrid& grid = state.grid;
  ColumnPlan plan = plan_columns(shape);
  plan.stages.shares = tables.add(plan.shares);
  plan.stages.cells = tables.add(plan.cells);
  const std::uint64_t row_words = 2 * shape.columns();
  const auto every = [&](std::uint64_t words_apart, std::uint32_t count, const auto& of_word) {
    return tables.add(tabulate(count, [&](std::uint32_t i) { return of_word(i * words_apart); }));
  };
  const auto mark = [&](std::uint64_t word) {
    const std::uint32_t phase = check.of_word(word).phase;
    return WordMark{~phase, weight_log(M61::bits, grid.length, phase),
                    weight_log(M31::bits, grid.length, phase),
                    static_cast<std::uint32_t>(word % shape.odd)};
  };
  const auto step = [&](std::uint64_t words) { return step_to(mark(words), grid); };
  const auto row_check = [&](std::uint64_t word) { return check.of_step<std::int64_t>(word); };
  const auto tile_check = [&](std::uint64_t word) { return check.of_word(word); };
  return {.shape = shape,
          .m61 = make_field<M61>(tables, shape),
          .m31 = make_field<M31>(tables, shape),
          .state = state,
          .half_grid = {grid.exponent, 2 * grid.length},
          .halves = nullptr,
          .split_counts = nullptr,
          .places = plan.places,
          .stages = plan.stages,
          .row_marks = every(row_words, shape.column_threads(), mark),
          .round_step = step(row_words * shape.column_threads()),
          .tile_steps = every(chain_words, shape.column_tiles(), step),
          .word_step = step(1),
          .row_checks = every(row_words, shape.rows(), row_check),
          .tile_checks = every(chain_words, shape.column_tiles(), tile_check),
          .check_steps = chain_weights(check),
          .tickets = {},
          .carries = nullptr};
}

}  // namespace lehmer
