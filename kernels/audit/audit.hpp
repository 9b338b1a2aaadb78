// The small kernels around a GPU engine's operations, which keep its Audit.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "device/iteration_state.cuh"

namespace lehmer::kernels {

// What the next kernels do with a register.
struct Operation {
  std::uint32_t shift = 0;  // these two are for ShiftedTwo::restart
  std::int32_t unit = 0;
  bool overwrites = true;
};

// Enters the register's checksum in the audit, and clears it if the register will be overwritten.
[[nodiscard]] cudaError_t launch_begin(cudaStream_t stream, IterationState state,
                                       std::int32_t* words, Operation operation);

struct TableList {
  static constexpr std::uint32_t capacity = 16;

  struct Table {
    const std::int32_t* words;
    std::uint32_t size;
  } tables[capacity];
};

// Adds the tables' checksums to Audit::tables.
[[nodiscard]] cudaError_t launch_sum_tables(cudaStream_t stream, Audit* audit,
                                            const TableList& list);

}  // namespace lehmer::kernels
