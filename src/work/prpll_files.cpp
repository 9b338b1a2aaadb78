#include "work/prpll_files.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

// Not one of PRPLL's, where it would take a bare header for a damaged file.
fs::path progress_folder(const fs::path& folder, Exponent exponent) {
  return (folder / fmt::format("lehmer-{}", exponent)).lexically_normal();
}

void remove_progress_except(const fs::path& folder, Exponent exponent, const fs::path& kept) {
  remove_files_in(folder, [&](const fs::path& file) {
    return file != kept && file.filename().string().starts_with(std::to_string(exponent) + "-");
  });
}

}  // namespace

std::vector<fs::path> numbered_files(const std::vector<fs::path>& folders, Exponent exponent,
                                     std::string_view extension) {
  const auto prefix = std::to_string(exponent) + "-";
  std::multimap<std::uint32_t, fs::path, std::greater<>> by_iteration;
  for (const fs::path& folder : folders) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      const auto stem = entry.path().stem().string();
      if (entry.path().extension() != extension || !stem.starts_with(prefix)) continue;
      if (const auto k = parse_number<std::uint32_t>(stem.substr(prefix.size()))) {
        by_iteration.emplace(*k, entry.path().lexically_normal());
      }
    }
  }
  std::vector<fs::path> files;
  for (auto& [iteration, file] : by_iteration) files.push_back(std::move(file));
  return files;
}

void remove_prpll_saves(const std::vector<fs::path>& files) {
  constexpr std::string_view start = "OWL ";
  for (const fs::path& file : files) {
    try {
      std::error_code ignored;
      if (start.starts_with(read_file(file, start.size()))) fs::remove(file, ignored);
    } catch (const FileError&) {
      continue;
    }
  }
}

PrpllPrpFiles::PrpllPrpFiles(const fs::path& folder, Exponent exponent)
    : parent_(folder),
      folder_((folder / std::to_string(exponent)).lexically_normal()),
      exponent_(exponent) {}

std::vector<fs::path> PrpllPrpFiles::saves() const {
  auto files = numbered_files({folder_, parent_}, exponent_, ".prp");
  const auto unverified = folder_ / fmt::format("{}-unverified.prp", exponent_);
  if (std::error_code absent; is_regular_file(unverified, absent)) {
    files.insert(files.begin(), unverified);
  }
  return files;
}

PrpllPrpSave PrpllPrpFiles::read(const fs::path& save) const {
  return decode_prpll_prp(read_file(save, max_checkpoint_bytes(exponent_)), exponent_);
}

fs::path PrpllPrpFiles::point_file(std::uint32_t iteration) const {
  return folder_ / "proof" / std::to_string(iteration);
}

void PrpllPrpFiles::remove_all() const {
  remove_files_in(folder_ / "proof", [](const fs::path& file) {
    return parse_number<std::uint32_t>(file.filename().string()).has_value();
  });
  remove_prpll_saves(saves());
  remove_files_in(folder_, [](const fs::path&) { return false; });
}

void write_prpll_progress(const fs::path& folder, const TestState& state, std::uint32_t worker) {
  if (state.iteration == 0) return;  // AutoPrimeNet divides by it
  const Exponent exponent = state.exponent();
  const auto ours = progress_folder(folder, exponent);
  const auto file =
      ours / fmt::format("{}-{:09}.{}", exponent, state.iteration, state.gerbicz ? "prp" : "ll");
  std::error_code reported_by_the_write;
  create_directory(ours, reported_by_the_write);
  replace_own_file(file, prpll_header(state));
  remove_progress_except(ours, exponent, file);
  // If this log exists and stands still, AutoPrimeNet reports a stall instead of the progress.
  append_synced(folder / fmt::format("gpuowl-{}.log", worker),
                fmt::format("lehmer: M{} saved at iteration {}\n", exponent, state.iteration));
}

void remove_prpll_progress(const fs::path& folder, Exponent exponent) {
  remove_progress_except(progress_folder(folder, exponent), exponent, {});
}

}  // namespace lehmer
