// One LL test's files in other programs' formats: those that it can resume from, and those that it
// writes for AutoPrimeNet to read.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compat/peer_formats.hpp"
#include "run/checkpoint_store.hpp"

namespace lehmer {

// What a state is worth, in iterations. PrimeNet may not take an LL test without a shift for a
// double check, so such a state counts for a twentieth of the test less.
std::int64_t worth_of(const TestState& state);

// Writes throw FileError.
class PeerFiles {
 public:
  PeerFiles(fs::path folder, const TestSpec& test);

  // Looks at c<p>, t<p>, and <p>-<k>.ll here, in ll-<p>/ and in <p>/. Changes nothing.
  [[nodiscard]] PeerSearch search() const;

  // The sound states of the same files.
  [[nodiscard]] std::vector<TestState> all_states() const;

  // Sets aside the files of this iteration and later ones, and tells `warn` of each.
  void set_aside_from(std::uint32_t iteration, const Warn& warn) const;

  // c<p>, for AutoPrimeNet's --cudalucas mode, once `state` is on the disk in our own format.
  // CUDALucas's own becomes c<p>.orig. A file that is neither is left, and that throws.
  void write_cudalucas(const TestState& state, FftLength fft_length,
                       CudalucasCopy copy = CudalucasCopy::of_progress) const;

  // Removes our c<p>, and puts CUDALucas's back.
  void withdraw_progress() const;

  // Those that are sound saves of this exponent.
  void remove_all() const;

 private:
  using Visit = std::function<void(const fs::path&, TestState)>;

  // Visits the newest `most` sound files of each program, and returns the faults on the way.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::vector<std::string> visit_files(std::size_t most, const Visit& visit) const;

  [[nodiscard]] OwnedFile as_save(const fs::path& file, Decode decode) const;
  [[nodiscard]] OwnedFile own_copy(CudalucasCopy copy) const;

  [[nodiscard]] fs::path named(const std::string& prefix) const;

  [[nodiscard]] std::vector<fs::path> ll_files() const;

  fs::path folder_;
  TestSpec test_;
};

}  // namespace lehmer
