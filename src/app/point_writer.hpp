// Saves the residues for a proof on a thread of its own, and lowers the power if the disk fails.
#pragma once

#include <atomic>
#include <map>

#include "drivers/prp.hpp"
#include "work/checkpoint_writer.hpp"
#include "work/point_store.hpp"

namespace lehmer {

class PointWriter final : public PointKeeper {
 public:
  PointWriter(PointStore store, Exponent exponent, ProofPower power, Warn warn);

  [[nodiscard]] const PointStore& store() const { return store_; }
  [[nodiscard]] ProofPower power() const { return power_; }

  [[nodiscard]] std::uint32_t next_after(std::uint32_t iteration) const override;
  void keep(const std::shared_ptr<const TestState>& point) override;

  // Waits for the disk. Any thread may call.
  void flush() { static_cast<void>(writer_.flush()); }

 private:
  void write(const TestState& point);

  PointStore store_;
  std::map<std::uint32_t, ProofPower> levels_;  // of each point
  std::atomic<ProofPower> power_;
  Warn warn_;
  CheckpointWriter writer_{[this](const TestState& point) { write(point); }, warn_};
};

}  // namespace lehmer
