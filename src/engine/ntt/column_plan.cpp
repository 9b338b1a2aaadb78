#include "engine/ntt/column_plan.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "ntt/arguments.hpp"

namespace lehmer {
namespace {

using kernels::Direction;
using kernels::ntt::CellGroup;
using kernels::ntt::CellGroups;
using kernels::ntt::ColumnStage;
using kernels::ntt::Places;
using kernels::ntt::Shape;
using kernels::ntt::Share;

struct PlannedStage {
  ColumnStage stage{};
  std::vector<Share> shares;
  bool is_near_matrix = false;
};

// Near the matrix, where a node has at most 64 rows, each warp keeps to the same two runs of 64
// rows. The warps then drift apart, and one's arithmetic covers another's transfers.
class ColumnPlanner {
 public:
  explicit ColumnPlanner(const Shape& shape) : shape_(shape) {}

  [[nodiscard]] Places places() const {
    const std::uint32_t in_band = shape_.band_rows() * Places::of_row;
    return {(in_band - 1) / 8 & 15 * Places::of_point, in_band, shape_.odd * in_band};
  }

  // The root has no twist, so it takes the radix that leaves stages of radix 8. The stage across
  // the bands does a radix of 2 on the way, unless the swizzle differs between the halves.
  [[nodiscard]] std::vector<PlannedStage> forward_stages() const {
    std::vector<PlannedStage> stages;
    const bool halves = shape_.odd != 1 && shape_.log_band_rows == 7;
    if (shape_.odd % 3 == 0) stages.push_back(across_bands(shape_.odd == 9 ? 9 : 3, halves));
    if (shape_.odd % 7 == 0) stages.push_back(across_bands(7, halves));
    for (std::uint32_t log_rows = shape_.log_band_rows - (halves ? 1 : 0); log_rows != 0;) {
      const std::uint32_t log_radix = (log_rows - 1) % 3 + 1;
      stages.push_back(along_bands(log_rows, log_radix));
      log_rows -= log_radix;
    }
    stages.push_back(transfer());
    return stages;
  }

  // The carries take values from -1 to 1, as a radix of 2 leaves them.
  [[nodiscard]] PlannedStage inverse_of(PlannedStage planned) const {
    ColumnStage& stage = planned.stage;
    stage.direction = Direction::inverse;
    stage.reduces = stage.radix == 2 && shape_.odd == 1 ? 0 : 1;
    std::swap(stage.of_input, stage.of_output);
    return planned;
  }

  [[nodiscard]] PlannedStage blank(ColumnStage::Kind kind) const {
    PlannedStage planned{{}, std::vector<Share>(shape_.column_threads())};
    planned.stage.kind = kind;
    return planned;
  }

  // Four lanes take the runs of the four row tiles that a group of eight rows leads.
  [[nodiscard]] std::vector<CellGroups> cells() const {
    std::vector<CellGroups> cells(shape_.column_threads());
    for (std::uint32_t i = 0; i < shape_.rows(); i += 2) {
      const std::uint32_t thread = i / (2 * run_rows) * lanes + i % run_rows / 2;
      cells.at(thread).group[i / run_rows % 2] = cell_group(row_in_turn(i) / 8 * 8, thread);
    }
    return cells;
  }

 private:
  static constexpr std::uint32_t lanes = 32;
  static constexpr std::uint32_t run_rows = 64;

  [[nodiscard]] PlannedStage transfer() const {
    PlannedStage planned = blank(ColumnStage::Kind::transfer);
    planned.is_near_matrix = true;
    planned.stage.most_first = places().in_tile - Places::of_point;
    planned.stage.most_second = shape_.row_tiles() - 1;
    return planned;
  }

  // The mirror of a row has all its bits in the band flipped but the highest.
  [[nodiscard]] CellGroup cell_group(std::uint32_t first_row, std::uint32_t thread) const {
    const bool is_of_mirror = thread / 2 % 2 == 1;
    const auto place = [&](std::uint32_t row) {
      if (is_of_mirror) row ^= std::bit_floor(std::max(row % shape_.band_rows(), 2U)) - 1;
      return places().swizzled(row * Places::of_row + thread % 2 * Places::of_point);
    };
    const bool starts_band = first_row % shape_.band_rows() == 0;
    const std::uint32_t tile_of_row_1 = shape_.rows() / 2 + first_row / shape_.band_rows();
    return {
        {starts_band && is_of_mirror ? tile_of_row_1 : first_row / 2, first_row / 2},
        {place(first_row) | (starts_band ? CellGroup::own_mirror_flag : 0), place(first_row + 4)}};
  }

