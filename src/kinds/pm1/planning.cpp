#include "kinds/pm1/planning.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/stopwatch.hpp"
#include "kinds/pm1/chance.hpp"
#include "run/recovery.hpp"

namespace lehmer {
namespace {

constexpr std::array<std::uint32_t, 7> small_primes{2, 3, 5, 7, 11, 13, 17};

// Those that have few numbers coprime to them.
constexpr std::array<std::uint32_t, 27> good_steps{
    6,   12,  18,  30,   42,   60,   90,   120,  150,  210,  270,  330,  420, 540,
    630, 840, 990, 1050, 1260, 1470, 1680, 1890, 2310, 2730, 3150, 3360, 4620};

Stage2Shape shape_of(std::uint32_t step) {
  Stage2Shape shape{step, step, 0, 0, 0};
  for (const std::uint32_t prime : small_primes) {
    if (step % prime == 0) shape.degree = shape.degree / prime * (prime - 1);
    if (step % prime != 0 && shape.least_stranger == 0) shape.least_stranger = prime;
  }
  shape.degree /= 2;
  return shape;
}

// To two digits, in steps of about a sixth.
std::vector<Bound> round_numbers(Bound from, Bound to) {
  std::vector<Bound> numbers;
  for (Bound unit = 1; 10 * unit <= to; unit *= 10) {
    for (const Bound digits : {10, 12, 14, 17, 20, 25, 30, 35, 40, 50, 60, 70, 85}) {
      if (from <= digits * unit && digits * unit <= to) numbers.push_back(digits * unit);
    }
  }
  return numbers;
}

}  // namespace

// On the CPU a point is four products and a term is one, each dearer than a squaring.
Stage2Costs Stage2Costs::measure(Engine& engine, Exponent exponent, double seconds_per_squaring) {
  if (engine.is_on_cpu()) return {6, 1.5};
  constexpr std::size_t degree = timed_terms / 2;
  constexpr std::size_t batch = 112;
  constexpr std::size_t points = 8;
  const Reg x = engine.new_reg();
  const Reg spare = engine.new_reg();
  const Multiplicand m = engine.new_multiplicand();
  const Multiplicand sum = engine.new_multiplicand();
  engine.load(x, Residue::random(exponent, 1));
  engine.prepare(m, x);
  const auto cost_of = [&](const auto& work) {
    double seconds = 0;
    for (int round = 0; round < 2; ++round) {  // the first loads the kernels
      const Stopwatch stopwatch;
      work();
      require_sound(engine.finish(), Health::round_off_limit);
      seconds = stopwatch.seconds();
    }
    return seconds / seconds_per_squaring;
  };
  const double of_points = cost_of([&] {
    const Multiplicands factors(points, m);
    const Multiplicands sums(points, sum);
    engine.mul_each(x, factors, sums);
    engine.mul_each(x, factors, sums);
    engine.mul_each(x, factors, {});
    engine.carry(sums, spare);
  });
  const double of_terms = cost_of([&] {
    engine.correlate(Multiplicands(batch, sum), Multiplicands(degree + 1, m),
                     Multiplicands(batch + 2 * degree, m));
  });
  engine.release_reg(x);
  engine.release_reg(spare);
  engine.release_multiplicand(m);
  engine.release_multiplicand(sum);
  return {of_points / points, of_terms / (batch * (degree + 1))};
}

std::optional<Stage2Shape> best_shape(Stage2Range range, Stage2Costs costs, const Room& room,
                                      std::size_t most_degree) {
  const std::size_t of_regs = Stage2Shape::regs * room.reg_bytes;
  const std::size_t fit =
      (room.free_bytes - std::min(of_regs, room.free_bytes)) / room.multiplicand_bytes;
  const std::size_t most = std::min(fit, room.most_operands);
  std::optional<Stage2Shape> best;
  for (const std::uint32_t step : good_steps) {
    Stage2Shape shape = shape_of(step);
    const bool keeps_lifter = range.lifter == 0 || step % range.lifter != 0;
    if (!keeps_lifter || shape.degree > most_degree || shape.multiplicands() + 2 > most) continue;
    const Bound points = (range.b2 - range.start_with(shape.least_stranger)) / step + 2;
    shape.batch = std::min<Bound>({most - shape.multiplicands(), 2 * shape.degree + 16, points});

    // A correlation reads each operand once, which is a 32nd of what a point moves. The polynomial
    // takes D / 4 products, and a third of a point for each coefficient at each level of its tree.
    const auto n = static_cast<double>(shape.degree);
    const double reads = 2 + 3 * n / static_cast<double>(shape.batch);
    shape.cost =
        static_cast<double>(points) * (costs.point * (1 + reads / 32) + (n + 1) * costs.term) +
        costs.point * (step / 20.0 + n * (std::log2(n) + 12) / 3) + n * n * costs.term;
    if (!best || shape.cost < best->cost) best = shape;
  }
  return best;
}

// Ahead of a test, a factor of stage 1 saves stage 2 as well.
Pm1Plan plan_with(Exponent exponent, const Pm1Request& request, Bounds bounds, Stage2Costs costs,
                  const Room& room) {
  const auto chance = [&](Bound b2) {
    return chance_of_factor(exponent, request.factored_bits, {bounds.b1, b2});
  };
  const Bound start = std::max(bounds.b1, request.b2_start);
  Pm1Plan plan{bounds, chance(bounds.b2), bits_per_b1 * static_cast<double>(bounds.b1), 0, 0};
  if (bounds.b2 > start)
    plan.stage_2_cost = best_shape({start, bounds.b2}, costs, room).value().cost;
  plan.net_saving = plan.chance * request.tests_saved * exponent - plan.stage_1_cost -
                    (1 - chance(bounds.b1)) * plan.stage_2_cost;
  return plan;
}

// The saving has one peak in each bound, so a search ends once it falls.
Pm1Plan best_plan(Exponent exponent, const Pm1Request& request, Stage2Costs costs,
                  const Room& room) {
  const Bound given_b1 = request.bounds.b1;
  const Bound given_b2 = request.bounds.b2;
  const bool has_room = best_shape({1, 2}, costs, room).has_value();
  const auto peak = [](const std::vector<Bound>& bounds, const auto& plan_for) {
    Pm1Plan best = plan_for(bounds.front());
    int falls = 0;
    for (auto bound = bounds.begin() + 1; bound != bounds.end() && falls < 3; ++bound) {
      const Pm1Plan plan = plan_for(*bound);
      falls = plan.net_saving > best.net_saving ? 0 : falls + 1;
      if (falls == 0) best = plan;
    }
    return best;
  };
  const auto with_b1 = [&](Bound b1) {
    const auto with_b2 = [&](Bound b2) {
      return plan_with(exponent, request, {b1, b2}, costs, room);
    };
    if (given_b2 != 0 || !has_room) return with_b2(std::max(b1, given_b2));
    // Who asks for P-1 alone expects both stages, even where no test is worth them.
    const Pm1Plan best =
        peak(round_numbers(std::max<Bound>(10 * b1, 10), Bounds::most_b2), with_b2);
    if (!request.precedes_test) return best;
    return std::ranges::max(best, with_b2(b1), {}, &Pm1Plan::net_saving);
  };
  if (given_b1 != 0) return with_b1(given_b1);
  if (given_b2 != 0 && given_b2 < Bounds::least_chosen_b1) return with_b1(given_b2);
  return peak(round_numbers(Bounds::least_chosen_b1,
                            given_b2 != 0 ? std::min(given_b2, Bounds::most_b1) : Bounds::most_b1),
              with_b1);
}

}  // namespace lehmer
