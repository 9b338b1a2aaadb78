// Hopper's copy engine. A copy happens as late as the card may do it, and a broken rule ends the
// process, as it would a card's context.
#include "device/hopper.cuh"

#include <cuda_runtime.h>

#include <bitset>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "cuda/tensor_map.hpp"
#include "device/intrinsics.cuh"

namespace lehmer::kernels::hopper {
namespace {

struct Boxes {
  double* array;
  cuda::Extent extent;
  std::uint32_t pitch;
  cuda::Extent box;
};

// No `global` stands for zeros.
struct Piece {
  unsigned shared;
  void* global;
  unsigned bytes;
};

// Of the running block.
struct Copies {
  bool has_waited_for_previous_kernel = false;
  std::bitset<1024> shown;  // by thread, since the loads
  unsigned barrier = 0;
  unsigned bytes_expected = 0;
  std::vector<Piece> loads;
  std::vector<Piece> stores;
};
thread_local Copies copies;

void require(bool holds, const char* rule) {
  if (holds) return;
  static_cast<void>(std::fprintf(stderr, "the emulated copy engine: %s\n", rule));
  std::abort();
}

bool is_aligned(const void* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

std::byte* in_shared_memory(unsigned address) {
  return static_cast<std::byte*>(dynamic_shared_memory()) + address;
}

void add(std::vector<Piece>& pieces, const Piece& piece) {
  require(copies.has_waited_for_previous_kernel, "a copy must wait for the previous kernel");
  require(piece.shared % 16 == 0 && is_aligned(piece.global, 16) && piece.bytes % 16 == 0,
          "a copy moves whole 16 bytes");
  pieces.push_back(piece);
}

void add_box(std::vector<Piece>& pieces, unsigned shared, const void* map, unsigned x, unsigned y) {
  const auto& [array, extent, pitch, box] = *static_cast<const Boxes*>(map);
  require(shared % 128 == 0 && is_aligned(map, 64), "a box or its map is out of line");
  require(x + box.width <= extent.width, "a box that is cut at the side is not emulated");
  const unsigned bytes = box.width * unsigned{sizeof(double)};
  for (unsigned row = y; row < y + box.height; ++row, shared += bytes) {
    add(pieces,
        {shared, row < extent.height ? array + std::size_t{row} * pitch + x : nullptr, bytes});
  }
}

std::vector<Piece>& loads_for(unsigned barrier) {
  require(copies.bytes_expected != 0 && barrier == copies.barrier, "a load needs its barrier");
  return copies.loads;
}

std::vector<Piece>& stores() {
  require(copies.shown.count() == blockDim.x, "every thread must show its writes before a store");
  return copies.stores;
}

}  // namespace

void wait_for_previous_kernel() { copies.has_waited_for_previous_kernel = true; }

unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(static_cast<const std::byte*>(pointer) - in_shared_memory(0));
}

void show_to_copy_engine() { copies.shown.set(threadIdx.x); }

void expect_bytes(unsigned barrier, unsigned bytes) {
  require(barrier % 8 == 0 && bytes < 1U << 20, "a barrier is out of line, or cannot count so far");
  copies.barrier = barrier;
  copies.bytes_expected = bytes;
}

void wait_for_loads(unsigned barrier) {
  require(barrier == copies.barrier, "a barrier must be set up before it is waited for");
  for (const auto& [shared, global, bytes] : std::exchange(copies.loads, {})) {
    global != nullptr ? std::memcpy(in_shared_memory(shared), global, bytes)
                      : std::memset(in_shared_memory(shared), 0, bytes);
    copies.bytes_expected -= bytes;
    copies.shown.reset();
  }
  require(copies.bytes_expected == 0, "the loads must bring what their barrier expects");
}

void wait_for_stores() {
  for (const auto& [shared, global, bytes] : std::exchange(copies.stores, {})) {
    if (global != nullptr) std::memcpy(global, in_shared_memory(shared), bytes);
  }
}

void load_bytes(unsigned to, const void* from, unsigned bytes, unsigned barrier,
                std::uint64_t /*cache_policy*/) {
  add(loads_for(barrier), {to, const_cast<void*>(from), bytes});
}

void store_bytes(void* to, unsigned from, unsigned bytes, std::uint64_t /*cache_policy*/) {
  add(stores(), {from, to, bytes});
}

void load_box(unsigned to, const void* map, unsigned x, unsigned y, unsigned barrier,
              std::uint64_t /*cache_policy*/) {
  add_box(loads_for(barrier), to, map, x, y);
}

void store_box(const void* map, unsigned x, unsigned y, unsigned from,
               std::uint64_t /*cache_policy*/) {
  add_box(stores(), from, map, x, y);
}

}  // namespace lehmer::kernels::hopper

void emulator::end_copies_of_block() {
  using namespace lehmer::kernels::hopper;
  require(copies.loads.empty() && copies.stores.empty(), "a block must outlast its copies");
  copies = {};
}

// The limits are those of cuTensorMapEncodeTiled.
void lehmer::cuda::describe_boxes(void* map, void* array, Extent extent, std::uint32_t pitch,
                                  Extent box) {
  using namespace kernels::hopper;
  require(is_aligned(array, 16) && pitch % 2 == 0 && pitch >= extent.width && box.width % 2 == 0 &&
              box.width <= 256 && box.height <= 256,
          "it cannot take such an array or box");
  const Boxes boxes{static_cast<double*>(array), extent, pitch, box};
  std::memcpy(map, &boxes, sizeof boxes);
}
