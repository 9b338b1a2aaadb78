// --status --prometheus.
#include <functional>
#include <map>
#include <set>

#include "app/status_views.hpp"
#include "base/user_text.hpp"

namespace lehmer {
namespace {

std::string label(std::string_view name, std::string_view value) {
  std::string text = std::string(name) + "=\"";
  for (const char c : printable(value))
    text += c == '\\' || c == '"' ? std::string{'\\', c} : std::string{c};
  return text + '"';
}

class Metrics {
 public:
  // The samples that follow are its own. A name that ends in _total is a counter's.
  void start(std::string_view name, std::string_view help) {
    name_ = fmt::format("lehmer_{}", name);
    seen_.clear();
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }

  // Two lines may ask for one test, and a series must not stand twice.
  void add(std::optional<double> value, const std::string& labels = "") {
    if (!value || !seen_.insert(labels).second) return;
    text += fmt::format("{}{} {}\n", name_, labels.empty() ? "" : "{" + labels + "}", *value);
  }

  void single(std::string_view name, std::string_view help, std::optional<double> value) {
    start(name, help);
    add(value);
  }

  std::string text;

 private:
  std::string name_;
  std::set<std::string> seen_;
};

void add_cards(const std::vector<CardStatus>& cards, Metrics& metrics) {
  using Reading = std::optional<double>;
  const auto of_cards = [&](std::string_view name, std::string_view help,
                            const std::function<Reading(const CardStatus&)>& value) {
    metrics.start(name, help);
    for (const CardStatus& card : cards) {
      metrics.add(value(card), label("host", card.host) + "," + label("card", card.title()) + "," +
                                   label("model", card.name));
    }
  };
  of_cards("card_working", "1 if it is running a test.",
           [](auto& card) { return card.state == CardStatus::State::working; });
  of_cards("card_dead", "1 if it has failed, and has not worked since.",
           [](auto& card) { return card.state == CardStatus::State::dead; });
  of_cards("card_iteration_seconds", "The time of one iteration.", [](auto& card) {
    return card.microseconds != 0 ? Reading(card.microseconds / 1e6) : std::nullopt;
  });
  of_cards("card_temperature_celsius", "Its temperature.",
           [](auto& card) { return card.sensors.celsius; });
  of_cards("card_power_watts", "The power that it draws.",
           [](auto& card) { return card.sensors.watts; });
  of_cards("card_throttled", "1 if heat or power holds its clocks down.", [](auto& card) {
    return card.sensors.throttling ? Reading(!card.sensors.throttling->empty()) : std::nullopt;
  });
  of_cards("card_errors_total", "Its failed checks and failures.",
           [](auto& card) { return card.errors; });
  of_cards("card_recoveries_total", "How often it has gone on after an error.",
           [](auto& card) { return card.recoveries; });
}

void add_running_tests(const FolderStatus& status, Metrics& metrics) {
  const auto of_tests = [&](std::string_view name, std::string_view help, auto value) {
    metrics.start(name, help);
    for (const auto* tests : {&status.queued, &status.others}) {
      for (const TestStatus& test : *tests) {
        if (!test.running) continue;
        metrics.add(value(test), label("exponent", std::to_string(test.spec.exponent)) + "," +
                                     label("test", test.spec.kind->name));
      }
    }
  };
  of_tests("test_done_ratio", "How much of a running test is done.",
           [](const TestStatus& test) { return test.fraction_done(); });
  of_tests("test_remaining_seconds", "The time to its end.",
           [](const TestStatus& test) { return test.seconds_left; });
}

}  // namespace

std::string status_metrics(const FolderStatus& status) {
  Metrics metrics;
  metrics.single("running", "1 if a lehmer is running in the folder.", status.runs.is_running);
  metrics.single("paused", "1 if the folder is paused.", status.is_paused);
  metrics.single("status_timestamp_seconds", "When this was written.", status.time);
  metrics.single("assignments", "Those of the work files.", status.queued.size());
  metrics.single("assignments_running", "Those that are being tested.", status.running);
  metrics.single("queue_remaining_seconds", "The time until all are done.", status.seconds_left);
  metrics.single("skipped_lines", "Work lines that cannot be run.", status.skipped.size());
  metrics.single("awaited_locks", "Other programs' locks that a run is waiting for.",
                 std::ranges::count(status.locks, true, &ForeignLock::is_awaited));
  std::uint64_t bytes = 0;
  for (const LeftoverResidues& leftover : status.leftovers) bytes += leftover.bytes;
  metrics.single("leftover_bytes", "Proof residues that nothing needs.", bytes);
  add_cards(status.runs.cards, metrics);
  add_running_tests(status, metrics);
  return metrics.text;
}

}  // namespace lehmer
