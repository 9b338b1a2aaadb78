// A test part of the way through. Modulo 2^p - 1, its residue after k iterations is
//   LL     s_0 = 4,  s_k = s_(k-1)^2 - 2
//   PRP    x_0 = 3,  x_k = x_(k-1)^2
//   Cert   the same from a given x_0
#pragma once

#include <cstdint>
#include <optional>

#include "math/residue.hpp"
#include "run/error_counts.hpp"
#include "run/kind.hpp"

namespace lehmer {

// What the Gerbicz check needs besides the residue. With y_k = x_k 2^shift and L = `block`:
struct Gerbicz {
  static constexpr std::uint32_t max_block = 2000;

  // A check takes one block of squarings, so this many make it cost a thousandth or so.
  [[nodiscard]] std::uint32_t longest_interval() const { return block < 1000 ? block : 1000; }

  [[nodiscard]] std::uint64_t next_check() const {
    return (std::uint64_t{checked} / block + interval) * block;
  }

  bool operator==(const Gerbicz&) const = default;

  Residue start;    // x_0
  Residue product;  // of y_0, y_L, y_2L, ... before the state's iteration
  std::uint32_t block;
  std::uint32_t interval;     // the blocks from one check to the next
  std::uint32_t checked = 0;  // the iteration that last passed
};

// A digest of a state's place in its test, which shows a flipped bit in the host's memory.
class Seal {
 public:
  Seal() = default;
  Seal(Exponent exponent, std::uint32_t iteration, std::uint32_t shift);

  [[nodiscard]] bool is_empty() const { return digest_ == 0; }
  [[nodiscard]] bool contradicts(Seal other) const {
    return !is_empty() && digest_ != other.digest_;
  }

  // It is no part of a state's value.
  bool operator==(const Seal& /*other*/) const { return true; }

 private:
  std::uint64_t digest_ = 0;
};

struct TestState {
  // Each starts shifted by `shift` < p bits. Two runs with different shifts give the FFT different
  // data, so a fault of the program or the card cannot spoil both alike.
  static TestState ll_start(Exponent exponent, std::uint32_t shift);
  static TestState prp_start(Exponent exponent, std::uint32_t shift);
  static TestState cert_start(Residue start, std::uint32_t squarings, std::uint32_t shift);

  [[nodiscard]] Exponent exponent() const { return residue.exponent(); }
  [[nodiscard]] TestSpec spec() const { return {exponent(), kind, squarings}; }
  [[nodiscard]] std::uint32_t last_iteration() const { return spec().last_iteration(); }
  [[nodiscard]] bool finished() const { return iteration == last_iteration(); }
  [[nodiscard]] std::uint64_t res64() const { return residue.res64(shift); }
  [[nodiscard]] Residue unshifted() const { return residue.shifted(exponent() - shift); }
  [[nodiscard]] std::uint32_t first_shift() const;

  // The same test at iteration 0.
  [[nodiscard]] TestState restarted() const;

  // Whether 2^p - 1 is prime, or for PRP probably so.
  [[nodiscard]] bool proves_prime() const;

  // A state that was read from a checkpoint or has been through a driver is sealed already, and
  // its iteration and shift must not change.
  [[nodiscard]] TestState sealed() &&;

  // Whether the residues still match their fingerprints, and the place its seal.
  [[nodiscard]] bool is_intact() const;

  bool operator==(const TestState&) const = default;

  Residue residue;  // shifted
  std::uint32_t shift = 0;
  std::uint32_t iteration = 0;
  double seconds = 0;                // spent so far, by all runs
  std::uint32_t min_fft_length = 0;  // a register_length, raised when errors rule one out
  ErrorCounts errors{};
  TestKind kind = TestKind::ll;
  std::uint32_t squarings = 0;       // of a Cert
  std::optional<Gerbicz> gerbicz{};  // of all but LL
  Seal seal{};
};

}  // namespace lehmer
