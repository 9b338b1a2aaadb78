// P-1's own part of a state. The state's residue is stage 1's x, which is never shifted.
#pragma once

#include <algorithm>

#include "kinds/pm1/request.hpp"
#include "run/state.hpp"

namespace lehmer {

// Where both stages stand.
struct Pm1Place {
  enum class Phase { stage_1, stage_2, last_gcd };

  [[nodiscard]] Phase phase() const {
    if (smooth_to < bounds.b1) return Phase::stage_1;
    return covered < bounds.b2 ? Phase::stage_2 : Phase::last_gcd;
  }

  bool operator==(const Pm1Place&) const = default;

  Bounds bounds{};  // both are 0 until they are chosen

  // Stage 1 first raises 3 to 2 p lcm(1, ..., first_b1), bit by bit, and then x prime by prime.
  Bound first_b1 = 0;
  std::uint64_t bits_done = 0;
  Bound smooth_to = 0;  // 0 while bits are left

  Bound covered = 0;         // stage 2 has reached this number
  std::uint64_t lifter = 0;  // see Stage2Range

  std::uint64_t stage_1_steps = 0;  // its share of the state's iterations
};

class Pm1Part {
 public:
  Pm1Part(const Pm1Place& place, Residue product, Factors factors = {});

  [[nodiscard]] const Pm1Place& place() const { return place_; }

  // Of the terms of stage 2 so far, or 1.
  [[nodiscard]] const Residue& product() const { return product_; }

  // What a finished P-1 has found.
  [[nodiscard]] const Factors& factors() const { return factors_; }

  [[nodiscard]] bool is_intact() const { return product_.is_intact() && digest() == digest_; }
  bool operator==(const Pm1Part&) const = default;

 private:
  [[nodiscard]] Fingerprint digest() const;

  Pm1Place place_;
  Residue product_;
  Factors factors_;
  Fingerprint digest_ = digest();
};

inline const Pm1Part& pm1_part(const TestState& state) { return state.part.as<Pm1Part>(); }

// A state's iterations only measure progress. There are about as many as a usual P-1 has squarings.
inline std::uint32_t pm1_steps(Exponent exponent) { return std::max(exponent / 50, 1000U); }
std::uint32_t step_at(Exponent exponent, const Pm1Place& place);

TestState pm1_start(Exponent exponent);
TestState pm1_state(Residue x, const Pm1Place& place, Residue product);
TestState pm1_finished(Residue x, const Pm1Place& place, Factors found);

// In a checkpoint the product follows the residue.
std::string encode_pm1(const TestState& state, Json& header);
void decode_pm1(TestState& state, const Json& header, std::string_view residues);

}  // namespace lehmer
