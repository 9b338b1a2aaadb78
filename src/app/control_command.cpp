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

// The record of the work files that have been served may be lost, so any text file here counts too.
std::string rule_out_listed(const ServedFiles& files, std::set<Exponent>& exponents,
                            const RunContext* locking) {
  std::string doubt;
  const auto rule_out = [&](const fs::path& file, bool is_work_file) {
    if (exponents.empty()) return;
    try {
      const auto look = [&] {
        for (const Exponent listed : listed_exponents(file)) exponents.erase(listed);
      };
      look();  // a line that is seen needs no wait for the lock
      if (locking == nullptr || !is_work_file || exponents.empty()) return;
      const WorkFileLock lock(file, warn_on(locking->events), locking->stop);
      look();
    } catch (const Interrupted&) {
      throw;
    } catch (const std::runtime_error& cause) {
      if (is_work_file) doubt = cause.what();
    }
  };
  if (exponents.empty()) return {};
  rule_out(files.main, true);
  for (const fs::path& file : other_work_files(files.main, ".")) rule_out(file, true);
  for (const std::string& name : RunRecord::of_folder(".").work_files) rule_out(name, true);
  for (const fs::path& file : files_in(".")) {
    const bool has_results = file.string().find("results") != std::string::npos;
    if (file.extension() == ".txt" && !has_results) rule_out(file, false);
  }
  if (exponents.empty()) return {};
  if (!doubt.empty()) exponents.clear();
  return doubt;
}

Leftovers find_leftovers(const ServedFiles& files, Exponent claimed, const RunContext* locking) {
  Leftovers found{LeftoverResidues::find(".", [&](Exponent exponent) {
    return exponent != claimed && Claim::is_taken(".", exponent);
  })};
  std::set<Exponent> unlisted;
  for (const LeftoverResidues& one : found.unneeded) unlisted.insert(one.exponent);
  found.doubt = rule_out_listed(files, unlisted, locking);
  std::erase_if(found.unneeded,
                [&](const LeftoverResidues& one) { return !unlisted.contains(one.exponent); });
  return found;
}

std::string leftover_text(const LeftoverResidues& leftover) {
  return fmt::format(
      "{} has {} of residues for a proof that no work line needs. To delete them: "
      "lehmer --clean",
      leftover.place.string(), size_text(static_cast<double>(leftover.bytes)));
}

void run_command(const CleanCommand& command, const EngineRequest& /*request*/, Console& console) {
  const RunContext context = program_context(console);
  const auto [leftovers, doubt] = find_leftovers(command.queue.files(), 0, &context);
  if (!doubt.empty()) {
    throw FileError(fmt::format(
        "{}, so it is not known which residues that work file needs. Put that right first", doubt));
  }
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
