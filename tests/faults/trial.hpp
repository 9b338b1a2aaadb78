// One run of the real driver on a GPU engine, whose device memory is damaged once.
#pragma once

#include <functional>
#include <random>
#include <string>

#include "drivers/test_host.hpp"
#include "engine/gpu.hpp"
#include "faults/device_memory.hpp"

namespace lehmer::faults {

struct Strike {
  enum class Moment { before, during, after };

  // Of the batch that holds this iteration.
  std::uint32_t iteration;
  Moment moment;
  double fraction;
  std::function<std::vector<Damage>(const std::vector<Allocation>&)> choose;
};

struct Trial {
  struct Outcome {
    TestState state;
    std::string caught_as;  // empty if no check failed
  };

  [[nodiscard]] Outcome run(const Strike& strike) const;
  [[nodiscard]] Residue undamaged_end() const;

  Gpu gpu;
  EngineKind kind;
  std::uint32_t fft_length;
  TestState start;
  TestSettings settings;
  bool ignores_checksums = false;  // to show what they are for
};

// Trials of one flipped bit each, in batches of `batch` iterations.
class FlipCampaign {
 public:
  enum class Verdict { harmless, caught, wrong };

  struct Flip {
    std::size_t allocation;
    std::size_t allocation_bytes;
    Verdict verdict;
    std::string caught_as;
  };

  FlipCampaign(const Gpu& gpu, EngineKind kind, std::uint32_t fft_length, Exponent exponent,
               std::uint32_t batch, TestKind test = TestKind::ll);

  void ignore_checksums() { trial_.ignores_checksums = true; }

  // An even seed takes any byte with the same chance. An odd one takes any allocation with the same
  // chance, or the small ones would never be hit.
  [[nodiscard]] Flip run(std::uint32_t seed) const;

 private:
  Trial trial_;
  Residue expected_;
};

}  // namespace lehmer::faults
