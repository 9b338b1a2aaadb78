// How long an iteration takes on one model of card, by engine and length. docs/formats.md has the
// text form.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/files.hpp"
#include "engine/engine_kind.hpp"

namespace lehmer {

class TimingTable {
 public:
  explicit TimingTable(std::string card) : card_(std::move(card)) {}

  // Throws FileError.
  static TimingTable parse(std::string_view text);
  [[nodiscard]] std::string to_text() const;

  [[nodiscard]] const std::string& card() const { return card_; }
  [[nodiscard]] std::optional<double> microseconds(EngineKind kind, std::uint32_t fft_length) const;
  void set(EngineKind kind, std::uint32_t fft_length, double microseconds);

  // Where both have a row, `newer` wins.
  void update(const TimingTable& newer);

 private:
  std::string card_;
  // By name, so that the rows of an engine that this build lacks are kept.
  std::map<std::pair<std::string, std::uint32_t>, double> microseconds_;
};

// The table of fft_sizes/.
const TimingTable& reference_timings();

// The tables that were measured on this machine, one file per card. Failures throw FileError, and a
// file that cannot be understood is never overwritten.
class TimingStore {
 public:
  // Without a folder nothing can be added.
  explicit TimingStore(std::optional<fs::path> folder) : folder_(std::move(folder)) {}

  static TimingStore in_user_cache();

  // With no file. Its copies share the tables, and any thread may use them.
  static TimingStore in_memory();

  // Empty if the card has no file.
  [[nodiscard]] TimingTable load(const std::string& card) const;

  // Returns the file, if there is one.
  fs::path add(const TimingTable& measured);

 private:
  struct Memory;

  [[nodiscard]] fs::path file_for(std::string card) const;

  std::optional<fs::path> folder_;
  std::shared_ptr<Memory> memory_;
};

}  // namespace lehmer
