// Text files that people edit: the work file, the ini file, a list of FFT lengths.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/files.hpp"

namespace lehmer {

inline constexpr std::string_view utf8_bom = "\xEF\xBB\xBF";

// Both throw a FileError that names the cause if the file is too large, has more than 250,000
// lines, or is not 8-bit text.
void check_user_text(const fs::path& path, std::string_view text, std::size_t max_mib);
std::string read_user_text(const fs::path& path, std::size_t max_mib);

// Takes a line off the front of `text`, with its LF, CRLF or CR.
std::string_view take_text_line(std::string_view& text);

// What a reader sees of a line: every kind of blank becomes a space, and the line end and invisible
// marks go. Throws a UsageError if it is not UTF-8.
std::string visible_text(std::string_view line);

// The same for a line that holds no names, with plain signs for typographic dashes and quotes.
std::string plain_text(std::string_view line);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

// For a message: in quotes, cut short, and with every byte outside printable ASCII as \xNN.
std::string in_quotes(std::string_view text);

// With four digits left of each assignment ID: whoever has one can report under it.
std::string with_ids_masked(std::string text);

// For a terminal or a log: one line of limited length, with the bytes of control characters, and
// those that are not UTF-8, as \xNN.
std::string printable(std::string_view text);

}  // namespace lehmer
