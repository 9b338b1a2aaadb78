#include "queue/work_file.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/hashes.hpp"
#include "base/owned_file.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

struct Rewritten : FileError {
  using FileError::FileError;
};

// With a line end after the last line, of the kind that the text has already.
std::string closed(std::string_view text) {
  std::string result(text);
  if (text.empty() || text.ends_with('\n') || text.ends_with('\r')) return result;
  return result + (text.find("\r\n") != std::string_view::npos ? "\r\n" : "\n");
}

bool may_have_writer(const fs::path& file, double seconds_of_quiet) {
  const auto writers = platform::writers_of(file);
  return writers == platform::Writers::some ||
         (writers == platform::Writers::unknown && age_in_seconds(file) < seconds_of_quiet);
}

// False if the file system has no links.
bool give_second_name(const fs::path& file, const fs::path& name) {
  std::error_code error;
  create_hard_link(file, name, error);
  return !error;
}

}  // namespace

Extent Extent::of(std::string_view bytes) { return {bytes.size(), crc32_of(bytes)}; }

// free_name may put a number after the last dash.
fs::path Extent::named(const fs::path& prefix) const {
  return with_suffix(prefix, fmt::format("{}-{:08x}-", size, crc));
}

std::optional<Extent> Extent::in_name(const fs::path& file, const fs::path& prefix) {
  const auto name = file.filename().string();
  const auto start = prefix.filename().string();
  const auto dash = name.find('-', start.size());
  if (!name.starts_with(start) || dash == std::string::npos) return std::nullopt;
  const auto bytes = parse_number<std::size_t>(name.substr(start.size(), dash - start.size()));
  const auto checksum = parse_number<std::uint32_t>(name.substr(dash + 1, 8), 16);
  if (!bytes || !checksum) return std::nullopt;
  return Extent{*bytes, *checksum};
}

WorkFile::WorkFile(fs::path path) : path_(std::move(path)) { load(); }

std::vector<fs::path> WorkFile::add_files_of(const fs::path& path) {
  std::vector<fs::path> files;
  for (const char* extension : {".add", ".add.txt"}) {
    auto file = fs::path(path).replace_extension(extension);
    if (file != path) files.push_back(std::move(file));
  }
  return files;
}

std::optional<std::uint32_t> WorkFile::worker_number_of(const fs::path& path) {
  constexpr std::string_view start = "worktodo-";
  const auto stem = path.stem().string();
  if (!stem.starts_with(start) || path.extension() != ".txt") return std::nullopt;
  return parse_number<std::uint32_t>(stem.substr(start.size()));
}

fs::path WorkFile::retired_prefix(const fs::path& path) {
  return with_suffix(path, ".lehmer-read-");
}

bool WorkFile::starts_with(Extent extent) const {
  return Extent::of(std::string_view(bytes_).substr(0, extent.size)) == extent;
}

std::string_view WorkFile::lines_after(Extent read) const {
  return text().substr(starts_with(read) ? std::min(read.size, finished_) : 0);
}

// Without links the old file must move away first. Until the new one is in place it counts as
// unread, so that a crash brings all of its lines back. So does one that a writer makes meanwhile.
bool WorkFile::replace(std::string_view text) {
  const auto target = end_of_links(path_);
  const auto prefix = retired_prefix(target);
  const auto retired = free_name(Extent::of(this->text()).named(prefix));
  std::optional<fs::path> moved;
  const auto put_in_place = [&] {
    std::error_code absent;
    if (!exists(target, absent) || read_file(target, finished_) != this->text()) {
      throw Rewritten("");
    }
    const auto temporary = temporary_for(target);
    if (give_second_name(target, retired)) return platform::rename_synced(temporary, target);
    do {
      const auto unread = free_name(Extent{}.named(prefix));
      platform::rename_synced(target, unread);
      if (!moved) moved = unread;
    } while (!platform::rename_if_free(temporary, target));
  };
  try {
    replace_own_file(target, text, put_in_place);
    if (moved) platform::rename_synced(*moved, retired);
  } catch (const Rewritten&) {
    load();
    return false;
  } catch (const FileError&) {
    std::error_code ignored;
    if (equivalent(target, retired, ignored)) fs::remove(retired, ignored);
    throw;
  }
  load();
  return true;
}

bool WorkFile::append(std::string_view lines, const Rights& if_new) {
  if (lines.starts_with(utf8_bom)) lines.remove_prefix(utf8_bom.size());
  const auto addition = closed(lines);
  // They are there already if a crash came between appending them and noting that.
  if (addition.empty() || text() == addition || text().ends_with("\n" + addition)) return true;
  const auto whole = closed(text()) + addition;
  try {
    check_user_text(path_.string() + ", with the added lines,", whole, max_mib);
  } catch (const FileError& cause) {
    throw TooMuchWork(cause.what());
  }
  if (!exists(path_)) append_synced(path_, "", if_new);
  return replace(whole);
}

// Asked before the reading, the lack of a writer shows that nothing was missed; asked after it,
// that nobody has begun a line meanwhile.
void WorkFile::load() {
  constexpr double day = 24 * 60 * 60;
  bytes_.clear();
  finished_ = 0;
  may_grow_ = false;
  if (!exists(path_)) return;
  if (!is_regular_file(path_))
    throw FileError("cannot read " + path_.string() + ": it is not a file");
  may_grow_ = may_have_writer(path_, day);
  const bool was_open = may_grow_ && may_have_writer(path_, seconds_to_finish_a_line);
  bytes_ = read_user_text(path_, max_mib);
  finished_ = bytes_.find_last_of("\r\n") + 1;
  if (has_unfinished_line() && !was_open && !may_have_writer(path_, seconds_to_finish_a_line)) {
    finished_ = bytes_.size();
  }
}

}  // namespace lehmer
