#include "kinds/pm1/kind.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/owned_file.hpp"
#include "kinds/kinds.hpp"
#include "kinds/pm1/lines.hpp"
#include "kinds/pm1/loop.hpp"
#include "kinds/pm1/state.hpp"
#include "run/task.hpp"

namespace lehmer {
namespace {

class Pm1Task final : public Task {
 public:
  using Task::Task;

  [[nodiscard]] TestState start(std::uint32_t /*shift*/) const override {
    return pm1_start(exponent);
  }

  // Stage 1 has 1.44 B1 squarings, and stage 2 is about as long. Bounds that are left open cost a
  // few hundredths of a test.
  [[nodiscard]] double squarings_in(std::uint32_t iterations) const override {
    const auto b1 = static_cast<double>(request_.bounds.b1);
    return (b1 != 0 ? 3 * b1 : 0.02 * exponent) * iterations / plan.work.last_iteration();
  }

  // A state that is under way can be carried on to any bounds.
  [[nodiscard]] bool owns(const TestState& state) const override {
    if (!state.finished()) return true;
    const Pm1Part& part = pm1_part(state);
    const auto [b1, b2] = part.place().bounds;
    return (b1 != 0 || request_.precedes_test) && b1 >= request_.bounds.b1 &&
           b2 >= request_.bounds.b2 &&
           gcd(product_of(part.factors()), product_of(plan.work.factors)) == 1;
  }

  // A stage 1 that was kept. It is passed over if that has a larger B1 than is asked for.
  [[nodiscard]] PeerSearch search_peers(const TestState* own,
                                        const EngineSource& /*engines*/) const override {
    if (own != nullptr || !exists(stage_1_file_.path())) return {};
    try {
      TestState kept = read_stage_1();
      if (request_.bounds.b1 != 0 && pm1_part(kept).place().bounds.b1 > request_.bounds.b1)
        return {};
      return {std::move(kept), stage_1_file_.path(), {}, {}};
    } catch (const Error& cause) {
      return {{},
              {},
              {},
              {fmt::format("passing over {}: {}", stage_1_file_.path().string(), cause.what())}};
    }
  }

  TestOutcome run(TestState state, const TestSettings& settings, TestHost& host) override {
    return run_pm1(std::move(state),
                   {request_, plan.work.factors, plan.wishes.pm1.memory_gb, context.events,
                    [this](const TestState& done) { keep_stage_1(done); }},
                   settings, host);
  }

  void show_progress(const TestState& /*state*/, FftLength /*fft_length*/) const override {}

  Result conclude(const TestState& finished, StateKeeper& /*keeper*/,
                  const EngineSource& /*engines*/) override {
    return judge(finished, plan.work.factors);
  }

  void remove_files(Peers /*peers*/) override {}

 private:
  [[nodiscard]] TestState read_stage_1() const {
    TestState kept = decode_checkpoint(
        read_file(stage_1_file_.path(), max_checkpoint_bytes(plan.work) + 1), plan.work);
    if (kept.finished()) throw CheckpointError("it holds a finished P-1");
    return kept;
  }

  // One that is there gives way only to a larger B1.
  void keep_stage_1(const TestState& state) const {
    if (!plan.wishes.pm1.keeps_stage_1) return;
    Pm1Place place = pm1_part(state).place();
    place.covered = place.bounds.b2 = place.bounds.b1;
    try {
      try {
        if (pm1_part(read_stage_1()).place().bounds.b1 >= place.bounds.b1) return;
      } catch (const Error& cause) {
        if (const auto& file = stage_1_file_.path(); exists(file)) {
          warn(fmt::format("{} cannot be used: {}. {}", file.string(), cause.what(),
                           set_aside(file)));
          if (exists(file)) return;
        }
      }
      stage_1_file_.replace(encode_checkpoint(pm1_state(state.residue, place, {exponent, 1})),
                            warn);
      context.events.notice(fmt::format("Keeping stage 1 in {}.", stage_1_file_.path().string()));
    } catch (const FileError& cause) {
      warn(cause.what());
    }
  }

  Pm1Request request_ = Pm1Request::of(plan.work);
  OwnedFile stage_1_file_{context.file(fmt::format("M{}.stage1", exponent)),
                          checkpoint_signature()};
};

void describe_pm1(const TestState& finished, Result& result) {
  const Pm1Part& part = pm1_part(finished);
  const auto [b1, b2] = part.place().bounds;
  result.is_for_nobody = b1 == 0;
  result.status = part.factors().empty() ? "NF" : "F";
  result.res64 = finished.res64();
  for (const mpz_class& factor : part.factors()) {
    if (!is_factor(factor, finished.exponent())) throw DamagedMemory();
    result.findings["factors"].push_back(factor.get_str());
  }
  result.findings["b1"] = b1;
  if (b2 > b1) result.findings["b2"] = b2;
  result.findings["bounds"] = fmt::format("{},{}", b1, b2);
}

std::string pm1_verdict_text(const Result& result) {
  const Exponent p = result.spec.exponent;
  if (result.is_for_nobody) {
    return fmt::format("P-1 of M{} would cost more than it is likely to save, so it is left out.",
                       p);
  }
  const Json& findings = result.findings;
  const auto factors = findings.value("factors", std::vector<std::string>{});
  const auto bounds =
      fmt::format("P-1 with B1 = {}{}", findings.at("b1").dump(),
                  findings.contains("b2") ? " and B2 = " + findings.at("b2").dump() : "");
  if (factors.empty()) return fmt::format("M{} has no factor by {}", p, bounds);
  return fmt::format("M{} has the factor{} {}, by {}", p, factors.size() > 1 ? "s" : "",
                     fmt::join(factors, " and "), bounds);
}

}  // namespace

const Kind pm1_kind{.name = "P-1",
                    .check = "exact",
                    .counts_squarings = false,
                    .keywords = {"Pfactor", "Pminus1"},
                    .read_line = read_pm1_line,
                    .last_iteration = [](const TestSpec& test) { return pm1_steps(test.exponent); },
                    .restarted = [](const TestState& state) { return pm1_start(state.exponent()); },
                    .part_residues = 1,
                    .encode_part = encode_pm1,
                    .decode_part = decode_pm1,
                    .worktype = "P-1",
                    .mark_key = "bounds",
                    .describe = describe_pm1,
                    .verdict_text = pm1_verdict_text,
                    .ending_status = "F",
                    .make_task = [](const TaskSetup& setup) -> std::unique_ptr<Task> {
                      return std::make_unique<Pm1Task>(setup);
                    }};

}  // namespace lehmer
