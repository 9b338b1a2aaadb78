// --pause, --resume, --finish and --clean.
#include <fmt/format.h>

#include "app/commands.hpp"
#include "queue/run_record.hpp"
#include "queue/work_queue.hpp"

namespace lehmer {

void run_command(const ControlCommand& command, const EngineRequest& /*request*/,
                 Console& console) {
  using Request = Requests::Request;
  const bool was_paused = Requests::is_paused(".");
  const RunRecord runs = RunRecord::of_folder(".");
  Requests::make(command.request, ".", warn_on(console));
  if (!runs.is_running) console.notice("No lehmer is running in this folder.");
  if (command.request == Request::pause) {
    console.notice("This folder's tests save and wait until: lehmer --resume");
  } else if (command.request == Request::resume) {
    console.notice(was_paused || runs.is_finishing ? "The work goes on." : "Nothing was paused.");
  } else if (runs.is_running) {
    console.notice(
        fmt::format("Each worker finishes its test and takes no other; then lehmer exits.{}",
                    was_paused ? " They are paused, and --resume takes this back too." : ""));
  }
}

// A work file that cannot be read may list any exponent.
std::vector<LeftoverResidues> find_leftovers(const ServedFiles& files, Exponent claimed) {
  std::optional<std::optional<std::set<Exponent>>> listed;
  return LeftoverResidues::find(".", [&](Exponent exponent) {
    if (exponent != claimed && Claim::is_taken(".", exponent)) return true;
    if (!listed) {
      auto all = files.list();
      for (const std::string& name : RunRecord::of_folder(".").work_files) all.emplace_back(name);
      listed = listed_exponents(all, ".");
    }
    return !*listed || (*listed)->contains(exponent);
  });
}

std::string leftover_text(const LeftoverResidues& leftover) {
  return fmt::format(
      "{} has {} of residues for a proof that no work line needs. To delete them: "
      "lehmer --clean",
      leftover.place.string(), size_text(static_cast<double>(leftover.bytes)));
}

void run_command(const CleanCommand& command, const EngineRequest& /*request*/, Console& console) {
  const auto leftovers = find_leftovers(command.queue.files());
  if (leftovers.empty()) console.notice("No residues are left over.");
  for (const LeftoverResidues& leftover : leftovers) {
    const auto claim = Claim::try_take({"."}, leftover.exponent);
    if (!claim) continue;  // its line has just come back
    const auto bytes = leftover.remove(".");
    console.report({"cleaned",
                    fmt::format("Deleted {} of residues in {}.",
                                size_text(static_cast<double>(bytes)), leftover.place.string()),
                    {{"exponent", leftover.exponent},
                     {"folder", leftover.place.string()},
                     {"bytes", static_cast<std::int64_t>(bytes)}}});
  }
}

}  // namespace lehmer
