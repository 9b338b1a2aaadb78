#include "library/ring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"
#include "engine/gmp/gmp_engine.hpp"
#include "run/batch_sizer.hpp"

namespace lehmer::library {

Ring::Ring(Exponent exponent, std::unique_ptr<Engine> engine)
    : exponent_(exponent), engine_(std::move(engine)) {}

Value Ring::load(mpz_class integer) {
  // A residue reduces p bits at a time, which is quadratic in a far longer integer.
  if (mpz_sizeinbase(integer.get_mpz_t(), 2) > 2 * std::size_t{exponent_}) {
    integer %= modulus_of(exponent_);
  }
  return load(Residue(exponent_, std::move(integer)));
}

Value Ring::load(const Residue& residue) {
  Value x = pool_.take();
  begin();
  engine_->load(*x, residue);
  require_undamaged();
  return x;
}

Residue Ring::store(const Value& x) {
  begin();
  Residue residue = engine_->store(*x);
  require_undamaged();
  return residue;
}

// An operation that an exception has cut short would fail the checks of the next.
void Ring::begin() {
  if (std::exchange(is_under_way_, true)) static_cast<void>(engine_->finish());
}

bool Ring::end() {
  const bool is_sound = engine_->finish().is_sound();
  is_under_way_ = false;
  return is_sound;
}

void Ring::require_undamaged() {
  if (end()) return;
  throw ArithmeticError(
      fmt::format("a number has changed in the memory of the {}; test that memory",
                  engine_->is_on_cpu() ? "computer" : "GPU or the computer"));
}

Value Ring::add(const Value& x, const Value& y, const Call& call) {
  return apply([](Engine& engine, Reg a, Reg b, Multiplicand) { engine.add(a, b); }, x, y, call);
}

Value Ring::subtract(const Value& x, const Value& y, const Call& call) {
  return apply([](Engine& engine, Reg a, Reg b, Multiplicand) { engine.sub(a, b); }, x, y, call);
}

// A squaring takes one transform less.
Value Ring::multiply(const Value& x, const Value& y, const Call& call) {
  if (x == y) return square(x, 1, call);
  const auto product = [](Engine& engine, Reg a, Reg b, Multiplicand factor) {
    engine.prepare(factor, b);
    engine.mul(a, factor);
  };
  return apply(product, x, y, call);
}

Value Ring::square(const Value& x, std::uint64_t count, const Call& call) {
  const auto squarings = [](std::uint64_t /*done*/, std::uint32_t some) -> Operation {
    return
        [some](Engine& engine, Reg a, Reg, Multiplicand) { engine.square(a, some, Step::plain()); };
  };
  return in_batches(squarings, count, x, zero_, call);
}

// A step for each bit below the top one. The squarings up to a set bit go in one call.
Value Ring::raise(const Value& x, const mpz_class& power, const Call& call) {
  if (power == 0) return load(mpz_class(1));
  const std::uint64_t top = mpz_sizeinbase(power.get_mpz_t(), 2) - 1;
  const auto bits = [&](std::uint64_t done, std::uint32_t some) -> Operation {
    return [&power, first = top - done - 1, some](Engine& engine, Reg a, Reg base,
                                                  Multiplicand factor) {
      engine.prepare(factor, base);
      std::uint32_t squarings = 0;
      for (std::uint32_t i = 0; i < some; ++i) {
        ++squarings;
        if (mpz_tstbit(power.get_mpz_t(), first - i) == 0) continue;
        engine.square(a, std::exchange(squarings, 0), Step::plain());
        engine.mul(a, factor);
      }
      engine.square(a, squarings, Step::plain());
    };
  };
  return in_batches(bits, top, x, x, call);
}

Value Ring::attempt(const Operation& operation, const Value& x, const Value& y, const Call& call) {
  Value result = pool_.take();
  const std::uint32_t detours = engine_->detours();
  begin();
  engine_->copy(*result, *x);
  operation(*engine_, *result, *y, scratch_);
  const bool is_sound = end();
  // The factory's own notice goes to the call that made the ring, which has ended.
  if (engine_->detours() != detours) {
    call->warn_once("a batch had too much round-off, and was done at a longer FFT length");
  }
  return is_sound ? result : nullptr;
}

// A test's residues are as good as random, and the lengths are chosen for that. A number with a
// regular pattern, such as (2^p - 1) / 3, overloads a transform far beyond what the next few
// lengths would mend. The CPU has no such limit, and is also the remedy for a fault of the card.
Value Ring::on_cpu(const Operation& operation, const Value& x, const Value& y, const Call& call) {
  call->warn_once("an operation failed its check, and is done again on the CPU");
  const auto cpu = make_gmp_engine(exponent_);
  const Reg a = cpu->new_reg();
  const Reg b = cpu->new_reg();
  cpu->load(a, store(x));
  cpu->load(b, store(y));
  operation(*cpu, a, b, cpu->new_multiplicand());
  const Residue result = cpu->store(a);
  if (!cpu->finish().is_sound()) throw DamagedMemory();
  return load(result);
}

Value Ring::apply(const Operation& operation, const Value& x, const Value& y, const Call& call) {
  Value result = attempt(operation, x, y, call);
  return result ? result : on_cpu(operation, x, y, call);
}

// After a failed batch they start small again, so that only the step at fault goes to the CPU.
Value Ring::in_batches(const Steps& steps, std::uint64_t total, Value x, const Value& y,
                       const Call& call) {
  BatchSizer batches;
  for (std::uint64_t done = 0; done < total;) {
    call->advance_to(static_cast<double>(done) / static_cast<double>(total));
    call->throw_if_cancelled();
    const auto count =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(batches.next(), total - done));
    const Stopwatch stopwatch;
    if (Value next = attempt(steps(done, count), x, y, call)) {
      batches.record(count, stopwatch.seconds());
      x = std::move(next);
      done += count;
    } else if (count == 1) {
      x = on_cpu(steps(done++, 1), x, y, call);
    } else {
      call->warn_once("a batch of products failed its check, and is done again");
      batches = {};
    }
  }
  return x;
}

}  // namespace lehmer::library
