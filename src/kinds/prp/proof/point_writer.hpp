// Saves the residues for a proof on a thread of its own. While the disk fails, a few wait in
// memory, and then the test waits too.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "kinds/prp/loop.hpp"
#include "kinds/prp/proof/point_store.hpp"
#include "run/checkpoint_writer.hpp"

namespace lehmer {

class PointWriter final : public PointKeeper {
 public:
  static constexpr std::size_t most_in_memory = 8;

  PointWriter(PointStore store, Exponent exponent, ProofPower power, Warn warn);

  [[nodiscard]] const PointStore& store() const { return store_; }
  [[nodiscard]] ProofPower power() const { return power_; }

  [[nodiscard]] std::uint32_t next_after(std::uint32_t iteration) const override;
  void keep(const std::shared_ptr<const TestState>& point) override;

  // Waits for the disk, and tries once more what it has refused. Any thread may call.
  void flush() { write_all_but(SIZE_MAX); }

  // Tries until at most `most` are unwritten. False if a request to stop comes first.
  bool write_all_but(std::size_t most);

 private:
  // Returns how many are left.
  std::size_t try_unwritten();

  PointStore store_;
  Exponent exponent_;
  ProofPower power_;
  std::set<std::uint32_t> points_;
  Warn warn_;
  std::mutex mutex_;
  std::map<std::uint32_t, Residue> unwritten_;
  bool is_failing_ = false;
  CheckpointWriter writer_;
};

}  // namespace lehmer
