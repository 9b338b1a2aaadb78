// The tables of fft_sizes/ and selftest/, compiled in by cmake/Embed.cmake.
#pragma once

#include <string_view>

namespace lehmer::embedded {

extern const std::string_view cufft_limits;
extern const std::string_view fused_limits;
extern const std::string_view h100_timings;
extern const std::string_view short_self_test;
extern const std::string_view long_self_test;

}  // namespace lehmer::embedded
