#include "engine/fused/fused_tables.hpp"

#include "engine/fused/transform_gain.hpp"

namespace lehmer {
namespace {

using kernels::Complex;
using kernels::fused::Radix;
using kernels::fused::Shape;
using kernels::fused::WordScale;

// Rows go inwards by the forward transform, and columns by the inverse one.
std::int64_t inward_sign(const Shape& shape) { return shape.is_column ? -1 : 1; }

// For each power that `radix` takes, a row of `count` twists. Twist i is the root of the line's
// length to the power turn(i).
template <class Turn>
std::vector<Complex> twist_table(const Shape& shape, int radix, int count, Turn turn) {
  std::vector<Complex> table;
  for (int power = 0; power < Radix{radix}.powers(); ++power) {
    for (int i = 0; i < count; ++i) {
      table.push_back(
          unit_root(inward_sign(shape) * turn(i) * Radix{radix}.exponent(power), shape.length()));
    }
  }
  return table;
}

std::vector<Complex> line_table(const Shape& shape, const Shape& other) {
  const std::uint32_t points = shape.length() * other.length();
  std::vector<Complex> table;
  for (int line = 0; line < other.runs(); ++line) {
    const std::int64_t turn = inward_sign(shape) * other.line_of_run(line);
    const auto add = [&](Radix radix, int stride, auto root) {
      for (int power = 0; power < radix.powers(); ++power) {
        table.push_back(root(turn * stride * radix.exponent(power), points));
      }
    };
    add(shape.first_radix(), shape.sub_length(), unit_root);
    add({shape.middle}, shape.inner, unit_root_less_one);
    add({shape.inner}, 1, unit_root_less_one);
  }
  return table;
}

// The inverse weight also undoes the factor N / 2 of the two transforms.
WordScale scale_of(const WordLayout& layout, const CheckWeights& check, std::uint64_t word) {
  const kernels::Weight weight = weight_of(layout, word, 2.0L / layout.length());
  return {weight.forward, weight.inverse, layout.phase(word), check.of_word(word).weight};
}

// The inverse weight also undoes a factor of 1 + gain.
WordScale step_of(const WordLayout& layout, const CheckWeights& check, std::uint64_t words,
                  long double gain = 0) {
  const long double weight = layout.weight(words);
  return {static_cast<double>(weight - 1), static_cast<double>((1 - gain) / weight - 1),
          layout.phase(words), check.of_word(words).weight};
}

}  // namespace

kernels::fused::TwiddleTables make_twiddles(ConstantTables& tables, const Shape& shape,
                                            const Shape& other) {
  const auto twists = [&](int radix, int count, auto turn) {
    return tables.add(twist_table(shape, radix, count, turn));
  };
  const auto turn_of_sub = [&](int sub) {
    const int side = sub % shape.sides();
    return shape.inner * shape.first_point((sub - side) * shape.middle + side);
  };
  return {
      .lines = tables.add(line_table(shape, other)),
      .inward_middle = twists(shape.middle, shape.outer, turn_of_sub),
      .inward_inner = twists(shape.inner, shape.positions(),
                             [&](int position) { return shape.first_point(position); }),
      .outward_middle =
          twists(shape.middle, shape.inner, [&](int point) { return -shape.outer * point; }),
      .outward_outer = twists(shape.outer, shape.sub_length(), [](int point) { return -point; })};
}

kernels::fused::WeightTables make_weights(ConstantTables& tables, const WordLayout& layout,
                                          const CheckWeights& check, const FusedPlan& plan) {
  using kernels::fused::chain_words;
  const Shape& column = plan.columns;
  const long double gain = product_gain(plan);
  const kernels::WordGrid grid(layout.exponent(), layout.length());
  const std::uint32_t row_words = layout.length() / column.length();
  kernels::fused::WeightTables weights{};
  weights.positions = tables.add(tabulate(column.positions(), [&](std::uint32_t position) {
    return scale_of(layout, check, std::uint64_t{column.first_point(position)} * row_words);
  }));
  weights.tile_steps = tables.add(tabulate(row_words / chain_words, [&](std::uint64_t tile) {
    return step_of(layout, check, tile * chain_words);
  }));
  for (int row = 0; row < column.inner; ++row) {
    const std::uint64_t first_word = std::uint64_t{layout.length()} / column.inner * row;
    for (int i = 0; i <= chain_words; ++i) {
      const std::uint64_t word = first_word + i;
      const WordScale step = step_of(layout, check, word, gain);
      const auto checked = check.of_step<std::int32_t>(word);
      weights.steps[row][i] = {step.forward,
                               step.inverse,
                               checked.whole,
                               checked.halved - checked.whole,
                               static_cast<std::int32_t>(step.phase + 1 - layout.length()),
                               i == 0 ? 0 : grid.width(layout.phase(word - 1))};
    }
  }
  return weights;
}

}  // namespace lehmer
