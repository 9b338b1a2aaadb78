// The kinds of work that lehmer does.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/errors.hpp"
#include "math/exponent.hpp"

namespace lehmer {

// Lucas-Lehmer; Fermat's probable-prime test to the base 3; the certification of a PRP proof.
enum class TestKind { ll, prp, cert };

inline constexpr std::array test_kinds{TestKind::ll, TestKind::prp, TestKind::cert};

constexpr std::string_view kind_name(TestKind kind) {
  constexpr std::array<std::string_view, 3> names{"LL", "PRP", "Cert"};
  return names.at(static_cast<std::size_t>(kind));
}

// One piece of work, as far as its iterations go.
struct TestSpec {
  [[nodiscard]] std::uint32_t last_iteration() const {
    if (kind == TestKind::cert) return squarings;
    return kind == TestKind::ll ? exponent - 2 : exponent;
  }

  auto operator<=>(const TestSpec&) const = default;  // NOLINT(modernize-use-nullptr)

  Exponent exponent = 0;
  TestKind kind = TestKind::ll;
  std::uint32_t squarings = 0;  // of a Cert
};

inline void check_kind(const TestSpec& spec) {
  if (spec.kind != TestKind::ll && spec.exponent == 2) {
    throw UsageError("2^2 - 1 is 3, which the base 3 cannot test");
  }
}

}  // namespace lehmer
