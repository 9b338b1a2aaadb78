#include "compat/prpll_files.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "base/files.hpp"
#include "base/owned_file.hpp"
#include "base/text.hpp"

namespace lehmer {
namespace {

// Not one of PRPLL's, where it would take a bare header for a damaged file.
fs::path progress_folder(const fs::path& folder, Exponent exponent) {
  return (folder / fmt::format("lehmer-{}", exponent)).lexically_normal();
}

// A header alone. With anything after it, it is somebody's save.
OwnedFile as_progress(const fs::path& file) {
  constexpr std::size_t longest_header = 256;
  return {file, longest_header, [](std::string_view bytes) {
            return bytes.starts_with("OWL ") && bytes.find('\n') == bytes.size() - 1;
          }};
}

void remove_progress_except(const fs::path& folder, const fs::path& kept) {
  for (const fs::path& file : files_in(folder)) {
    if (const auto name = without_temporary_suffix(file); name != kept) as_progress(name).remove();
  }
  remove_if_empty(folder);
}

void add_to_log(const fs::path& folder, std::uint32_t worker, const std::string& line) {
  append_synced(folder / fmt::format("gpuowl-{}.log", worker), "lehmer: " + line + "\n");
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
  return decode_prpll_prp(read_file(save, max_save_bytes(exponent_)), exponent_);
}

fs::path PrpllPrpFiles::point_file(std::uint32_t iteration) const {
  return points_folder() / std::to_string(iteration);
}

void PrpllPrpFiles::remove_all() const {
  const auto remove = [&](const fs::path& file, auto decode) {
    OwnedFile(file, max_save_bytes(exponent_), [&](std::string_view bytes) {
      decode(bytes, exponent_);
      return true;
    }).remove();
  };
  for (const fs::path& file : files_in(points_folder())) {
    if (is_digits(file.filename().string())) remove(file, decode_prpll_point);
  }
  for (const fs::path& file : saves()) remove(file, decode_prpll_prp);
  remove_if_empty(points_folder());
  remove_if_empty(folder_);
}

void write_prpll_progress(const fs::path& folder, const TestState& state,
                          std::optional<std::uint32_t> block, std::uint32_t worker,
                          const Warn& warn) {
  if (state.iteration == 0) return;  // AutoPrimeNet divides by it
  const Exponent exponent = state.exponent();
  const auto ours = progress_folder(folder, exponent);
  const auto file =
      ours / fmt::format("{}-{:09}.{}", exponent, state.iteration, block ? "prp" : "ll");
  std::error_code reported_by_the_write;
  create_directory(ours, reported_by_the_write);
  as_progress(file).replace(prpll_header(state, block), warn);
  remove_progress_except(ours, file);
  // If this log exists and stands still, AutoPrimeNet reports a stall instead of the progress.
  add_to_log(folder, worker, fmt::format("M{} saved at iteration {}", exponent, state.iteration));
}

// AutoPrimeNet takes a third number in the name. PRPLL and `numbered_files` pass over it.
void write_prpll_evidence(const fs::path& folder, const TestState& state, PrpllTest test,
                          std::uint32_t worker, const Warn& warn) {
  const Exponent p = state.exponent();
  const bool is_ll = test == PrpllTest::ll;
  const auto file = (folder / fmt::format("{0}{1}/{1}-{2:09}-0.{3}", is_ll ? "ll-" : "", p,
                                          state.iteration, is_ll ? "ll" : "prp"))
                        .lexically_normal();
  std::error_code reported_by_the_write;
  create_directory(file.parent_path(), reported_by_the_write);
  OwnedFile(file, checkpoint_signature()).replace(encode_checkpoint(state), warn);
  add_to_log(folder, worker,
             fmt::format("M{} is {}; lehmer's checkpoint of iteration {} is {}", p,
                         is_ll ? "prime" : "a probable prime", state.iteration, file.string()));
}

void remove_prpll_progress(const fs::path& folder, Exponent exponent) {
  remove_progress_except(progress_folder(folder, exponent), {});
}

}  // namespace lehmer
