#include "kinds/pm1/loop.hpp"

#include <fmt/format.h>

#include <chrono>
#include <future>

#include "base/side_thread.hpp"
#include "engine/choice/timing.hpp"
#include "kinds/pm1/gcd.hpp"
#include "kinds/pm1/stage_1.hpp"
#include "kinds/pm1/stage_2.hpp"
#include "run/loop.hpp"

namespace lehmer {
namespace {

using Phase = Pm1Place::Phase;

// Each stage is a sequence of its own, on the engine that this holds.
class HeldEngine {
 public:
  HeldEngine(std::unique_ptr<Engine> engine, const TestState& /*state*/,
             const TestSettings& /*settings*/)
      : engine_(std::move(engine)) {}

  [[nodiscard]] Engine& engine() const { return *engine_; }

 private:
  std::unique_ptr<Engine> engine_;
};

class Pm1Loop final : TestLoop<HeldEngine> {
 public:
  Pm1Loop(TestState state, const Pm1Setup& setup, const TestSettings& settings, TestHost& host)
      : TestLoop(std::move(state), settings, host), setup_(setup) {}

  TestOutcome run() {
    if (saved_->finished()) return {saved_, true};
    return run_to_end();
  }

 private:
  struct Survey {
    double seconds_per_squaring;
    Stage2Costs costs;
    Room room;
  };
  struct StopInSetUp {};

  [[nodiscard]] const Pm1Place& place() const { return pm1_part(*saved_).place(); }

