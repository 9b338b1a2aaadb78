#include "kinds/prp/proof/point_writer.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/stop.hpp"

namespace lehmer {

PointWriter::PointWriter(PointStore store, Exponent exponent, ProofPower power, Warn warn)
    : store_(std::move(store)),
      exponent_(exponent),
      power_(power),
      warn_(std::move(warn)),
      writer_(
          [this](const TestState& point) {
            {
              const std::scoped_lock lock(mutex_);
              unwritten_.insert_or_assign(point.iteration, point.unshifted());
            }
            try_unwritten();
          },
          warn_) {
  for (ProofPower level = 1; level <= power; ++level) {
    for (const std::uint32_t point : proof_points(exponent, level)) points_.insert(point);
  }
}

std::uint32_t PointWriter::next_after(std::uint32_t iteration) const {
  const auto next = points_.upper_bound(iteration);
  return next != points_.end() ? *next : PointKeeper::next_after(iteration);
}

void PointWriter::keep(const std::shared_ptr<const TestState>& point) {
  write_all_but(most_in_memory - 1);  // also, no point may give way to the next
  writer_.submit(point);
}

bool PointWriter::write_all_but(std::size_t most) {
  static_cast<void>(writer_.flush());
  for (bool is_first = true; try_unwritten() > most; is_first = false) {
    if (platform::stop_requested()) return false;
    if (is_first) {
      warn_(fmt::format(
          "M{} waits until its residues can be written to {}. If they never will, stop it and give "
          "--proof-dir or a lower --proof-power",
          exponent_, store_.folder().string()));
    }
    pause_unless_stopped(1);
  }
  return true;
}

std::size_t PointWriter::try_unwritten() {
  const std::scoped_lock lock(mutex_);
  try {
    for (auto point = unwritten_.begin(); point != unwritten_.end();) {
      store_.write_point(point->first, point->second);
      point = unwritten_.erase(point);
    }
    is_failing_ = false;
  } catch (const FileError& cause) {
    if (!std::exchange(is_failing_, true)) {
      warn_(fmt::format("{}. M{} keeps that residue in memory, and tries again", cause.what(),
                        exponent_));
    }
  }
  return unwritten_.size();
}

}  // namespace lehmer
