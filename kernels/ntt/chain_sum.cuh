// The exact check's sum over one chain, with weights that are relative to its first word.
#pragma once

#include "device/weighted_sum.cuh"
#include "ntt/arguments.hpp"

namespace lehmer::kernels::ntt {

// An integer that is congruent to the sum. A value is below 2^58 in size (see CarryRelay), so each
// later word's term is below 1.07 2^60, and the whole stays below the 2^62 that a TileSum takes.
struct ChainSum {
  // For word i.
  LEHMER_HOST_DEVICE void add(std::uint64_t term, unsigned i, const ChainWeights& weights,
                              bool has_wrapped) {
    value = i == 0 ? value + term
                   : wide_mul_add(CheckNumber::over_radix(term),
                                  weights.of_word[i - 1].after(has_wrapped), value);
  }

  // For word 1, and a term below 2^26 in size.
  LEHMER_HOST_DEVICE void add_short(std::int32_t term, const ChainWeights& weights,
                                    bool has_wrapped) {
    value = wide_mul_add(term, weights.of_short.after(has_wrapped), value);
  }

  // Makes room for the terms of a whole chain more.
  LEHMER_HOST_DEVICE void fold() { value = CheckNumber::folded(value); }

  std::uint64_t value = 0;  // in two's complement
};

// Of a thread's chains, which are at most four, relative to the tile's first word.
using TileSum = WeightedSum<std::int64_t>;

}  // namespace lehmer::kernels::ntt
