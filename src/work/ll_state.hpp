// A Lucas-Lehmer test part of the way through: s_0 = 4, s_k = s_(k-1)^2 - 2 mod 2^p - 1.
#pragma once

#include <cstdint>

#include "math/residue.hpp"
#include "work/error_counts.hpp"

namespace lehmer {

struct LlState {
  // s_0, shifted by `shift` < p bits. Two runs with different shifts give the FFT different data,
  // so a fault of the program or the card cannot spoil both alike.
  static LlState start(Exponent exponent, std::uint32_t shift) {
    return {.residue = Residue(exponent, 4).shifted(shift), .shift = shift};
  }

  [[nodiscard]] Exponent exponent() const { return residue.exponent(); }
  [[nodiscard]] std::uint32_t last_iteration() const { return exponent() - 2; }
  [[nodiscard]] bool finished() const { return iteration == last_iteration(); }
  [[nodiscard]] std::uint64_t res64() const { return residue.res64(shift); }

  // The theorem is about odd p; 2^2 - 1 = 3 is prime.
  [[nodiscard]] bool proves_prime() const {
    return finished() && (residue.is_zero() || exponent() == 2);
  }

  bool operator==(const LlState&) const = default;

  Residue residue;  // s_iteration * 2^shift
  std::uint32_t shift = 0;
  std::uint32_t iteration = 0;
  double seconds = 0;                // spent so far, by all runs
  std::uint32_t min_fft_length = 0;  // raised when errors rule a length out
  ErrorCounts errors{};
};

}  // namespace lehmer
