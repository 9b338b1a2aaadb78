// Arithmetic modulo 2^p - 1 on values that stay in an engine. Every result has passed the engine's
// checks, and goes to a new register, so a failure or a cancellation spoils no operand.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "library/caller.hpp"
#include "library/registers.hpp"

namespace lehmer::library {

// For one thread at a time.
class Ring {
 public:
  Ring(Exponent exponent, std::unique_ptr<Engine> engine);

  [[nodiscard]] Exponent exponent() const { return exponent_; }
  [[nodiscard]] const Value& zero() const { return zero_; }

  Value load(mpz_class integer);
  Residue store(const Value& x);

  Value add(const Value& x, const Value& y, const Call& call);
  Value subtract(const Value& x, const Value& y, const Call& call);
  Value multiply(const Value& x, const Value& y, const Call& call);

  // x^(2^count)
  Value square(const Value& x, std::uint64_t count, const Call& call);
  Value raise(const Value& x, const mpz_class& power, const Call& call);

 private:
  // x <- f(x, y), on any engine. It may use `scratch`.
  using Operation = std::function<void(Engine& engine, Reg x, Reg y, Multiplicand scratch)>;

  // The same for `count` steps of a longer calculation, after `done` of them.
  using Steps = std::function<Operation(std::uint64_t done, std::uint32_t count)>;

  Value load(const Residue& residue);

  // Round each use of the engine. The second tells whether its checks have passed.
  void begin();
  bool end();
  void require_undamaged();

  // Null if a check has failed.
  Value attempt(const Operation& operation, const Value& x, const Value& y, const Call& call);
  Value on_cpu(const Operation& operation, const Value& x, const Value& y, const Call& call);
  Value apply(const Operation& operation, const Value& x, const Value& y, const Call& call);
  Value in_batches(const Steps& steps, std::uint64_t total, Value x, const Value& y,
                   const Call& call);

  Exponent exponent_;
  std::unique_ptr<Engine> engine_;
  Multiplicand scratch_ = engine_->new_multiplicand();
  RegisterPool pool_{*engine_};
  Value zero_ = pool_.take();  // the first is new, and so is 0
  bool is_under_way_ = false;
};

}  // namespace lehmer::library