  // Some is left for the display, and for other workers' engines.
  [[nodiscard]] Room room_on(Engine& engine) const {
    Room room = engine.room();
    room.free_bytes -= std::min<std::size_t>(room.free_bytes / 6, 1'500'000'000);
    if (const auto gb = setup_.memory_gb) {
      room.free_bytes =
          static_cast<std::size_t>(std::min(*gb * 1e9, static_cast<double>(room.free_bytes)));
    }
    return room;
  }

  [[noreturn]] void refuse_room(const Room& room) const {
    const auto text = fmt::format("stage 2 needs {} of memory, and may have only {}",
                                  size_text(Stage2Shape{6, 1, 2, 5, 0}.bytes_in(room)),
                                  size_text(static_cast<double>(room.free_bytes)));
    if (setup_.memory_gb) throw UsageError(text + "; raise --memory");
    throw OutOfDeviceMemory(text);
  }

  // The length depends on the polynomial, and the room for that on the length.
  std::unique_ptr<Engine> make_engine() override {
    const std::uint32_t least = saved_->min_fft_length;
    if (!survey_ || place().phase() != Phase::stage_2) return host_.make_engine(least);
    shape_ = best_shape(Stage2Range::left_at(place()), survey_->costs, survey_->room);
    if (!shape_) refuse_room(survey_->room);
    return host_.make_engine_with_headroom(least, headroom_for_sums(shape_->terms()));
  }

  std::optional<TestOutcome> attempt() override {
    if (!survey_) {
      survey_ = survey();
      if (!plan()) return finish({}, {});
      if (place().phase() == Phase::stage_2) return next_engine();
    }
    if (place().phase() == Phase::last_gcd) return take_last_gcd();
    if (place().phase() == Phase::stage_1) {
      Stage1 stage(sequence_->engine(), *saved_, settings_.round_off_limit);
      if (!run_stage(stage)) return {{saved_, false}};
      setup_.on_stage_1_done(*saved_);
      return place().phase() == Phase::stage_2 ? next_engine() : take_last_gcd();
    }
    try {
      return run_stage_2();
    } catch (const StopInSetUp&) {
      return {{saved_, false}};
    }
  }

  std::optional<TestOutcome> next_engine() {
    sequence_.reset();
    return std::nullopt;
  }

  [[nodiscard]] bool may_have_stage_2() const {
    const auto [b1, b2] = setup_.request.bounds;
    return b2 == 0 || std::max(b2, place().bounds.b2) > b1;
  }

  Survey survey() {
    Engine& engine = sequence_->engine();
    double seconds = 0;
    try {
      seconds = engine.is_on_cpu() ? seconds_per_iteration(engine, exponent_, {0.002, 1})
                                   : seconds_per_iteration(engine, exponent_, {});
    } catch (const ArithmeticError&) {
      throw Fault(&ErrorCounts::checksum, "a failed check in the timing of the engine");
    }
    if (!may_have_stage_2()) return {seconds, {}, room_on(engine)};
    const auto roomy = host_.make_engine_with_headroom(saved_->min_fft_length,
                                                       headroom_for_sums(Stage2Costs::timed_terms));
    const Stage2Costs costs = Stage2Costs::measure(*roomy, exponent_, seconds);
    return {seconds, costs, room_on(*roomy)};
  }

  // Bounds only ever rise. False if P-1 is not worth its cost.
  bool plan() {
    const auto& [seconds, costs, room] = survey_.value();
    Pm1Request request = setup_.request;
    Pm1Place next = place();
    const bool is_new = next.bounds.b1 == 0;
    request.bounds.b1 = std::max(request.bounds.b1, next.bounds.b1);
    const bool keeps_b1 = request.bounds.b1 == next.bounds.b1;
    if (next.bounds.b2 > next.bounds.b1 && (keeps_b1 || request.bounds.b2 != 0)) {
      request.bounds.b2 = std::max(request.bounds.b2, next.bounds.b2);
    }
    if (request.bounds.b2 > request.bounds.b1 && !best_shape({1, 2}, costs, room))
      refuse_room(room);
    const Pm1Plan plan = best_plan(exponent_, request, costs, room);
    if (is_new && request.precedes_test && request.bounds.b1 == 0 && plan.net_saving <= 0)
      return false;

    Residue product = pm1_part(*saved_).product();
    if (plan.bounds.b1 != next.bounds.b1) {
      next.covered = plan.bounds.b1;
      next.lifter = 0;
      product = {exponent_, 1};
    }
    if (is_new) next.first_b1 = plan.bounds.b1;
    if (next.lifter == 0)
      next.covered = std::max(next.covered, std::min(request.b2_start, plan.bounds.b2));
    const double cost = plan.stage_1_cost + plan.stage_2_cost;
    if (std::exchange(next.bounds, plan.bounds) != plan.bounds) {
      next.stage_1_steps = static_cast<std::uint64_t>((last_ - 1) * (plan.stage_1_cost / cost));
    }
    if (next != place()) keep(with_history(pm1_state(saved_->residue, next, std::move(product))));
    announce(plan, seconds * cost * (1 - 1.0 * saved_->iteration / last_));
    return true;
  }

  void announce(const Pm1Plan& plan, double seconds_left) const {
    const auto [b1, b2] = plan.bounds;
    setup_.events.report(
        {"bounds",
         fmt::format("M{}  P-1 with B1 = {}{}: a {:.2f}% chance of a factor, in about {}",
                     exponent_, b1, b2 > b1 ? fmt::format(" and B2 = {}", b2) : " and no stage 2",
                     100 * plan.chance, duration_text(seconds_left)),
         {{"exponent", exponent_},
          {"b1", static_cast<std::int64_t>(b1)},
          {"b2", static_cast<std::int64_t>(b2)},
          {"chance", plan.chance},
          {"seconds-left", seconds_left}}});
  }

  // Unless B2 was given, a factor of stage 1 ends the work. Its GCD runs beside stage 2.
  std::optional<TestOutcome> run_stage_2() {
    Engine& engine = sequence_->engine();
    const Room room = room_on(engine);
    const auto shape = best_shape(Stage2Range::left_at(place()), survey_.value().costs, room,
                                  shape_.value().degree);
    if (!shape) refuse_room(room);
    if (setup_.request.bounds.b2 == 0 && !std::exchange(has_begun_first_gcd_, true)) {
      first_gcd_ = start_gcd(
          std::make_shared<const TestState>(pm1_state(saved_->residue, place(), {exponent_, 1})),
          place().bounds.b1);
    }
    setup_.events.notice(fmt::format(
        "M{}  stage 2 has D = {}, a polynomial of degree {} and {} points a batch, in {}.",
        exponent_, shape->step, 2 * shape->degree, shape->batch, size_text(shape->bytes_in(room))));
    const auto start = saved_;
    bool has_ended = false;
    {
      Stage2 stage(engine, *start, *shape, settings_.round_off_limit, [&] {
        if (host_.stop_requested()) throw StopInSetUp{};
      });
      has_ended = run_stage(stage);
    }
    if (!early_factors_.empty() && !has_ended) {
      Pm1Place reached = place();
      reached.bounds.b2 = reached.covered = reached.bounds.b1;
      return finish(reached, early_factors_);
    }
    return has_ended ? take_last_gcd() : TestOutcome{saved_, false};
  }

  // Saves as it goes and at the end. False if it has ended early.
  template <class Stage>
  bool run_stage(Stage& stage) {
    const Phase phase = place().phase();
    BatchSizer batches;
    Stopwatch since_step;
    Stopwatch since_save;
    double unsaved = 0;
    double unreported = 0;
    std::uint32_t step = saved_->iteration;
    const auto save = [&] {
      TestState state = stage.state();
      if (pm1_part(state).place().bounds != place().bounds) throw DamagedMemory();
      keep(with_history(std::move(state)));
      retries_.passed(saved_->iteration);
      unsaved = 0;
      since_save = {};
    };
    while (stage.place().phase() == phase && !host_.stop_requested() && !has_early_factors()) {
      const double to_next_event =
          std::min(settings_.checkpoint_interval - unsaved, settings_.report_interval - unreported);
      const double cost = run_checked(stage, batches, to_next_event);
      reached_ = step_at(exponent_, stage.place());
      if (reached_ > step) {
        const std::uint32_t steps = reached_ - std::exchange(step, reached_);
        host_.on_batch(reached_, std::exchange(since_step, {}).seconds() / steps);
      }
      unreported += cost;
      if (unreported >= settings_.report_interval) {
        unreported = 0;
        report_place(stage.place(), phase);
      }
      unsaved += cost;
      if (unsaved >= settings_.checkpoint_interval ||
          since_save.seconds() >= settings_.max_seconds_unsaved)
        save();
    }
    if (unsaved != 0 || stage.place() != place()) save();
    return place().phase() != phase;
  }

  // The GPU idles for a millisecond at each check, so a few batches share one. Short ones do not:
  // they would all be queued at once, and a stop would wait for them all. Returns their cost.
  double run_checked(Stage1& stage, BatchSizer& batches, double to_next_event) const {
    const double most = std::clamp<double>(to_next_event, 1, settings_.max_batch);
    const double size = std::min<double>(batches.next(), most);
    const double end = size > 256 ? std::min(5 * size, most) : size;
    const Stopwatch stopwatch;
    double cost = 0;
    do {
      cost += stage.advance(static_cast<std::uint32_t>(std::min(size, end - cost)));
    } while (end != size && cost + 1 <= end && stage.place().phase() == Phase::stage_1 &&
             !host_.stop_requested());
    stage.check();
    const double count = std::max(cost / size, 1.0);
    batches.record(static_cast<std::uint32_t>(cost / count) + 1, stopwatch.seconds() / count);
    return cost;
  }

  double run_checked(Stage2& stage, BatchSizer& batches, double /*to_next_event*/) const {
    const Stopwatch stopwatch;
    const double cost =
        stage.advance(std::min({batches.next(), settings_.max_batch, settings_.checkpoint_interval,
                                settings_.report_interval}));
    batches.record(static_cast<std::uint32_t>(cost) + 1, stopwatch.seconds());
    return cost;
  }

  void report_place(const Pm1Place& now, Phase phase) const {
    const std::uint32_t step = step_at(exponent_, now);
    const std::int64_t stage = phase == Phase::stage_1 ? 1 : 2;
    const double percent = 100.0 * step / last_;
    setup_.events.progress(
        {"stage",
         fmt::format("M{}  P-1 is {:.2f}% done, in stage {}", exponent_, percent, stage),
         {{"exponent", exponent_}, {"stage", stage}, {"percent", percent}}});
  }

  [[nodiscard]] std::future<Factors> start_gcd(const std::shared_ptr<const TestState>& state,
                                               Bound b2) const {
    return run_detached([state, b2, known = setup_.known] {
      const Pm1Part& part = pm1_part(*state);
      return factors_in(state->residue, part.product(), known, {part.place().bounds.b1, b2});
    });
  }

  bool has_early_factors() {
    if (first_gcd_.valid() &&
        first_gcd_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      early_factors_ = first_gcd_.get();
    }
    return !early_factors_.empty();
  }

  TestOutcome take_last_gcd() {
    sequence_.reset();
    auto gcd = start_gcd(saved_, place().bounds.b2);
    for (int polls = 0; gcd.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready;) {
      if (host_.stop_requested()) return {saved_, false};
      if (++polls == 10) host_.on_wait_for_verdict();
    }
    return finish(place(), gcd.get());
  }

  TestOutcome finish(const Pm1Place& reached, Factors found) {
    keep(with_history(pm1_finished(saved_->residue, reached, std::move(found))));
    return {saved_, true};
  }

  const Pm1Setup& setup_;
  Exponent exponent_ = saved_->exponent();
  std::optional<Survey> survey_;
  std::optional<Stage2Shape> shape_;  // that the engine has headroom for
  bool has_begun_first_gcd_ = false;
  std::future<Factors> first_gcd_;
  Factors early_factors_;
};

}  // namespace

TestOutcome run_pm1(TestState state, const Pm1Setup& setup, const TestSettings& settings,
                    TestHost& host) {
  return Pm1Loop(std::move(state), setup, settings, host).run();
}

}  // namespace lehmer
