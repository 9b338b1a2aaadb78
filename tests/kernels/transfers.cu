// A row's and a column's transfers alone, which compile in seconds. cmake/check_kernels.py looks at
// what their code imports.
#include "fused/catalogue.hpp"
#include "fused/transfer.cuh"

namespace lehmer::kernels::fused {

template <Shape S, class Arguments>
LEHMER_DEVICE void load_and_store(const Arguments& arguments) {
  const Transfer<S> transfer(Tile<S>::of_block(), arguments, blockIdx.x);
  transfer.load([] {});
  transfer.store();
}

__global__ void move_row(LEHMER_GRID_CONSTANT RowArguments arguments) {
  load_and_store<row_shapes.back()>(arguments);
}

__global__ void move_column(LEHMER_GRID_CONSTANT ColumnArguments arguments) {
  load_and_store<column_shapes.back()>(arguments);
}

}  // namespace lehmer::kernels::fused
