// An engine whose iteration is two kernels: a row pass that multiplies, and a column pass that
// carries. The data stays half transformed between them, for a whole batch.
#pragma once

#include <optional>

#include "cuda/kernel.hpp"
#include "cuda/replay.hpp"
#include "device/two_passes.hpp"
#include "engine/word_engine.hpp"

namespace lehmer {

template <class RowArguments, class ColumnArguments>
class TwoPassEngine : public WordEngine {
 public:
  // Only the first and the last iteration convert from and to integer words.
  void square(Reg x, std::uint32_t count, Step step) final {
    if (count == 0) return;
    begin(open_to_change(x, step));
    iterations_.run(count - 1);
    run_rows(square_, {});
    run_carries(to_words_, words(x).data());
  }

  void prepare(Multiplicand m, Reg y) final {
    begin(open_to_read(y));
    run_rows(prepare_, m);
  }

  void mul(Reg x, Multiplicand m) final {
    begin(open_to_change(x, Step::plain()));
    run_rows(multiply_, m);
    run_carries(to_words_, words(x).data());
  }

 protected:
  template <class Kernels>
  struct Pass {
    Kernels kernels;
    std::uint32_t tiles;
    cuda::Block block;
  };

  TwoPassEngine(const WordLayout& layout, const Pass<kernels::RowPass<RowArguments>>& rows,
                const Pass<kernels::ColumnPass<ColumnArguments>>& columns)
      : WordEngine(layout),
        row_tiles_(rows.tiles),
        column_tiles_(columns.tiles),
        square_(rows.kernels.square, rows.block),
        prepare_(rows.kernels.prepare, rows.block),
        multiply_(rows.kernels.multiply, rows.block),
        from_words_(columns.kernels.from_words, columns.block),
        iterate_(columns.kernels.iterate, columns.block),
        to_words_(columns.kernels.to_words, columns.block) {}

  [[nodiscard]] std::uint32_t row_tiles() const { return row_tiles_; }
  [[nodiscard]] std::uint32_t column_tiles() const { return column_tiles_; }
  [[nodiscard]] kernels::Tickets tickets() { return {tickets_.data(), tickets_.data() + 1}; }
  [[nodiscard]] bool is_for_hopper() const { return iterate_.is_for_hopper(); }

 private:
  virtual RowArguments row_arguments(std::optional<Multiplicand> factor) = 0;
  virtual ColumnArguments column_arguments(Word* words) = 0;

  void begin(Word* words) { from_words_.launch(stream(), column_tiles_, column_arguments(words)); }

  void run_rows(const cuda::Kernel<RowArguments>& pass, std::optional<Multiplicand> factor) {
    pass.launch(stream(), row_tiles_, row_arguments(factor));
  }

  // The extra block closes the ring of kernels::TileRing.
  void run_carries(const cuda::Kernel<ColumnArguments>& pass, Word* words) {
    pass.launch(stream(), column_tiles_ + 1, column_arguments(words));
  }

  std::uint32_t row_tiles_;
  std::uint32_t column_tiles_;
  cuda::Buffer<std::uint32_t> tickets_{stream(), 2};
  cuda::Kernel<RowArguments> square_;
  cuda::Kernel<RowArguments> prepare_;
  cuda::Kernel<RowArguments> multiply_;
  cuda::Kernel<ColumnArguments> from_words_;
  cuda::Kernel<ColumnArguments> iterate_;
  cuda::Kernel<ColumnArguments> to_words_;
  cuda::Replay iterations_{stream(), [this] {
                             run_rows(square_, {});
                             run_carries(iterate_, nullptr);
                           }};
};

}  // namespace lehmer
