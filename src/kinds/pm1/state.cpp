#include "kinds/pm1/state.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "kinds/pm1/kind.hpp"
#include "kinds/pm1/planning.hpp"
#include "run/checkpoint_format.hpp"

namespace lehmer {
namespace {

// Each with its name in a checkpoint.
template <class Place>
auto numbers_of(Place& place) {
  return std::array{
      std::pair{"b1", &place.bounds.b1},        std::pair{"b2", &place.bounds.b2},
      std::pair{"first-b1", &place.first_b1},   std::pair{"bits-done", &place.bits_done},
      std::pair{"smooth-to", &place.smooth_to}, std::pair{"covered", &place.covered},
      std::pair{"lifter", &place.lifter},       std::pair{"stage-1-steps", &place.stage_1_steps}};
}

TestState pm1_state_at(std::uint32_t step, Residue x, Pm1Part part) {
  TestState state{.residue = std::move(x), .iteration = step, .kind = &pm1_kind};
  state.part.emplace(std::move(part));
  return state;
}

}  // namespace

Pm1Part::Pm1Part(const Pm1Place& place, Residue product, Factors factors)
    : place_(place), product_(std::move(product)), factors_(std::move(factors)) {}

Fingerprint Pm1Part::digest() const {
  Fingerprint digest = Fingerprint::of(product_of(factors_));
  for (const auto& [name, number] : numbers_of(place_)) {
    digest = digest * Fingerprint(0x1234'5678'9ABC'DEF) +
             Fingerprint(static_cast<std::int64_t>(*number));
  }
  return digest;
}

std::uint32_t step_at(Exponent exponent, const Pm1Place& place) {
  const auto share = [](auto part, auto whole) {
    return std::min(static_cast<double>(part) / static_cast<double>(whole), 1.0);
  };
  const auto [b1, b2] = place.bounds;
  const double last = pm1_steps(exponent) - 1;
  const auto of_stage_1 = static_cast<double>(place.stage_1_steps);
  if (b1 == 0) return 0;
  if (place.phase() == Pm1Place::Phase::last_gcd) return static_cast<std::uint32_t>(last);
  if (place.phase() == Pm1Place::Phase::stage_2) {
    return static_cast<std::uint32_t>(
        std::lerp(of_stage_1, last, share(place.covered - b1, b2 - b1)));
  }
  const double done = place.smooth_to != 0 ? static_cast<double>(place.smooth_to)
                                           : static_cast<double>(place.bits_done) / bits_per_b1;
  return static_cast<std::uint32_t>(of_stage_1 * share(done, b1));
}

TestState pm1_start(Exponent exponent) { return pm1_state({exponent, 1}, {}, {exponent, 1}); }

TestState pm1_state(Residue x, const Pm1Place& place, Residue product) {
  const std::uint32_t step = step_at(x.exponent(), place);
  return pm1_state_at(step, std::move(x), {place, std::move(product)});
}

TestState pm1_finished(Residue x, const Pm1Place& place, Factors found) {
  const Exponent p = x.exponent();
  return pm1_state_at(pm1_steps(p), std::move(x), {place, {p, 1}, std::move(found)});
}

std::string encode_pm1(const TestState& state, Json& header) {
  const Pm1Part& part = pm1_part(state);
  Json& own = header["p-1"];
  for (const auto& [name, number] : numbers_of(part.place())) own[name] = *number;
  own["factors"] = Json::array();
  for (const mpz_class& factor : part.factors()) own["factors"].push_back(factor.get_str());
  return part.product().to_bytes();
}

void decode_pm1(TestState& state, const Json& header, std::string_view residues) {
  const Exponent p = state.exponent();
  const Json& own = header.at("p-1");
  Pm1Place place;
  for (const auto& [name, number] : numbers_of(place)) {
    if (!own.at(name).is_number_unsigned() || own.at(name) > Bounds::most_b2) {
      throw DamagedCheckpoint(std::string("its ") + name + " is out of range");
    }
    own.at(name).get_to(*number);
  }
  const auto [b1, b2] = place.bounds;
  if (b1 > std::min(b2, Bounds::most_b1) || std::max(place.first_b1, place.smooth_to) > b1 ||
      (place.first_b1 == 0) != (b1 == 0) || place.covered < b1 || place.lifter > 17 ||
      place.lifter == 1 || place.stage_1_steps >= pm1_steps(p) || state.shift != 0) {
    throw DamagedCheckpoint("its bounds do not fit each other");
  }
  Factors factors;
  for (const Json& item : own.at("factors")) {
    const auto digits = item.get<std::string>();
    if (!is_digits(digits) || !is_factor(factors.emplace_back(digits, 10), p)) {
      throw DamagedCheckpoint("it has a factor that is none");
    }
  }
  state.part.emplace(Pm1Part(place, Residue::from_bytes(p, residues), std::move(factors)));
}

}  // namespace lehmer
