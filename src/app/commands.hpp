// The program's commands, one source file each. A failure is thrown as an Error.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/console.hpp"
#include "app/options.hpp"
#include "kinds/ll/known_residues.hpp"

namespace lehmer {

void run_command(const TestCommand& command, const EngineRequest& request, Console& console);
void run_command(const QueueCommand& command, const EngineRequest& request, Console& console);
void run_command(const StatusCommand& command, const EngineRequest& request, Console& console);
void run_command(const VerifyCommand& command, const EngineRequest& request, Console& console);
void run_command(const MemoryTestCommand& command, const EngineRequest& request, Console& console);
void run_command(const SelfTestCommand& command, const EngineRequest& request, Console& console);
void run_command(const BenchCommand& command, const EngineRequest& request, Console& console);
void run_command(const TuneCommand& command, const EngineRequest& request, Console& console);
void print_info(const EngineRequest& request, Console& console);

// The self-test on any list. Throws ArithmeticError unless every residue that it ran matched.
void run_self_test(std::span<const KnownResidue> residues, const EngineRequest& request,
                   Console& console);

// `rounds` of each pattern. Throws ArithmeticError at the first fault.
void run_memory_test(TestMemory& memory, std::uint32_t rounds, Console& console);

// One for each worker, with the GPUs dealt out in turn.
std::vector<EngineRequest> worker_requests(const QueueCommand& command,
                                           const EngineRequest& request);

}  // namespace lehmer
