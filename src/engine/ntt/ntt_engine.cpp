#include "engine/ntt/ntt_engine.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "engine/ntt/ntt_tables.hpp"
#include "engine/two_pass_engine.hpp"

namespace lehmer {
namespace {

using cuda::Buffer;
using namespace kernels::ntt;

cuda::Block block_of(std::uint32_t threads, std::uint32_t bytes, CardLimits limits) {
  const cuda::Block block{threads, bytes, cuda::Start::in_turn};
  return limits == CardLimits::geforce ? cuda::within_geforce_limits(block) : block;
}

cuda::Block row_block(const Shape& shape, CardLimits limits) {
  return block_of(32 * shape.row_warps(), shape.row_bytes(), limits);
}

cuda::Block column_block(const Shape& shape, CardLimits limits) {
  return block_of(shape.column_threads(), shape.column_bytes(), limits);
}

// A multiplicand has so many of M61, and then as many of M31.
std::size_t spectrum_points(const Shape& shape) {
  return std::size_t{shape.row_tiles()} * shape.factor_points() << shape.log_parts;
}

class NttEngine final : public TwoPassEngine<Arguments, Arguments> {
 public:
  NttEngine(const Shape& shape, Exponent exponent, CardLimits limits)
      : TwoPassEngine(WordLayout(exponent, 2 * shape.fft_length()), shape.fft_length(),
                      spectrum_points(shape) * (Shape::m61_bytes + Shape::m31_bytes),
                      {row_pass(shape), shape.row_blocks(), row_block(shape, limits)},
                      {column_pass(shape, {exponent, shape.fft_length()}), shape.column_tiles(),
                       column_block(shape, limits)}),
        arguments_(make_ntt_tables(tables(), shape, check_weights(), iteration_state())),
        matrix_(stream(), shape.matrix_points()),
        split_counts_(stream(), std::size_t{2} * shape.row_tiles()),
        carries_(stream(), std::size_t{column_tiles() >> shape.log_laps} * shape.rows()) {
    arguments_.m61.points = matrix_.m61.data();
    arguments_.m31.points = matrix_.m31.data();
    arguments_.split_counts = split_counts_.data();
    arguments_.tickets = tickets();
    arguments_.carries = carries_.data();
  }

  [[nodiscard]] std::string_view name() const override { return "ntt"; }

  // The range check has a fixed limit, so a user's higher one for round-off must not apply.
  Health finish() override {
    Health health = TwoPassEngine::finish();
    if (health.damage.empty() && !health.is_sound()) health.damage = "the transformed data";
    return health;
  }

 private:
  struct Points {
    Points(cudaStream_t stream, std::size_t count) : m61(stream, count), m31(stream, count) {}

    Buffer<Gaussian<M61>> m61;
    Buffer<Gaussian<M31>> m31;
  };

  // The ruler's word is in the first band, and there at 2.
  template <class F>
  void correlate_in(std::size_t first_point) {
    const Shape& shape = arguments_.shape;
    std::uint32_t word = 2;
    while (word % shape.odd != 0) word += shape.fft_length() / shape.odd;
    correlator().launch(kernels::FieldPairs<F>{
        static_cast<std::uint32_t>(spectrum_points(shape) / 2), 32 * shape.row_warps(), first_point,
        static_cast<const Gaussian<F>*>(ruler(word)),
        weight_log(F::bits, shape.fft_length(), check_weights().of_word(word).phase)});
  }

  void run_correlation() override {
    correlate_in<M61>(0);
    correlate_in<M31>(first_of_m31());
  }

  [[nodiscard]] std::size_t most_operands() const override {
    return std::min(correlator().most_operands<kernels::FieldPairs<M61>>(),
                    correlator().most_operands<kernels::FieldPairs<M31>>());
  }

  [[nodiscard]] std::size_t first_of_m31() const {
    return spectrum_points(arguments_.shape) * Shape::m61_bytes / Shape::m31_bytes;
  }

  // A long row is split in place.
  [[nodiscard]] bool preparing_keeps_matrix() const override {
    return arguments_.shape.log_parts == 0;
  }

  Arguments row_arguments(void* spectrum) override {
    Arguments arguments = arguments_;
    if (spectrum != nullptr) {
      arguments.m61.factor = static_cast<Gaussian<M61>*>(spectrum);
      arguments.m31.factor = static_cast<Gaussian<M31>*>(spectrum) + first_of_m31();
    }
    return arguments;
  }

  Arguments column_arguments(Word* words) override {
    Arguments arguments = arguments_;
    arguments.halves = words;
    return arguments;
  }

  Arguments arguments_;
  Points matrix_;
  Buffer<SplitCounts> split_counts_;
  Buffer<std::uint64_t> carries_;
};

}  // namespace

std::unique_ptr<Engine> make_ntt_engine(const Shape& shape, Exponent exponent, CardLimits limits) {
  return std::make_unique<NttEngine>(shape, exponent, limits);
}

}  // namespace lehmer
