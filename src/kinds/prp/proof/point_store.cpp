#include "kinds/prp/proof/point_store.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "base/files.hpp"
#include "base/hashes.hpp"
#include "base/text.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

std::string residue_file_start(Exponent exponent) {
  return fmt::format("lehmer-residue 1 {} ", exponent);
}

bool is_work_file(std::string_view name) {
  return name.starts_with("middle-") || name.starts_with("check-");
}

}  // namespace

std::string encode_residue_file(const NumberedResidue& content) {
  const Exponent exponent = content.residue.exponent();
  std::string bytes = residue_file_start(exponent) + std::to_string(content.number) + "\n";
  bytes.reserve(bytes.size() + Residue::byte_count(exponent) + seal_bytes);
  bytes += content.residue.to_bytes();
  seal(bytes);
  return bytes;
}

NumberedResidue decode_residue_file(std::string_view bytes, Exponent exponent) {
  if (!is_sealed(bytes)) throw DamagedCheckpoint("its checksum is wrong");
  bytes.remove_suffix(seal_bytes);
  const auto start = residue_file_start(exponent);
  const std::size_t size = Residue::byte_count(exponent);
  if (bytes.starts_with(start) && bytes.size() > start.size() + size) {
    const auto line = bytes.substr(start.size(), bytes.size() - start.size() - size);
    const auto number = parse_number<std::uint32_t>(line.substr(0, line.size() - 1));
    if (number && line.ends_with('\n')) {
      return {Residue::from_bytes(exponent, bytes.substr(bytes.size() - size)), *number};
    }
  }
  throw DamagedCheckpoint("it is of another exponent or version");
}

PointStore::PointStore(const fs::path& proof_folder, const fs::path& test_folder, Exponent exponent,
                       Warn warn)
    : folder_(
          (test_folder / proof_folder / fmt::format("M{}.points", exponent)).lexically_normal()),
      prpll_(test_folder, exponent),
      exponent_(exponent),
      warn_(std::move(warn)) {}

void PointStore::create_folder() const {
  std::error_code error;
  if (create_directories(folder_, error)) platform::sync_folder_of(folder_);
  if (error) {
    throw FileError(
        fmt::format("cannot make the proof folder {}: {}", folder_.string(), error.message()));
  }
}

bool PointStore::is_within_reach() const {
  std::error_code absent;
  return is_directory(folder_, absent);
}

std::uint64_t PointStore::bytes_on_disk() const {
  std::uint64_t bytes = 0;
  for (const fs::path& file : files_in(folder_)) {
    std::error_code gone;
    if (const auto size = file_size(file, gone); !gone) bytes += size;
  }
  return bytes;
}

void PointStore::write_point(std::uint32_t iteration, const Residue& residue) const {
  as_residue(point_file(iteration)).remove();
  write_work(std::to_string(iteration), {residue, iteration});
}

Residue PointStore::read_point(std::uint32_t iteration) const {
  fs::path file = point_file(iteration);
  try {
    if (std::error_code absent;
        !exists(file, absent) && exists(prpll_.point_file(iteration), absent)) {
      file = prpll_.point_file(iteration);
      return decode_prpll_point(bytes_of(file), exponent_);
    }
    auto [residue, number] = decode_residue_file(bytes_of(file), exponent_);
    if (number != iteration) throw DamagedCheckpoint("it is of another iteration");
    return std::move(residue);
  } catch (const DamagedCheckpoint& cause) {
    throw CheckpointError(fmt::format("{} is damaged: {}", file.string(), cause.what()));
  } catch (const FileError& cause) {
    throw CheckpointError(cause.what());
  }
}

std::vector<std::uint32_t> PointStore::missing(ProofPower level, std::uint32_t iteration) const {
  if (std::error_code absent; exists(folder_ / middle_name(level), absent)) return {};
  auto points = proof_points(exponent_, level);
  std::erase_if(points, [&](std::uint32_t point) { return point > iteration || has_point(point); });
  return points;
}

ProofPower PointStore::power_at_hand(ProofPower wanted, std::uint32_t iteration) const {
  for (ProofPower level = 1; level <= wanted; ++level) {
    if (!missing(level, iteration).empty()) return level - 1;
  }
  return wanted;
}

// In a small test, a point of one level may be one of a higher level too.
ProofPower PointStore::highest_level() const {
  ProofPower highest = 0;
  std::set<std::uint32_t> seen;
  for (ProofPower level = 1; level <= highest_proof_power(exponent_); ++level) {
    for (const auto point : proof_points(exponent_, level)) {
      if (seen.insert(point).second && has_point(point)) highest = level;
    }
  }
  return highest;
}

void PointStore::remove_level(ProofPower level) const {
  for (const auto point : proof_points(exponent_, level)) as_residue(point_file(point)).remove();
}

void PointStore::write_work(const std::string& name, const NumberedResidue& content) const {
  as_residue(folder_ / name).replace(encode_residue_file(content), warn_);
}

std::optional<NumberedResidue> PointStore::read_work(const std::string& name) const {
  try {
    return decode_residue_file(bytes_of(folder_ / name), exponent_);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void PointStore::remove_points() const { remove_files(is_digits); }

void PointStore::remove_work() const { remove_files(is_work_file); }

void PointStore::remove_files(bool (*is_chosen)(std::string_view)) const {
  for (const fs::path& found : files_in(folder_)) {
    const auto file = without_temporary_suffix(found);
    if (is_chosen(file.filename().string())) as_residue(file).remove();
  }
}

bool PointStore::has_point(std::uint32_t iteration) const {
  std::error_code absent;
  return exists(point_file(iteration), absent) || exists(prpll_.point_file(iteration), absent);
}

OwnedFile PointStore::as_residue(const fs::path& file) const {
  return {file, residue_file_start(exponent_)};
}

fs::path PointStore::point_file(std::uint32_t iteration) const {
  return folder_ / std::to_string(iteration);
}

std::string PointStore::bytes_of(const fs::path& file) const {
  return read_file(file, max_save_bytes(exponent_));
}

}  // namespace lehmer
