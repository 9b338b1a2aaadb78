#include "app/point_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace lehmer {

PointWriter::PointWriter(PointStore store, Exponent exponent, ProofPower power, Warn warn)
    : store_(std::move(store)), power_(power), warn_(std::move(warn)) {
  for (ProofPower level = 1; level <= power; ++level) {
    for (const std::uint32_t point : proof_points(exponent, level)) levels_.emplace(point, level);
  }
}

std::uint32_t PointWriter::next_after(std::uint32_t iteration) const {
  const auto next = std::find_if(levels_.upper_bound(iteration), levels_.end(),
                                 [this](const auto& point) { return point.second <= power_; });
  return next != levels_.end() ? next->first : PointKeeper::next_after(iteration);
}

void PointWriter::keep(const std::shared_ptr<const TestState>& point) {
  flush();  // no point may give way to the next
  writer_.submit(point);
}

// The top level holds half of the points, so giving it up is likely to make room on a full disk.
void PointWriter::write(const TestState& point) {
  const Residue value = point.unshifted();
  std::string failure;
  while (levels_.at(point.iteration) <= power_) {
    try {
      store_.write_point(point.iteration, value);
      break;
    } catch (const FileError& cause) {
      failure = cause.what();
      store_.remove_level(power_--);
    }
  }
  if (failure.empty()) return;
  warn_(fmt::format("{}. M{} goes on, with {}", failure, point.exponent(),
                    power_ == 0 ? "no proof" : fmt::format("a proof of power {}", power())));
}

}  // namespace lehmer
