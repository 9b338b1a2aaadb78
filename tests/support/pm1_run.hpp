// P-1 on engines of a test's own making, with no files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kinds/pm1/loop.hpp"
#include "kinds/pm1/state.hpp"
#include "support/quiet_host.hpp"

namespace lehmer {

class Pm1Run : public QuietHost, public EventSink {
 public:
  using Make = std::function<std::unique_ptr<Engine>()>;

  explicit Pm1Run(Make make) : make_(std::move(make)) {}

  TestState run(TestState state, const Pm1Request& request, const Factors& known = {}) {
    return *run_pm1(std::move(state), {request, known, memory_gb, *this}, settings, *this).state;
  }

  std::unique_ptr<Engine> make_engine(std::uint32_t /*min_length*/) override { return make_(); }
  bool stop_requested() override { return saves.size() >= most_saves; }
  void save(std::shared_ptr<const TestState> state) override { saves.push_back(*state); }
  void on_rollback(const Rollback& /*rollback*/) override { ++rollbacks; }
  void report(const Event& /*event*/) override {}
  void warn(const std::string& /*text*/) override {}
  void progress(const Event& /*event*/) override {}
  void show_bar(const std::string& /*before*/, double /*fraction*/,
                const std::string& /*after*/) override {}

  TestSettings settings;
  std::optional<double> memory_gb;
  std::size_t most_saves = SIZE_MAX;
  std::vector<TestState> saves;
  int rollbacks = 0;

 private:
  Make make_;
};

}  // namespace lehmer
