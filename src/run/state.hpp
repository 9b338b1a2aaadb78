// A test part of the way through: what every kind has, and a place for its own part.
#pragma once

#include <any>
#include <cstdint>
#include <utility>

#include "math/residue.hpp"
#include "run/assignment.hpp"
#include "run/error_counts.hpp"

namespace lehmer {

// A value of any type that has == and `is_intact`, or nothing.
class KindPart {
 public:
  template <class Part>
  Part& emplace(Part part) {
    equal_ = [](const KindPart& a, const KindPart& b) { return a.as<Part>() == b.as<Part>(); };
    is_intact_ = [](const KindPart& a) { return a.as<Part>().is_intact(); };
    return value_.emplace<Part>(std::move(part));
  }

  template <class Part>
  [[nodiscard]] Part& as() {
    return std::any_cast<Part&>(value_);
  }

  template <class Part>
  [[nodiscard]] const Part& as() const {
    return std::any_cast<const Part&>(value_);
  }

  [[nodiscard]] bool is_intact() const { return !value_.has_value() || is_intact_(*this); }

  bool operator==(const KindPart& other) const {
    return value_.type() == other.value_.type() && (!value_.has_value() || equal_(*this, other));
  }

 private:
  std::any value_;
  bool (*equal_)(const KindPart&, const KindPart&) = nullptr;
  bool (*is_intact_)(const KindPart&) = nullptr;
};

// A digest of a state's place in its test, which shows a flipped bit in the host's memory.
class Seal {
 public:
  Seal() = default;

  // The factors are odd, so a change of any one number changes the digest.
  Seal(Exponent exponent, std::uint32_t iteration, std::uint32_t shift)
      : digest_(exponent * 0x9E37'79B9'7F4A'7C15 + iteration * 0xBF58'476D'1CE4'E5B9 +
                shift * 0x94D0'49BB'1331'11EB) {}

  [[nodiscard]] bool is_empty() const { return digest_ == 0; }
  [[nodiscard]] bool contradicts(Seal other) const {
    return !is_empty() && digest_ != other.digest_;
  }

  // It is no part of a state's value.
  bool operator==(const Seal& /*other*/) const { return true; }

 private:
  std::uint64_t digest_ = 0;
};

// A test starts shifted by `shift` < p bits. Two runs with different shifts give the FFT different
// data, so a fault of the program or the card cannot spoil both alike.
struct TestState {
  [[nodiscard]] Exponent exponent() const { return residue.exponent(); }
  [[nodiscard]] TestSpec spec() const { return {exponent(), kind, squarings}; }
  [[nodiscard]] std::uint32_t last_iteration() const { return spec().last_iteration(); }
  [[nodiscard]] bool finished() const { return iteration == last_iteration(); }
  [[nodiscard]] std::uint64_t res64() const { return residue.res64(shift); }
  [[nodiscard]] Residue unshifted() const { return residue.shifted(exponent() - shift); }
  [[nodiscard]] TestState restarted() const { return kind->restarted(*this); }

  // 2^(p-1) = 1 modulo p, so the rest of p - 1 doublings lead back to it.
  [[nodiscard]] std::uint32_t first_shift() const {
    const Exponent p = exponent();
    return shift_after(p, shift, p - 1 - iteration % (p - 1));
  }

  // A state that was read from a checkpoint or has been through a loop is sealed already, and
  // its iteration and shift must not change.
  [[nodiscard]] TestState sealed() && {
    if (seal.is_empty()) seal = {exponent(), iteration, shift};
    return std::move(*this);
  }

  // Whether the residues still match their fingerprints, and the place its seal.
  [[nodiscard]] bool is_intact() const {
    return !seal.contradicts({exponent(), iteration, shift}) && residue.is_intact() &&
           part.is_intact();
  }

  bool operator==(const TestState&) const = default;

  Residue residue;  // shifted
  std::uint32_t shift = 0;
  std::uint32_t iteration = 0;
  double seconds = 0;                // spent so far, by all runs
  std::uint32_t min_fft_length = 0;  // a register_length, raised when errors rule one out
  ErrorCounts errors{};
  const Kind* kind;
  std::uint32_t squarings = 0;  // as in TestSpec
  KindPart part{};
  Seal seal{};
};

}  // namespace lehmer
