#include "engine/detouring_engine.hpp"

#include <cmath>
#include <utility>

#include "engine/wrapped_engine.hpp"

namespace lehmer {
namespace {

class DetouringEngine final : public WrappedEngine {
 public:
  DetouringEngine(std::unique_ptr<Engine> engine, float round_off_limit,
                  std::function<std::unique_ptr<Engine>()> make_longer)
      : WrappedEngine(std::move(engine)),
        limit_(round_off_limit),
        make_longer_(std::move(make_longer)) {}

  [[nodiscard]] std::uint32_t detours() const override { return detours_; }

  void square(Reg x, std::uint32_t count, Step step) override {
    guard(x, count, [&](Engine& engine, Reg reg) { engine.square(reg, count, step); });
  }

  void square_and_triple(Reg x, const std::vector<bool>& bits) override {
    guard(x, bits.size(), [&](Engine& engine, Reg reg) { engine.square_and_triple(reg, bits); });
  }

  Health finish() override {
    note(inner().finish());
    return std::exchange(seen_, {});
  }

 private:
  using Batch = std::function<void(Engine&, Reg)>;

  void guard(Reg x, std::size_t squarings, const Batch& batch) {
    if (squarings == 0) return;
    squarings_ += squarings;
    note(inner().finish());
    if (!seen_.is_sound(limit_)) return batch(inner(), x);
    inner().copy(start_, x);
    batch(inner(), x);
    const Health health = inner().finish();
    if (health.is_sound(limit_) || !may_detour() || !repeats(x, batch, health) ||
        !detour(x, batch)) {
      note(health);
    }
  }

  // A detour takes a second or two. If more are needed the length is too short after all.
  [[nodiscard]] bool may_detour() const { return detours_ < 2 + squarings_ / 1'000'000; }

  // The words must be the same: loaded anew, they would be balanced otherwise and err otherwise.
  bool repeats(Reg x, const Batch& batch, const Health& first) {
    if (!std::isfinite(first.round_off)) return false;
    const std::uint64_t first_bits = inner().res64(x, 0);
    inner().copy(x, start_);
    batch(inner(), x);
    const Health second = inner().finish();
    if (second == first && inner().res64(x, 0) == first_bits) return true;
    note(second);  // x is now of this run
    return false;
  }

  bool detour(Reg x, const Batch& batch) {
    const Residue start = inner().store(start_);
    if (!inner().finish().is_sound(limit_)) return false;
    const auto longer = make_longer_();
    if (!longer) return false;
    const Reg there = longer->new_reg();
    longer->load(there, start);
    batch(*longer, there);
    const Residue end = longer->store(there);
    const Health health = longer->finish();
    if (!health.is_sound(limit_) || !can_square(Residue::random(end.exponent(), 1))) return false;
    inner().load(x, end);
    note(health);
    ++detours_;
    return true;
  }

  // Damage to the engine's tables repeats as well, but in every product.
  bool can_square(const Residue& value) {
    inner().load(start_, value);
    inner().square(start_, 1, Step::plain());
    return inner().finish().is_sound(limit_);
  }

  void note(const Health& health) {
    if (std::isnan(health.round_off) || health.round_off > seen_.round_off) {
      seen_.round_off = health.round_off;
    }
    if (seen_.damage.empty()) seen_.damage = health.damage;
  }

  float limit_;
  std::function<std::unique_ptr<Engine>()> make_longer_;
  Reg start_ = inner().new_reg();  // of the batch
  Health seen_;                    // since the last `finish`
  std::uint64_t squarings_ = 0;
  std::uint32_t detours_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_detouring_engine(
    std::unique_ptr<Engine> engine, float round_off_limit,
    std::function<std::unique_ptr<Engine>()> make_longer) {
  return std::make_unique<DetouringEngine>(std::move(engine), round_off_limit,
                                           std::move(make_longer));
}

}  // namespace lehmer
