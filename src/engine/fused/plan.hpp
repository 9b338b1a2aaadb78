// The ways to lay out one FFT length for the fused engine. A build without CUDA knows them too.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fused/shape.hpp"

namespace lehmer {

struct FusedPlan {
  kernels::fused::Shape columns;
  kernels::fused::Shape rows;

  bool operator==(const FusedPlan&) const = default;

  [[nodiscard]] std::uint32_t fft_length() const;
  [[nodiscard]] std::size_t shared_bytes() const;

  // The radices of a column and of a row, as in "10.16.8x14.16.8".
  [[nodiscard]] std::string name() const;
};

// Every column shape of the catalogue with every row shape.
std::vector<FusedPlan> all_fused_plans();

// The fastest tabled plan of this length that needs no more than `shared_bytes` a block.
std::optional<FusedPlan> fused_plan(std::uint32_t fft_length, std::size_t shared_bytes);

// What is left of a carry after one word is about sqrt(N) / 4, whatever the width. A word of so
// many bits takes that in, and stays near its range.
constexpr std::uint32_t bits_to_absorb_a_carry(std::uint32_t fft_length) {
  return static_cast<std::uint32_t>(std::bit_width(fft_length)) / 2 + 2;
}

}  // namespace lehmer
