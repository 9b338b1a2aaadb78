// Surroundings for the driver that keep and say nothing. A test overrides what it looks at.
#pragma once

#include "run/host.hpp"

namespace lehmer {

class QuietHost : public TestHost, public StateKeeper {
 public:
  bool stop_requested() override { return false; }
  StateKeeper& keeper() override { return *this; }
  void save(std::shared_ptr<const TestState> /*state*/) override {}
  void save_verified(std::shared_ptr<const TestState> /*state*/) override {}
  bool last_save_was_damaged() override { return false; }
  void save_evidence(const TestState& /*decisive*/, const TestState& /*earlier*/) override {}
  std::vector<TestState> stored_states(const TestState& /*found*/) override { return {}; }
  void on_disproved(std::uint32_t /*iteration*/) override {}
  void on_start(const TestState& /*state*/, const Engine& /*engine*/) override {}
  void on_batch(std::uint32_t /*iteration*/, double /*seconds*/) override {}
  void on_report(const Report& /*report*/) override {}
  void on_rollback(const Rollback& /*rollback*/) override {}
  void on_verified(std::uint32_t /*iteration*/, double /*seconds*/) override {}
  void on_wait_for_verdict() override {}
};

}  // namespace lehmer
