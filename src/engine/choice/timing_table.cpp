#include "engine/choice/timing_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <mutex>
#include <span>

#include "base/embedded.hpp"
#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

constexpr std::string_view magic = "lehmer-timings";
constexpr std::string_view format_version = "1";
constexpr std::size_t max_table_bytes = 1 << 20;

}  // namespace

TimingTable TimingTable::parse(std::string_view text) {
  if (text.size() > max_table_bytes) throw FileError("it is larger than 1 MiB");
  const auto rows = table_rows(text);
  const auto is_header = [&](std::size_t row, std::string_view key) {
    return row < rows.size() && rows[row].size() == 2 && rows[row][0] == key;
  };
  if (!is_header(0, magic)) throw FileError("it is not a timing table");
  if (rows[0][1] != format_version) throw FileError("a newer lehmer wrote it");
  if (!is_header(1, "card")) throw FileError("it names no card");

  TimingTable table{std::string(rows[1][1])};
  for (const auto& fields : std::span(rows).subspan(2)) {
    const auto length = fields.size() == 3 ? parse_number<std::uint32_t>(fields[1]) : std::nullopt;
    const auto time = length ? parse_number<double>(fields[2]) : std::nullopt;
    if (!time || !std::isfinite(*time) || *time <= 0) {
      throw FileError("a row is not an engine, a length and a time");
    }
    table.microseconds_[{std::string(fields[0]), *length}] = *time;
  }
  return table;
}

std::string TimingTable::to_text() const {
  auto text = fmt::format("{}\t{}\ncard\t{}\n# engine\twords\tmicroseconds per iteration\n", magic,
                          format_version, card_);
  for (const auto& [key, time] : microseconds_) {
    text += fmt::format("{}\t{}\t{:.2f}\n", key.first, key.second, time);
  }
  return text;
}

std::optional<double> TimingTable::microseconds(EngineKind kind, std::uint32_t fft_length) const {
  const auto row = microseconds_.find({std::string(engine_name(kind)), fft_length});
  if (row == microseconds_.end()) return std::nullopt;
  return row->second;
}

void TimingTable::set(EngineKind kind, std::uint32_t fft_length, double microseconds) {
  microseconds_[{std::string(engine_name(kind)), fft_length}] = microseconds;
}

void TimingTable::update(const TimingTable& newer) {
  for (const auto& [key, time] : newer.microseconds_) microseconds_[key] = time;
}

const TimingTable& reference_timings() {
  static const auto table = TimingTable::parse(embedded::h100_timings);
  return table;
}

TimingStore TimingStore::in_user_cache() {
  auto folder = platform::user_cache_folder();
  if (folder) *folder /= program_name;
  return TimingStore(folder);
}

struct TimingStore::Memory {
  TimingTable& of(const std::string& card) { return tables.try_emplace(card, card).first->second; }

  std::mutex mutex;
  std::map<std::string, TimingTable> tables;
};

TimingStore TimingStore::in_memory() {
  TimingStore store(std::nullopt);
  store.memory_ = std::make_shared<Memory>();
  return store;
}

TimingTable TimingStore::load(const std::string& card) const {
  if (memory_) {
    const std::scoped_lock lock(memory_->mutex);
    return memory_->of(card);
  }
  TimingTable table(card);
  std::error_code unreachable;
  if (!folder_ || !exists(file_for(card), unreachable)) return table;
  const auto text = read_file(file_for(card), max_table_bytes + 1);
  try {
    table.update(TimingTable::parse(text));
  } catch (const FileError& error) {
    throw FileError(fmt::format("cannot use the timings in {}: {}; delete it to start a new table",
                                file_for(card).string(), error.what()));
  }
  return table;
}

fs::path TimingStore::add(const TimingTable& measured) {
  if (memory_) {
    const std::scoped_lock lock(memory_->mutex);
    memory_->of(measured.card()).update(measured);
    return {};
  }
  if (!folder_) throw FileError("cannot store timings: neither XDG_CACHE_HOME nor HOME is set");
  TimingTable table = load(measured.card());
  table.update(measured);
  std::error_code reported_by_the_write;
  create_directories(*folder_, reported_by_the_write);
  auto file = file_for(measured.card());
  replace_file(file, table.to_text());
  return file;
}

fs::path TimingStore::file_for(std::string card) const {
  std::replace_if(
      card.begin(), card.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return folder_.value() / (card + ".tsv");
}

}  // namespace lehmer
