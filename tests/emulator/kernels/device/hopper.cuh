// Takes the place of kernels/device/hopper.cuh, which has the contracts.
#pragma once

#include <cstdint>

namespace lehmer::kernels::hopper {

void wait_for_previous_kernel();
unsigned shared_address(const void* pointer);
void show_to_copy_engine();
void expect_bytes(unsigned barrier, unsigned bytes);
void wait_for_loads(unsigned barrier);
void wait_for_stores();
void load_bytes(unsigned to, const void* from, unsigned bytes, unsigned barrier,
                std::uint64_t cache_policy);
void store_bytes(void* to, unsigned from, unsigned bytes, std::uint64_t cache_policy);
void load_box(unsigned to, const void* map, unsigned x, unsigned y, unsigned barrier,
              std::uint64_t cache_policy);
void store_box(const void* map, unsigned x, unsigned y, unsigned from, std::uint64_t cache_policy);

}  // namespace lehmer::kernels::hopper
