// Surroundings for the driver that keep and say nothing. A test overrides what it looks at.
#pragma once

#include "drivers/lucas_lehmer.hpp"

namespace lehmer {

class QuietHost : public LlHost {
 public:
  bool stop_requested() override { return false; }
  void save(std::shared_ptr<const LlState> /*state*/) override {}
  void save_verified(std::shared_ptr<const LlState> /*state*/, double /*seconds*/) override {}
  void save_evidence(const LlState& /*before_zero*/, const LlState& /*earlier*/) override {}
  std::vector<LlState> stored_states(const LlState& /*found*/) override { return {}; }
  void on_disproved(std::uint32_t /*iteration*/) override {}
  void on_start(const LlState& /*state*/, const Engine& /*engine*/) override {}
  void on_batch(std::uint32_t /*iteration*/, double /*seconds*/) override {}
  void on_report(const LlReport& /*report*/) override {}
  void on_rollback(const LlRollback& /*rollback*/) override {}
  void on_wait_for_verdict() override {}
};

}  // namespace lehmer
