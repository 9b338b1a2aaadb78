#include "kinds/pm1/stage_1.hpp"

#include <algorithm>
#include <bit>

#include "kinds/pm1/planning.hpp"
#include "run/recovery.hpp"

namespace lehmer {
namespace {

mpz_class whole_root(Bound number, unsigned degree) {
  mpz_class root = static_cast<unsigned long>(number);
  mpz_root(root.get_mpz_t(), root.get_mpz_t(), degree);
  return root;
}

// A prime is in lcm(1, ..., B) once for each root of B that it does not exceed.
mpz_class first_power(Exponent exponent, Bound b1) {
  mpz_class power = mpz_class(exponent) * 2;
  for (unsigned degree = 1; b1 >> degree != 0; ++degree) {
    mpz_class primes;
    mpz_primorial_ui(primes.get_mpz_t(), whole_root(b1, degree).get_ui());
    power *= primes;
  }
  return power;
}

// lcm(1, ..., to) / lcm(1, ..., from)
mpz_class further_power(Bound from, Bound to) {
  mpz_class power = 1;
  for (unsigned degree = 1; to >> degree != 0; ++degree) {
    const mpz_class last = whole_root(to, degree);
    for (mpz_class prime = whole_root(from, degree);;) {
      mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
      if (prime > last) break;
      power *= prime;
    }
  }
  return power;
}

std::size_t bit_count(const mpz_class& number) { return mpz_sizeinbase(number.get_mpz_t(), 2); }

bool has_bit(const mpz_class& number, std::size_t bit) {
  return mpz_tstbit(number.get_mpz_t(), static_cast<mp_bitcnt_t>(bit)) != 0;
}

// x <- x^power by a sliding window, for power >= 1. `odd_powers` gets x, x^3, and so on.
void raise_by_windows(Engine& engine, Reg x, const mpz_class& power,
                      const Multiplicands& odd_powers) {
  const auto times_base_squared = [&](Multiplicand next) {
    engine.mul(x, odd_powers.front());
    engine.mul(x, odd_powers.front());
    engine.prepare(next, x);
  };
  engine.prepare(odd_powers.front(), x);
  std::for_each(odd_powers.begin() + 1, odd_powers.end(), times_base_squared);

  const auto window = static_cast<std::size_t>(std::bit_width(odd_powers.size()));
  for (std::size_t done = bit_count(power); done != 0;) {
    std::size_t top = done;
    while (top != 0 && !has_bit(power, top - 1)) --top;
    std::size_t low = top - std::min(top, window);
    while (low != top && !has_bit(power, low)) ++low;
    std::size_t digit = 0;
    for (std::size_t bit = top; bit-- > low;) digit = 2 * digit + (has_bit(power, bit) ? 1 : 0);
    if (done != bit_count(power)) {
      engine.square(x, static_cast<std::uint32_t>(done - low), Step::plain());
      if (digit != 0) engine.mul(x, odd_powers[digit / 2]);
    } else if (odd_powers.size() != 1) {
      engine.unprepare(x, odd_powers[digit / 2]);
    }
    done = low;
  }
}

}  // namespace

void raise_to(Engine& engine, Reg x, const mpz_class& power, Multiplicand spare) {
  raise_by_windows(engine, x, power, {spare});
}

// E is worked out twice, since nothing else would show a fault in it.
Stage1::Stage1(Engine& engine, const TestState& state, float round_off_limit)
    : engine_(engine),
      exponent_(state.exponent()),
      round_off_limit_(round_off_limit),
      place_(pm1_part(state).place()) {
  engine_.load(x_, state.residue);
  if (place_.smooth_to != 0) return;
  of_power_ = Fingerprint::of(first_power(exponent_, place_.first_b1));
  power_ = first_power(exponent_, place_.first_b1);
  bits_ = bit_count(power_);
  if (place_.bits_done >= bits_) throw CheckpointError("the checkpoint is past the end of stage 1");
  fed_ = Fingerprint::of(power_ >> static_cast<mp_bitcnt_t>(bits_ - place_.bits_done));
}

double Stage1::advance(std::uint32_t most) {
  if (place_.smooth_to != 0)
    return extend(std::min(place_.smooth_to + most / 2 + 1, place_.bounds.b1));
  const std::uint64_t count = std::min<std::uint64_t>(most, bits_ - place_.bits_done);
  feed_bits(count);
  return static_cast<double>(count);
}

void Stage1::check() { require_sound(engine_.finish(), round_off_limit_); }

void Stage1::feed_bits(std::uint64_t count) {
  std::vector<bool> bits;
  while (bits.size() < count) bits.push_back(has_bit(power_, bits_ - ++place_.bits_done));
  engine_.square_and_triple(x_, bits);
  for (const bool bit : bits) fed_ = fed_ + fed_ + Fingerprint(bit ? 1 : 0);
  if (place_.bits_done == bits_) place_.smooth_to = place_.first_b1;
}

double Stage1::extend(Bound to) {
  const mpz_class power = further_power(place_.smooth_to, to);
  Multiplicands odd_powers(bit_count(power) < 100 ? 1 : 8);
  for (Multiplicand& each : odd_powers) each = engine_.new_multiplicand();
  raise_by_windows(engine_, x_, power, odd_powers);
  for (const Multiplicand each : odd_powers) engine_.release_multiplicand(each);
  if (power != further_power(place_.smooth_to, to)) throw DamagedMemory();
  place_.smooth_to = to;
  return 1.4 * static_cast<double>(bit_count(power));
}

TestState Stage1::state() {
  TestState state = pm1_state(engine_.store(x_), place_, {exponent_, 1});
  check();
  const std::uint64_t left = bits_ - pm1_part(state).place().bits_done;
  if (bits_ != 0 && (left > bits_ || Fingerprint::of(power_) != of_power_ ||
                     Fingerprint::of(power_ >> static_cast<mp_bitcnt_t>(left)) != fed_)) {
    throw DamagedMemory();
  }
  return state;
}

}  // namespace lehmer
