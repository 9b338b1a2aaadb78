// How often each check has failed in the life of one test.
#pragma once

#include <array>
#include <cstdint>

namespace lehmer {

struct ErrorCounts {
  using Count = std::uint32_t ErrorCounts::*;

  std::uint32_t round_off = 0;
  std::uint32_t repeatable = 0;  // errors of any kind that a second try met again
  std::uint32_t invalid = 0;     // a value that was too large, or not a number
  std::uint32_t checksum = 0;
  std::uint32_t zeroed = 0;  // a residue that only lost data leads to
  std::uint32_t jacobi = 0;
  std::uint32_t mismatch = 0;  // between the two runs of --paranoid
  std::uint32_t device = 0;
  std::uint32_t gerbicz = 0;

  bool operator==(const ErrorCounts&) const = default;
};

// A count's name in a checkpoint, and its bits in Prime95's error code.
struct ErrorField {
  ErrorCounts::Count count;
  const char* name;
  int first_bit;
  int bits;
};

inline constexpr std::array<ErrorField, 9> error_fields{{
    {&ErrorCounts::checksum, "checksum", 0, 4},
    {&ErrorCounts::jacobi, "jacobi", 4, 4},
    {&ErrorCounts::round_off, "round-off", 8, 6},
    {&ErrorCounts::zeroed, "zeroed", 14, 1},
    {&ErrorCounts::device, "device", 15, 1},
    {&ErrorCounts::invalid, "invalid", 16, 4},
    {&ErrorCounts::mismatch, "mismatch", 20, 4},
    {&ErrorCounts::gerbicz, "gerbicz", 20, 4},  // no test has both
    {&ErrorCounts::repeatable, "repeatable", 24, 6},
}};

}  // namespace lehmer
