#include "compat/peer_files.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/files.hpp"
#include "compat/peer_formats.hpp"
#include "compat/prpll_files.hpp"
#include "platform/platform.hpp"

namespace lehmer {

std::int64_t worth_of(const TestState& state) {
  return std::int64_t{state.iteration} - (state.shift == 0 ? state.last_iteration() / 20 : 0);
}

PeerFiles::PeerFiles(fs::path folder, const TestSpec& test)
    : folder_(std::move(folder)), test_(test) {}

PeerSearch PeerFiles::search() const {
  PeerSearch found;
  found.faults = visit_files(1, [&](const fs::path& file, TestState state) {
    if (found.state && worth_of(state) <= worth_of(*found.state)) return;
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
        const auto bytes = read_file(file, max_checkpoint_bytes(test_));
        if (is_marked_as(CudalucasCopy::of_a_prime, bytes)) continue;  // a new test must be its own
        visit(file, decode(bytes, test_));
        ++visited;
      } catch (const Error& cause) {
        faults.push_back(file.string() + ": " + cause.what());
      }
    }
  };
  visit_program({named("c"), with_suffix(named("c"), ".orig"), named("t")}, decode_cudalucas);
  visit_program(ll_files(), decode_prpll);
  return faults;
}

void PeerFiles::write_cudalucas(const TestState& state, FftLength fft_length,
                                CudalucasCopy copy) const {
  const auto file = named("c");
  if (copy == CudalucasCopy::of_progress && own_copy(CudalucasCopy::of_a_prime).is_recognized()) {
    return;  // an alert may yet attach it
  }
  if (own_copy(CudalucasCopy::of_progress).is_stranger() && !own_copy(copy).is_recognized()) {
    if (!as_save(file, decode_cudalucas).is_recognized()) {
      throw FileError(file.string() +
                      " is no checkpoint of this test. Until it is moved away, AutoPrimeNet sees "
                      "no progress");
    }
    const OwnedFile original = as_save(with_suffix(file, ".orig"), decode_cudalucas);
    platform::rename_synced(file,
                            original.is_stranger() ? free_name(original.path()) : original.path());
  }
  replace_own_file(file, encode_cudalucas(state, fft_length, copy));
}

void PeerFiles::withdraw_progress() const {
  own_copy(CudalucasCopy::of_progress).remove();
  const auto original = with_suffix(named("c"), ".orig");
  std::error_code ignored;
  if (!exists(named("c"), ignored) && as_save(original, decode_cudalucas).is_recognized()) {
    fs::rename(original, named("c"), ignored);
  }
}

void PeerFiles::remove_all() const {
  for (const fs::path& file : ll_files()) as_save(file, decode_prpll).remove();
  for (const fs::path& file : {named("t"), with_suffix(named("c"), ".orig"), named("c")}) {
    as_save(file, decode_cudalucas).remove();
  }
  for (const char* prefix : {"ll-", ""}) remove_if_empty(named(prefix));
}

OwnedFile PeerFiles::as_save(const fs::path& file, Decode decode) const {
  return {file, max_checkpoint_bytes(test_),
          [=, test = test_](std::string_view bytes) { return decode(bytes, test).spec() == test; }};
}

OwnedFile PeerFiles::own_copy(CudalucasCopy copy) const {
  return {named("c"), max_checkpoint_bytes(test_),
          [copy](std::string_view bytes) { return is_marked_as(copy, bytes); }};
}

fs::path PeerFiles::named(const std::string& prefix) const {
  return (folder_ / (prefix + std::to_string(test_.exponent))).lexically_normal();
}

std::vector<fs::path> PeerFiles::ll_files() const {
  return numbered_files({named("ll-"), named(""), folder_}, test_.exponent, ".ll");
}

}  // namespace lehmer
