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

// A thread for each butterfly of 8 points, or for each few. A block that has a multiprocessor to
// itself needs more of them to keep it busy.
cuda::Block block_for(std::uint32_t points, std::uint32_t bytes, std::size_t shared_bytes) {
  const std::uint32_t most = 2 * bytes <= shared_bytes ? 256 : 512;
  return {std::clamp(std::bit_ceil(points / 8), 32U, most), bytes, cuda::Start::in_turn};
}

class NttEngine final : public TwoPassEngine<Arguments, Arguments> {
 public:
  NttEngine(const Shape& shape, Exponent exponent, std::size_t shared_bytes)
      : TwoPassEngine(WordLayout(exponent, 2 * shape.fft_length()), shape.fft_length(),
                      {row_pass(), 2 * shape.row_tiles(),
                       block_for(1U << shape.log_part_points(), shape.row_bytes(), shared_bytes)},
                      {column_pass(), shape.column_tiles(),
                       block_for(shape.column_points(), shape.column_bytes(), shared_bytes)}),
        arguments_(make_ntt_tables(tables(), shape, check_weights(), iteration_state())),
        matrix_(stream(), std::size_t{shape.row_tiles()} * shape.pitch()),
        carries_(stream(), std::size_t{column_tiles()} * shape.rows()) {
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
    multiplicands_.emplace_back(stream(), std::size_t{shape.row_tiles()} * 2 * shape.columns());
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

std::unique_ptr<Engine> make_ntt_engine(const Shape& shape, Exponent exponent,
                                        std::size_t shared_bytes) {
  return std::make_unique<NttEngine>(shape, exponent, shared_bytes);
}

}  // namespace lehmer
