#include "engine/check_weights.hpp"

#include <algorithm>

#include "engine/tables.hpp"

namespace lehmer {
namespace {

using kernels::CheckNumber;

CheckNumber root_of_two(std::uint32_t length) {
  mpz_class inverse = length;
  mpz_invert(inverse.get_mpz_t(), inverse.get_mpz_t(),
             mpz_class(CheckNumber::order_of_two).get_mpz_t());
  return raised(CheckNumber::of(2), inverse.get_ui());
}

}  // namespace

CheckWeights::CheckWeights(Exponent exponent, std::uint32_t fft_length)
    : exponent_(exponent), length_(fft_length), root_(root_of_two(fft_length)) {}

kernels::PhaseAndWeight CheckWeights::of_word(std::uint64_t word) const {
  const auto phase =
      static_cast<std::uint32_t>(word % length_ * (length_ - exponent_ % length_) % length_);
  return {phase, raised(root_, phase)};
}

kernels::CheckConstants CheckWeights::constants() const {
  const CheckNumber r = raised(root_, exponent_);
  return {r - CheckNumber::of(1), raised(r, CheckNumber::order_of_two - 1)};
}

kernels::CheckedShift CheckWeights::of_shift(std::uint32_t shift) const {
  const auto scaled = static_cast<std::uint32_t>(std::uint64_t{shift} * length_ % exponent_);
  return {scaled, raised(root_, scaled)};
}

// Bit b of word j has the weight t^(b N - p j). The parts are the words of a longer layout, and for
// part i of a word that comes to its weight there times that layout's r^i.
CheckNumber CheckWeights::sum(std::span<const Word> words) const {
  const auto length = static_cast<std::uint32_t>(words.size());
  const CheckWeights of_parts(exponent_, length);
  const CheckNumber r = raised(of_parts.root_, exponent_);
  struct Step {
    std::uint32_t phase;
    kernels::StepWeight<Word> weight;
  };
  const std::uint32_t run = length < (1U << 16) ? 32 : 1024;
  const auto steps = tabulate(run, [&](std::uint32_t i) {
    const auto [phase, weight] = of_parts.of_word(i);
    return Step{phase, kernels::StepWeight<Word>::of(weight * raised(r, i % (length / length_)))};
  });

  CheckNumber total{};
  for (std::uint32_t first = 0; first < length; first += run) {
    const auto [phase, weight] = of_parts.of_word(first);
    kernels::WeightedSum<Word> sum;
    for (std::uint32_t i = 0; i < std::min(run, length - first); i += 2) {
      sum.add(words[first + i], steps[i].weight, phase + steps[i].phase >= length);
      sum.add(words[first + i + 1], steps[i + 1].weight, phase + steps[i + 1].phase >= length);
      sum.fold();
    }
    total = total + sum.total() * weight;
  }
  return total;
}

}  // namespace lehmer
