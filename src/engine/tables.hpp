// The constant tables of the floating-point engines, computed in extended precision.
#pragma once

#include <cstdint>
#include <vector>

#include "cuda/buffer.hpp"
#include "device/complex.cuh"
#include "device/roots.cuh"
#include "device/words.cuh"
#include "math/word_layout.hpp"

namespace lehmer {

// {entry(0), ..., entry(size - 1)}
template <class Entry>
auto tabulate(std::uint32_t size, Entry entry) {
  std::vector<decltype(entry(size))> table;
  table.reserve(size);
  for (std::uint32_t i = 0; i < size; ++i) table.push_back(entry(i));
  return table;
}

// exp(-2 pi i k / n)
kernels::Complex unit_root(std::int64_t k, std::uint32_t n);

// The same less 1, without cancellation.
kernels::Complex unit_root_less_one(std::int64_t k, std::uint32_t n);

// The weight of a word, and its inverse times `scale`.
kernels::Weight weight_of(const WordLayout& layout, std::uint64_t word, long double scale = 1);

// The memory behind a kernels::Roots.
class RootTables {
 public:
  RootTables(cudaStream_t stream, std::uint32_t order);

  [[nodiscard]] kernels::Roots roots() const { return {coarse_.data(), fine_.data(), fine_bits_}; }

 private:
  std::uint32_t fine_bits_;
  cuda::Buffer<kernels::Complex> coarse_;
  cuda::Buffer<kernels::Complex> fine_;
};

}  // namespace lehmer
