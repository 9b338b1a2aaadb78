// The row pass: finishes the forward transform, multiplies, and starts the inverse one.
#include "device/exact_check.cuh"
#include "ntt/row_part.cuh"
#include "ntt/row_split.cuh"

namespace lehmer::kernels::ntt {
namespace {

template <RowJob Job, RowSize Size, class F>
LEHMER_DEVICE void transform_row(const Arguments& arguments, const FieldArguments<F>& field) {
  if constexpr (Size == RowSize::split) RowSplit<F>(arguments, field).split();
  RowPart<F, Size> part(field, arguments.shape);
  part.load();
  part.forward();
  part.template pointwise<Job>();
  if constexpr (Job != RowJob::prepare) part.inverse();
  if constexpr (Size == RowSize::split) {
    const RowSplit<F> row(arguments, field);
    if (row.is_last() && Job != RowJob::prepare) row.join();
  }
}

// A product takes one block more. Brief rows would spill within the usual limit on registers.
template <RowJob Job, RowSize Size>
__global__ void __launch_bounds__(Size == RowSize::brief ? 384 : resident_threads, 1)
    rows(LEHMER_GRID_CONSTANT Arguments arguments) {
  if (Job != RowJob::prepare && blockIdx.x == gridDim.x - 1) {
    ExactCheck(arguments.state).start_product();
  } else if (RowBlock<Size>(arguments.shape).is_of_m61) {
    transform_row<Job, Size>(arguments, arguments.m61);
  } else {
    transform_row<Job, Size>(arguments, arguments.m31);
  }
}

template <RowSize Size>
RowPass<Arguments> pass_for() {
  return {rows<RowJob::square, Size>, rows<RowJob::prepare, Size>, rows<RowJob::multiply, Size>};
}

}  // namespace

RowPass<Arguments> row_pass(const Shape& shape) {
  if (shape.log_parts != 0) return pass_for<RowSize::split>();
  return shape.row_warps() == 8 ? pass_for<RowSize::full>() : pass_for<RowSize::brief>();
}

}  // namespace lehmer::kernels::ntt
