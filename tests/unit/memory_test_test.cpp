// The memory test, with its kernels on the emulated GPU.
#include "app/console.hpp"
#include "diagnostics/diagnostics.hpp"
#include "support/helpers.hpp"

namespace lehmer {
namespace {

// No multiple of the number of threads.
constexpr std::size_t word_count = 20'001;

std::unique_ptr<TestMemory> small_memory() {
  return make_test_memory(list_gpus().front(), 8 * word_count);
}

TEST(MemoryTest, CountsEveryWordThatDiffers) {
  const auto memory = small_memory();
  memory->fill(MemoryPattern::solid);
  EXPECT_EQ(memory->sweep(MemoryPattern::solid, 0, 2).words, 0U);
  // Zeros where each word should hold its index: only the first is right.
  const MemoryFaults faults = memory->sweep(MemoryPattern::address, 0, 2);
  EXPECT_EQ(faults.words, word_count - 1);
  EXPECT_EQ(faults.bits, 0x7FFFU);
  // A write that is lost leaves the round before.
  EXPECT_EQ(memory->sweep(MemoryPattern::address, 3, 1).bits, ~0ULL);
}

// Forgets what it holds before one round of the last pattern.
class ForgetfulMemory final : public TestMemory {
 public:
  [[nodiscard]] std::size_t bytes() const override { return memory_->bytes(); }
  void fill(MemoryPattern pattern) override { memory_->fill(pattern); }
  MemoryFaults sweep(MemoryPattern pattern, std::uint32_t first, std::uint32_t count) override {
    if (pattern == MemoryPattern::random && first != 0) memory_->fill(MemoryPattern::solid);
    return memory_->sweep(pattern, first, count);
  }

 private:
  std::unique_ptr<TestMemory> memory_ = small_memory();
};

TEST(MemoryTest, PassesSoundMemoryAndFailsOnAFault) {
  Console console(Console::Format::text);
  EXPECT_NO_THROW(run_memory_test(*small_memory(), 3, console, never_stop));
  ForgetfulMemory faulty;
  EXPECT_THROW(run_memory_test(faulty, 3, console, never_stop), ArithmeticError);
}

}  // namespace
}  // namespace lehmer
