#include "compat/foreign_saves.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "compat/prpll_files.hpp"

namespace lehmer {

namespace fs = std::filesystem;

// From 10 million a letter stands for the millions. It moves one place right at 35 and at 70.
std::string prime95_save_name(Exponent exponent) {
  const std::uint32_t millions = exponent / 1'000'000;
  if (millions < 10 || millions >= 80) return fmt::format("p{:07}", exponent);
  const std::size_t place = millions < 35 ? 0 : 1 + static_cast<std::size_t>(millions >= 70);
  auto digits = fmt::format("{:06}", exponent % 1'000'000);
  return "p" + digits.insert(place, 1, static_cast<char>('A' + millions - 10 - 25 * place));
}

std::vector<ForeignSave> foreign_saves(const fs::path& folder, const TestSpec& test) {
  std::vector<ForeignSave> saves;
  if (test.kind == TestKind::cert) return saves;
  const auto note = [&](const fs::path& file, std::string_view writer) {
    const auto path = file.lexically_normal();
    std::error_code absent;
    if (is_regular_file(path, absent) && std::ranges::count(saves, path, &ForeignSave::file) == 0) {
      saves.push_back({path, writer});
    }
  };
  const auto p = std::to_string(test.exponent);
  for (const char* suffix : {"", ".bu", ".bu2"}) {
    note(folder / (prime95_save_name(test.exponent) + suffix), "Prime95 or Mlucas");
  }
  for (const char* prefix : {"p", "q"}) note(folder / (prefix + p), "Mlucas");
  for (const char* prefix : {"m_", "llsafe_m_"}) note(folder / (prefix + p + ".ckpt"), "PrMers");
  for (const char* suffix : {".owl", ".ll.owl"}) note(folder / (p + suffix), "gpuowl");
  for (const fs::path& file : files_in(folder / p)) {
    if (file.extension() == ".owl") note(file, "gpuowl");
  }

  if (test.kind == TestKind::ll) {
    const auto files = PrpllPrpFiles(folder, test.exponent).saves();
    if (!files.empty()) note(files.front(), "a PRP test by PRPLL or gpuowl");
    return saves;
  }
  for (const char* prefix : {"c", "t"}) note(folder / (prefix + p), "an LL test by CUDALucas");
  const auto files =
      numbered_files({folder / ("ll-" + p), folder / p, folder}, test.exponent, ".ll");
  if (!files.empty()) note(files.front(), "an LL test by PRPLL");
  return saves;
}

}  // namespace lehmer
