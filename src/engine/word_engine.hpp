// What the floating-point GPU engines share: registers that hold balanced words in device memory,
// in natural order, and the small state that the kernels keep between iterations.
#pragma once

#include <vector>

#include "cuda/buffer.hpp"
#include "device/iteration_state.cuh"
#include "engine/engine.hpp"
#include "math/word_layout.hpp"

namespace lehmer {

class WordEngine : public Engine {
 public:
  [[nodiscard]] std::uint32_t fft_length() const final { return layout_.length(); }

  Reg new_reg() final;
  void load(Reg x, const Residue& value) final;
  Residue store(Reg x) final;
  std::uint64_t res64(Reg x, std::uint32_t shift) final;
  void copy(Reg x, Reg y) final;
  RoundOff finish() final;

 protected:
  explicit WordEngine(const WordLayout& layout);

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] cuda::Buffer<Word>& words(Reg x) { return regs_.at(static_cast<std::size_t>(x)); }
  [[nodiscard]] kernels::IterationState iteration_state();

  // Decides what the following products have subtracted.
  void set_step(Step step);

 private:
  WordLayout layout_;
  cuda::Stream stream_ = cuda::make_stream();
  cuda::Buffer<kernels::Subtrahend> subtrahend_{stream(), 1};
  cuda::Buffer<float> round_off_{stream(), 1};
  std::vector<cuda::Buffer<Word>> regs_;
};

}  // namespace lehmer
