#include "engine/factory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "engine/cudalucas_lengths.hpp"
#include "engine/gmp/gmp_engine.hpp"
#include "engine/timing.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

constexpr double untimed = std::numeric_limits<double>::infinity();

// The GPU engines that a request allows. One that the reference card has not timed runs only when
// it is named.
std::vector<EngineKind> allowed_kinds(const EngineRequest& request) {
  if (request.kind) return {*request.kind};
  std::vector<EngineKind> kinds;
  for (const EngineKind kind : gpu_engine_kinds) {
    const std::uint32_t shortest = length_limits(kind).rows().front().fft_length;
    if (reference_timings().microseconds(kind, shortest)) kinds.push_back(kind);
  }
  return kinds;
}

// The tabled lengths that hold the exponent, from the first up to twice that: none beyond is
// faster.
std::vector<std::uint32_t> safe_lengths(EngineKind kind, Exponent exponent,
                                        std::uint32_t min_length, const Gpu* gpu) {
  const LengthLimits& limits = length_limits(kind);
  std::vector<std::uint32_t> lengths;
  for (const auto& row : limits.rows()) {
    if (!lengths.empty() && row.fft_length > 2 * lengths.front()) break;
    if (row.fft_length >= min_length && limits.holds(row.fft_length, exponent) &&
        least_exponent(kind, row.fft_length) <= exponent &&
        (gpu == nullptr || can_run(*gpu, kind, row.fft_length))) {
      lengths.push_back(row.fft_length);
    }
  }
  return lengths;
}

// Nothing if the engine can test the exponent, at `fft_length` if that is given.
std::optional<std::string> objection(EngineKind kind, std::optional<std::uint32_t> fft_length,
                                     Exponent exponent, const Gpu* gpu) {
  const auto name = engine_name(kind);
  const auto safe = safe_lengths(kind, exponent, 0, gpu);
  if (safe.empty()) {
    return fmt::format("the {} engine has no FFT length for the exponent {}{}; try --engine auto",
                       name, exponent, gpu != nullptr ? " on this card" : "");
  }
  if (!fft_length) return std::nullopt;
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
  return std::nullopt;
}

}  // namespace

std::optional<std::string> objection_to(const EngineRequest& request, Exponent exponent,
                                        const Gpu* gpu) {
  if (request.kind == EngineKind::gmp || (!request.kind && !request.fft_length)) return {};
  std::optional<std::string> message;
  bool informed = false;  // an engine that has the length knows best what is wrong with it
  for (const EngineKind kind : allowed_kinds(request)) {
    auto cause = objection(kind, request.fft_length, exponent, gpu);
    if (!cause) return {};
    const bool has_it = request.fft_length && has_length(kind, *request.fft_length);
    if (has_it || !informed) message = std::move(cause);
    informed = informed || has_it;
  }
  return message;
}

void check_request(const EngineRequest& request, Exponent exponent, const Gpu* gpu) {
  if (const auto cause = objection_to(request, exponent, gpu)) throw UsageError(*cause);
}

EngineFactory::EngineFactory(EngineRequest request, TimingStore store, Notify notify)
    : request_(request), store_(std::move(store)), notify_(std::move(notify)) {
  if (request_.kind || request_.device) gpu();
}

const Gpu* EngineFactory::gpu() {
  if (!std::exchange(looked_for_gpu_, true) && request_.kind != EngineKind::gmp) {
    const auto index = static_cast<std::size_t>(request_.device.value_or(0));
    try {
      const auto gpus = list_gpus();
      if (index >= gpus.size()) {
        throw DeviceUnavailable(
            fmt::format("this machine has {}, numbered from 0; -info lists them", gpus.size()));
      }
      gpu_ = gpus[index];
    } catch (const DeviceUnavailable& cause) {
      if (request_.kind || request_.device) {
        throw DeviceUnavailable(fmt::format("cannot use GPU {}: {}", index, cause.what()));
      }
      notify_(fmt::format("No GPU is available ({}), so the CPU does the work, far more slowly.",
                          cause.what()));
    }
  }
  return gpu_ ? &*gpu_ : nullptr;
}

std::unique_ptr<Engine> EngineFactory::make(Exponent exponent, std::uint32_t min_length) {
  if (exponent < least_gpu_exponent && !request_.kind && !request_.fft_length) {
    notify_once(fmt::format("Exponents below {} run on the CPU, where they are quicker.",
                            least_gpu_exponent));
    return make_gmp_engine(exponent);
  }
  return make_preferring_gpu(exponent, min_length);
}