  // Splits the nodes that have 2^log_rows rows into 2^log_radix each.
  [[nodiscard]] PlannedStage along_bands(std::uint32_t log_rows, std::uint32_t log_radix) const {
    PlannedStage planned = blank(ColumnStage::Kind::along_bands);
    planned.is_near_matrix = 1U << log_rows <= run_rows;
    ColumnStage& stage = planned.stage;
    const std::uint32_t stride = 1U << (log_rows - 3);
    for (std::uint32_t bit = 0; bit < 3; ++bit) {
      stage.of_input.at(bit) =
          places().swizzled(Places::of_row * stride << (bit + 3 - log_radix) % 3);
    }
    // A DFT's values belong to the children in bit-reversed order.
    stage.of_output = stage.of_input;
    std::reverse(stage.of_output.begin(), stage.of_output.begin() + log_radix);
    stage.radix = 1U << log_radix;
    stage.reduces = log_rows == shape_.log_band_rows ? 0 : 1;
    stage.conjugates = stride == 1 ? 1 : 0;
    stage.most_first = shape_.column_points() - 1;
    stage.most_second = kernels::ntt::twiddle_index((shape_.band_rows() >> log_rows) - 1, 1);

    for (std::uint32_t job = 0; job < shape_.column_points() / 8; ++job) {
      const std::uint32_t i = job / 2 / stride * 8 * stride + job / 2 % stride;
      const std::uint32_t row = planned.is_near_matrix ? row_in_turn(i) : i;
      const std::uint32_t node = row % shape_.band_rows() >> log_rows;
      const std::uint32_t place = row * Places::of_row + job % 2 * Places::of_point;
      planned.shares.at(job) = {places().swizzled(place) / Places::of_point,
                                kernels::ntt::twiddle_index(node, 1)};
    }
    if (stage.conjugates == 0) leave_out_twists_by_one(planned.shares);
    return planned;
  }

  // Where a whole warp has node 0.
  static void leave_out_twists_by_one(std::span<Share> shares) {
    const auto has_twist = [](Share share) {
      return share.second() != 0 && share.second() != Share::none;
    };
    for (; !shares.empty(); shares = shares.subspan(lanes)) {
      if (std::ranges::any_of(shares.first(lanes), has_twist)) continue;
      for (Share& share : shares.first(lanes)) share = {share.first(), Share::none};
    }
  }

  [[nodiscard]] PlannedStage across_bands(std::uint32_t radix, bool halves) const {
    PlannedStage planned = blank(ColumnStage::Kind::across_bands);
    planned.stage.radix = radix;
    planned.stage.jobs = shape_.column_points() / radix;
    planned.stage.halves = halves ? 1 : 0;
    return planned;
  }

  // An order of the rows in which each two runs hold their own mirrors. Runs 0 and 1 of a band do
  // so alone. The first runs of all bands come first, so that whole warps have node 0.
  [[nodiscard]] std::uint32_t row_in_turn(std::uint32_t i) const {
    if (shape_.band_rows() <= run_rows) return i;
    const std::uint32_t turn = i / run_rows;
    std::uint32_t band = turn % shape_.odd;
    std::uint32_t run = turn / shape_.odd;
    if (run >= 2) {
      band = turn / 2 % shape_.odd;
      run = turn / 2 / shape_.odd * 2;
      if (turn % 2 == 1) run ^= std::bit_floor(run) - 1;
    }
    return band * shape_.band_rows() + run * run_rows + i % run_rows;
  }

  Shape shape_;
};

}  // namespace

ColumnPlan plan_columns(const Shape& shape) {
  const ColumnPlanner planner(shape);
  const std::vector<PlannedStage> forward = planner.forward_stages();
  ColumnPlan plan;
  plan.places = planner.places();
  plan.cells = planner.cells();
  plan.stages.carry = static_cast<std::uint32_t>(forward.size());

  std::size_t number = 0;
  bool was_near_matrix = false;
  const auto add = [&](const PlannedStage& planned) {
    ColumnStage& stage = plan.stages.list.at(number++) = planned.stage;
    stage.waits_for_block = was_near_matrix && planned.is_near_matrix ? 0 : 1;
    was_near_matrix = planned.is_near_matrix;
    plan.shares.insert(plan.shares.end(), planned.shares.begin(), planned.shares.end());
  };
  std::for_each(forward.rbegin(), forward.rend(),
                [&](const PlannedStage& planned) { add(planner.inverse_of(planned)); });
  add(planner.blank(ColumnStage::Kind::carry));
  std::ranges::for_each(forward, add);
  plan.shares.resize(plan.shares.size() + shape.column_threads());
  return plan;
}

}  // namespace lehmer
