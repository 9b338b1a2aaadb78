// Tests of the machine, rather than of a number.
#pragma once

#include <memory>
#include <span>

#include "kinds/ll/known_residues.hpp"
#include "run/context.hpp"

namespace lehmer {

// Throws ArithmeticError unless every residue that it ran matched.
void run_self_test(std::span<const KnownResidue> residues,
                   const std::shared_ptr<EngineFactory>& factory, EventSink& events);

// make_test_memory, for a card that may hang.
std::unique_ptr<TestMemory> supervised_memory(const Gpu& gpu, std::size_t most_bytes,
                                              const Supervision& supervision);

// `rounds` of each pattern. Throws ArithmeticError at the first fault.
void run_memory_test(TestMemory& memory, std::uint32_t rounds, EventSink& events,
                     const StopToken& stop);

}  // namespace lehmer
