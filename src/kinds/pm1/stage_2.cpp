#include "kinds/pm1/stage_2.hpp"

#include <algorithm>
#include <numeric>

#include "kinds/pm1/stage_1.hpp"
#include "run/recovery.hpp"

namespace lehmer {
namespace {

mpz_class as_mpz(std::int64_t number) { return mpz_class(std::to_string(number)); }

}  // namespace

Stage2::Stage2(Engine& engine, const TestState& state, const Stage2Shape& shape,
               float round_off_limit, const Pause& pause)
    : engine_(engine),
      x_(state.residue),
      shape_(shape),
      round_off_limit_(round_off_limit),
      place_(pm1_part(state).place()) {
  const Stage2Range range = Stage2Range::left_at(place_);
  const auto nearest_point = [&](Bound number) {
    return static_cast<std::int64_t>((number + shape.step / 2) / shape.step);
  };
  m_ = nearest_point(range.start_with(shape.least_stranger) + 1);
  last_m_ = nearest_point(range.b2);
  cost_per_point_ = shape.cost / static_cast<double>(last_m_ - m_ + 1);
  if (place_.lifter == 0) place_.lifter = shape.least_stranger;

  // The primes of D are no m D + j, so x takes in those that stage 1 has not.
  std::uint32_t lacking = 1;
  for (const std::uint32_t prime : {2, 3, 5, 7, 11, 13}) {
    if (shape.step % prime == 0 && prime > place_.bounds.b1) lacking *= prime;
  }
  engine_.load(g_, x_);
  raise_to(engine_, g_, lacking, stride_);
  set_to_power(r_, g_, shape.step / 2);
  set_to_power(spare_, g_, 2);
  engine_.prepare(stride_, spare_);

  // Meanwhile g is x^j, d is 1, and the product is 0.
  set_to_power(d_, r_, 0);
  const Multiplicand zero = prepared(product_);
  std::uint32_t j = 1;
  weights_ = factors_product(shape.degree, j, zero, pause);
  free_.push_back(zero);

  set_to_power(spare_, r_, 2);
  engine_.prepare(stride_, spare_);
  scale_weights(pause);

  // g_-k = g_k, and the steps from one to the next start at 0.
  std::int64_t k = m_ - static_cast<std::int64_t>(shape.degree);
  for (; k < 0; ++k) {
    pause();
    set_to_power(g_, r_, as_mpz(k * k));
    series_.push_back(prepared(g_));
  }
  set_to_power(g_, r_, as_mpz(k) * as_mpz(k));
  set_to_power(d_, r_, as_mpz(2 * k + 1));
  engine_.load(product_, pm1_part(state).product());
  require_sound(engine_.finish(), round_off_limit_);
}

Multiplicand Stage2::take() {
  if (free_.empty()) return engine_.new_multiplicand();
  const Multiplicand taken = free_.back();
  free_.pop_back();
  return taken;
}

Multiplicands Stage2::take(std::size_t count) {
  Multiplicands taken(count);
  for (Multiplicand& each : taken) each = take();
  return taken;
}

Multiplicand Stage2::prepared(Reg value) {
  const Multiplicand m = take();
  engine_.prepare(m, value);
  return m;
}

void Stage2::set_to_power(Reg to, Reg base, const mpz_class& power) {
  if (power == 0) return engine_.load(to, {x_.exponent(), 1});
  const Multiplicand spare = take();
  engine_.copy(to, base);
  raise_to(engine_, to, power, spare);
  free_.push_back(spare);
}

// The coefficients f_0 to f_degree for the next so many of J, by a product tree.
// NOLINTNEXTLINE(misc-no-recursion): it is log2(n) deep.
Multiplicands Stage2::factors_product(std::size_t degree, std::uint32_t& j, Multiplicand zero,
                                      const Pause& pause) {
  if (degree > 1) {
    Multiplicands lower = factors_product(degree / 2, j, zero, pause);
    return multiply(std::move(lower), factors_product(degree - degree / 2, j, zero, pause), zero);
  }
  pause();
  for (; std::gcd(j, shape_.step) != 1; j += 2) engine_.mul(g_, stride_);
  const Multiplicand outer = prepared(g_);
  engine_.copy(spare_, g_);
  engine_.mul(spare_, outer);
  engine_.add(spare_, d_);
  engine_.sub(product_, spare_);
  const Multiplicand middle = prepared(product_);
  engine_.add(product_, spare_);
  engine_.mul(g_, stride_);
  j += 2;
  require_sound(engine_.finish(), round_off_limit_);
  return {middle, outer};
}

// The product takes the place of both.
Multiplicands Stage2::multiply(Multiplicands a, const Multiplicands& b, Multiplicand zero) {
  const std::ptrdiff_t reach = std::ssize(a) - 1;
  Multiplicands series;
  for (std::ptrdiff_t i = -reach; i < 2 * reach + std::ssize(b); ++i) {
    series.push_back(std::abs(i) < std::ssize(b) ? b[static_cast<std::size_t>(std::abs(i))] : zero);
  }
  const Multiplicands weights = a;
  a.insert(a.end(), b.begin(), b.end() - 1);
  engine_.correlate(a, weights, series);
  free_.push_back(b.back());
  engine_.carry(a, spare_);
  return a;
}

// n^2 - i^2 is the sum of the odd numbers from 2 i + 1 to 2 n - 1.
void Stage2::scale_weights(const Pause& pause) {
  const Multiplicands odd_powers = take(shape_.degree);
  engine_.copy(g_, r_);
  engine_.mul_each(g_, Multiplicands(shape_.degree, stride_), odd_powers);
  for (std::size_t i = shape_.degree; i-- > 0;) {
    pause();
    engine_.mul(d_, odd_powers[i]);
    engine_.copy(spare_, d_);
    engine_.mul(spare_, weights_[i]);
    engine_.prepare(weights_[i], spare_);
  }
  free_.insert(free_.end(), odd_powers.begin(), odd_powers.end());
}

// First the values of d. Each g then takes the place of the d that has made it.
void Stage2::extend_series(std::size_t count) {
  Multiplicands places = take(count + 1);
  const Multiplicands steps(places.begin() + 1, places.end());
  free_.push_back(places.back());
  places.pop_back();
  engine_.mul_each(d_, Multiplicands(count, stride_), steps);
  engine_.mul_each(g_, steps, places);
  series_.insert(series_.end(), places.begin(), places.end());
}

// The sums take the place of the terms that no later batch needs.
void Stage2::correlate_batch() {
  const auto count = std::min(static_cast<std::int64_t>(shape_.batch), last_m_ - m_ + 1);
  extend_series(2 * shape_.degree + static_cast<std::size_t>(count) - series_.size());
  sums_.assign(series_.begin(), series_.begin() + count);
  engine_.correlate(sums_, weights_, series_);
  series_.erase(series_.begin(), series_.begin() + count);
  std::ranges::reverse(sums_);
}

double Stage2::advance(std::uint32_t most) {
  double cost = 0;
  while (m_ <= last_m_ && cost < most) {
    if (sums_.empty()) correlate_batch();
    Multiplicands values;
    for (; !sums_.empty() && cost < most; ++m_, cost += cost_per_point_) {
      values.push_back(sums_.back());
      sums_.pop_back();
    }
    engine_.carry(values, spare_);
    engine_.mul_each(product_, values, {});
    free_.insert(free_.end(), values.begin(), values.end());
  }
  require_sound(engine_.finish(), round_off_limit_);
  place_.covered =
      std::min(static_cast<Bound>(m_) * shape_.step - shape_.step / 2, place_.bounds.b2);
  return cost;
}

// A wrong count of the points would pass the exact check, so g must be the power that m gives.
TestState Stage2::state() {
  const auto ahead =
      std::ssize(sums_) + std::ssize(series_) - static_cast<std::int64_t>(shape_.degree);
  const mpz_class k = as_mpz(m_ + ahead);
  set_to_power(spare_, r_, k * k);
  const bool is_in_step = engine_.equal(spare_, g_);
  TestState state = pm1_state(x_, place_, engine_.store(product_));
  require_sound(engine_.finish(), round_off_limit_);
  if (!is_in_step) throw DamagedMemory();
  return state;
}

}  // namespace lehmer
