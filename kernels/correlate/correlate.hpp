// Engine::correlate on spectra. A product is pointwise there, so each pair of points that
// device/real_product.cuh joins has a correlation of its own, across the operands.
#pragma once

#include <cstddef>
#include <cstdint>

#include "device/complex.cuh"
#include "ntt/gaussian.cuh"

namespace lehmer::kernels {

// The weights, then the series, and then the sums: where each starts in device memory.
struct Operands {
  void* const* starts;
  std::uint32_t weights;
  std::uint32_t sums;

  [[nodiscard]] constexpr std::uint32_t series() const { return sums + 2 * (weights - 1); }
};

// Where the pairs are in a spectrum of complex numbers.
struct ComplexPairs {
  std::uint32_t count;

  // In turn so many first points and so many second ones; or 0 for the natural order, in which a
  // pair is k and -k.
  std::uint32_t stride;

  std::uint32_t points;  // N / 2

  // The spectrum of a 1 in word 2, which has each point's root of unity, times some weight.
  const Complex* ruler;
};

// The same for one field of the integer engine.
template <class F>
struct FieldPairs {
  std::uint32_t count;
  std::uint32_t stride;
  std::size_t first;  // the index of the field's first point in each operand and in the ruler

  const ntt::Gaussian<F>* ruler;
  std::uint32_t ruler_log;  // of its weight
};

// The exact check's S of each operand, which follows the same rule.
struct Tags {
  std::uint32_t count = 1;
};

template <class Pairs>
struct CorrelationArguments {
  Pairs pairs;
  Operands operands;
  std::uint32_t first_block;
};

// A block takes `lanes` pairs of all operands into shared memory, each as `planes` points that
// multiply on their own. A thread sums one plane of one pair, for a tile of neighbouring sums.
template <class Pairs>
struct CorrelationKernel {
  void (*function)(CorrelationArguments<Pairs>);
  std::uint32_t lanes;
  std::uint32_t planes;
  std::uint32_t tile;
  std::uint32_t point_bytes;

  static constexpr std::uint32_t most_threads = 256;

  // The last tile reads past the series.
  [[nodiscard]] constexpr std::size_t shared_bytes(std::size_t operands) const {
    return (operands + tile) * lanes * planes * point_bytes;
  }
};

template <class Pairs>
CorrelationKernel<Pairs> correlation_kernel();

}  // namespace lehmer::kernels
