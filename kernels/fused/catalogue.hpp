// The shapes that are compiled. An FFT length is any column with any row;
// fft_sizes/fused_limits.tsv lists the pairs worth having. Threads and blocks are the best of those
// tried on an H100.
#pragma once

#include <array>

#include "fused/shape.hpp"

namespace lehmer::kernels::fused {

// Radices, threads, blocks.
inline constexpr std::array column_shapes{
    column(2, 4, 4, 32, 8),     column(4, 4, 4, 32, 8),     column(4, 8, 4, 64, 8),
    column(8, 8, 4, 64, 8),     column(16, 8, 4, 128, 4),   column(6, 16, 8, 128, 4),
    column(8, 16, 8, 128, 4),   column(10, 16, 8, 160, 3),  column(12, 16, 8, 128, 4),
    column(14, 16, 8, 256, 2),  column(16, 16, 8, 256, 2),  column(18, 16, 8, 160, 3),
    column(20, 16, 8, 256, 2),  column(16, 16, 12, 256, 2), column(18, 16, 12, 192, 2),
    column(20, 16, 12, 384, 1), column(24, 16, 12, 384, 1), column(26, 16, 12, 384, 1),
    column(28, 16, 12, 384, 1), column(30, 16, 12, 384, 1), column(32, 16, 12, 384, 1),
};

inline constexpr std::array row_shapes{
    row(2, 4, 4, 32, 8),     row(4, 4, 4, 32, 8),     row(4, 8, 4, 64, 8),
    row(6, 8, 4, 64, 8),     row(8, 8, 4, 64, 8),     row(12, 8, 4, 96, 5),
    row(16, 8, 4, 128, 4),   row(5, 16, 8, 128, 4),   row(11, 8, 8, 128, 4),
    row(6, 16, 8, 128, 4),   row(7, 16, 8, 128, 4),   row(15, 8, 8, 128, 4),
    row(8, 16, 8, 128, 4),   row(9, 16, 8, 160, 3),   row(10, 16, 8, 160, 3),
    row(11, 16, 8, 128, 4),  row(12, 16, 8, 128, 4),  row(13, 16, 8, 256, 2),
    row(14, 16, 8, 256, 2),  row(15, 16, 8, 256, 2),  row(16, 16, 8, 256, 2),
    row(18, 16, 8, 160, 3),  row(20, 16, 8, 256, 2),  row(14, 16, 12, 256, 2),
    row(22, 16, 8, 192, 2),  row(16, 16, 12, 256, 2), row(18, 16, 12, 192, 2),
    row(20, 16, 12, 384, 1), row(22, 16, 12, 384, 1), row(24, 16, 12, 384, 1),
    row(24, 16, 16, 256, 1),
};

}  // namespace lehmer::kernels::fused
