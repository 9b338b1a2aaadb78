#include "kinds/prp/proof/points.hpp"

#include <algorithm>

namespace lehmer {

std::uint32_t proof_span(Exponent exponent, ProofPower level) {
  return ((exponent - 1) >> level) + 1;
}

std::vector<std::uint32_t> proof_points(Exponent exponent, ProofPower level) {
  std::vector<std::uint32_t> points{proof_span(exponent, level)};
  for (ProofPower i = level - 1; i >= 1; --i) {
    const std::size_t count = points.size();
    for (std::size_t j = 0; j < count; ++j) points.push_back(points[j] + proof_span(exponent, i));
  }
  return points;
}

ProofPower highest_proof_power(Exponent exponent) {
  ProofPower power = 0;
  for (std::uint32_t sum = 0; power < max_proof_power; ++power) {
    sum += proof_span(exponent, power + 1);
    if (sum >= exponent) break;
  }
  return power;
}

ProofPower default_proof_power(Exponent exponent) {
  ProofPower power = 1;
  for (std::uint64_t step = 1625; step <= exponent; step *= 4) ++power;
  return std::min(power, highest_proof_power(exponent));
}

}  // namespace lehmer
