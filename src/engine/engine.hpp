// A register machine modulo 2^p - 1. The tests are written against this alone.
//
// Operations take effect in order, but may still be running when they return. What `store` and
// `equal` return can be trusted once a later `finish` is sound; `res64`'s copy is not checked.
//
// Every engine checks every product exactly, and follows each value from `load` to `store`.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.hpp"
#include "math/residue.hpp"

namespace lehmer {

// Handles, valid for the life of the engine that made them.
enum class Reg : std::uint32_t {};
enum class Multiplicand : std::uint32_t {};

// What one iteration of Engine::square does.
struct Step {
  // x <- x^2
  static Step plain() { return {}; }

  // x <- x^2 - 2 * 2^s after s <- 2 s mod p, where x starts out shifted by s = `shift` bits.
  static Step lucas_lehmer(std::uint32_t shift) { return {shift}; }

  std::optional<std::uint32_t> lucas_lehmer_shift;
};

// What an engine's own checks have seen.
struct Health {
  // A word is rounded wrongly from 0.5 on, so beyond this a length is too short to go on with.
  static constexpr float round_off_limit = 0.4F;

  [[nodiscard]] bool is_sound(float limit = round_off_limit) const {
    return round_off <= limit && damage.empty();
  }

  // The furthest that a word lay from an integer, in the last product of each operation and at
  // least 1 in 64 of the others. A value that was too large to round, or not a number, counts as
  // infinitely far.
  float round_off = 0;

  // What has failed the exact check, if anything: a literal such as "a product".
  std::string_view damage{};
};

class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual bool is_on_cpu() const = 0;

  // The words of its transform, if it has one, and those that hold a residue between batches. The
  // second puts the lengths of all engines on one scale.
  [[nodiscard]] virtual FftLength fft_length() const = 0;
  [[nodiscard]] virtual FftLength register_length() const = 0;

  // Both start as 0.
  virtual Reg new_reg() = 0;
  virtual Multiplicand new_multiplicand() = 0;

  // x <- value
  virtual void load(Reg x, const Residue& value) = 0;

  // x
  virtual Residue store(Reg x) = 0;

  // The low 64 bits of x / 2^shift, for far less than `store` costs.
  virtual std::uint64_t res64(Reg x, std::uint32_t shift) = 0;

  // x <- y
  virtual void copy(Reg x, Reg y) = 0;

  // `count` iterations of `step` on x.
  virtual void square(Reg x, std::uint32_t count, Step step) = 0;

  // m <- y, in the form that is quickest to multiply by.
  virtual void prepare(Multiplicand m, Reg y) = 0;

  // x <- x m
  virtual void mul(Reg x, Multiplicand m) = 0;

  // Waits for all operations, and returns what the checks saw since the previous call.
  virtual Health finish() = 0;

  // x <- x - y. No inner loop needs this or `equal`, so both go through the host.
  void sub(Reg x, Reg y) {
    const Residue minuend = store(x);
    load(x, {minuend.exponent(), minuend.value() - store(y).value()});
  }

  // x = y
  bool equal(Reg x, Reg y) { return store(x) == store(y); }
};

}  // namespace lehmer