std::unique_ptr<Engine> EngineFactory::make_preferring_gpu(Exponent exponent,
                                                           std::uint32_t min_length) {
  check_request(request_, exponent, gpu());
  if (gpu() == nullptr) {
    if (request_.fft_length) notify_once("An FFT length or -f has no effect on the CPU engine.");
    if (request_.device) notify_once("-d has no effect on the CPU engine.");
    return make_gmp_engine(exponent);
  }
  auto options = candidates(exponent, min_length);
  if (options.empty()) {
    throw ArithmeticError(fmt::format("no FFT length from {} up holds the exponent {}",
                                      length_text(min_length), exponent));
  }
  if (request_.fft_length && !request_.kind && options.front().kind != EngineKind::fused &&
      !objection(EngineKind::fused, {}, exponent, gpu())) {
    notify_once(fmt::format(
        "The fused engine cannot use the FFT length {} for M{}. Without a set length (-f, "
        "FFTLength or the work line) the test is likely to be much faster.",
        length_text(*request_.fft_length), exponent));
  }
  const Candidate choice = fastest(std::move(options), exponent);
  return make_gpu_engine(*gpu(), choice.kind, exponent, choice.fft_length);
}

std::vector<EngineFactory::Candidate> EngineFactory::candidates(Exponent exponent,
                                                                std::uint32_t min_length) const {
  std::vector<Candidate> all;
  for (const EngineKind kind : allowed_kinds(request_)) {
    if (request_.fft_length && *request_.fft_length >= min_length) {
      if (!objection(kind, request_.fft_length, exponent, &*gpu_)) {
        all.push_back({kind, *request_.fft_length});
      }
      continue;
    }
    auto lengths = safe_lengths(kind, exponent, min_length, &*gpu_);
    if (kind == EngineKind::cufft) narrow_to_listed(lengths, exponent, min_length);
    for (const auto length : lengths) all.push_back({kind, length});
  }
  return all;
}

void EngineFactory::narrow_to_listed(std::vector<std::uint32_t>& lengths, Exponent exponent,
                                     std::uint32_t min_length) const {
  if (lengths.empty()) return;
  try {
    const auto file = cudalucas_length_file(gpu_->name);
    if (const auto listed = listed_length(file, exponent, min_length, lengths.back())) {
      lengths = {*listed};
    }
  } catch (const FileError& error) {
    notify_(fmt::format("Going on without CUDALucas's lengths: {}.", error.what()));
  }
}

EngineFactory::Candidate EngineFactory::fastest(std::vector<Candidate> candidates,
                                                Exponent exponent) {
  if (candidates.size() == 1) return candidates.front();
  const auto faster_in = [](const TimingTable& table) {
    return [&table](Candidate a, Candidate b) {
      return table.microseconds(a.kind, a.fft_length).value_or(untimed) <
             table.microseconds(b.kind, b.fft_length).value_or(untimed);
    };
  };

  // The reference card tells which few lengths of each engine are worth timing on another.
  // A power of two is often the best on a card that is short of arithmetic, so that is timed too.
  constexpr std::ptrdiff_t shortlisted_per_engine = 4;
  std::stable_sort(candidates.begin(), candidates.end(), faster_in(reference_timings()));
  std::vector<Candidate> shortlist;
  for (const Candidate candidate : candidates) {
    const auto listed = std::count_if(shortlist.begin(), shortlist.end(), [&](Candidate other) {
      return other.kind == candidate.kind;
    });
    if (listed < shortlisted_per_engine || std::has_single_bit(candidate.fft_length)) {
      shortlist.push_back(candidate);
    }
  }
  time_missing(shortlist, exponent);
  return *std::min_element(candidates.begin(), candidates.end(), faster_in(timings()));
}

void EngineFactory::time_missing(const std::vector<Candidate>& candidates, Exponent exponent) {
  TimingTable measured(gpu()->name);
  bool any = false;
  for (const auto [kind, length] : candidates) {
    if (timings().microseconds(kind, length) || platform::stop_requested()) continue;
    notify_once("Timing a few FFT lengths on this card. The results are kept for next time.");
    try {
      const auto engine = make_gpu_engine(*gpu(), kind, exponent, length);
      const TimingEffort effort{.seconds_per_pass = 0.02, .passes = 3};
      measured.set(kind, length, 1e6 * seconds_per_iteration(*engine, exponent, effort));
      any = true;
    } catch (const Error& error) {  // a shorter length may still fit
      notify_(fmt::format("Passing over {}: {}.", length_text(length), error.what()));
    }
  }
  timings().update(measured);
  try {
    if (any) store_.add(measured);
  } catch (const FileError& error) {
    notify_once(fmt::format("The timings are not kept: {}.", error.what()));
  }
}

TimingTable& EngineFactory::timings() {
  if (timings_) return *timings_;
  const std::string& card = gpu()->name;
  timings_ = card == reference_timings().card() ? reference_timings() : TimingTable(card);
  try {
    timings_->update(store_.load(card));
  } catch (const FileError& error) {
    notify_(fmt::format("Going on without stored timings: {}.", error.what()));
  }
  return *timings_;
}

void EngineFactory::notify_once(const std::string& notice) {
  if (notices_given_.insert(notice).second) notify_(notice);
}

}  // namespace lehmer
