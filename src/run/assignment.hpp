// One piece of work, as a work line or the command line gives it.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "base/text.hpp"
#include "math/factors.hpp"
#include "run/kind.hpp"

namespace lehmer {

// As far as its iterations go.
struct TestSpec {
  [[nodiscard]] std::uint32_t last_iteration() const { return kind->last_iteration(*this); }

  auto operator<=>(const TestSpec&) const = default;  // NOLINT(modernize-use-nullptr)

  Exponent exponent;
  const Kind* kind;
  std::uint32_t squarings = 0;  // if the work line sets their number
};

struct Assignment : TestSpec {
  [[nodiscard]] bool same_work_as(const Assignment& other) const {
    return TestSpec{*this} == TestSpec{other} && residue_type == other.residue_type &&
           product_of(factors) == product_of(other.factors);
  }

  // Lines that agree in this are copies of one assignment.
  [[nodiscard]] bool same_as(const Assignment& other) const {
    return aid == other.aid && same_work_as(other);
  }

  std::string aid{};  // 32 upper-case hex digits, or empty
  FftLength fft_length{};
  Factors factors{};     // that are known
  int residue_type = 1;  // PrimeNet's number for the form of the result
  bool is_double_check = false;
};

struct LineReading {
  Assignment assignment;
  std::string remark{};  // about what the line asks for in vain
};

}  // namespace lehmer
