#include "faults/campaign.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace lehmer::faults {
namespace {

using kernels::Site;

// The CPU engine has the last six, and a GPU engine all but the last three.
constexpr std::array<Target, 16> all_targets{{
    {"coefficient", Site::coefficient},
    {"word", Site::word},
    {"carry", Site::carry},
    {"weight", Site::weight},
    {"shared memory", Site::shared_memory},
    {"sum", Site::sum},
    {"ledger", Site::ledger},
    {"device memory", DeviceMemory{}},
    {"copy", HostSite::copy},
    {"host words", HostSite::words},
    {"residue", HostSite::residue},
    {"place", HostSite::place},
    {"checkpoint", HostSite::checkpoint},
    {"product", HostSite::product},
    {"quotient", HostSite::quotient},
    {"remainder", HostSite::remainder},
}};

// A random residue has full words from the start. At iteration 0 and short of the end, it meets no
// Jacobi check. Each batch of a Cert has two products in it.
Trial trial_of(EngineKind kind, std::uint32_t fft_length, Exponent p, std::uint32_t batch,
               const Kind* test) {
  Trial trial{kind == EngineKind::gmp ? std::nullopt : std::optional(list_gpus().front()),
              kind,
              fft_length,
              {.residue = Residue::random(p, 1), .shift = p / 3, .kind = &ll_kind},
              {.checkpoint_interval = 2 * batch, .stop_iteration = 3 * batch, .max_batch = batch}};
  if (test != &ll_kind) {
    trial.start = cert_start(trial.start.residue, p, p / 3);
    gerbicz_of(trial.start).block = (batch + 1) / 2;
    gerbicz_of(trial.start).interval = gerbicz_of(trial.start).longest_interval();
  }
  return trial;
}

// Half of the time any byte has the same chance. Otherwise any allocation has, or the small ones
// would never be hit.
std::vector<Damage> choose_word(const std::vector<Allocation>& all, Spoil spoil) {
  std::mt19937 random(spoil.place);
  const bool by_size = random() % 2 == 0;
  std::vector<double> chances;
  chances.reserve(all.size());
  for (const Allocation one : all) chances.push_back(by_size ? static_cast<double>(one.size()) : 1);
  const Allocation words =
      all[std::discrete_distribution<std::size_t>(chances.begin(), chances.end())(random)];
  return {{words.subspan(random() % words.size(), 1), spoil.keep, spoil.toggle}};
}

}  // namespace

std::span<const Target> targets_of(EngineKind kind) {
  return kind == EngineKind::gmp ? std::span(all_targets).last(6)
                                 : std::span(all_targets).first(all_targets.size() - 3);
}

Campaign::Campaign(EngineKind kind, std::uint32_t fft_length, Exponent exponent,
                   std::uint32_t batch, const Kind* test)
    : trial_(trial_of(kind, fft_length, exponent, batch, test)), undamaged_(trial_.undamaged()) {}

Campaign::Outcome Campaign::run(const Target& target, std::uint32_t seed) const {
  const Trial::Outcome outcome = trial_.run(draw(target, seed));
  const bool is_ll = trial_.start.kind == &ll_kind;
  const auto is_wrong = [&](const TestState& state) { return !is_right(state); };
  // A state that is not intact gets neither a verdict nor a checkpoint.
  if ((outcome.state.is_intact() &&
       (is_wrong(outcome.state) || outcome.state.iteration != undamaged_.state.iteration)) ||
      (is_ll && std::ranges::any_of(outcome.checkpoints, is_wrong))) {
    return {Verdict::wrong, outcome.caught_as};
  }
  if (!outcome.caught_as.empty()) return {Verdict::caught, outcome.caught_as};
  return {outcome.was_struck ? Verdict::harmless : Verdict::missed, ""};
}

Strike Campaign::draw(const Target& target, std::uint32_t seed) const {
  std::mt19937 generator(seed);
  const auto random = [&] { return static_cast<std::uint32_t>(generator()); };
  const Spoil spoil =
      random() % 2 == 0 ? Spoil{random(), ~0U, 1U << random() % 32} : Spoil{random(), 0, random()};
  if (const auto* const site = std::get_if<HostSite>(&target.site)) {
    return {.in_host = {true, *site, spoil, random() % undamaged_.in_host.seen_at(*site)}};
  }

  // A quarter go to a batch's first iteration, and a quarter to its last.
  const std::uint32_t batch = trial_.settings.max_batch;
  const double fraction = std::uniform_real_distribution<>()(generator);
  const std::array fractions{fraction / batch, (batch - 1 + fraction) / batch, fraction, fraction};
  const std::uint32_t in_check = trial_.start.kind != &ll_kind ? batch : 0;
  Strike strike{.iteration = 1 + random() % (trial_.settings.stop_iteration + in_check),
                .fraction = fractions.at(random() % fractions.size())};
  if (const auto* const site = std::get_if<Site>(&target.site)) {
    strike.in_cores = {*site, random(), random(), spoil};
  } else {
    if (random() % 5 == 0) strike.moment = Strike::Moment::after;
    strike.choose = [spoil](const auto& all) { return choose_word(all, spoil); };
  }
  return strike;
}

bool Campaign::is_right(const TestState& state) const {
  return std::ranges::any_of(undamaged_.checkpoints, [&](const TestState& right) {
    return state.iteration == right.iteration && state.shift == right.shift &&
           state.residue.value() == right.residue.value();
  });
}

}  // namespace lehmer::faults
