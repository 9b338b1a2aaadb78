// Patterns written to the GPU's memory and read back.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "diagnostics/diagnostics.hpp"
#include "run/batch_sizer.hpp"

namespace lehmer {
namespace {

// In the order of MemoryPattern.
constexpr std::array pattern_names{"solid", "checkerboard", "walking-bit", "address", "random"};

class SupervisedMemory final : public TestMemory {
 public:
  SupervisedMemory(const Gpu& gpu, std::size_t most_bytes, const Supervision& supervision)
      : memory_([=] { return make_test_memory(gpu, most_bytes); }, supervision) {}

  [[nodiscard]] std::size_t bytes() const override { return memory_->bytes(); }
  void fill(MemoryPattern pattern) override { memory_.call(&TestMemory::fill, pattern); }
  MemoryFaults sweep(MemoryPattern pattern, std::uint32_t first, std::uint32_t count) override {
    return memory_.call(&TestMemory::sweep, pattern, first, count);
  }

 private:
  Supervised<TestMemory> memory_;
};

struct Sweeps {
  std::uint32_t rounds = 0;
  MemoryFaults faults;
};

// Up to the first fault or a request to stop.
Sweeps run_pattern(TestMemory& memory, std::size_t pattern, std::uint32_t rounds, EventSink& events,
                   const StopToken& stop) {
  memory.fill(static_cast<MemoryPattern>(pattern));
  Sweeps outcome;
  BatchSizer batches;
  while (outcome.rounds < rounds && outcome.faults.words == 0 && !stop()) {
    const auto count = std::min(batches.next(), rounds - outcome.rounds);
    const Stopwatch stopwatch;
    outcome.faults = memory.sweep(static_cast<MemoryPattern>(pattern), outcome.rounds, count);
    const double seconds = stopwatch.seconds();
    batches.record(count, seconds);
    outcome.rounds += count;
    const double all = 1.0 * rounds * pattern_names.size();
    const double done = 1.0 * rounds * static_cast<double>(pattern) + outcome.rounds;
    events.show_bar(pattern_names.at(pattern), done / all,
                    duration_text((all - done) * seconds / count) + " left");
  }
  return outcome;
}

}  // namespace

std::unique_ptr<TestMemory> supervised_memory(const Gpu& gpu, std::size_t most_bytes,
                                              const Supervision& supervision) {
  return std::make_unique<SupervisedMemory>(gpu, most_bytes, supervision);
}

void run_memory_test(TestMemory& memory, std::uint32_t rounds, EventSink& events,
                     const StopToken& stop) {
  for (std::size_t pattern = 0; pattern < pattern_names.size(); ++pattern) {
    const Stopwatch stopwatch;
    const auto [done, faults] = run_pattern(memory, pattern, rounds, events, stop);
    const double bytes_per_second =
        2.0 * static_cast<double>(memory.bytes()) * done / stopwatch.seconds();
    events.report({"memory-test",
                   fmt::format("{:<12}  {:>10}  {:>8.0f}  {:>11}", pattern_names.at(pattern), done,
                               bytes_per_second / 1e9, faults.words),
                   {{"pattern", pattern_names.at(pattern)},
                    {"bytes", static_cast<std::int64_t>(memory.bytes())},
                    {"rounds", done},
                    {"bytes-per-second", bytes_per_second},
                    {"wrong-words", static_cast<std::int64_t>(faults.words)}}});
    if (faults.words != 0) {
      throw ArithmeticError(fmt::format(
          "the memory test failed, in bits 0x{:016x} of a word: do not trust this card's results",
          faults.bits));
    }
    if (done < rounds) return events.notice("Stopped before the end, with no fault so far.");
  }
  events.notice("The memory test found no fault.");
}

}  // namespace lehmer
