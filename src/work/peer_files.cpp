#include "work/peer_files.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "platform/platform.hpp"
#include "work/checkpoint_store.hpp"
#include "work/peer_formats.hpp"
#include "work/prpll_files.hpp"

namespace lehmer {

namespace fs = std::filesystem;

PeerFiles::PeerFiles(fs::path folder, Exponent exponent)
    : folder_(std::move(folder)), exponent_(exponent) {}

PeerFiles::Search PeerFiles::search() const {
  Search found;
  found.faults = visit_files(1, [&](const fs::path& file, TestState state) {
    if (found.state && state.iteration <= found.state->iteration) return;
    found.state = std::move(state);
    found.file = file;
  });
  return found;
}

std::vector<TestState> PeerFiles::all_states() const {
  constexpr std::size_t most = 4;  // they are held in memory
  std::vector<TestState> states;
  visit_files(most, [&](const fs::path&, TestState state) { states.push_back(std::move(state)); });
  return states;
}

void PeerFiles::set_aside_from(std::uint32_t iteration, const Warn& warn) const {
  visit_files(SIZE_MAX, [&](const fs::path& file, const TestState& state) {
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
  visit_program(ll_files(), decode_prpll);
  return faults;
}

void PeerFiles::write_cudalucas(const TestState& state, std::uint32_t fft_length) const {
  replace_own_file(named("c"), encode_cudalucas(state, fft_length));
}

void PeerFiles::remove_all() const {
  std::error_code ignored;
  remove_prpll_saves(ll_files());
  for (const fs::path& file : {named("t"), named("c"), with_suffix(named("c"), ".new")}) {
    if (is_regular_file(file, ignored)) fs::remove(file, ignored);
  }
  if (is_directory(named("ll-"), ignored)) fs::remove(named("ll-"), ignored);  // if it is empty
}

fs::path PeerFiles::named(const std::string& prefix) const {
  return (folder_ / (prefix + std::to_string(exponent_))).lexically_normal();
}

std::vector<fs::path> PeerFiles::ll_files() const {
  return numbered_files({named("ll-"), folder_}, exponent_, ".ll");
}

void keep_checkpoint(const fs::path& folder, const TestState& state, std::uint32_t fft_length) {
  std::error_code reported_by_the_write;
  create_directories(folder, reported_by_the_write);
  const auto file = folder / fmt::format("s{}.{}.{}", state.exponent(), state.iteration,
                                         res64_text(state.res64()));
  if (state.kind == TestKind::ll) {
    replace_own_file(with_suffix(file, platform::kept_checkpoint_suffix),
                     encode_cudalucas(state, fft_length));
  } else {
    replace_own_file(with_suffix(file, "." + lower_case(kind_name(state.kind)) + ".ckpt"),
                     encode_checkpoint(state));
  }
}

}  // namespace lehmer
