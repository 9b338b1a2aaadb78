// The device's side of the emulator: a block's threads as fibers. Each runs until it meets a
// barrier, so a missing barrier nearly always gives a wrong result.
#include <cuda_runtime.h>
#include <ucontext.h>

#include <array>
#include <csetjmp>
#include <memory>
#include <stdexcept>
#include <vector>

#include "device/exposure.cuh"
#include "device/intrinsics.cuh"

namespace emulator {
namespace {

constexpr unsigned warp_threads = 32;
constexpr std::size_t stack_bytes = std::size_t{128} << 10;

struct Barrier {
  unsigned members = 0;
  unsigned arrived = 0;
  unsigned openings = 0;

  void open_if_complete() {
    if (arrived == 0 || arrived < members) return;
    arrived = 0;
    ++openings;
  }
};

struct Fiber {
  std::unique_ptr<char[]> stack{new char[stack_bytes]};
  std::jmp_buf context{};
  bool started = false;
  bool done = false;
  const Barrier* barrier = nullptr;
  unsigned openings_seen = 0;

  // Two slots take turns, so that one barrier a shuffle is enough.
  std::array<std::uint64_t, 2> offered{};
  unsigned shuffles = 0;

  [[nodiscard]] bool can_run() const {
    return !done && (barrier == nullptr || barrier->openings != openings_seen);
  }
};

struct Scheduler {
  std::vector<std::unique_ptr<Fiber>> fibers;
  std::jmp_buf context{};
  const std::function<void()>* body = nullptr;
  std::vector<std::byte> shared_memory;
  Barrier block;
  std::array<Barrier, 32> warps;
};

// A plain pointer, since every use of a thread_local object asks whether it has been constructed.
constinit thread_local Scheduler* scheduler = nullptr;

Fiber& current() { return *scheduler->fibers[threadIdx.x]; }
Barrier& own_warp() { return scheduler->warps.at(threadIdx.x / warp_threads); }

// _setjmp and _longjmp switch without the system calls that swapcontext makes.
void yield() {
  if (_setjmp(current().context) == 0) _longjmp(scheduler->context, 1);
}

[[noreturn]] void serve_blocks() {
  for (;;) {
    (*scheduler->body)();
    for (Barrier* barrier : {&scheduler->block, &own_warp()}) {
      --barrier->members;
      barrier->open_if_complete();
    }
    current().done = true;
    yield();
  }
}

[[noreturn]] void enter(Fiber& fiber) {
  if (fiber.started) _longjmp(fiber.context, 1);
  fiber.started = true;
  ucontext_t start{};
  getcontext(&start);
  start.uc_stack = {.ss_sp = fiber.stack.get(), .ss_flags = 0, .ss_size = stack_bytes};
  makecontext(&start, serve_blocks, 0);
  setcontext(&start);
  throw std::runtime_error("cannot start a fiber");
}

void resume(unsigned thread) {
  threadIdx.x = thread;
  if (_setjmp(scheduler->context) == 0) enter(current());
}

void wait_at(Barrier& barrier) {
  current().barrier = &barrier;
  current().openings_seen = barrier.openings;
  ++barrier.arrived;
  barrier.open_if_complete();
  yield();
}

// Takes one warp as far as it can go. False if that is nowhere.
bool advance_warp(unsigned first, unsigned end) {
  for (bool moved = false;; moved = true) {
    bool ran = false;
    for (unsigned thread = first; thread < end; ++thread) {
      if (!scheduler->fibers[thread]->can_run()) continue;
      resume(thread);
      ran = true;
    }
    if (!ran) return moved;
  }
}

void run_block(unsigned threads) {
  scheduler->block = {.members = threads};
  scheduler->warps = {};
  for (unsigned thread = 0; thread < threads; ++thread) {
    Fiber& fiber = *scheduler->fibers[thread];
    fiber.done = false;
    fiber.barrier = nullptr;
    fiber.shuffles = 0;
    ++scheduler->warps.at(thread / warp_threads).members;
  }
  while (scheduler->block.members != 0) {
    bool moved = false;
    for (unsigned first = 0; first < threads; first += warp_threads) {
      moved |= advance_warp(first, min(first + warp_threads, threads));
    }
    if (!moved) throw std::runtime_error("a block's threads wait at different barriers");
  }
}

}  // namespace

void run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread_body) {
  if (launches_before_a_dropped_one >= 0 && launches_before_a_dropped_one-- == 0) return;
  thread_local Scheduler of_thread;
  scheduler = &of_thread;
  const unsigned threads = config.blockDim.x;
  while (scheduler->fibers.size() < threads) scheduler->fibers.push_back(std::make_unique<Fiber>());
  scheduler->body = &thread_body;
  blockDim = config.blockDim;
  gridDim = config.gridDim;
  // Last block first, since nothing may depend on the order.
  for (blockIdx.x = gridDim.x; blockIdx.x-- > 0;) {
    scheduler->shared_memory.assign(config.dynamicSmemBytes, std::byte{0xFF});  // NaNs
    run_block(threads);
    end_copies_of_block();
    clock.tick();
  }
}

void block_barrier() { wait_at(scheduler->block); }

void warp_barrier() { wait_at(own_warp()); }

std::uint64_t from_lane(std::uint64_t own_value, unsigned lane) {
  const unsigned slot = current().shuffles++ % 2;
  current().offered.at(slot) = own_value;
  wait_at(own_warp());
  return scheduler->fibers.at(threadIdx.x / warp_threads * warp_threads + lane)->offered.at(slot);
}

}  // namespace emulator

void* lehmer::kernels::dynamic_shared_memory() { return emulator::scheduler->shared_memory.data(); }

void lehmer::faults::visit(void* memory, std::size_t bytes) {
  emulated_aim.visit(memory, bytes, threadIdx.x, blockDim.x, blockIdx.x, gridDim.x);
}
