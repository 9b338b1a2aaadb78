// Trials of one random fault each, with no Jacobi check.
#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "faults/trial.hpp"

namespace lehmer::faults {

struct DeviceMemory {};

struct Target {
  std::string_view name;
  std::variant<kernels::Site, DeviceMemory, HostSite> site;
};

// All that an engine has. Those in a GPU's cores need kernels that were built against `exposed/`.
std::span<const Target> targets_of(EngineKind kind);

class Campaign {
 public:
  enum class Verdict { missed, harmless, caught, wrong };

  struct Outcome {
    Verdict verdict;
    std::string caught_as;
  };

  // The batches double in size up to `batch`, a power of two. A checkpoint and one more follow.
  Campaign(EngineKind kind, std::uint32_t fft_length, Exponent exponent, std::uint32_t batch,
           const Kind* test = &ll_kind);

  void ignore_exact_check() { trial_.ignores_exact_check = true; }

  // Wrong means the last state, or for LL any checkpoint. A fault that is aimed at a thread with no
  // such value has missed.
  [[nodiscard]] Outcome run(const Target& target, std::uint32_t seed) const;

 private:
  [[nodiscard]] Strike draw(const Target& target, std::uint32_t seed) const;
  [[nodiscard]] bool is_right(const TestState& state) const;

  Trial trial_;
  Trial::Outcome undamaged_;
};

}  // namespace lehmer::faults
