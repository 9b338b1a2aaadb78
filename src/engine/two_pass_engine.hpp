// An engine whose iteration is two kernels: a row pass that multiplies, and a column pass that
// carries. The data stays half transformed between them, for a whole batch.
#pragma once

#include "cuda/kernel.hpp"
#include "cuda/replay.hpp"
#include "device/two_passes.hpp"
#include "engine/word_engine.hpp"

namespace lehmer {

template <class RowArguments, class ColumnArguments>
class TwoPassEngine : public WordEngine {
 public:
  // As in a batch of squarings, x stays in the matrix. Its register has only its tag meanwhile.
  void mul_each(Reg x, const Multiplicands& factors, const Multiplicands& before) final {
    if (factors.empty()) return;
    if (!before.empty() && !preparing_keeps_matrix()) return Engine::mul_each(x, factors, before);
    begin(words(x).data());
    for (std::size_t i = 0; i < factors.size(); ++i) {
      if (!before.empty()) prepare_matrix(open_preparation(before.at(i), x));
      run_rows(multiply_, open_product(x, factors[i]));
      const bool is_last = i + 1 == factors.size();
      const bool is_audited = is_last || (i + 1) % cuda::Replay::period == 0;
      run_carries(is_last ? to_words_ : is_audited ? audit_ : iterate_, words(x).data());
      close(x, {1, is_audited ? 1U : 0U});
    }
  }

  // Each sum is multiplied by 1, and goes from the matrix straight back to its spectrum.
  void carry(const Multiplicands& sums, Reg spare) final {
    set_to_one(spare);
    for (const Multiplicand sum : sums) {
      begin(words(spare).data());
      void* const points = open_product(spare, sum);
      run_rows(multiply_, points);
      run_carries(audit_, words(spare).data());
      prepare_matrix(points);
      close(sum, {1, 1});
    }
  }

 protected:
  template <class Kernels>
  struct Pass {
    Kernels kernels;
    std::uint32_t tiles;
    cuda::Block block;
  };

  TwoPassEngine(const WordLayout& layout, std::uint32_t fft_length, std::size_t spectrum_bytes,
                const Pass<kernels::RowPass<RowArguments>>& rows,
                const Pass<kernels::ColumnPass<ColumnArguments>>& columns)
      : WordEngine(layout, fft_length, spectrum_bytes),
        row_tiles_(rows.tiles),
        column_tiles_(columns.tiles),
        square_(rows.kernels.square, rows.block),
        prepare_(rows.kernels.prepare, rows.block),
        multiply_(rows.kernels.multiply, rows.block),
        from_words_(columns.kernels.from_words, columns.block),
        iterate_(columns.kernels.iterate, columns.block),
        iterate_any_(columns.kernels.iterate_any, columns.block),
        audit_(columns.kernels.audit, columns.block),
        to_words_(columns.kernels.to_words, columns.block) {}

  [[nodiscard]] std::uint32_t row_tiles() const { return row_tiles_; }
  [[nodiscard]] std::uint32_t column_tiles() const { return column_tiles_; }
  [[nodiscard]] kernels::Tickets tickets() { return {tickets_.data(), tickets_.data() + 1}; }
  [[nodiscard]] bool is_for_hopper() const { return iterate_.is_for_hopper(); }

 private:
  virtual RowArguments row_arguments(void* spectrum) = 0;
  virtual ColumnArguments column_arguments(Word* words) = 0;
  [[nodiscard]] virtual bool preparing_keeps_matrix() const { return true; }

  void transform(Word* words, void* spectrum) final {
    begin(words);
    prepare_matrix(spectrum);
  }

  void prepare_matrix(void* spectrum) {
    prepare_.launch(stream(), row_tiles_, row_arguments(spectrum));
  }

  // Only the first and the last iteration convert from and to integer words.
  std::uint32_t run_squarings(Word* words, std::uint32_t count, Tripling tripling) final {
    begin(words);
    (tripling == Tripling::never ? iterations_ : tripling_iterations_).run(count - 1);
    run_rows(square_, nullptr);
    run_carries(to_words_, words);
    return (count - 1) / cuda::Replay::period + 1;
  }

  void run_product(Word* words, void* spectrum) final {
    begin(words);
    run_rows(multiply_, spectrum);
    run_carries(to_words_, words);
  }

  void begin(Word* words) { from_words_.launch(stream(), column_tiles_, column_arguments(words)); }

  // The extra block is for ExactCheck::start_product.
  void run_rows(const cuda::Kernel<RowArguments>& pass, void* spectrum) {
    pass.launch(stream(), row_tiles_ + 1, row_arguments(spectrum));
  }

  // The extra block closes the ring of kernels::TileRing.
  void run_carries(const cuda::Kernel<ColumnArguments>& pass, Word* words) {
    pass.launch(stream(), column_tiles_ + 1, column_arguments(words));
  }

  cuda::Replay replay_of(const cuda::Kernel<ColumnArguments>& iterate) {
    return {stream(), [this, &iterate](std::uint32_t round) {
              run_rows(square_, nullptr);
              run_carries((round + 1) % cuda::Replay::period == 0 ? audit_ : iterate, nullptr);
            }};
  }

  std::uint32_t row_tiles_;
  std::uint32_t column_tiles_;
  cuda::Buffer<std::uint32_t> tickets_{stream(), 2};
  cuda::Kernel<RowArguments> square_;
  cuda::Kernel<RowArguments> prepare_;
  cuda::Kernel<RowArguments> multiply_;
  cuda::Kernel<ColumnArguments> from_words_;
  cuda::Kernel<ColumnArguments> iterate_;
  cuda::Kernel<ColumnArguments> iterate_any_;
  cuda::Kernel<ColumnArguments> audit_;
  cuda::Kernel<ColumnArguments> to_words_;
  cuda::Replay iterations_ = replay_of(iterate_);
  cuda::Replay tripling_iterations_ = replay_of(iterate_any_);
};

}  // namespace lehmer
