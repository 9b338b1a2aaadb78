// Saves the residues for a proof on a thread of its own. While the disk fails, a few wait in
// memory, and then the test waits too.
#pragma once

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <set>
#include <utility>

#include "kinds/prp/loop.hpp"
#include "kinds/prp/proof/point_store.hpp"
#include "run/checkpoint_writer.hpp"

namespace lehmer {

class PointWriter final : public PointKeeper {
 public:
  static constexpr std::size_t most_in_memory = 8;

  PointWriter(PointStore store, Exponent exponent, ProofPower power, Warn warn, StopToken stop)
      : store_(std::move(store)),
        exponent_(exponent),
        power_(power),
        warn_(std::move(warn)),
        stop_(std::move(stop)),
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

  [[nodiscard]] const PointStore& store() const { return store_; }
  [[nodiscard]] ProofPower power() const { return power_; }

  [[nodiscard]] std::uint32_t next_after(std::uint32_t iteration) const override {
    const auto next = points_.upper_bound(iteration);
    return next != points_.end() ? *next : PointKeeper::next_after(iteration);
  }

  void keep(const std::shared_ptr<const TestState>& point) override {
    write_all_but(most_in_memory - 1);  // also, no point may give way to the next
    writer_.submit(point);
  }

  // Waits for the disk, and tries once more what it has refused. Any thread may call.
  void flush() { write_all_but(SIZE_MAX); }

  // Tries until at most `most` are unwritten. False if a request to stop comes first.
  bool write_all_but(std::size_t most) {
    writer_.flush();
    for (bool is_first = true; try_unwritten() > most; is_first = false) {
      if (stop_()) return false;
      if (is_first) {
        warn_(
            fmt::format("M{} waits until its residues can be written to {}. If they never will, "
                        "stop it and give --proof-dir or a lower --proof-power",
                        exponent_, store_.folder().string()));
      }
      pause_unless_stopped(1, stop_);
    }
    return true;
  }

 private:
  // Returns how many are left.
  std::size_t try_unwritten() {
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

  PointStore store_;
  Exponent exponent_;
  ProofPower power_;
  std::set<std::uint32_t> points_;
  Warn warn_;
  StopToken stop_;
  std::mutex mutex_;
  std::map<std::uint32_t, Residue> unwritten_;
  bool is_failing_ = false;
  CheckpointWriter writer_;
};

}  // namespace lehmer
