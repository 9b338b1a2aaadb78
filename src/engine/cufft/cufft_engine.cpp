#include "engine/cufft/cufft_engine.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "cuda/fft_plan.hpp"
#include "cuda/replay.hpp"
#include "cufft/carry.hpp"
#include "cufft/pointwise.hpp"
#include "engine/tables.hpp"
#include "engine/word_engine.hpp"

namespace lehmer {
namespace {

using cuda::Buffer;
using cuda::check;
using kernels::Complex;
using Direction = cuda::FftPlan::Direction;

kernels::CarryTables make_carry_tables(ConstantTables& tables, const WordLayout& layout,
                                       const CheckWeights& check_weights) {
  constexpr std::uint32_t threads = kernels::carry_threads;
  const auto group_words = kernels::carry_group_words(layout.exponent(), layout.length());
  const auto block_words = group_words * threads;
  const auto blocks = (layout.length() + block_words - 1) / block_words;
  // The blocks' inverse weights also undo the factor N / 2 of the two transforms.
  const auto block_weight = [&](std::uint64_t block) {
    return weight_of(layout, block * block_words, 2.0L / layout.length());
  };
  const auto block_start = [&](std::uint64_t block) {
    return check_weights.of_word(block * block_words);
  };
  const auto word_weight = [&](std::uint64_t i) {
    return weight_of(layout, i % threads * group_words + i / threads);
  };
  const auto thread_step = [&](std::uint64_t thread) {
    return check_weights.of_word(thread * group_words);
  };
  kernels::CarryTables made{};
  made.block_weights = tables.add(tabulate(blocks, block_weight));
  made.block_starts = tables.add(tabulate(blocks, block_start));
  made.word_weights = tables.add(tabulate(block_words, word_weight));
  made.thread_steps = tables.add(tabulate(threads, thread_step));
  for (std::uint32_t i = 0; i < group_words; ++i) {
    made.carry_steps[i] = check_weights.of_step<std::int64_t>(i);
    made.word_steps[i] = check_weights.of_step<std::int32_t>(i);
  }
  return made;
}

class CufftEngine final : public WordEngine {
 public:
  explicit CufftEngine(const WordLayout& layout)
      : WordEngine(layout, layout.length(), sizeof(double) * layout.length()),
        weights_(make_carry_tables(tables(), layout, check_weights())) {}

  [[nodiscard]] std::string_view name() const override { return "cufft"; }

 private:
  void transform(Word* words, void* spectrum) override {
    weigh(words, static_cast<Complex*>(spectrum));
    plan_.transform(Direction::forward, static_cast<Complex*>(spectrum), front().spare);
  }

  void run_correlation() override {
    correlator().launch(kernels::ComplexPairs{points() / 2 + 1, 0, points(),
                                              static_cast<const Complex*>(ruler(2))});
  }

  [[nodiscard]] std::size_t most_operands() const override {
    return correlator().most_operands<kernels::ComplexPairs>();
  }

  // Only the first and the last iteration convert from and to integer words. The kernel that
  // carries waits for memory, so every iteration is audited.
  std::uint32_t run_squarings(Word* words, std::uint32_t count, Tripling /*tripling*/) override {
    weigh(words, front().data);
    two_iterations_.run((count - 1) / 2);
    Sides last = front();
    if (count % 2 == 0) {
      iterate(last);
      last = back();
    }
    convolve(last, nullptr);
    carry_into(words, last);
    return count;
  }

  void run_product(Word* words, void* spectrum) override {
    weigh(words, front().data);
    convolve(front(), static_cast<const Complex*>(spectrum));
    carry_into(words, front());
  }

  // The carry kernel cannot work in place, so two buffers take turns at holding the data. The
  // spare one is cuFFT's work area meanwhile, which keeps a third out of the L2 cache.
  struct Sides {
    Complex* data;
    Complex* spare;
  };
  Sides front() { return {buffers_[0].data(), buffers_[1].data()}; }
  Sides back() { return {buffers_[1].data(), buffers_[0].data()}; }

  [[nodiscard]] std::uint32_t points() const { return fft_length().value() / 2; }
  Buffer<Complex> make_buffer() {
    return {stream(), std::max<std::size_t>(points(), plan_.work_bytes() / sizeof(Complex) + 1)};
  }

  void weigh(const Word* words, Complex* weighted) {
    check(kernels::launch_weigh(stream(), iteration_state(), weights_, words, weighted),
          "weighting words");
  }

  void convolve(Sides sides, const Complex* factor) {
    plan_.transform(Direction::forward, sides.data, sides.spare);
    check(kernels::launch_pointwise(stream(), iteration_state(), roots_, sides.data, factor),
          "multiplying spectra");
    plan_.transform(Direction::inverse, sides.data, sides.spare);
  }

  void carry_into(Word* words, Sides sides) {
    check(kernels::launch_carry(stream(), iteration_state(), weights_, sides.data, words),
          "carrying");
  }

  // Leaves the weighted result in the spare buffer.
  void iterate(Sides sides) {
    convolve(sides, nullptr);
    check(kernels::launch_carry(stream(), iteration_state(), weights_, sides.data, sides.spare),
          "carrying");
  }

  kernels::CarryTables weights_;
  kernels::Roots roots_ = make_roots(tables(), points());
  cuda::FftPlan plan_{stream(), points()};
  std::array<Buffer<Complex>, 2> buffers_{make_buffer(), make_buffer()};
  cuda::Replay two_iterations_{stream(), [this](std::uint32_t /*round*/) {
                                 iterate(front());
                                 iterate(back());
                               }};
};

}  // namespace

std::unique_ptr<Engine> make_cufft_engine(const WordLayout& layout) {
  return std::make_unique<CufftEngine>(layout);
}

}  // namespace lehmer
