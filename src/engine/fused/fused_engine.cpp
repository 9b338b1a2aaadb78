#include "engine/fused/fused_engine.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "cuda/tensor_map.hpp"
#include "engine/fused/fused_tables.hpp"
#include "engine/two_pass_engine.hpp"

namespace lehmer {
namespace {

using cuda::Buffer;
using kernels::Complex;
using namespace kernels::fused;

cuda::Block block_of(const Shape& shape) {
  return {static_cast<std::uint32_t>(shape.threads), static_cast<std::size_t>(shape.shared_bytes()),
          cuda::Start::early_on_hopper};
}

// A matrix that is larger than the L2 cache would sweep everything out of it. Marking most or all
// of it to go first keeps the carries and the rest there. The shares are the best of those tried on
// an H100.
std::uint32_t cached_pairs(const FusedPlan& plan, std::size_t l2_cache_bytes) {
  const double caches = 8.0 * plan.fft_length() / static_cast<double>(l2_cache_bytes);
  if (caches < 2.0 / 3) return plan.columns.runs();
  const double share = std::max(0.45 / caches - 0.125, 0.0);
  return std::lround(share * plan.columns.boxes()) * plan.columns.box_runs();
}

// Enough that a block seldom waits for one: a quarter more than the blocks that can run at once.
std::uint32_t trays_for(const Shape& column, const Gpu& gpu) {
  return gpu.multiprocessors * column.blocks * 5 / 4 + 2;
}

// A tripled carry takes one bit more.
bool has_narrow_words(const WordLayout& layout) {
  return layout.exponent() / layout.length() <= bits_to_absorb_a_carry(layout.length());
}

kernels::ColumnPass<ColumnArguments> columns_for(const FusedPlan& plan, const WordLayout& layout) {
  auto pass = column_pass(plan.columns);
  if (has_narrow_words(layout)) pass.iterate = pass.iterate_any;
  return pass;
}

class FusedEngine final : public TwoPassEngine<RowArguments, ColumnArguments> {
 public:
  FusedEngine(const FusedPlan& plan, const WordLayout& layout, const Gpu& gpu)
      : TwoPassEngine(layout, layout.length(),
                      sizeof(Complex) * plan.columns.runs() * plan.rows.points(),
                      {row_pass(plan.rows), 1U * plan.columns.runs(), block_of(plan.rows)},
                      {columns_for(plan, layout), plan.rows.length() / 2U, block_of(plan.columns)}),
        column_(plan.columns),
        row_(plan.rows),
        has_narrow_words_(has_narrow_words(layout)),
        cached_pairs_(cached_pairs(plan, gpu.l2_cache_bytes)),
        trays_(std::min(column_tiles() + 2, trays_for(column_, gpu))),
        weights_(make_weights(tables(), layout, check_weights(), plan)) {
    if (is_for_hopper()) {
      cuda::describe_boxes(&map_, points_.data(), {2U * row_.points(), row_tiles()}, 2 * pitch(),
                           {2U * column_.run_points(), 1U * column_.box_runs()});
    }
  }

  [[nodiscard]] std::string_view name() const override { return "fused"; }

 private:
  void run_correlation() override {
    correlator().launch(kernels::ComplexPairs{row_tiles() * row_.length(), 1U * row_.positions(),
                                              fft_length().value() / 2,
                                              static_cast<const Complex*>(ruler(2))});
  }

  [[nodiscard]] std::size_t most_operands() const override {
    return correlator().most_operands<kernels::ComplexPairs>();
  }

  // Padded, so that a column's runs spread over the memory channels.
  [[nodiscard]] std::uint32_t pitch() const { return row_.points() + 16; }
  Matrix matrix() { return {points_.data(), pitch(), cached_pairs_}; }

  RowArguments row_arguments(void* spectrum) override {
    return {matrix(), row_twiddles_, iteration_state(), static_cast<Complex*>(spectrum)};
  }

  ColumnArguments column_arguments(Word* words) override {
    const Relay relay{tickets(), trays_, carries_.data(), thirds_.data(), cleared_.data()};
    return {map_,  matrix(),           column_twiddles_,  iteration_state(), relay,
            words, 2U * row_.length(), has_narrow_words_, weights_};
  }

  TensorMap map_{};
  Shape column_;
  Shape row_;
  bool has_narrow_words_;
  std::uint32_t cached_pairs_;
  std::uint32_t trays_;
  WeightTables weights_;
  TwiddleTables row_twiddles_ = make_twiddles(tables(), row_, column_);
  TwiddleTables column_twiddles_ = make_twiddles(tables(), column_, row_);
  Buffer<Complex> points_{stream(), std::size_t{row_tiles()} * pitch()};
  Buffer<kernels::Quad> carries_{stream(), std::size_t{trays_} * column_.length() / 4};
  Buffer<std::uint32_t> thirds_{stream(), std::size_t{trays_} * column_.positions()};
  Buffer<std::uint32_t> cleared_{stream(), std::size_t{2} * (column_tiles() + 1)};
};

}  // namespace

std::unique_ptr<Engine> make_fused_engine(const FusedPlan& plan, Exponent exponent,
                                          const Gpu& gpu) {
  return std::make_unique<FusedEngine>(plan, WordLayout(exponent, plan.fft_length()), gpu);
}

}  // namespace lehmer
