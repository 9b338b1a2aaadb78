// The layout and the stages of the integer engine's column tiles.
#pragma once

#include <vector>

#include "ntt/column_stage.hpp"
#include "ntt/shape.hpp"

namespace lehmer {

struct ColumnPlan {
  kernels::ntt::Places places{};
  kernels::ntt::ColumnStages stages{};  // but for the addresses of these two
  std::vector<kernels::ntt::Share> shares;
  std::vector<kernels::ntt::CellGroups> cells;
};

ColumnPlan plan_columns(const kernels::ntt::Shape& shape);

}  // namespace lehmer
