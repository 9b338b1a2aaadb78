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

// The memory behind a kernels::CarryTables.
class WeightTables {
 public:
  WeightTables(cudaStream_t stream, const WordLayout& layout)
      : group_words_(kernels::carry_group_words(layout.exponent(), layout.length())),
        block_words_(group_words_ * threads),
        blocks_((layout.length() + block_words_ - 1) / block_words_),
        // The blocks' inverse weights also undo the factor N / 2 of the two transforms.
        block_weights_(stream, tabulate(blocks_,
                                        [&](std::uint64_t block) {
                                          return weight_of(layout, block * block_words_,
                                                           2.0L / layout.length());
                                        })),
        block_phases_(stream, tabulate(blocks_,
                                       [&](std::uint64_t block) {
                                         return layout.phase(block * block_words_);
                                       })),
        word_weights_(stream, tabulate(block_words_,
                                       [&](std::uint64_t i) {
                                         return weight_of(layout,
                                                          i % threads * group_words_ + i / threads);
                                       })),
        thread_phases_(stream, tabulate(threads, [&](std::uint64_t thread) {
                         return layout.phase(thread * group_words_);
                       })) {}

  [[nodiscard]] kernels::CarryTables view() const {
    return {block_weights_.data(), block_phases_.data(), word_weights_.data(),
            thread_phases_.data()};
  }

 private:
  static constexpr std::uint32_t threads = kernels::carry_threads;

  std::uint32_t group_words_;
  std::uint32_t block_words_;
  std::uint32_t blocks_;
  Buffer<kernels::Weight> block_weights_;
  Buffer<std::uint32_t> block_phases_;
  Buffer<kernels::Weight> word_weights_;
  Buffer<std::uint32_t> thread_phases_;
};

class CufftEngine final : public WordEngine {
 public:
  explicit CufftEngine(const WordLayout& layout) : WordEngine(layout), weights_(stream(), layout) {}

  [[nodiscard]] std::string_view name() const override { return "cufft"; }

  Multiplicand new_multiplicand() override {
    multiplicands_.emplace_back(stream(), points());
    return static_cast<Multiplicand>(multiplicands_.size() - 1);
  }

  // Only the first and the last iteration convert from and to integer words.
  void square(Reg x, std::uint32_t count, Step step) override {
    if (count == 0) return;
    set_step(step);
    weigh(x, front());
    two_iterations_.run((count - 1) / 2);
    Sides last = front();
    if (count % 2 == 0) {
      iterate(last);
      last = back();
    }
    convolve(last, nullptr);
    carry_into(x, last);
  }

  void prepare(Multiplicand m, Reg y) override {
    const Sides sides{spectrum(m), front().spare};
    weigh(y, sides);
    plan_.transform(Direction::forward, sides.data, sides.spare);
  }

  void mul(Reg x, Multiplicand m) override {
    set_step(Step::plain());
    weigh(x, front());
    convolve(front(), spectrum(m));
    carry_into(x, front());
  }

 private:
  // The carry kernel cannot work in place, so two buffers take turns at holding the data. The
  // spare one is cuFFT's work area meanwhile, which keeps a third out of the L2 cache.
  struct Sides {
    Complex* data;
    Complex* spare;
  };
  Sides front() { return {buffers_[0].data(), buffers_[1].data()}; }
  Sides back() { return {buffers_[1].data(), buffers_[0].data()}; }

  [[nodiscard]] std::uint32_t points() const { return fft_length() / 2; }
  Complex* spectrum(Multiplicand m) {
    return multiplicands_.at(static_cast<std::size_t>(m)).data();
  }

  Buffer<Complex> make_buffer() {
    return {stream(), std::max<std::size_t>(points(), plan_.work_bytes() / sizeof(Complex) + 1)};
  }

  void weigh(Reg x, Sides sides) {
    check(kernels::launch_weigh(stream(), iteration_state(), weights_.view(), words(x).data(),
                                sides.data),
          "weighting words");
  }

  // By `factor`, or by itself if that is null.
  void convolve(Sides sides, const Complex* factor) {
    plan_.transform(Direction::forward, sides.data, sides.spare);
    check(
        kernels::launch_pointwise(stream(), iteration_state(), roots_.roots(), sides.data, factor),
        "multiplying spectra");
    plan_.transform(Direction::inverse, sides.data, sides.spare);
  }

  void carry_into(Reg x, Sides sides) {
    check(kernels::launch_carry(stream(), iteration_state(), weights_.view(), sides.data,
                                words(x).data()),
          "carrying");
  }

  // Leaves the weighted result in the spare buffer.
  void iterate(Sides sides) {
    convolve(sides, nullptr);
    check(kernels::launch_carry(stream(), iteration_state(), weights_.view(), sides.data,
                                sides.spare),
          "carrying");
  }

  WeightTables weights_;
  RootTables roots_{stream(), points()};
  cuda::FftPlan plan_{stream(), points()};
  std::array<Buffer<Complex>, 2> buffers_{make_buffer(), make_buffer()};
  std::vector<Buffer<Complex>> multiplicands_;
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
