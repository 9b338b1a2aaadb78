// Zeros are the transform of zeros, so a column that was wiped would pass the round-off check. Each
// pass therefore stores row 0 of the matrix with its mark added to every point, and the next pass
// takes the mark off. Taking it from a wiped column leaves fractions in all its words.
#pragma once

namespace lehmer::kernels::fused {

// Each mark is far above a word's unit in its pass's output, and far below the data there.
inline constexpr double column_pass_mark = 1;
inline constexpr double row_pass_mark = 0x1.8p30;

}  // namespace lehmer::kernels::fused
