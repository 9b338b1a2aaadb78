#include "app/run_services.hpp"

#include "app/commands.hpp"
#include "queue/work_file.hpp"

namespace lehmer {
namespace {

// By the wall's clock, as a job scheduler's is.
std::jthread start_timer(double seconds, Console& console) {
  using Clock = std::chrono::steady_clock;
  return std::jthread([&console, seconds, start = Clock::now()](const std::stop_token& end) {
    while (std::chrono::duration<double>(Clock::now() - start).count() < seconds) {
      if (end.stop_requested() || platform::stop_requested()) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    platform::request_stop();
    console.notice(fmt::format("The time limit of {} is up.", duration_text(seconds)));
  });
}

}  // namespace

RunServices::RunServices(const Settings& given, Console& console, Scope scope,
                         std::int64_t finish_stamp)
    : settings(given), requests(".", finish_stamp), console_(console) {
  platform::catch_stop_signals();
  if (scope == Scope::card) return;
  if (given.time_limit) timer_ = start_timer(*given.time_limit, console);
  if (scope == Scope::no_files) return;
  console.open_log(log_file);
  const fs::path& file = given.work_file;
  const bool is_usual =
      !file.has_parent_path() && (file == Settings{}.work_file || WorkFile::worker_number_of(file));
  try {
    journal_.emplace(".", is_usual ? std::nullopt : std::optional(file), requests, console);
  } catch (const FileError& cause) {
    console.warn(fmt::format("{}, so --status will not show the cards", cause.what()));
  }
}

TestPlan RunServices::plan_for(const Assignment& work, const EngineRequest& request,
                               const fs::path& work_file) {
  TestPlan plan = settings.plan_for(work, request, work_file);
  plan.is_paused = [this] { return requests.is_paused(); };
  return plan;
}

void RunServices::listen_for_keys(std::function<void(char)> pass_on) {
  if (!settings.get().keys) return;
  keys_ = std::jthread([this, pass_on = std::move(pass_on)](const std::stop_token& end) {
    const auto keyboard = platform::open_keyboard();
    while (!end.stop_requested()) {
      const auto key = keyboard->next_key(std::chrono::milliseconds(100));
      if (!key) continue;
      Settings changed = settings.get();
      const auto answer = apply_key(*key, changed);
      if (answer.empty()) continue;
      console_.paragraph(answer);
      settings.set(std::move(changed));
      pass_on(*key);
    }
  });
}

void note_failure(const std::exception& cause, const EngineRequest& request, Console& console) {
  const bool is_arithmetic = dynamic_cast<const ArithmeticError*>(&cause) != nullptr;
  const bool is_missing = dynamic_cast<const DeviceUnavailable*>(&cause) != nullptr;
  if (!is_arithmetic && !is_missing && dynamic_cast<const DeviceError*>(&cause) == nullptr) return;
  const bool is_on_cpu =
      request.kind == EngineKind::gmp || (is_arithmetic && gpus_if_any(request).empty());
  console.tell({.what = is_missing ? CardNews::What::missing : CardNews::What::dead,
                .index = is_on_cpu ? CardStatus::cpu : request.device.value_or(0),
                .cause = cause.what()});
}

}  // namespace lehmer
