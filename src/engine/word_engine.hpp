// What the GPU engines share: registers that hold balanced words in device memory, in natural
// order; the constant tables; and the exact check, which follows a value from `load` to `store`.
#pragma once

#include <optional>
#include <vector>

#include "audit/audit.hpp"
#include "cuda/buffer.hpp"
#include "engine/check_weights.hpp"
#include "engine/correlator.hpp"
#include "engine/engine.hpp"
#include "engine/slots.hpp"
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
  void release_reg(Reg x) final;
  void release_multiplicand(Multiplicand m) final;
  Room room() final;
  void square_and_triple(Reg x, const std::vector<bool>& bits) final;
  void add(Reg x, Reg y) final;
  void sub(Reg x, Reg y) final;
  void correlate(const Multiplicands& sums, const Multiplicands& weights,
                 const Multiplicands& series) final;
  void unprepare(Reg x, Multiplicand m) final;
  Health finish() override;

 protected:
  // `layout` is that of the registers, and has once or twice the transform's length.
  WordEngine(const WordLayout& layout, std::uint32_t fft_length, std::size_t spectrum_bytes);

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] kernels::IterationState iteration_state() const { return state_; }
  [[nodiscard]] ConstantTables& tables() { return tables_; }
  [[nodiscard]] const CheckWeights& check_weights() const { return check_weights_; }

  [[nodiscard]] const Correlator& correlator() const { return correlator_; }

  // The spectrum of a 1 in this word of the transform, which is the same word at every call.
  const void* ruler(std::uint32_t word);

  // The parts of `prepare` and `mul` that keep the exact check's books, around a caller's kernels.
  // An `open` returns the spectrum of m, and a `close` gives the result's tag to its operand.
  void* open_preparation(Multiplicand m, Reg y);
  void* open_product(Reg x, Multiplicand m);
  void close(Reg x, kernels::CheckCounts counts) { close(tag(x), counts); }
  void close(Multiplicand m, kernels::CheckCounts counts) { close(spectrum(m).tag.data(), counts); }

  // A register's tag follows its words.
  cuda::Buffer<Word>& words(Reg x) { return regs_[x]; }

  void set_to_one(Reg x);

  enum class Tripling { never, by_bits };

 private:
  struct Spectrum {
    cuda::Buffer<std::byte> points;
    cuda::Buffer<Word> tag;
  };

  virtual void transform(Word* words, void* spectrum) = 0;

  // For each product, one block must call ExactCheck::start_product, and every warp that then
  // carries ExactCheck::record. The last product is audited. The first of these returns how many
  // are, for a count of 1 or more.
  virtual std::uint32_t run_squarings(Word* words, std::uint32_t count, Tripling tripling) = 0;
  virtual void run_product(Word* words, void* spectrum) = 0;

  // On the spectra that the correlator has been given.
  virtual void run_correlation() = 0;
  [[nodiscard]] virtual std::size_t most_operands() const = 0;

  Word* tag(Reg x) { return words(x).data() + layout_.length(); }
  Spectrum& spectrum(Multiplicand m) { return spectra_[m]; }

  void add_signed(Reg x, Reg y, std::int32_t sign);
  cuda::Buffer<Word> zeros_and_tag(std::uint32_t length);
  cuda::Buffer<Word>& spare_reg();
  void open(const kernels::Operation& operation);
  void close(Word* result_tag, kernels::CheckCounts counts);
  [[nodiscard]] std::string_view damage_in(const kernels::Audit& audit) const;

  WordLayout layout_;
  std::uint32_t fft_length_;
  std::size_t spectrum_bytes_;
  CheckWeights check_weights_;
  cuda::Stream stream_ = cuda::make_stream();
  cuda::Buffer<kernels::Audit> audit_{stream(), 1};
  cuda::Buffer<std::uint8_t> bits_{stream(), kernels::IterationState::most_bits};
  kernels::IterationState state_;
  ConstantTables tables_{stream()};
  std::vector<Word> staging_;  // kept, because fresh pages take a third of a store's time
  Slots<cuda::Buffer<Word>> regs_;
  Slots<Spectrum> spectra_;

  // Made when they are first needed.
  std::optional<cuda::Buffer<Word>> spare_reg_;
  std::optional<cuda::Buffer<std::byte>> ruler_;
  Correlator correlator_{stream()};

  // Since the last `finish`.
  kernels::CheckCounts expected_counts_;
  bool copy_differed_ = false;
};

}  // namespace lehmer
