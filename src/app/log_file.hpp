// lehmer.log, which several processes may share.
#pragma once

#include <cstddef>
#include <string>

#include "base/files.hpp"

namespace lehmer {

inline constexpr std::size_t max_log_bytes = 10'000'000;
inline constexpr std::size_t old_logs = 3;

// With the time, and with assignment IDs masked; an empty text only makes the file. It is opened
// for each line, so whoever rotates it need tell nobody. Throws FileError.
void append_to_log(const fs::path& path, const std::string& text);

}  // namespace lehmer
