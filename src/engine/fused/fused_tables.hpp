// The memory behind the fused kernels' tables.
#pragma once

#include "engine/tables.hpp"
#include "fused/arguments.hpp"

namespace lehmer {

// For the pass of shape `shape`, where `other` is that of the other pass.
class FusedTwiddles {
 public:
  FusedTwiddles(cudaStream_t stream, const kernels::fused::Shape& shape,
                const kernels::fused::Shape& other);

  [[nodiscard]] kernels::fused::TwiddleTables view() const {
    return {lines_.data(), inward_middle_.data(), inward_inner_.data(), outward_middle_.data(),
            outward_outer_.data()};
  }

 private:
  cuda::Buffer<kernels::Complex> lines_;
  cuda::Buffer<kernels::Complex> inward_middle_;
  cuda::Buffer<kernels::Complex> inward_inner_;
  cuda::Buffer<kernels::Complex> outward_middle_;
  cuda::Buffer<kernels::Complex> outward_outer_;
};

class FusedWeights {
 public:
  FusedWeights(cudaStream_t stream, const WordLayout& layout, const kernels::fused::Shape& column);

  [[nodiscard]] const kernels::fused::WeightTables& view() const { return view_; }

 private:
  std::uint32_t row_words_;
  cuda::Buffer<kernels::fused::WordScale> positions_;
  cuda::Buffer<kernels::fused::WordScale> tile_steps_;
  kernels::fused::WeightTables view_{};
};

}  // namespace lehmer
