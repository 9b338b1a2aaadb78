// One run of the real driver on a real engine, with one fault.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/gpu.hpp"
#include "faults/device_memory.hpp"
#include "faults/host_memory.hpp"
#include "run/host.hpp"
#include "support/kinds.hpp"

namespace lehmer::faults {

struct Strike {
  enum class Moment { before, during, after };

  // Of the batch that holds this iteration.
  std::uint32_t iteration = Aim::never;
  Moment moment = Moment::during;
  double fraction = 0;

  // The fault is one of these. The last takes no notice of the fields above.
  std::function<std::vector<Damage>(const std::vector<Allocation>&)> choose{};
  std::optional<Aim> in_cores{};
  HostAim in_host{};
};

struct Trial {
  struct Outcome {
    TestState state;
    std::vector<TestState> checkpoints;  // as a later run would read them
    std::string caught_as;               // empty if no check failed
    bool was_struck;
    HostAim in_host;
  };

  [[nodiscard]] Outcome run(const Strike& strike) const;
  [[nodiscard]] Outcome undamaged() const;

  std::optional<Gpu> gpu;
  EngineKind kind;
  std::uint32_t fft_length;
  TestState start;
  TestSettings settings;
  bool ignores_exact_check = false;  // to show what it is for
};

}  // namespace lehmer::faults
