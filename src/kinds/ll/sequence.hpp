// The Lucas-Lehmer sequence on one engine, from a given state on, with every check that needs no
// waiting. A check that fails throws a Fault or DamagedMemory, after which the object is of no
// further use.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "kinds/ll/checks.hpp"
#include "kinds/ll/kind.hpp"
#include "run/host.hpp"
#include "run/recovery.hpp"

namespace lehmer {

class LlSequence {
 public:
  // With `paranoid` it computes everything again with another shift, and compares.
  LlSequence(std::unique_ptr<Engine> engine, const TestState& start, const TestSettings& settings)
      : engine_(std::move(engine)),
        exponent_(start.exponent()),
        iteration_(start.iteration),
        seal_(start.seal) {
    copies_.push_back({engine_->new_reg(), start.shift});
    engine_->load(copies_.back().x, start.residue);
    if (!settings.paranoid) return;
    // Doubling modulo p keeps two shifts apart for good.
    const std::uint32_t apart = random_shift(exponent_);
    copies_.push_back({engine_->new_reg(), (start.shift + apart) % exponent_});
    engine_->load(copies_.back().x, start.residue.shifted(apart));
  }

  [[nodiscard]] const Engine& engine() const { return *engine_; }
  [[nodiscard]] std::uint32_t iteration() const { return iteration_; }
  [[nodiscard]] std::uint32_t shift() const { return copies_.front().shift; }

  // Returns the round-off.
  float advance(std::uint32_t count, float round_off_limit) {
    require_sealed_place();
    const Seal next(exponent_, iteration_ + count, shift_after(exponent_, shift(), count));
    for (const Copy& copy : copies_) engine_->square(copy.x, count, Step::lucas_lehmer(copy.shift));
    require_sealed_place();
    seal_ = next;
    iteration_ += count;
    for (Copy& copy : copies_) copy.shift = shift_after(exponent_, copy.shift, count);
    const Health health = engine_->finish();
    require_sound(health, round_off_limit);
    return health.round_off;
  }

  std::uint64_t res64() {
    const std::uint64_t bits = engine_->res64(copies_.front().x, shift());
    if (may_be_degenerate(bits)) return state().res64();
    if (copies_.size() > 1) {
      require_agreement(bits == engine_->res64(copies_.back().x, copies_.back().shift));
    }
    return bits;
  }

  // With the residue, the shift and the iteration alone.
  TestState state() {
    TestState state{.residue = engine_->store(copies_.front().x),
                    .shift = shift(),
                    .iteration = iteration_,
                    .kind = &ll_kind,
                    .seal = seal_};
    bool agree = true;
    if (copies_.size() > 1) {
      const auto [twin, twin_shift] = copies_.back();
      agree = engine_->store(twin) == state.residue.shifted(twin_shift + exponent_ - shift());
    }
    require_sound(engine_->finish(), Health::round_off_limit);  // for the copies to the host
    if (!state.is_intact()) throw DamagedMemory();
    if (is_degenerate(state)) throw Fault(&ErrorCounts::zeroed, "a residue of 0, 2, -2 or -1");
    require_agreement(agree);
    return state;
  }

 private:
  struct Copy {
    Reg x;
    std::uint32_t shift;
  };

  static void require_agreement(bool agree) {
    if (!agree) throw Fault(&ErrorCounts::mismatch, "a difference between the two runs");
  }

  void require_sealed_place() const {
    if (seal_.contradicts({exponent_, iteration_, shift()})) throw DamagedMemory();
  }

  std::unique_ptr<Engine> engine_;
  Exponent exponent_;
  std::uint32_t iteration_;
  Seal seal_;
  std::vector<Copy> copies_;
};

}  // namespace lehmer
