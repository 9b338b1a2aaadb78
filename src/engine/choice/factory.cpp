#include "engine/choice/factory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <limits>
#include <map>
#include <mutex>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/choice/cudalucas_lengths.hpp"
#include "engine/choice/timing.hpp"
#include "engine/detouring_engine.hpp"
#include "engine/gmp/gmp_engine.hpp"

namespace lehmer {
namespace {

constexpr double untimed = std::numeric_limits<double>::infinity();

// Ratios of times. An engine's other lengths do not make up for the first.
constexpr double hopeless = 1.5;
constexpr double worth_a_notice = 1.2;

// A test below this is over in seconds at any length.
constexpr Exponent least_long_test = 1'000'000;

// The GPU engines that a request allows.
std::vector<EngineKind> allowed_kinds(const EngineRequest& request, const Gpu* gpu) {
  if (request.kind) return {*request.kind};
  std::vector kinds(gpu_engine_kinds.begin(), gpu_engine_kinds.end());
  std::erase_if(kinds, [&](EngineKind kind) { return gpu != nullptr && !allows(*gpu, kind); });
  return kinds;
}

// For one who asked for `fft_length`: "its lengths are ...".
std::string length_rule(EngineKind kind, std::uint32_t fft_length) {
  if (const auto rule = engine_row(kind).length_rule; !rule.empty()) return std::string(rule);
  const auto rows = length_limits(kind).rows();
  const auto above = std::partition_point(rows.begin() + 1, rows.end() - 1, [&](const auto& row) {
    return row.fft_length < fft_length;
  });
  return "a fixed list, in which the nearest are " + length_text(above[-1].fft_length) + " and " +
         length_text(above->fft_length);
}

// The tabled lengths that hold the exponent, up to twice the first: none beyond is faster.
std::vector<std::uint32_t> safe_lengths(EngineKind kind, Exponent exponent,
                                        std::uint32_t min_length, const Gpu* gpu,
                                        double headroom_bits = 0) {
  const LengthLimits& limits = length_limits(kind);
  std::vector<std::uint32_t> lengths;
  for (const auto& row : limits.rows()) {
    if (!lengths.empty() && row.fft_length > 2 * lengths.front()) break;
    if (engine_row(kind).register_words * row.fft_length >= min_length &&
        limits.holds(row.fft_length, exponent) &&
        has_headroom(kind, row.fft_length, exponent, headroom_bits) &&
        least_exponent(kind, row.fft_length) <= exponent &&
        (gpu == nullptr || can_run(*gpu, kind, row.fft_length))) {
      lengths.push_back(row.fft_length);
    }
  }
  return lengths;
}

// Nothing if the engine can test the exponent, at `fft_length` if that is given.
std::optional<std::string> objection(EngineKind kind, FftLength fft_length, Exponent exponent,
                                     const Gpu* gpu) {
  const auto name = engine_name(kind);
  if (gpu != nullptr && !allows(*gpu, kind)) {
    return fmt::format("the {} engine needs FP64, which LEHMER_LIMITS rules out", name);
  }
  const auto safe = safe_lengths(kind, exponent, 0, gpu);
  if (safe.empty()) {
    return fmt::format("the {} engine has no FFT length for the exponent {}{}; try --engine auto",
                       name, exponent, gpu != nullptr ? " on this card" : "");
  }
  const auto lacking = [&] { return gpu != nullptr ? missing_library(kind) : std::nullopt; };
  if (!fft_length) return lacking();
  const auto length = length_text(*fft_length);
  const auto advice = fmt::format("the shortest that holds it is {}", length_text(safe.front()));
  if (!has_length(kind, *fft_length)) {
    return fmt::format("the {} engine has no FFT length {}: its lengths are {}", name, length,
                       length_rule(kind, *fft_length));
  }
  if (*fft_length > exponent) {
    return fmt::format("the FFT length {} has more words than the exponent {} has bits; {}", length,
                       exponent, advice);
  }
  if (const auto least = least_exponent(kind, *fft_length); exponent < least) {
    return fmt::format("the {} engine's FFT length {} is for exponents from {} up; {}", name,
                       length, least, advice);
  }
  if (const auto limit = length_limits(kind).limit(*fft_length); exponent > limit) {
    return fmt::format("the FFT length {} cannot hold the exponent {}: its limit is {}; {}", length,
                       exponent, limit, advice);
  }
  if (gpu != nullptr && !can_run(*gpu, kind, *fft_length)) {
    return fmt::format("{} has too little shared memory for the {} engine's FFT length {}; {}",
                       gpu->name, name, length, advice);
  }
  if (const auto cause = lacking()) {
    return fmt::format(
        "for the FFT length {}, {}; the other engines can choose a length of their own", length,
        *cause);
  }
  return std::nullopt;
}

// Workers that start together take turns at timing, and each finds what the others have stored. A
// turn lapses after `seconds`, since its holder's card may have hung.
class TimingTurn {
 public:
  explicit TimingTurn(double seconds) {
    std::unique_lock lock(mutex);
    while (holder != nullptr && Clock::now() < lapse)
      ended.wait_until(lock, Clock::time_point(lapse));
    holder = this;
    lapse =
        Clock::now() + std::chrono::ceil<Clock::duration>(std::chrono::duration<double>(seconds));
  }
  TimingTurn(const TimingTurn&) = delete;
  TimingTurn& operator=(const TimingTurn&) = delete;
  ~TimingTurn() {
    const std::scoped_lock lock(mutex);
    if (holder == this) holder = nullptr;
    ended.notify_all();
  }

