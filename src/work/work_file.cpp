#include "work/work_file.hpp"

#include <array>
#include <utility>

#include "base/errors.hpp"
#include "base/files.hpp"
#include "base/user_text.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

namespace fs = std::filesystem;

// With a line end after the last line, of the kind that the text has already.
std::string closed(std::string_view text) {
  std::string result(text);
  if (text.empty() || text.ends_with('\n') || text.ends_with('\r')) return result;
  return result + (text.find("\r\n") != std::string_view::npos ? "\r\n" : "\n");
}

}  // namespace

WorkFile::WorkFile(fs::path path) : path_(std::move(path)) { load(); }

std::vector<fs::path> WorkFile::add_files_of(const fs::path& path) {
  std::vector<fs::path> files;
  for (const char* extension : {".add", ".add.txt"}) {
    auto file = fs::path(path).replace_extension(extension);
    if (file != path) files.push_back(std::move(file));
  }
  return files;
}

void WorkFile::replace(std::string_view text) {
  const auto target = is_symlink(path_) ? weakly_canonical(path_) : path_;
  std::string late;
  replace_own_file(target, text, [&] { late = let_go(); });
  late += unread_text();
  if (!late.empty()) append_synced(target, late);
  load();
}

void WorkFile::absorb(WorkFile& other) {
  // Its lines would be taken in again after they are done.
  if (platform::is_held_by_writer(other.path_)) throw FileError("a program is still writing it");
  append_lines(other.text_);
  append_lines(other.let_go());
  if (std::error_code error; !fs::remove(other.path_, error) && error) {
    throw FileError("cannot remove " + other.path_.string() + ": " + error.message());
  }
  platform::sync_folder_of(other.path_);
  absorb_late_lines(other);
}

void WorkFile::append_lines(std::string_view lines) {
  if (lines.starts_with(utf8_bom)) lines.remove_prefix(utf8_bom.size());
  const auto addition = closed(lines);
  // They are there already if a crash came between appending them and deleting their file.
  if (addition.empty() || text_ == addition || text_.ends_with("\n" + addition)) return;
  const auto text = closed(text_) + addition;
  check_user_text(path_.string() + ", with the added lines,", text, max_mib);
  replace(text);
}

void WorkFile::load() {
  text_.clear();
  stream_.close();
  if (!exists(path_)) return;
  if (is_regular_file(path_)) stream_.open(path_, std::ios::binary);
  if (!stream_.is_open()) {
    throw FileError("cannot read " + path_.string() + ": it is not a file, or may not be read");
  }
  text_ = unread_text();
  check_user_text(path_, text_, max_mib);
}

std::string WorkFile::let_go() {
  if (platform::can_replace_open_file) return "";
  auto late = unread_text();
  stream_.close();
  return late;
}

std::string WorkFile::unread_text() {
  std::string text;
  std::array<char, 1 << 16> block{};
  stream_.clear();
  stream_.seekg(stream_.tellg());  // some C libraries remember the end until a seek
  while (stream_.is_open() && stream_ && text.size() <= max_mib << 20) {
    stream_.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(stream_.gcount()));
  }
  if (stream_.bad()) throw FileError("cannot read " + path_.string());
  return text;
}

}  // namespace lehmer
