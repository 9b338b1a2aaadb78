#include "compat/foreign_saves.hpp"

#include <fmt/format.h>

#include <set>

#include "base/files.hpp"
#include "compat/prpll_files.hpp"

namespace lehmer {

// From 10 million a letter stands for the millions. It moves one place right at 35 and at 70.
std::string prime95_save_name(Exponent exponent) {
  const std::uint32_t millions = exponent / 1'000'000;
  if (millions < 10 || millions >= 80) return fmt::format("p{:07}", exponent);
  const std::size_t place = millions < 35 ? 0 : 1 + static_cast<std::size_t>(millions >= 70);
  auto digits = fmt::format("{:06}", exponent % 1'000'000);
  return "p" + digits.insert(place, 1, static_cast<char>('A' + millions - 10 - 25 * place));
}

std::vector<std::string> foreign_saves(const fs::path& folder, Exponent exponent, OwnTest test) {
  std::vector<std::string> saves;
  std::set<fs::path> named;
  const auto note = [&](const fs::path& file, std::string_view writer) {
    const auto path = file.lexically_normal();
    if (std::error_code absent; !is_regular_file(path, absent) || !named.insert(path).second)
      return;
    saves.push_back(fmt::format(
        "{} looks like a save of M{} from {}. This test cannot go on from it, and leaves it alone",
        path.string(), exponent, writer));
  };
  const auto p = std::to_string(exponent);
  for (const char* suffix : {"", ".bu", ".bu2"}) {
    note(folder / (prime95_save_name(exponent) + suffix), "Prime95 or Mlucas");
  }
  for (const char* prefix : {"p", "q"}) note(folder / (prefix + p), "Mlucas");
  for (const char* prefix : {"m_", "llsafe_m_"}) note(folder / (prefix + p + ".ckpt"), "PrMers");
  for (const char* suffix : {".owl", ".ll.owl"}) note(folder / (p + suffix), "gpuowl");
  for (const fs::path& file : files_in(folder / p)) {
    if (file.extension() == ".owl") note(file, "gpuowl");
  }

  if (test == OwnTest::ll) {
    const auto files = PrpllPrpFiles(folder, exponent).saves();
    if (!files.empty()) note(files.front(), "a PRP test by PRPLL or gpuowl");
    return saves;
  }
  for (const char* prefix : {"c", "t"}) note(folder / (prefix + p), "an LL test by CUDALucas");
  const auto files = numbered_files({folder / ("ll-" + p), folder / p, folder}, exponent, ".ll");
  if (!files.empty()) note(files.front(), "an LL test by PRPLL");
  return saves;
}

}  // namespace lehmer
