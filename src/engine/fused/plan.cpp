#include "engine/fused/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "fused/catalogue.hpp"
#include "math/length_limits.hpp"

namespace lehmer {
namespace {

// Each length's plans, fastest first.
std::map<std::uint32_t, std::vector<FusedPlan>> read_plans() {
  std::map<std::string, FusedPlan> named;
  for (const FusedPlan& plan : all_fused_plans()) named.emplace(plan.name(), plan);
  std::map<std::uint32_t, std::vector<FusedPlan>> plans;
  constexpr std::size_t first_plan_field = 5;
  for (const auto& fields : table_rows(embedded::fused_limits)) {
    for (std::size_t i = first_plan_field; i < fields.size(); ++i) {
      plans[parse_fft_length(fields[0])].push_back(named.at(std::string(fields[i])));
    }
  }
  return plans;
}

}  // namespace

std::uint32_t FusedPlan::fft_length() const { return 2U * columns.length() * rows.length(); }

std::size_t FusedPlan::shared_bytes() const {
  return std::max(columns.shared_bytes(), rows.shared_bytes());
}

std::string FusedPlan::name() const {
  return fmt::format("{}.{}.{}x{}.{}.{}", columns.outer, columns.middle, columns.inner, rows.outer,
                     rows.middle, rows.inner);
}

std::vector<FusedPlan> all_fused_plans() {
  std::vector<FusedPlan> plans;
  for (const auto& columns : kernels::fused::column_shapes) {
    for (const auto& rows : kernels::fused::row_shapes) plans.push_back({columns, rows});
  }
  return plans;
}

std::optional<FusedPlan> fused_plan(std::uint32_t fft_length, std::size_t shared_bytes) {
  static const auto tabled = read_plans();
  if (const auto plans = tabled.find(fft_length); plans != tabled.end()) {
    for (const FusedPlan& plan : plans->second) {
      if (plan.shared_bytes() <= shared_bytes) return plan;
    }
  }
  return std::nullopt;
}

}  // namespace lehmer