 private:
  using Clock = std::chrono::steady_clock;

  static inline std::mutex mutex;
  static inline std::condition_variable ended;
  static inline const TimingTurn* holder = nullptr;
  static inline Clock::time_point lapse;
};

}  // namespace

std::vector<Gpu> list_gpus_within(const Supervision& supervision) {
  return Supervisor(supervision.stop)
      .run(Supervisor::for_a_start(supervision.timeout_seconds, supervision.seconds_after_stop),
           list_gpus);
}

// A length that is too short for FP64 is mostly left over from a smaller exponent, so the ntt
// engine takes it only by name.
std::optional<std::string> objection_to(const EngineRequest& request, Exponent exponent,
                                        const Gpu* gpu) {
  if (request.kind == EngineKind::gmp || (!request.kind && !request.fft_length)) return {};
  std::optional<std::string> message;
  bool informed = false;  // an engine that has the length knows best what is wrong with it
  const auto kinds = allowed_kinds(request, gpu);
  for (const EngineKind kind : kinds) {
    if (engine_row(kind).is_exact && kinds.size() > 1) continue;
    auto cause = objection(kind, request.fft_length, exponent, gpu);
    if (!cause) return {};
    const bool has_it = request.fft_length && has_length(kind, *request.fft_length);
    if (has_it || !informed) message = std::move(cause);
    informed = informed || has_it;
  }
  if (message && !request.kind && !objection(EngineKind::ntt, request.fft_length, exponent, gpu)) {
    *message += ". With --engine ntt, whose words are wider, this length will do";
  }
  return message;
}

void check_request(const EngineRequest& request, Exponent exponent, const Gpu* gpu) {
  if (const auto cause = objection_to(request, exponent, gpu)) throw UsageError(*cause);
}

EngineFactory::EngineFactory(EngineRequest request, FactoryContext context)
    : request_(request), context_(std::move(context)) {
  if (request_.kind || request_.device) gpu();
}

const Gpu* EngineFactory::gpu() {
  if (!std::exchange(looked_for_gpu_, true) && request_.kind != EngineKind::gmp) {
    const auto index = static_cast<std::size_t>(request_.device.value_or(0));
    try {
      const auto gpus = list_gpus_within(supervision());
      if (index >= gpus.size()) {
        throw DeviceUnavailable(
            fmt::format("this machine has {}, numbered from 0; -info lists them", gpus.size()));
      }
      gpu_ = gpus[index];
    } catch (const DeviceUnavailable& cause) {
      if (request_.kind || request_.device) {
        throw DeviceUnavailable(fmt::format("cannot use GPU {}: {}", index, cause.what()));
      }
      context_.notify(fmt::format(
          "No GPU is available ({}), so the CPU does the work, far more slowly.", cause.what()));
    }
  }
  return gpu_ ? &*gpu_ : nullptr;
}

std::unique_ptr<Engine> EngineFactory::make(Exponent exponent, std::uint32_t min_length) {
  if (exponent < least_gpu_exponent && !request_.kind && !request_.fft_length) {
    context_.notify(fmt::format("Exponents below {} run on the CPU, where they are quicker.",
                                least_gpu_exponent));
    return make_gmp_engine(exponent);
  }
  return make_preferring_gpu(exponent, min_length);
}

std::unique_ptr<Engine> EngineFactory::make_preferring_gpu(Exponent exponent,
                                                           std::uint32_t min_length) {
  check_request(request_, exponent, gpu());
  if (gpu() == nullptr) {
    if (request_.fft_length)
      context_.notify("An FFT length or -f has no effect on the CPU engine.");
    if (request_.device) context_.notify("-d has no effect on the CPU engine.");
    return make_gmp_engine(exponent);
  }
  const auto options = candidates(request_.fft_length, exponent, min_length);
  if (options.empty()) {
    throw ArithmeticError(fmt::format("no FFT length from {} up holds the exponent {}",
                                      length_text(min_length), exponent));
  }
  const Candidate choice = fastest(options);
  if (choice.fft_length == request_.fft_length && !request_.kind && exponent >= least_long_test) {
    compare_with_free_choice(choice, exponent, min_length);
  }
  return make_gpu_engine(*gpu(), choice.kind, exponent, choice.fft_length);
}

// A length that was chosen for CUDALucas often rules out the engine that suits the card.
void EngineFactory::compare_with_free_choice(Candidate set, Exponent exponent,
                                             std::uint32_t min_length) {
  const auto options = candidates({}, exponent, min_length);
  if (options.empty()) return;
  const Candidate best = fastest(options);
  time_missing({set, best});
  const double ratio = microseconds(set) / microseconds(best);
  if (!std::isfinite(ratio) || ratio < worth_a_notice) return;
  context_.notify(fmt::format(
      "Without a set FFT length (-f, FFTLength or the work line), M{} would run {:.1f} times as "
      "fast, on the {} engine at {}.",
      exponent, ratio, engine_name(best.kind), length_text(best.fft_length)));
}

EngineFactory::Candidates EngineFactory::candidates(FftLength set_length, Exponent exponent,
                                                    std::uint32_t min_length) const {
  Candidates all;
  for (const EngineKind kind : allowed_kinds(request_, &*gpu_)) {
    if (set_length && *set_length >= min_length) {
      if (objection(kind, set_length, exponent, &*gpu_)) continue;
      if (has_headroom(kind, *set_length, exponent, request_.headroom_bits)) {
        all.push_back({kind, *set_length});
        continue;
      }
    }
    auto lengths = safe_lengths(kind, exponent, min_length, &*gpu_, request_.headroom_bits);
    if (const auto cause = missing_library(kind)) {
      // It is worth installing only where the fused engine has no length.
      if (!lengths.empty() && std::ranges::count(all, EngineKind::fused, &Candidate::kind) == 0)
        context_.notify(fmt::format("M{} may run faster on another engine: {}.", exponent, *cause));
      continue;
    }
    if (engine_row(kind).takes_listed_lengths && request_.headroom_bits == 0)
      narrow_to_listed(lengths, exponent, min_length);
    for (const auto length : lengths) all.push_back({kind, length});
  }
  return all;
}

void EngineFactory::narrow_to_listed(std::vector<std::uint32_t>& lengths, Exponent exponent,
                                     std::uint32_t min_length) const {
  if (lengths.empty() || context_.folder.empty()) return;
  try {
    const auto file = (context_.folder / cudalucas_length_file(gpu_->name)).lexically_normal();
    if (const auto listed = listed_length(file, exponent, min_length, lengths.back())) {
      lengths = {*listed};
    }
  } catch (const FileError& error) {
    context_.notify(fmt::format("Going on without CUDALucas's lengths: {}.", error.what()));
  }
}

// The reference card tells which few lengths of each engine are worth timing on another. A power
// of two is often the best on a card that is short of arithmetic, so that is timed too.
EngineFactory::Candidate EngineFactory::fastest(Candidates candidates) {
  if (candidates.size() == 1) return candidates.front();
  std::ranges::stable_sort(candidates, {}, [](Candidate candidate) {
    return reference_timings().microseconds(candidate.kind, candidate.fft_length).value_or(untimed);
  });
  const auto best_of = [this](const Candidates& some) {
    return std::ranges::min(some, {}, [this](Candidate one) { return microseconds(one); });
  };

  constexpr std::size_t shortlisted_per_engine = 4;
  Candidates leaders;
  std::map<EngineKind, Candidates> shortlists;
  for (const Candidate candidate : candidates) {
    Candidates& list = shortlists[candidate.kind];
    if (list.empty()) leaders.push_back(candidate);
    if (list.size() < shortlisted_per_engine || std::has_single_bit(candidate.fft_length)) {
      list.push_back(candidate);
    }
  }
  time_missing(leaders);
  const double to_beat = microseconds(best_of(leaders));
  for (const Candidate leader : leaders) {
    const double time = microseconds(leader);
    if (time == untimed || time <= hopeless * to_beat) {
      time_missing(shortlists[leader.kind]);
    }
  }
  return best_of(candidates);
}

void EngineFactory::time_missing(const Candidates& candidates) {
  const TimingTurn turn(request_.timeout_seconds);
  load_timings();
  TimingTable measured(gpu()->name);
  bool any = false;
  for (const auto [kind, length] : candidates) {
    if (timings_->microseconds(kind, length) || context_.stop()) continue;
    context_.notify("Timing a few FFT lengths on this card. The results are kept for next time.");
    try {
      const Exponent exponent = typical_exponent(kind, length);
      const auto engine = make_gpu_engine(*gpu(), kind, exponent, length);
      measured.set(kind, length, 1e6 * seconds_per_iteration(*engine, exponent, {}));
      timings_->update(measured);
      any = true;
    } catch (const DeviceUnavailable&) {
      throw;
    } catch (const Error& error) {  // a shorter length may still fit
      context_.notify(fmt::format("Passing over the {} engine at {}: {}.", engine_name(kind),
                                  length_text(length), error.what()));
    }
  }
  try {
    if (any) context_.timings.add(measured);
  } catch (const FileError& error) {
    context_.notify(fmt::format("The timings are not kept: {}.", error.what()));
  }
}

void EngineFactory::load_timings() {
  const std::string& card = gpu()->name;
  if (!timings_) {
    timings_ = card == reference_timings().card() ? reference_timings() : TimingTable(card);
  }
  try {
    timings_->update(context_.timings.load(card));
  } catch (const FileError& error) {
    context_.notify(fmt::format("Going on without stored timings: {}.", error.what()));
  }
}

double EngineFactory::microseconds(Candidate candidate) const {
  return timings_.value().microseconds(candidate.kind, candidate.fft_length).value_or(untimed);
}

std::unique_ptr<Engine> make_supervised(const std::shared_ptr<EngineFactory>& factory,
                                        Exponent exponent, std::uint32_t min_length,
                                        decltype(&EngineFactory::make) make) {
  const auto make_from = [=](std::uint32_t least) {
    return make_supervised_engine([=] { return std::invoke(make, factory, exponent, least); },
                                  factory->supervision());
  };
  auto engine = make_from(min_length);
  const FftLength length = engine->fft_length();
  if (!length || !is_tight(engine_named(engine->name()).value(), *length, exponent)) return engine;
  const std::uint32_t longer = longer_than(*engine).value();
  return make_detouring_engine(std::move(engine), factory->request().detour_above,
                               [=]() -> std::unique_ptr<Engine> {
                                 try {
                                   auto other = make_from(longer);
                                   factory->notify(
                                       fmt::format("M{} is near the limit of the FFT length {}, so "
                                                   "a rare batch is done at a longer one.",
                                                   exponent, length_text(length)));
                                   return other;
                                 } catch (const ArithmeticError&) {
                                   return nullptr;  // there is no longer one
                                 } catch (const OutOfDeviceMemory&) {
                                   return nullptr;
                                 }
                               });
}

}  // namespace lehmer
