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

// A thread for each butterfly of 8 points. Three, six or seven warps would load a multiprocessor's
// four schedulers unevenly.
cuda::Block column_block(const Shape& shape, CardLimits limits) {
  const std::uint32_t warps = (shape.column_points() + 255) / 256;
  return block_of(32 * (warps == 5 ? warps : std::bit_ceil(warps)), shape.column_bytes(), limits);
}

class NttEngine final : public TwoPassEngine<Arguments, Arguments> {
 public:
  NttEngine(const Shape& shape, Exponent exponent, CardLimits limits)
      : TwoPassEngine(WordLayout(exponent, 2 * shape.fft_length()), shape.fft_length(),
                      {row_pass(shape), 2 * shape.row_tiles(), row_block(shape, limits)},
                      {column_pass(), shape.column_tiles(), column_block(shape, limits)}),
        arguments_(make_ntt_tables(tables(), shape, check_weights(), iteration_state())),
        matrix_(stream(), std::size_t{shape.row_tiles()} * shape.pitch()),
        carries_(stream(), std::size_t{column_tiles() >> shape.log_laps} * shape.rows()) {
    arguments_.m61.points = matrix_.m61.data();
    arguments_.m31.points = matrix_.m31.data();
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

  void add_spectrum() override {
    const Shape& shape = arguments_.shape;
    multiplicands_.emplace_back(stream(), std::size_t{shape.row_tiles()} * shape.factor_points()
                                              << shape.log_parts);
  }

  Arguments row_arguments(std::optional<Multiplicand> factor) override {
    Arguments arguments = arguments_;
    if (factor) {
      Points& spectrum = multiplicands_.at(static_cast<std::size_t>(*factor));
      arguments.m61.factor = spectrum.m61.data();
      arguments.m31.factor = spectrum.m31.data();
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
  Buffer<std::uint64_t> carries_;
  std::vector<Points> multiplicands_;
};

}  // namespace

std::unique_ptr<Engine> make_ntt_engine(const Shape& shape, Exponent exponent, CardLimits limits) {
  return std::make_unique<NttEngine>(shape, exponent, limits);
}

}  // namespace lehmer
