// The fused kernels as an H100 runs them, on the emulator.
#include <cuda_runtime.h>

#include <array>

#include "device/hopper.cuh"
#include "engine/engine_fixture.hpp"
#include "fused/catalogue.hpp"

namespace lehmer {
namespace {

class Hopper : public EngineFixture {
 protected:
  Hopper() { emulator::is_hopper = true; }
  ~Hopper() override { emulator::is_hopper = false; }
};

TEST_P(Hopper, EveryColumnShapeIsExact) {
  using namespace kernels::fused;
  for (const Shape& shape : column_shapes) expect_exact_plan({shape, row_shapes.front()});
}

TEST_P(Hopper, EveryRowShapeIsExact) {
  using namespace kernels::fused;
  for (const Shape& shape : row_shapes) expect_exact_plan({column_shapes.front(), shape});
}

// Runs one thread, which has 64 bytes of shared memory.
void run_block(const std::function<void()>& body) {
  cudaLaunchConfig_t config{};
  config.dynamicSmemBytes = 64;
  emulator::run_grid(config, body);
}

TEST(CopyEngineDeathTest, TheEmulatorEnforcesItsRules) {
  using namespace kernels::hopper;
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  alignas(16) std::array<std::byte, 32> memory{};
  const auto load = [&](unsigned expected) {
    expect_bytes(32, expected);
    load_bytes(0, memory.data(), 32, 32, 0);
    wait_for_loads(32);
  };
  const auto after_the_wait = [](const std::function<void()>& steps) {
    run_block([&] {
      wait_for_previous_kernel();
      steps();
    });
  };
  const auto store = [&] { store_bytes(memory.data(), 0, 32, 0); };
  EXPECT_DEATH(run_block([&] { load(32); }), "previous kernel");
  EXPECT_DEATH(after_the_wait([&] { load(48); }), "what their barrier expects");
  EXPECT_DEATH(after_the_wait(store), "show its writes");
  EXPECT_DEATH(after_the_wait([&] {
                 show_to_copy_engine();
                 store();
               }),
               "outlast its copies");
}

INSTANTIATE_TEST_SUITE_P(Gpu, Hopper, testing::Values(EngineKind::fused), EngineFixture::name);

}  // namespace
}  // namespace lehmer
