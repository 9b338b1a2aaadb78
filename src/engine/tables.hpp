// The GPU engines' constant tables. Floating-point ones are computed in extended precision.
#pragma once

#include <cstdint>
#include <cstring>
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

// The device memory of an engine's tables.
class ConstantTables {
 public:
  explicit ConstantTables(cudaStream_t stream) : stream_(stream) {}

  // Returns the device's copy.
  template <class Entry>
  const Entry* add(const std::vector<Entry>& table) {
    static_assert(sizeof(Entry) % sizeof(Word) == 0);
    std::vector<Word> words(table.size() * sizeof(Entry) / sizeof(Word));
    std::memcpy(words.data(), table.data(), words.size() * sizeof(Word));
    return reinterpret_cast<const Entry*>(buffers_.emplace_back(stream_, words).data());
  }

 private:
  cudaStream_t stream_;
  std::vector<cuda::Buffer<Word>> buffers_;
};

kernels::Roots make_roots(ConstantTables& tables, std::uint32_t order);

}  // namespace lehmer
