// What a work line or the command line asks of P-1.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "run/assignment.hpp"

namespace lehmer {

using Bound = std::uint64_t;

// Stage 1 finds a factor 2 k p + 1 if no prime power in k exceeds b1. Stage 2 allows one more
// prime, up to b2, and is left out if the two are equal.
struct Bounds {
  static constexpr Bound most_b1 = 1'000'000'000;
  static constexpr Bound most_b2 = 100'000'000'000'000;

  // PrimeNet is told of nothing less.
  static constexpr Bound least_chosen_b1 = 50'000;

  bool operator==(const Bounds&) const = default;

  Bound b1 = 0;
  Bound b2 = 0;
};

struct Pm1Request {
  static Pm1Request of(const Assignment& work);
  [[nodiscard]] Assignment::Terms terms() const;

  Bounds bounds{};           // either is 0 if it is left to lehmer
  Bound b2_start = 0;        // stage 2 has been done up to here
  double factored_bits = 0;  // no factor is below 2 to this power; 0 if that is unknown
  double tests_saved = 1;
  bool precedes_test = false;
};

// Digits, or a form such as 1e6, 500k or 2.5M. Throws a UsageError about the setting `name`.
Bound parse_bound(std::string_view name, std::string_view text, Bound most);

// What the user asks of every P-1.
struct Pm1Wishes {
  std::optional<double> memory_gb;  // the most that stage 2 takes
  bool keeps_stage_1 = false;
};

}  // namespace lehmer
