// The fuzz targets under libFuzzer. An input's first byte picks the target.
#include <cstdint>
#include <filesystem>

#include "base/files.hpp"
#include "fuzz/targets.hpp"

using lehmer::fuzz::targets;

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer's own.

// Puts the seeds into the corpus, which is the last argument.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  for (std::size_t i = 0; i < targets().size() && is_directory(corpus); ++i) {
    for (int number = 0; const std::string& seed : targets()[i].seeds) {
      lehmer::replace_file(corpus / (targets()[i].name + std::to_string(number++)),
                           static_cast<char>(i) + seed);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view input(reinterpret_cast<const char*>(data) + 1, size - 1);
  static_cast<void>(targets()[data[0] % targets().size()].accepts(input));
  return 0;
}

// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
