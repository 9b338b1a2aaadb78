// What the GPU engines share: registers that hold balanced words in device memory, in
// natural order, each with a checksum; the constant tables; and the kernels' audit.
#pragma once

#include <vector>

#include "cuda/buffer.hpp"
#include "device/iteration_state.cuh"
#include "engine/engine.hpp"
#include "engine/tables.hpp"
#include "math/word_layout.hpp"

namespace lehmer {

class WordEngine : public Engine {
 public:
  [[nodiscard]] std::uint32_t fft_length() const override { return layout_.length(); }

  Reg new_reg() final;
  void load(Reg x, const Residue& value) final;
  Residue store(Reg x) final;
  std::uint64_t res64(Reg x, std::uint32_t shift) final;
  void copy(Reg x, Reg y) final;
  Health finish() override;

 protected:
  explicit WordEngine(const WordLayout& layout);

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] cuda::Buffer<Word>& words(Reg x) { return regs_.at(static_cast<std::size_t>(x)); }
  [[nodiscard]] kernels::IterationState iteration_state();
  [[nodiscard]] ConstantTables& tables() { return tables_; }

  // An operation starts with one of these. The kernel that reads the words must add their checksum
  // to the audit, and one that writes them must add theirs to the register's.
  Word* open_to_read(Reg x) { return open(x, {.overwrites = false}); }
  Word* open_to_change(Reg x, Step step);

 private:
  Word* open(Reg x, kernels::Operation operation);
  [[nodiscard]] std::string_view damage_in(const kernels::Audit& audit) const;

  WordLayout layout_;
  cuda::Stream stream_ = cuda::make_stream();
  cuda::Buffer<kernels::Audit> audit_{stream(), 1};
  ConstantTables tables_{stream()};
  std::vector<Word> staging_;  // kept, because fresh pages take a third of a store's time
  bool copy_differed_ = false;
  std::vector<cuda::Buffer<Word>> regs_;
};

}  // namespace lehmer
