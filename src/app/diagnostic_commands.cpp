// -r and -memtest.
#include "app/commands.hpp"
#include "base/embedded.hpp"
#include "diagnostics/diagnostics.hpp"

namespace lehmer {

void run_command(const SelfTestCommand& command, const EngineRequest& request, Console& console) {
  const bool is_long = command.set == SelfTestCommand::Set::long_list;
  const auto factory = make_factory(request, console);
  factory->gpu();  // a notice of its lack goes above the table
  console.heading("  exponent  engine  length  round-off  res64");
  run_self_test(
      parse_known_residues(is_long ? embedded::long_self_test : embedded::short_self_test), factory,
      console);
}

void run_command(const MemoryTestCommand& command, const EngineRequest& request, Console& console) {
  const Gpu gpu = required_gpu(request, console);
  const auto memory =
      supervised_memory(gpu, command.blocks * TestMemory::block_bytes, supervision_of(request));
  platform::catch_stop_signals();
  console.notice(fmt::format("Testing {} MiB of the {} MiB on {}.", memory->bytes() >> 20,
                             gpu.memory_bytes >> 20, gpu.name));
  if (memory->bytes() < 2 * gpu.l2_cache_bytes) {
    console.warn("so little fits in the card's cache; ask for more blocks to reach its memory");
  }
  console.heading("pattern           rounds      GB/s  wrong words");
  run_memory_test(*memory, command.rounds, console, platform::stop_requested);
}

}  // namespace lehmer
