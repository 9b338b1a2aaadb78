// What P-1 costs on an engine, the polynomial that suits its memory, and the bounds that pay best.
// Costs are in squarings of a test.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/engine.hpp"
#include "kinds/pm1/request.hpp"
#include "kinds/pm1/state.hpp"

namespace lehmer {

// The bits of lcm(1, ..., B1) for each unit of B1.
inline constexpr double bits_per_b1 = 1.4427;

// Of stage 2, which evaluates a polynomial of degree 2 n at many points.
struct Stage2Costs {
  // On an engine with headroom for `timed_terms`.
  static Stage2Costs measure(Engine& engine, Exponent exponent, double seconds_per_squaring);
  static constexpr std::size_t timed_terms = 49;

  double point;  // the products that make a point and take its value in
  double term;   // each of its n + 1 terms
};

// The primes of stage 2 are m D - j and m D + j, for each of the n numbers j below D / 2 that are
// coprime to D.
struct Stage2Shape {
  [[nodiscard]] std::size_t terms() const { return 2 * degree + 1; }

  // The weights, the series, the power of x that steps that on, and a spare one.
  [[nodiscard]] std::size_t multiplicands() const { return 3 * degree + batch + 3; }
  static constexpr std::size_t regs = 5;

  [[nodiscard]] double bytes_in(const Room& room) const {
    return static_cast<double>(multiplicands() * room.multiplicand_bytes + regs * room.reg_bytes);
  }

  std::uint32_t step;            // D
  std::size_t degree;            // n
  std::size_t batch;             // the points of one correlation
  std::uint32_t least_stranger;  // the least prime that does not divide D
  double cost;
};

// What is left of stage 2.
struct Stage2Range {
  static Stage2Range left_at(const Pm1Place& place) {
    return {place.covered, place.bounds.b2, static_cast<std::uint32_t>(place.lifter)};
  }

  // A prime below B2 / q has a multiple by a power of q above that, so stage 2 can start there, if
  // q does not divide D.
  [[nodiscard]] Bound start_with(std::uint32_t q) const {
    return lifter == 0 ? std::max(covered, b2 / q) : covered;
  }

  Bound covered;
  Bound b2;
  std::uint32_t lifter = 0;  // the q of a stage 2 that has begun
};

// The quickest that fits, if any does.
std::optional<Stage2Shape> best_shape(Stage2Range range, Stage2Costs costs, const Room& room,
                                      std::size_t most_degree = SIZE_MAX);

struct Pm1Plan {
  Bounds bounds;
  double chance;
  double stage_1_cost;
  double stage_2_cost;
  double net_saving;
};

// For given bounds. Stage 2 must fit, if there is one.
Pm1Plan plan_with(Exponent exponent, const Pm1Request& request, Bounds bounds, Stage2Costs costs,
                  const Room& room);

// With the bounds that the request leaves open set for the largest saving.
Pm1Plan best_plan(Exponent exponent, const Pm1Request& request, Stage2Costs costs,
                  const Room& room);

}  // namespace lehmer
