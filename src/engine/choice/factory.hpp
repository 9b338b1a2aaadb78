// Decides which engine and length an exponent gets, and builds that engine.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/choice/timing_table.hpp"
#include "engine/gpu.hpp"
#include "engine/supervisor.hpp"

namespace lehmer {

// What the user insists on. The factory chooses the rest.
struct EngineRequest {
  std::optional<EngineKind> kind;
  FftLength fft_length;
  std::optional<int> device;
  double timeout_seconds = 60;    // a GPU that is silent this long has hung
  double headroom_bits = 0;       // see headroom_for_sums; it overrides a length that lacks it
  double seconds_after_stop = 1;  // then a stop leaves the GPU's thread behind
  float detour_above = Health::round_off_limit;  // the round-off, at a tight length
};

inline std::string device_name(const Gpu* gpu) { return gpu != nullptr ? gpu->name : "the CPU"; }

// list_gpus, for a driver that may hang.
std::vector<Gpu> list_gpus_within(const Supervision& supervision);

// Why no engine could meet the request for this exponent: on `gpu`, or without one on any machine.
std::optional<std::string> objection_to(const EngineRequest& request, Exponent exponent,
                                        const Gpu* gpu);

// The same as a UsageError.
void check_request(const EngineRequest& request, Exponent exponent, const Gpu* gpu = nullptr);

struct FactoryContext {
  TimingStore timings;
  fs::path folder;  // where CUDALucas may have left a list of lengths; empty for nowhere
  StopToken stop;
  std::function<void(const std::string&)> notify;  // may be given the same notice more than once
};

class EngineFactory {
 public:
  // Below this, one CPU core is quicker than the launches of a GPU iteration.
  static constexpr Exponent least_gpu_exponent = 25'000;

  // Throws DeviceUnavailable if the request needs a GPU that is not there.
  EngineFactory(EngineRequest request, FactoryContext context);

  [[nodiscard]] Supervision supervision() const {
    return {request_.timeout_seconds, context_.stop, request_.seconds_after_stop};
  }

  [[nodiscard]] const EngineRequest& request() const { return request_; }
  void notify(const std::string& text) const { context_.notify(text); }

  // The card in use, or null if the work goes to the CPU.
  const Gpu* gpu();

  // The fastest safe engine whose register_length is at least `min_length`, which overrides a
  // shorter requested length. Candidates that this card has no timing for are timed first, and
  // remembered.
  std::unique_ptr<Engine> make(Exponent exponent, std::uint32_t min_length = 0);

  // The same, but on the GPU even where the CPU would be quicker.
  std::unique_ptr<Engine> make_preferring_gpu(Exponent exponent, std::uint32_t min_length = 0);

 private:
  struct Candidate {
    EngineKind kind;
    std::uint32_t fft_length;
  };
  using Candidates = std::vector<Candidate>;

  [[nodiscard]] Candidates candidates(FftLength set_length, Exponent exponent,
                                      std::uint32_t min_length) const;
  // To the one length that a "<gpu> fft.txt" in the folder gives, if it gives one.
  void narrow_to_listed(std::vector<std::uint32_t>& lengths, Exponent exponent,
                        std::uint32_t min_length) const;
  Candidate fastest(Candidates candidates);
  void compare_with_free_choice(Candidate set, Exponent exponent, std::uint32_t min_length);
  void time_missing(const Candidates& candidates);
  void load_timings();
  [[nodiscard]] double microseconds(Candidate candidate) const;

  EngineRequest request_;
  FactoryContext context_;
  bool looked_for_gpu_ = false;
  std::optional<Gpu> gpu_;
  std::optional<TimingTable> timings_;
};

// An engine that is given up if its GPU hangs. Its thread may then outlive the caller, and so
// shares the factory. At the top of its length's range it makes detours.
std::unique_ptr<Engine> make_supervised(const std::shared_ptr<EngineFactory>& factory,
                                        Exponent exponent, std::uint32_t min_length = 0,
                                        decltype(&EngineFactory::make) make = &EngineFactory::make);

}  // namespace lehmer
