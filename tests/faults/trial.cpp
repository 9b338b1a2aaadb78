#include "faults/trial.hpp"

#include <stdexcept>
#include <utility>

#include "drivers/lucas_lehmer.hpp"
#include "drivers/prp.hpp"
#include "support/quiet_host.hpp"
#include "support/wrapped_engine.hpp"

namespace lehmer::faults {
namespace {

using Moment = Strike::Moment;

class Victim final : public WrappedEngine {
 public:
  // Takes the strike, if it is still there when its iteration comes.
  Victim(std::unique_ptr<Engine> inner, const Trial& trial, const Strike*& strike)
      : WrappedEngine(std::move(inner)),
        trial_(trial),
        strike_(strike),
        iteration_(trial.start.iteration) {}

  void square(Reg x, std::uint32_t count, Step step) override {
    iteration_ += count;
    if (strike_ != nullptr && strike_->iteration <= iteration_) {
      striking_ = std::exchange(strike_, nullptr);
      strike_if(Moment::before, 0);
      strike_if(Moment::during, batch_span_);
    }
    if (!batch_start_) batch_start_ = device_clock();  // a batch of PRP has several calls
    WrappedEngine::square(x, count, step);
  }

  Health finish() override {
    Health health = WrappedEngine::finish();
    if (batch_start_) batch_span_ = device_clock() - *std::exchange(batch_start_, std::nullopt);
    strike_if(Moment::after, 0);
    wait_for_damage();
    striking_ = nullptr;
    if (trial_.ignores_checksums) health.damage = {};
    return health;
  }

 private:
  void strike_if(Moment moment, std::uint64_t span) const {
    if (striking_ == nullptr || striking_->moment != moment) return;
    for (const Damage& damage : striking_->choose(allocations())) {
      wait_for_damage();
      damage_later(damage, striking_->fraction, span);
    }
    if (moment != Moment::during) wait_for_damage();
  }

  const Trial& trial_;
  const Strike*& strike_;
  const Strike* striking_ = nullptr;
  std::uint32_t iteration_;
  std::optional<std::uint64_t> batch_start_;
  std::uint64_t batch_span_ = 0;
};

struct Host final : QuietHost {
  Host(const Trial& its_trial, const Strike* its_strike) : trial(its_trial), strike(its_strike) {}

  std::unique_ptr<Engine> make_engine(std::uint32_t /*min_fft_length*/) override {
    return std::make_unique<Victim>(
        make_gpu_engine(trial.gpu, trial.kind, trial.start.exponent(), trial.fft_length), trial,
        strike);
  }

  TestOutcome run() {
    if (trial.start.kind == TestKind::ll)
      return run_lucas_lehmer(trial.start, trial.settings, *this);
    PointKeeper none;
    return run_prp(trial.start, trial.settings, *this, none);
  }

  void on_rollback(const Rollback& rollback) override {
    if (!caught_as.empty()) throw std::logic_error("a second fault: " + rollback.cause);
    caught_as = rollback.cause.starts_with("round-off") ? "round-off" : rollback.cause;
  }

  const Trial& trial;
  const Strike* strike;
  std::string caught_as;
};

// The batches double in size up to `batch`, and the words are full after some 30 iterations. The
// strike comes in one of the two batches that follow.
std::uint32_t warm_up(std::uint32_t batch) { return std::max(2 * batch - 1, 31U); }

// Each batch of PRP has two products in it, and the one check comes at the end.
TestState first_state(TestKind test, Exponent exponent, std::uint32_t batch) {
  if (test == TestKind::ll) return TestState::ll_start(exponent, exponent / 3);
  TestState state = TestState::prp_start(exponent, exponent / 3);
  state.gerbicz->block = (batch + 1) / 2;
  state.gerbicz->interval = 1000;
  return state;
}

}  // namespace

Trial::Outcome Trial::run(const Strike& strike) const {
  Host host(*this, &strike);
  const TestOutcome outcome = host.run();
  if (host.strike != nullptr) throw std::logic_error("the strike never came");
  return {*outcome.state, host.caught_as};
}

Residue Trial::undamaged_end() const {
  Host host(*this, nullptr);
  const TestOutcome outcome = host.run();
  if (!host.caught_as.empty()) throw std::logic_error("a false alarm: " + host.caught_as);
  return outcome.state->residue;
}

// From iteration 0 and short of the end, so that no Jacobi check helps.
FlipCampaign::FlipCampaign(const Gpu& gpu, EngineKind kind, std::uint32_t fft_length,
                           Exponent exponent, std::uint32_t batch, TestKind test)
    : trial_{gpu,
             kind,
             fft_length,
             first_state(test, exponent, batch),
             {.stop_iteration = warm_up(batch) + 2 * batch, .max_batch = batch}},
      expected_(trial_.undamaged_end()) {}

FlipCampaign::Flip FlipCampaign::run(std::uint32_t seed) const {
  std::mt19937_64 random(seed);
  Flip flip{};
  const auto choose = [&](const std::vector<Allocation>& all) {
    std::vector<double> chances;
    chances.reserve(all.size());
    for (const Allocation one : all) {
      chances.push_back(seed % 2 == 0 ? static_cast<double>(one.size()) : 1);
    }
    flip.allocation =
        std::discrete_distribution<std::size_t>(chances.begin(), chances.end())(random);
    const Allocation words = all[flip.allocation];
    flip.allocation_bytes = words.size_bytes();
    return std::vector<Damage>{
        {words.subspan(random() % words.size(), 1), ~0U, 1U << random() % 32}};
  };
  const std::uint32_t batch = trial_.settings.max_batch;
  const std::uint32_t places = trial_.start.gerbicz ? 3 : 2;  // the third is in the check
  const auto outcome = trial_.run(
      {.iteration = warm_up(batch) + 1 + static_cast<std::uint32_t>(random() % places) * batch,
       .moment = random() % 5 == 0 ? Moment::after : Moment::during,
       .fraction = std::uniform_real_distribution<>()(random),
       .choose = choose});
  flip.caught_as = outcome.caught_as;
  flip.verdict = outcome.caught_as.empty() ? Verdict::harmless : Verdict::caught;
  if (outcome.state.residue != expected_) flip.verdict = Verdict::wrong;
  return flip;
}

}  // namespace lehmer::faults
