#include "engine/fused/fused_engine.hpp"

#include <cmath>
#include <vector>

#include "cuda/kernel.hpp"
#include "cuda/replay.hpp"
#include "cuda/tensor_map.hpp"
#include "engine/fused/fused_tables.hpp"
#include "engine/word_engine.hpp"

namespace lehmer {
namespace {

using cuda::Buffer;
using kernels::Complex;
using namespace kernels::fused;

template <class Arguments>
cuda::Kernel<Arguments> kernel(void (*function)(Arguments), const Shape& shape) {
  return {function, static_cast<std::uint32_t>(shape.threads),
          static_cast<std::size_t>(shape.shared_bytes())};
}

// A matrix somewhat larger than the L2 cache would sweep everything out of it. Marking most of it
// to go first keeps the carries and the rest there. The shares are the best of those tried on an
// H100.
std::uint32_t cached_pairs(const FusedPlan& plan, std::size_t l2_cache_bytes) {
  const double matrix = 8.0 * plan.fft_length() / static_cast<double>(l2_cache_bytes);
  const double carries = matrix / 8;
  if (matrix + carries < 0.75 || matrix > 2) return plan.columns.runs();
  const double boxes = std::round((0.45 - carries) / matrix * plan.columns.boxes());
  return static_cast<std::uint32_t>(boxes) * plan.columns.box_runs();
}

class FusedEngine final : public WordEngine {
 public:
  FusedEngine(const FusedPlan& plan, const WordLayout& layout, std::size_t l2_cache_bytes)
      : WordEngine(layout),
        column_(plan.columns),
        row_(plan.rows),
        cached_pairs_(cached_pairs(plan, l2_cache_bytes)),
        weights_(make_weights(tables(), layout, column_)) {
    if (iterate_.is_for_hopper()) {
      cuda::describe_boxes(&map_, points_.data(), {2U * row_.points(), row_tiles()}, 2 * pitch(),
                           {2U * column_.run_points(), 1U * column_.box_runs()});
    }
  }

  [[nodiscard]] std::string_view name() const override { return "fused"; }

  Multiplicand new_multiplicand() override {
    multiplicands_.emplace_back(stream(), std::size_t{row_tiles()} * row_.points());
    return static_cast<Multiplicand>(multiplicands_.size() - 1);
  }

  // Only the first and the last iteration convert from and to integer words.
  void square(Reg x, std::uint32_t count, Step step) override {
    if (count == 0) return;
    begin(open_to_change(x, step));
    iterations_.run(count - 1);
    run_rows(square_, nullptr);
    end(x);
  }

  void prepare(Multiplicand m, Reg y) override {
    begin(open_to_read(y));
    run_rows(prepare_, spectrum(m));
  }

  void mul(Reg x, Multiplicand m) override {
    begin(open_to_change(x, Step::plain()));
    run_rows(multiply_, spectrum(m));
    end(x);
  }

 private:
  [[nodiscard]] std::uint32_t row_tiles() const { return column_.runs(); }
  [[nodiscard]] std::uint32_t column_tiles() const { return row_.length() / 2; }

  // Padded, so that a column's runs spread over the memory channels.
  [[nodiscard]] std::uint32_t pitch() const { return row_.points() + 16; }
  Matrix matrix() { return {points_.data(), pitch(), cached_pairs_}; }

  Complex* spectrum(Multiplicand m) {
    return multiplicands_.at(static_cast<std::size_t>(m)).data();
  }

  void run_rows(const cuda::Kernel<RowArguments>& pass, Complex* factor) {
    pass.launch(stream(), row_tiles(), {matrix(), row_twiddles_, iteration_state(), factor});
  }

  void run_columns(const cuda::Kernel<ColumnArguments>& pass, std::uint32_t blocks, Word* words) {
    const Relay relay{relay_words_.data(), relay_words_.data() + 1, carries_.data()};
    pass.launch(stream(), blocks,
                {map_, matrix(), column_twiddles_, iteration_state(), relay, words,
                 2U * row_.length(), weights_});
  }

  void begin(Word* words) { run_columns(from_words_, column_tiles(), words); }
  void end(Reg x) { run_columns(to_words_, column_tiles() + 1, words(x).data()); }

  TensorMap map_{};
  Shape column_;
  Shape row_;
  std::uint32_t cached_pairs_;
  cuda::Kernel<RowArguments> square_ = kernel(row_pass(row_).square, row_);
  cuda::Kernel<RowArguments> prepare_ = kernel(row_pass(row_).prepare, row_);
  cuda::Kernel<RowArguments> multiply_ = kernel(row_pass(row_).multiply, row_);
  cuda::Kernel<ColumnArguments> from_words_ = kernel(column_pass(column_).from_words, column_);
  cuda::Kernel<ColumnArguments> iterate_ = kernel(column_pass(column_).iterate, column_);
  cuda::Kernel<ColumnArguments> to_words_ = kernel(column_pass(column_).to_words, column_);

  WeightTables weights_;
  TwiddleTables row_twiddles_ = make_twiddles(tables(), row_, column_);
  TwiddleTables column_twiddles_ = make_twiddles(tables(), column_, row_);
  Buffer<Complex> points_{stream(), std::size_t{row_tiles()} * pitch()};
  Buffer<kernels::Quad> carries_{stream(), std::size_t{column_tiles()} * column_.length() / 4};
  Buffer<std::uint32_t> relay_words_{stream(), 2};
  std::vector<Buffer<Complex>> multiplicands_;
  cuda::Replay iterations_{stream(), [this] {
                             run_rows(square_, nullptr);
                             run_columns(iterate_, column_tiles() + 1, nullptr);
                           }};
};

}  // namespace

std::unique_ptr<Engine> make_fused_engine(const FusedPlan& plan, Exponent exponent,
                                          std::size_t l2_cache_bytes) {
  return std::make_unique<FusedEngine>(plan, WordLayout(exponent, plan.fft_length()),
                                       l2_cache_bytes);
}

}  // namespace lehmer
