#include "faults/trial.hpp"

#include <stdexcept>
#include <utility>

#include "engine/gmp/gmp_engine.hpp"
#include "engine/wrapped_engine.hpp"
#include "kinds/ll/kind.hpp"
#include "kinds/prp/loop.hpp"
#include "run/checkpoint_format.hpp"
#include "support/quiet_host.hpp"

namespace lehmer::faults {
namespace {

using Moment = Strike::Moment;

// A strike on the device, which all the engines of a trial share.
struct Pending {
  const Strike* strike;
  bool has_landed = false;
};

class Victim final : public WrappedEngine {
 public:
  // Takes the strike, if it is still there when its iteration comes.
  Victim(std::unique_ptr<Engine> inner, const Trial& trial, Pending& pending)
      : WrappedEngine(std::move(inner)),
        trial_(trial),
        pending_(pending),
        iteration_(trial.start.iteration) {}

  void square(Reg x, std::uint32_t count, Step step) override {
    iteration_ += count;
    if (pending_.strike != nullptr && pending_.strike->iteration <= iteration_) {
      striking_ = std::exchange(pending_.strike, nullptr);
      if (striking_->in_cores) aim_at(x, count, step);
      strike_if(Moment::before, 0);
      strike_if(Moment::during, batch_span_);
    }
    if (!batch_start_) batch_start_ = device_clock();  // a batch of PRP has several calls
    WrappedEngine::square(x, count, step);
  }

  Residue store(Reg x) override {
    Residue value = WrappedEngine::store(x);
    return trial_.ignores_exact_check ? Residue(value.exponent(), value.value()) : value;
  }

  Health finish() override {
    Health health = WrappedEngine::finish();
    if (batch_start_) batch_span_ = device_clock() - *std::exchange(batch_start_, std::nullopt);
    strike_if(Moment::after, 0);
    if (striking_ != nullptr) {
      wait_for_damage();
      pending_.has_landed = !striking_->in_cores || exchange_aim({}).has_struck();
    }
    striking_ = nullptr;
    if (trial_.ignores_exact_check) health.damage = {};
    return health;
  }

 private:
  // A rehearsal on a copy counts the values that the chosen thread exposes in this batch.
  void aim_at(Reg x, std::uint32_t count, Step step) {
    const Reg spare = new_reg();
    copy(spare, x);
    WrappedEngine::finish();
    Aim aim = *striking_->in_cores;
    exchange_aim(aim);
    WrappedEngine::square(spare, count, step);
    WrappedEngine::finish();
    aim.victim = static_cast<std::uint32_t>(striking_->fraction * exchange_aim({}).seen);
    exchange_aim(aim);
  }

  void strike_if(Moment moment, std::uint64_t span) const {
    if (striking_ == nullptr || !striking_->choose || striking_->moment != moment) return;
    for (const Damage& damage : striking_->choose(allocations())) {
      wait_for_damage();
      damage_later(damage, striking_->fraction, span);
    }
    if (moment != Moment::during) wait_for_damage();
  }

  const Trial& trial_;
  Pending& pending_;
  const Strike* striking_ = nullptr;
  std::uint32_t iteration_;
  std::optional<std::uint64_t> batch_start_;
  std::uint64_t batch_span_ = 0;
};

// Its disk is a list of checkpoints.
struct Host final : QuietHost {
  Host(const Trial& its_trial, const Strike& strike) : trial(its_trial), pending{&strike} {}

  std::unique_ptr<Engine> make_engine(std::uint32_t /*min_fft_length*/) override {
    const Exponent p = trial.start.exponent();
    return std::make_unique<Victim>(
        trial.gpu ? make_gpu_engine(*trial.gpu, trial.kind, p, trial.fft_length)
                  : make_gmp_engine(p),
        trial, pending);
  }

  TestOutcome run() {
    if (trial.start.kind == &ll_kind) return run_lucas_lehmer(trial.start, trial.settings, *this);
    PointKeeper none;
    return run_prp(trial.start, trial.settings, *this, none);
  }

  void save(std::shared_ptr<const TestState> state) override {
    visit_place(*state);
    try {
      write(encode_checkpoint(*state));
    } catch (const DamagedMemory&) {
      was_damaged = true;
    }
    visit_place(*state);
  }

  static void visit_place(const TestState& state) {
    HostAim::current().visit(HostSite::place, &state.iteration, sizeof state.iteration);
    HostAim::current().visit(HostSite::place, &state.shift, sizeof state.shift);
  }

  void write(const std::string& bytes) {
    const bool was_on = std::exchange(HostAim::current().is_on, false);
    try {
      disk.push_back(decode_checkpoint(bytes, trial.start.spec()));
    } catch (const DamagedCheckpoint&) {
      note("a checkpoint's checksum");
    }
    HostAim::current().is_on = was_on;
  }

  bool last_save_was_damaged() override { return std::exchange(was_damaged, false); }

  std::vector<TestState> stored_states(const TestState& /*found*/) override { return disk; }

  void on_rollback(const Rollback& rollback) override {
    if (++rollbacks > 1) throw std::logic_error("a second fault: " + rollback.cause);
    note(rollback.cause.starts_with("round-off") ? "round-off" : rollback.cause);
  }

  void note(const std::string& cause) {
    if (caught_as.empty()) caught_as = cause;
  }

  const Trial& trial;
  Pending pending;
  std::vector<TestState> disk{trial.start};
  bool was_damaged = false;
  int rollbacks = 0;
  std::string caught_as;
};

}  // namespace

Trial::Outcome Trial::run(const Strike& strike) const {
  Host host(*this, strike);
  HostAim::current() = strike.in_host;
  const TestOutcome outcome = host.run();
  const HostAim in_host = std::exchange(HostAim::current(), {});
  if (host.rollbacks != 0 && outcome.state->errors == ErrorCounts{}) {
    throw std::logic_error("a rollback was not counted");
  }
  if (!outcome.state->is_intact()) host.note("the verdict's check of its state");
  return {*outcome.state, std::move(host.disk), host.caught_as,
          host.pending.has_landed || in_host.has_struck(), in_host};
}

Trial::Outcome Trial::undamaged() const {
  Outcome outcome = run({.in_host = {.is_on = true}});
  if (!outcome.caught_as.empty()) throw std::logic_error("a false alarm: " + outcome.caught_as);
  return outcome;
}

}  // namespace lehmer::faults
