// One piece of work, as a work line or the command line gives it.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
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
  using Terms = std::array<double, 6>;

  [[nodiscard]] bool same_work_as(const Assignment& other) const {
    return TestSpec{*this} == TestSpec{other} && residue_type == other.residue_type &&
           terms == other.terms && product_of(factors) == product_of(other.factors);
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
  Terms terms{};  // whatever more its kind reads from a line
};

// A work line without its comment.
struct Statement {
  std::string_view prefix;   // what comes before a ; ahead of the keyword
  std::string_view keyword;  // as the kind spells it
  std::string_view fields;
};

// Work that a line asks for ahead of its own. Then `field`, a part of the statement, becomes
// `done`.
struct Prelude {
  Assignment assignment;
  std::string_view field;
  std::string_view done;
};

struct LineReading {
  Assignment assignment;
  std::string remark{};  // about what the line asks for in vain
  std::optional<Prelude> prelude{};
};

}  // namespace lehmer
