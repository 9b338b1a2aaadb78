// What the GPU engines share: registers that hold balanced words in device memory, in natural
// order; the constant tables; and the exact check, which follows a value from `load` to `store`.
#pragma once

#include <vector>

#include "audit/audit.hpp"
#include "cuda/buffer.hpp"
#include "engine/check_weights.hpp"
#include "engine/engine.hpp"
#include "engine/tables.hpp"
#include "math/word_layout.hpp"

namespace lehmer {

class WordEngine : public Engine {
 public:
  [[nodiscard]] bool is_on_cpu() const final { return false; }
  [[nodiscard]] FftLength fft_length() const final { return fft_length_; }
  [[nodiscard]] FftLength register_length() const final { return layout_.length(); }

  Reg new_reg() final;
  Multiplicand new_multiplicand() final;
  void load(Reg x, const Residue& value) final;
  Residue store(Reg x) final;
  std::uint64_t res64(Reg x, std::uint32_t shift) final;
  void copy(Reg x, Reg y) final;
  void square(Reg x, std::uint32_t count, Step step) final;
  void prepare(Multiplicand m, Reg y) final;
  void mul(Reg x, Multiplicand m) final;
  Health finish() override;

 protected:
  // `layout` is that of the registers, and has once or twice the transform's length.
  WordEngine(const WordLayout& layout, std::uint32_t fft_length);

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] kernels::IterationState iteration_state() const { return state_; }
  [[nodiscard]] ConstantTables& tables() { return tables_; }
  [[nodiscard]] const CheckWeights& check_weights() const { return check_weights_; }

 private:
  // Room for one more multiplicand, all zeros.
  virtual void add_spectrum() = 0;
  virtual void transform(Word* words, Multiplicand into) = 0;

  // For each product, one block must call ExactCheck::start_product, and every warp that then
  // carries ExactCheck::record. The last product is audited. The first of these returns how many
  // are, for a count of 1 or more.
  virtual std::uint32_t run_squarings(Word* words, std::uint32_t count) = 0;
  virtual void run_product(Word* words, Multiplicand factor) = 0;

  // A register's tag follows its words.
  cuda::Buffer<Word>& words(Reg x) { return regs_.at(static_cast<std::size_t>(x)); }
  Word* tag(Reg x) { return words(x).data() + layout_.length(); }
  cuda::Buffer<Word>& tag(Multiplicand m) { return factor_tags_.at(static_cast<std::size_t>(m)); }

  cuda::Buffer<Word> zeros_and_tag(std::uint32_t length);
  void open(const kernels::Operation& operation);
  void close(Reg x, kernels::CheckCounts counts);
  [[nodiscard]] std::string_view damage_in(const kernels::Audit& audit) const;

  WordLayout layout_;
  std::uint32_t fft_length_;
  CheckWeights check_weights_;
  cuda::Stream stream_ = cuda::make_stream();
  cuda::Buffer<kernels::Audit> audit_{stream(), 1};
  kernels::IterationState state_;
  ConstantTables tables_{stream()};
  std::vector<Word> staging_;  // kept, because fresh pages take a third of a store's time
  std::vector<cuda::Buffer<Word>> regs_;
  std::vector<cuda::Buffer<Word>> factor_tags_;

  // Since the last `finish`.
  kernels::CheckCounts expected_counts_;
  bool copy_differed_ = false;
};

}  // namespace lehmer
