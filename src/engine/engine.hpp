// A register machine modulo 2^p - 1. The tests are written against this alone.
//
// Operations take effect in order, but may still be running when they return. What `store` and
// `equal` return can be trusted once a later `finish` is sound; `res64`'s copy is not checked.
//
// Every engine checks every product exactly, and follows each value from `load` to `store`.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "math/residue.hpp"

namespace lehmer {

// Handles, valid until they are released or their engine ends. A released one may be issued again.
enum class Reg : std::uint32_t {};
enum class Multiplicand : std::uint32_t {};
using Multiplicands = std::vector<Multiplicand>;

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

  bool operator==(const Health&) const = default;

  // The furthest that a word lay from an integer, in the last product of each operation and at
  // least 1 in 64 of the others. A value that was too large to round, or not a number, counts as
  // infinitely far.
  float round_off = 0;

  // What has failed the exact check, if anything: a literal such as "a product".
  std::string_view damage{};
};

// What an engine has room for.
struct Room {
  std::size_t free_bytes;
  std::size_t reg_bytes;  // of each
  std::size_t multiplicand_bytes;
  std::size_t most_operands;  // in the `weights` and `series` of one correlation together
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

  // How many batches so far have had too much round-off, and were done at a longer length instead.
  [[nodiscard]] virtual std::uint32_t detours() const { return 0; }

  // Both start as 0.
  virtual Reg new_reg() = 0;
  virtual Multiplicand new_multiplicand() = 0;
  virtual void release_reg(Reg x) = 0;
  virtual void release_multiplicand(Multiplicand m) = 0;

  // Leaves out what `add`, `sub` and `correlate` take for themselves.
  virtual Room room() = 0;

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

  // For each bit in turn, x <- x^2 3^bit. It needs no headroom.
  virtual void square_and_triple(Reg x, const std::vector<bool>& bits) = 0;

  // x <- x + y, and x <- x - y
  virtual void add(Reg x, Reg y) = 0;
  virtual void sub(Reg x, Reg y) = 0;

  // m <- y, in the form that is quickest to multiply by.
  virtual void prepare(Multiplicand m, Reg y) = 0;

  // x <- x m
  virtual void mul(Reg x, Multiplicand m) = 0;

  // For each i in turn, before[i] <- x and then x <- x factors[i]. `before` may be empty. An engine
  // may keep x transformed meanwhile.
  virtual void mul_each(Reg x, const Multiplicands& factors, const Multiplicands& before) {
    for (std::size_t i = 0; i < factors.size(); ++i) {
      if (!before.empty()) prepare(before.at(i), x);
      mul(x, factors[i]);
    }
  }

  // With n + 1 weights, and 2 n more in `series` than in `sums`:
  //
  //   sums[m] <- the sum of weights[|i|] series[m + n + i], for i from -n to n.
  //
  // All is read before anything is written, so the lists may overlap, and operands may repeat. The
  // sums are not carried: they are good for `unprepare` and `carry` alone, which also check them.
  // The length must have been chosen with headroom_for_sums(2 n + 1).
  virtual void correlate(const Multiplicands& sums, const Multiplicands& weights,
                         const Multiplicands& series) = 0;

  // x <- m
  virtual void unprepare(Reg x, Multiplicand m) = 0;

  // Makes each sum a multiplicand like any other. What `spare` holds is lost.
  virtual void carry(const Multiplicands& sums, Reg spare) {
    for (const Multiplicand sum : sums) {
      unprepare(spare, sum);
      prepare(sum, spare);
    }
  }

  // Waits for all operations, and returns what the checks saw since the previous call.
  virtual Health finish() = 0;

  // x = y. No inner loop needs this, so it goes through the host.
  bool equal(Reg x, Reg y) { return store(x) == store(y); }
};

// The least register_length that rules this engine's out, if it has one. 3% more words take half a
// bit off each, which halves the round-off.
inline FftLength longer_than(const Engine& engine) {
  const auto length = engine.register_length();
  return length ? std::optional(*length + *length / 32) : std::nullopt;
}

// By how many bits the coefficients of a sum of so many products exceed those of a square, which
// has each of its own terms twice.
inline double headroom_for_sums(std::size_t terms) {
  return terms <= 2 ? 0 : std::log2(static_cast<double>(terms) / 2) / 2;
}

// Throws std::invalid_argument unless the lists fit each other.
inline void check_correlation(const Multiplicands& sums, const Multiplicands& weights,
                              const Multiplicands& series) {
  if (weights.empty() || sums.empty() || series.size() != sums.size() + 2 * (weights.size() - 1)) {
    throw std::invalid_argument("the lists of a correlation do not fit each other");
  }
}

}  // namespace lehmer
