#include "engine/ntt/ntt_tables.hpp"

#include <array>
#include <bit>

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

  // W(node step) for `count` nodes, where both are powers of two.
  [[nodiscard]] std::vector<Gaussian<F>> every(std::uint32_t step, std::uint32_t count) const {
    std::vector<Gaussian<F>> roots{one};
    for (std::uint32_t node = 1; node < count; ++node) {
      roots.push_back(roots[node & (node - 1)] * of_bit_.at(std::countr_zero(node * step)));
    }
    return roots;
  }

 private:
  static constexpr Gaussian<F> one{F::of(1), F::of(0)};

  std::array<Gaussian<F>, F::bits> of_bit_{};  // W(2^bit), which has the order 2^(bit + 1)
};

// The last nodes that a stage splits have 32 points of a line, or all of a shorter part.
template <class F>
std::vector<Twiddle<F>> twiddle_table(const TreeRoots<F>& roots, const Shape& shape) {
  const std::uint32_t node_points = std::min(32U, shape.columns() >> shape.log_parts);
  const std::uint32_t nodes = shape.band_rows() * shape.columns() / node_points;
  std::vector<Twiddle<F>> table(twiddle_index(nodes, 1));
  std::uint32_t node = 0;
  for (const Gaussian<F> root : roots.every(8, nodes)) {
    Gaussian<F> raised = root;
    for (std::uint32_t exponent = 1; exponent < 8; ++exponent, raised = raised * root) {
      table[twiddle_index(node, exponent)] = twiddle_of(raised);
    }
    ++node;
  }
  return table;
}

template <class F>
FieldArguments<F> make_field(ConstantTables& tables, const Shape& shape,
                             const kernels::WordGrid& grid) {
  const TreeRoots<F> roots;
  const F scale = power(F::of(shape.fft_length() / 2), F::modulus - 2);
  const auto inverse_weight = [&](std::uint32_t log) {
    return scale.times_two_to((F::bits - log) % F::bits).factor();
  };
  return {.points = nullptr,
          .factor = nullptr,
          .twiddles = tables.add(twiddle_table(roots, shape)),
          .row_roots = tables.add(roots.every(shape.columns(), shape.band_rows())),
          .weights = kernels::RootOfTwo<F::bits>(grid),
          .inverse_weights = tables.add(tabulate(F::bits, inverse_weight))};
}

// A row's mirror has the conjugate root. Within the band, all but their highest bits differ.
std::uint32_t cell_place(const Shape& shape, std::uint32_t cell) {
  const std::uint32_t tile = cell / run_cells;
  const std::uint32_t place = 2 * shape.leading_row(tile) + cell / 2 % 2;
  if (cell % 2 == 0) return place;
  const std::uint32_t flips = std::bit_floor(shape.band_row(tile) | 1) - 1;
  return flips == 0 ? place + repeated_cell : place ^ 2 * flips;
}

}  // namespace

Arguments make_ntt_tables(ConstantTables& tables, const Shape& shape, const CheckWeights& check,
                          kernels::IterationState state) {
  const auto every = [&](std::uint64_t words_apart, std::uint32_t count) {
    return tables.add(
        tabulate(count, [&](std::uint32_t i) { return check.of_word(i * words_apart); }));
  };
  const auto step = [&](std::uint32_t words) { return check.of_step<std::int64_t>(words); };
  const kernels::WordGrid& grid = state.grid;
  return {.shape = shape,
          .m61 = make_field<M61>(tables, shape, grid),
          .m31 = make_field<M31>(tables, shape, grid),
          .state = state,
          .half_grid = {grid.exponent, 2 * grid.length},
          .halves = nullptr,
          .row_starts = every(2 * shape.columns(), shape.rows()),
          .tile_steps = every(chain_words, shape.column_tiles()),
          .check_steps = {step(0), step(1), step(2), step(3)},
          .cell_places =
              tables.add(tabulate(run_cells * shape.row_tiles(),
                                  [&](std::uint32_t cell) { return cell_place(shape, cell); })),
          .odd_reciprocal = 0x7FFF'FFFF / shape.odd + 1,
          .tickets = {},
          .carries = nullptr};
}

}  // namespace lehmer
