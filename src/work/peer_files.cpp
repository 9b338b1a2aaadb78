#include "work/peer_files.hpp"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "platform/platform.hpp"
#include "work/checkpoint_store.hpp"
#include "work/peer_formats.hpp"

namespace lehmer {

namespace fs = std::filesystem;

PeerFiles::PeerFiles(fs::path folder, Exponent exponent)
    : folder_(std::move(folder)), exponent_(exponent) {}

PeerFiles::Search PeerFiles::search() const {
  Search found;
  found.faults = visit_files(1, [&](const fs::path& file, LlState state) {
    if (found.state && state.iteration <= found.state->iteration) return;
    found.state = std::move(state);
    found.file = file;
  });
  return found;
}

std::vector<LlState> PeerFiles::all_states() const {
  constexpr std::size_t most = 4;  // they are held in memory
  std::vector<LlState> states;
  visit_files(most, [&](const fs::path&, LlState state) { states.push_back(std::move(state)); });
  return states;
}

void PeerFiles::set_aside_from(std::uint32_t iteration, const Warn& warn) const {
  visit_files(SIZE_MAX, [&](const fs::path& file, const LlState& state) {
    if (state.iteration < iteration) return;
    warn(fmt::format("{} holds a wrong residue. {}", file.string(), set_aside(file)));
  });
}

std::vector<std::string> PeerFiles::visit_files(std::size_t most, const Visit& visit) const {
  std::vector<std::string> faults;
  const auto visit_program = [&](const std::vector<fs::path>& files, auto decode) {
    std::size_t visited = 0;
    for (const fs::path& file : files) {
      if (std::error_code absent; visited == most || !is_regular_file(file, absent)) continue;
      try {
        visit(file, decode(read_file(file, max_checkpoint_bytes(exponent_)), exponent_));
        ++visited;
      } catch (const Error& cause) {
        faults.push_back(file.string() + ": " + cause.what());
      }
    }
  };
  visit_program({named("c"), named("t")}, decode_cudalucas);
  visit_program(ll_files({named("ll-"), folder_}), decode_prpll);
  return faults;
}

void PeerFiles::write_cudalucas(const LlState& state, std::uint32_t fft_length) const {
  replace_own_file(named("c"), encode_cudalucas(state, fft_length));
}

void PeerFiles::write_prpll(const LlState& state, std::uint32_t worker) const {
  if (state.iteration == 0) return;  // AutoPrimeNet divides by it

  // Not in ll-<p>/, where PRPLL would take a bare header for a damaged file.
  const auto folder = named("lehmer-");
  const auto file = folder / fmt::format("{}-{:09}.ll", exponent_, state.iteration);
  std::error_code ignored;
  create_directory(folder, ignored);
  replace_own_file(file, prpll_header(state));
  for (const fs::path& other : ll_files({folder})) {
    if (other != file) fs::remove(other, ignored);
  }
  // If this log exists and stands still, AutoPrimeNet reports a stall instead of the progress.
  append_synced(folder_ / fmt::format("gpuowl-{}.log", worker),
                fmt::format("lehmer: M{} saved at iteration {}\n", exponent_, state.iteration));
}

void PeerFiles::remove_all() const {
  std::error_code ignored;
  auto files = ll_files({named("ll-"), folder_});
  files.insert(files.end(), {named("t"), named("c"), with_suffix(named("c"), ".new")});
  for (const fs::path& file : files) {
    if (is_regular_file(file, ignored)) fs::remove(file, ignored);
  }
  if (is_directory(named("ll-"), ignored)) fs::remove(named("ll-"), ignored);  // if it is empty

  const auto ours = named("lehmer-");
  for (const auto& entry : fs::directory_iterator(ours, ignored)) {
    if (entry.path().stem().string().starts_with(std::to_string(exponent_) + "-")) {
      fs::remove(entry, ignored);
    }
  }
  if (is_directory(ours, ignored)) fs::remove(ours, ignored);
}

fs::path PeerFiles::named(const std::string& prefix) const {
  return (folder_ / (prefix + std::to_string(exponent_))).lexically_normal();
}

std::vector<fs::path> PeerFiles::ll_files(const std::vector<fs::path>& folders) const {
  const auto prefix = std::to_string(exponent_) + "-";
  std::multimap<std::uint32_t, fs::path, std::greater<>> by_iteration;
  for (const fs::path& folder : folders) {
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(folder, absent)) {
      const auto stem = entry.path().stem().string();
      if (entry.path().extension() != ".ll" || !stem.starts_with(prefix)) continue;
      if (const auto k = parse_number<std::uint32_t>(stem.substr(prefix.size()))) {
        by_iteration.emplace(*k, entry.path().lexically_normal());
      }
    }
  }
  std::vector<fs::path> files;
  for (auto& [iteration, file] : by_iteration) files.push_back(std::move(file));
  return files;
}

void keep_checkpoint(const fs::path& folder, const LlState& state, std::uint32_t fft_length) {
  std::error_code reported_by_the_write;
  create_directories(folder, reported_by_the_write);
  replace_own_file(
      folder / fmt::format("s{}.{}.{}{}", state.exponent(), state.iteration,
                           res64_text(state.res64()), platform::kept_checkpoint_suffix),
      encode_cudalucas(state, fft_length));
}

}  // namespace lehmer
