// The program's commands, one source file each, and what they share. Failures throw an Error.
#pragma once

#include <string>
#include <vector>

#include "app/console.hpp"
#include "app/options.hpp"
#include "app/run_services.hpp"
#include "kinds/prp/proof/leftovers.hpp"
#include "platform/platform.hpp"
#include "run/result.hpp"

namespace lehmer {

void run_command(const TestCommand& command, const EngineRequest& request, Console& console);
void run_command(const ListCommand& command, const EngineRequest& request, Console& console);
void run_command(const ControlCommand& command, const EngineRequest& request, Console& console);
void run_command(const CleanCommand& command, const EngineRequest& request, Console& console);
void run_command(const QueueCommand& command, const EngineRequest& request, Console& console);
void run_command(const StatusCommand& command, const EngineRequest& request, Console& console);
void run_command(const VerifyCommand& command, const EngineRequest& request, Console& console);
void run_command(const MemoryTestCommand& command, const EngineRequest& request, Console& console);
void run_command(const SelfTestCommand& command, const EngineRequest& request, Console& console);
void run_command(const BenchCommand& command, const EngineRequest& request, Console& console);
void run_command(const TuneCommand& command, const EngineRequest& request, Console& console);
void print_info(const EngineRequest& request, Console& console);

// Nothing if it has stopped before its verdict, or has had its result already.
std::optional<Result> run_one_test(const TestCommand& command, const EngineRequest& request,
                                   RunServices& services, Console& console);

inline RunServices::Scope scope_of(const TestCommand& command) {
  return command.leaves_no_files ? RunServices::Scope::no_files : RunServices::Scope::folder;
}

struct Leftovers {
  std::vector<LeftoverResidues> unneeded;
  std::string doubt{};  // why a work file that may need some cannot be read; then none is unneeded
};

// Takes out the exponents that any work file of the current folder lists. If one that cannot be
// read might list the rest, they go too, and the cause is returned. Whoever deletes by the answer
// must give `locking`: then each work file is read under its lock, which may throw Interrupted.
std::string rule_out_listed(const ServedFiles& files, std::set<Exponent>& exponents,
                            const RunContext* locking = nullptr);

// Of the current folder. The caller may hold the claim of one exponent.
Leftovers find_leftovers(const ServedFiles& files, Exponent claimed = 0,
                         const RunContext* locking = nullptr);
std::string leftover_text(const LeftoverResidues& leftover);

// None if there is no driver, or the request is for the CPU.
std::vector<Gpu> gpus_if_any(const EngineRequest& request);

// One for each worker, with the GPUs dealt out in turn.
std::vector<EngineRequest> worker_requests(const QueueCommand& command,
                                           const EngineRequest& request);

inline RunContext program_context(Console& console) {
  return {console, platform::stop_requested, ".", TimingStore::in_user_cache()};
}

inline std::shared_ptr<EngineFactory> make_factory(const EngineRequest& request, Console& console) {
  return program_context(console).make_factory(request);
}

inline Supervision supervision_of(const EngineRequest& request) {
  return {request.timeout_seconds, platform::stop_requested};
}

// For a command that needs a GPU: naming the device makes a missing one an error.
inline Gpu required_gpu(EngineRequest request, Console& console) {
  request.device = request.device.value_or(0);
  return *make_factory(request, console)->gpu();
}

// Returns the answer for the user, which is empty if this is no key of ours.
std::string apply_key(char key, Settings& settings);

}  // namespace lehmer
