// lehmer EXPONENT
#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/engines.hpp"
#include "app/keys.hpp"
#include "app/test_run.hpp"
#include "base/errors.hpp"
#include "platform/platform.hpp"
#include "work/locks.hpp"
#include "work/work_file.hpp"
#include "work/work_line.hpp"

namespace lehmer {
namespace {

std::optional<Claim> claim_here(Exponent exponent, Console& console) {
  std::optional<Claim> claim;
  try {
    claim = Claim::try_take({"."}, exponent);
  } catch (const FileError& cause) {
    console.warn(fmt::format("{}, so nothing keeps a second lehmer off this test", cause.what()));
    return std::nullopt;
  }
  if (!claim)
    throw UsageError(fmt::format("another lehmer is testing M{} in this folder", exponent));
  return claim;
}

void warn_if_queued(const TestCommand& command, Console& console) {
  try {
    const WorkFile file(command.settings.work_file);
    for (const WorkLine& line : WorkList::parse(file.text()).lines) {
      if (!line.assignment.same_work_as(command.work)) continue;
      return console.warn(fmt::format(
          "{} lists M{}. To give the result its assignment ID and remove that line, stop and run "
          "lehmer without an exponent",
          command.settings.work_file.string(), command.work.exponent));
    }
  } catch (const FileError&) {
    return;  // this command does not need the file
  }
}

}  // namespace

void run_command(const TestCommand& command, const EngineRequest& request, Console& console) {
  platform::catch_stop_signals();
  make_factory(request, console);  // a missing GPU is refused before any file is made
  const auto claim = claim_here(command.work.exponent, console);
  console.open_log(log_file);
  warn_if_queued(command, console);
  LiveSettings settings(command.settings);
  const auto keys = listen_for_keys(settings, console);
  TestRun test({.work = command.work,
                .request = request,
                .wished_length = command.settings.fft_length,
                .shift = command.shift},
               settings, console);
  if (!test.run()) return;
  test.record_result("");
  test.remove_files();
}

}  // namespace lehmer
