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

kernels::CarryTables make_carry_tables(ConstantTables& tables, const WordLayout& layout) {
  constexpr std::uint32_t threads = kernels::carry_threads;
  const auto group_words = kernels::carry_group_words(layout.exponent(), layout.length());
  const auto block_words = group_words * threads;
  const auto blocks = (layout.length() + block_words - 1) / block_words;
  // The blocks' inverse weights also undo the factor N / 2 of the two transforms.
  const auto block_weight = [&](std::uint64_t block) {
    return weight_of(layout, block * block_words, 2.0L / layout.length());
  };
  const auto block_phase = [&](std::uint64_t block) { return layout.phase(block * block_words); };
  const auto word_weight = [&](std::uint64_t i) {
    return weight_of(layout, i % threads * group_words + i / threads);
  };
  const auto thread_phase = [&](std::uint64_t thread) {
    return layout.phase(thread * group_words);
  };
  return {tables.add(tabulate(blocks, block_weight)), tables.add(tabulate(blocks, block_phase)),
          tables.add(tabulate(block_words, word_weight)),
          tables.add(tabulate(threads, thread_phase)),
          kernels::CheckWeights({layout.exponent(), layout.length()})};
}

class CufftEngine final : public WordEngine {
 public:
  explicit CufftEngine(const WordLayout& layout)
      : WordEngine(layout), weights_(make_carry_tables(tables(), layout)) {}

  [[nodiscard]] std::string_view name() const override { return "cufft"; }

  Multiplicand new_multiplicand() override {
    multiplicands_.push_back({{stream(), points()}, {stream(), 1}});
    return static_cast<Multiplicand>(multiplicands_.size() - 1);
  }

  // Only the first and the last iteration convert from and to integer words.
  void square(Reg x, std::uint32_t count, Step step) override {
    if (count == 0) return;
    weigh(open_to_change(x, step), front().data, operand_sum());
    two_iterations_.run((count - 1) / 2);
    Sides last = front();
    if (count % 2 == 0) {
      iterate(last);
      last = back();
    }
    convolve(last, {});
    carry_into(x, last);
  }

  void prepare(Multiplicand m, Reg y) override {
    Prepared& prepared = at(m);
    prepared.sum.clear();
    weigh(open_to_read(y), prepared.spectrum.data(), prepared.sum.data());
    plan_.transform(Direction::forward, prepared.spectrum.data(), front().spare);
  }

  void mul(Reg x, Multiplicand m) override {
    weigh(open_to_change(x, Step::plain()), front().data, operand_sum());
    convolve(front(), {at(m).spectrum.data(), at(m).sum.data()});
    carry_into(x, front());
  }

 private:
  struct Prepared {
    Buffer<Complex> spectrum;
    Buffer<kernels::CheckSum> sum;
  };

  // The carry kernel cannot work in place, so two buffers take turns at holding the data. The
  // spare one is cuFFT's work area meanwhile, which keeps a third out of the L2 cache.
  struct Sides {
    Complex* data;
    Complex* spare;
  };
  Sides front() { return {buffers_[0].data(), buffers_[1].data()}; }
  Sides back() { return {buffers_[1].data(), buffers_[0].data()}; }

  [[nodiscard]] std::uint32_t points() const { return fft_length() / 2; }
  Prepared& at(Multiplicand m) { return multiplicands_.at(static_cast<std::size_t>(m)); }
  kernels::CheckSum* operand_sum() { return &iteration_state().audit->product.operand; }

  Buffer<Complex> make_buffer() {
    return {stream(), std::max<std::size_t>(points(), plan_.work_bytes() / sizeof(Complex) + 1)};
  }

  void weigh(const Word* words, Complex* weighted, kernels::CheckSum* sum) {
    check(kernels::launch_weigh(stream(), iteration_state(), weights_, words, weighted, sum),
          "weighting words");
  }

  void convolve(Sides sides, kernels::Factor factor) {
    plan_.transform(Direction::forward, sides.data, sides.spare);
    check(kernels::launch_pointwise(stream(), iteration_state(), roots_, sides.data, factor),
          "multiplying spectra");
    plan_.transform(Direction::inverse, sides.data, sides.spare);
  }

  void carry_into(Reg x, Sides sides) {
    check(kernels::launch_carry(stream(), iteration_state(), weights_, sides.data, words(x).data()),
          "carrying");
  }

  // Leaves the weighted result in the spare buffer.
  void iterate(Sides sides) {
    convolve(sides, {});
    check(kernels::launch_carry(stream(), iteration_state(), weights_, sides.data, sides.spare),
          "carrying");
  }

  kernels::CarryTables weights_;
  kernels::Roots roots_ = make_roots(tables(), points());
  cuda::FftPlan plan_{stream(), points()};
  std::array<Buffer<Complex>, 2> buffers_{make_buffer(), make_buffer()};
  std::vector<Prepared> multiplicands_;
  cuda::Replay two_iterations_{stream(), [this] {
                                 iterate(front());
                                 iterate(back());
                               }};
};

}  // namespace

std::unique_ptr<Engine> make_cufft_engine(const WordLayout& layout) {
  return std::make_unique<CufftEngine>(layout);
}

}  // namespace lehmer
