// The integer engine's column stages: the emulator would miss most races between their warps.
#include <gtest/gtest.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/ntt/column_plan.hpp"
#include "engine/ntt/plan.hpp"

namespace lehmer::kernels::ntt {
namespace {

// For each swizzled point, the warp that takes it in a transfer or along the bands.
std::vector<int> warps_of_points(const Shape& shape, const ColumnPlan& plan, std::uint32_t number) {
  const ColumnStage& stage = plan.stages.list.at(number);
  std::vector<int> warps(shape.column_points(), -1);
  for (std::uint32_t thread = 0; thread < shape.column_threads(); ++thread) {
    const auto take = [&](std::uint32_t place) {
      EXPECT_EQ(std::exchange(warps.at(place / Places::of_point), static_cast<int>(thread / 32)),
                -1);
    };
    if (stage.kind == ColumnStage::Kind::transfer) {
      for (const CellGroup group : plan.cells.at(thread).group) {
        for (std::uint32_t i = 0; !group.is_empty() && i < 4; ++i)
          take(group.place(i, stage.most_first));
      }
      continue;
    }
    const Share share = plan.shares.at(number * shape.column_threads() + thread);
    const auto [low, middle, high] = stage.of_input;
    for (std::uint32_t i = 0; share.first() != Share::none && i < 8; ++i) {
      take(share.first() * Places::of_point ^ i % 2 * low ^ i / 2 % 2 * middle ^ i / 4 * high);
    }
  }
  EXPECT_EQ(std::ranges::count(warps, -1), 0);
  return warps;
}

TEST(ColumnPlan, AStageWithoutABarrierLeavesEachWarpItsOwnPoints) {
  const LengthLimits limits = ntt_limits();
  for (const auto [length, limit] : limits.rows()) {
    SCOPED_TRACE(length);
    const Shape shape = ntt_shape(length).value();
    const ColumnPlan plan = plan_columns(shape);
    std::uint32_t without_barrier = 0;
    for (std::uint32_t number = 1; number <= 2 * plan.stages.carry; ++number) {
      if (plan.stages.list.at(number).waits_for_block != 0) continue;
      ++without_barrier;
      EXPECT_EQ(warps_of_points(shape, plan, number), warps_of_points(shape, plan, number - 1));
    }
    EXPECT_GE(without_barrier, 2U);
  }
}

}  // namespace
}  // namespace lehmer::kernels::ntt
