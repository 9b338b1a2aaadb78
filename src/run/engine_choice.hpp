// The engines of one test: at the length that the user wishes if that is safe, or steps to.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "run/context.hpp"
#include "run/plan.hpp"

namespace lehmer {

class EngineChoice {
 public:
  // Throws DeviceUnavailable.
  EngineChoice(const TestPlan& plan, const RunContext& context)
      : plan_(plan), context_(context), factory_(context.make_factory(request_)) {
    if (request_.fft_length || !plan.wished_length) return;
    const EngineRequest wish{request_.kind, plan.wished_length, {}};
    if (const auto cause = objection_to(wish, plan.work.exponent, factory_->gpu())) {
      context.events.notice(fmt::format("Choosing another length, because {}.", *cause));
      return;
    }
    request_.fft_length = plan.wished_length;
    factory_ = nullptr;
  }

  // Whether a length is set that is more than a standing wish.
  [[nodiscard]] bool insists() const {
    return request_.fft_length && request_.fft_length != plan_.wished_length;
  }

  std::unique_ptr<Engine> make(std::uint32_t min_fft_length, double headroom_bits = 0) {
    if (std::exchange(request_.headroom_bits, headroom_bits) != headroom_bits) factory_ = nullptr;
    if (!factory_) factory_ = context_.make_factory(request_);
    return make_supervised(factory_, plan_.work.exponent, min_fft_length);
  }

  // The test goes on with this one. Returns its card, or null.
  const Gpu* adopt(const Engine& engine) {
    in_use_ = {engine_named(engine.name()), engine.fft_length(), {}};
    if (!engine.is_on_cpu()) gpu_ = *factory_->gpu();
    return engine.is_on_cpu() ? nullptr : &gpu_;
  }

  // Asks for the safe length that many away from that engine's. False, with a notice, if none is.
  bool step_length(int steps) {
    const EngineKind kind = in_use_.kind.value();
    const Exponent exponent = plan_.work.exponent;
    if (!in_use_.fft_length) {
      context_.events.notice(fmt::format("The {} engine has no FFT length.", engine_name(kind)));
      return false;
    }
    std::vector lengths{*in_use_.fft_length};
    for (const auto& row : length_limits(kind).rows()) {
      if (row.fft_length != in_use_.fft_length &&
          !objection_to({kind, row.fft_length, {}}, exponent, &gpu_)) {
        lengths.push_back(row.fft_length);
      }
    }
    std::ranges::sort(lengths);
    const auto now = std::ranges::find(lengths, *in_use_.fft_length) - lengths.begin();
    const auto next = std::clamp<std::ptrdiff_t>(now + steps, 0, std::ssize(lengths) - 1);
    if (next == now) {
      context_.events.notice(
          fmt::format("No {} length is safe for M{}.", steps > 0 ? "longer" : "shorter", exponent));
      return false;
    }
    request_.kind = kind;
    request_.fft_length = lengths[static_cast<std::size_t>(next)];
    factory_ = nullptr;
    return true;
  }

 private:
  // A higher limit is not for all of a test's products, so it stops no detour.
  static EngineRequest request_of(const TestPlan& plan) {
    EngineRequest request = plan.request;
    request.detour_above = std::min(request.detour_above, plan.controls().test.round_off_limit);
    return request;
  }

  const TestPlan& plan_;
  const RunContext& context_;
  EngineRequest request_ = request_of(plan_);
  EngineRequest in_use_{};
  Gpu gpu_;
  std::shared_ptr<EngineFactory> factory_;  // for `request_`, or null
};

}  // namespace lehmer
