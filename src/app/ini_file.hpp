// CUDALucas.ini.
#pragma once

#include <filesystem>

#include "app/settings.hpp"
#include "base/errors.hpp"

namespace lehmer {

// The defaults, with the file's settings. A line that sets nothing is passed to `warn`. A value
// that cannot be used throws UsageError; a file that cannot, FileError.
Settings read_ini_file(const std::filesystem::path& file, const Warn& warn);

// The keys that have an effect.
std::vector<std::string> ini_key_names();

}  // namespace lehmer
