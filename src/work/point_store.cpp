#include "work/point_store.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/hashes.hpp"
#include "base/text.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

std::string residue_file_start(Exponent exponent) {
  return fmt::format("lehmer-residue 1 {} ", exponent);
}

bool is_work_file(const fs::path& file) {
  const auto name = file.filename().string();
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

PointStore::PointStore(const fs::path& proof_folder, const fs::path& test_folder, Exponent exponent)
    : folder_((proof_folder / fmt::format("M{}.points", exponent)).lexically_normal()),
      prpll_(test_folder, exponent),
      exponent_(exponent) {}

void PointStore::write_point(std::uint32_t iteration, const Residue& residue) const {
  std::error_code ignored;
  fs::remove(point_file(iteration), ignored);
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

ProofPower PointStore::power_at_hand(ProofPower wanted, std::uint32_t iteration) const {
  std::error_code absent;
  const auto is_no_loss = [&](std::uint32_t point) {
    return point > iteration || exists(point_file(point), absent) ||
           exists(prpll_.point_file(point), absent);
  };
  for (ProofPower level = 1; level <= wanted; ++level) {
    if (!exists(folder_ / middle_name(level), absent) &&
        !std::ranges::all_of(proof_points(exponent_, level), is_no_loss)) {
      return level - 1;
    }
  }
  return wanted;
}

void PointStore::remove_level(ProofPower level) const {
  std::error_code ignored;
  for (const auto point : proof_points(exponent_, level)) fs::remove(point_file(point), ignored);
}

void PointStore::write_work(const std::string& name, const NumberedResidue& content) const {
  if (std::error_code reported_by_the_write; create_directories(folder_, reported_by_the_write)) {
    platform::sync_folder_of(folder_);
  }
  replace_own_file(folder_ / name, encode_residue_file(content));
}

std::optional<NumberedResidue> PointStore::read_work(const std::string& name) const {
  try {
    return decode_residue_file(bytes_of(folder_ / name), exponent_);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void PointStore::remove_points() const {
  remove_files_in(folder_, [](const fs::path& file) {
    return parse_number<std::uint32_t>(file.stem().string()).has_value();
  });
}

void PointStore::remove_work() const { remove_files_in(folder_, is_work_file); }

fs::path PointStore::point_file(std::uint32_t iteration) const {
  return folder_ / std::to_string(iteration);
}

std::string PointStore::bytes_of(const fs::path& file) const {
  return read_file(file, max_checkpoint_bytes(exponent_));
}

}  // namespace lehmer
