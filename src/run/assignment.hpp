// One piece of work, as a work line or the command line gives it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "math/factors.hpp"
#include "run/kind.hpp"

namespace lehmer {

// The power of 3 that a PRP result shows, by PrimeNet's numbers. With known factors it is the
// first, under the number 5.
enum class ResidueType {
  fermat = 1,          // N - 1
  strong = 2,          // (N - 1) / 2
  fermat_variant = 3,  // N + 1
  strong_variant = 4,  // (N + 1) / 2
};

struct Assignment : TestSpec {
  // A Cert is short, and PrimeNet gives it little time.
  [[nodiscard]] bool is_urgent() const { return kind == TestKind::cert; }

  [[nodiscard]] bool same_work_as(const Assignment& other) const {
    return TestSpec{*this} == TestSpec{other} && residue_type == other.residue_type &&
           product_of(factors) == product_of(other.factors);
  }

  // Lines that agree in this are copies of one assignment.
  [[nodiscard]] bool same_as(const Assignment& other) const {
    return aid == other.aid && same_work_as(other);
  }

  std::string aid{};  // 32 upper-case hex digits, or empty
  std::optional<std::uint32_t> fft_length{};
  Factors factors{};  // of a PRP test of a cofactor
  ResidueType residue_type = ResidueType::fermat;
  bool is_double_check = false;
};

}  // namespace lehmer
