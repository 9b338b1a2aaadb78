#include "app/report_line.hpp"

#include <fmt/format.h>

#include <array>
#include <optional>

#include "base/version.hpp"

namespace lehmer {
namespace {

enum class Days { apart, as_hours };

// [[d:]h:]m:ss
std::string clock_text(double seconds, Days days) {
  const auto s = static_cast<std::int64_t>(seconds);
  if (days == Days::apart && s >= 86400) {
    return fmt::format("{}:{:02}:{:02}:{:02}", s / 86400, s / 3600 % 24, s / 60 % 60, s % 60);
  }
  if (s >= 3600) return fmt::format("{}:{:02}:{:02}", s / 3600, s / 60 % 60, s % 60);
  return fmt::format("{}:{:02}", s / 60, s % 60);
}

std::string date_part(const char* format, const std::tm& time) {
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &time)};
}

std::string program_text() { return fmt::format("{} v{}", program_name, program_version); }

double percent_done(const ReportFacts& facts) {
  return 100.0 * facts.iteration / facts.last_iteration;
}

// For the codes that a digit follows: the value with five decimals.
std::optional<std::string> decimal_field(char code, const ReportFacts& facts) {
  switch (code) {
    case 'x':
      return fmt::format("{:7.5f}", facts.round_off);
    case 'q':
      return fmt::format("{:9.5f}", 1e3 * facts.seconds_per_iteration);
    case 'Q':
      return fmt::format("{:10.5f}", 1 / facts.seconds_per_iteration);
    case 'c':
      return fmt::format("{:10.5f}", facts.seconds_since_report);
    case 'd':
      return fmt::format("{:10.5f}", percent_done(facts));
    default:
      return std::nullopt;
  }
}

std::string plain_field(char code, const ReportFacts& facts) {
  constexpr std::string_view date_codes = "aMDyhmsz";
  constexpr std::array date_formats{"%a", "%b", "%d", "%y", "%H", ":%M", ":%S", "%Z"};
  if (const auto index = date_codes.find(code); index != std::string_view::npos) {
    return date_part(date_formats.at(index), facts.local_time);
  }
  switch (code) {
    case 'p':
      return fmt::format("{:9}", facts.exponent);
    case 'P':
      return fmt::format("{:>10}", "M" + std::to_string(facts.exponent));
    case 'i':
      return fmt::format("{:9}", facts.iteration);
    case 'o':
      return fmt::format("{:9}", facts.shift);
    case 'f':
      return fmt::format("{:5}K", facts.fft_length / 1024);
    case 'F':
      return fmt::format("{:8}", facts.fft_length);
    case 'r':
      return fmt::format("0x{:016x}", facts.res64);
    case 'R':
      return fmt::format("0x{:016X}", facts.res64);
    case 'C':
      return fmt::format("{:>12}", clock_text(facts.seconds_since_report, Days::as_hours));
    case 'T':
      return fmt::format("{:>12}", clock_text(facts.seconds_left, Days::apart));
    case 'N':
      return program_text();
    case '%':
      return "%";
    default:
      return "";
  }
}

std::string expand(std::string_view pattern, const ReportFacts& facts) {
  const auto next = [&] {
    if (pattern.empty()) return '\0';
    const char c = pattern.front();
    pattern.remove_prefix(1);
    return c;
  };
  std::string line;
  while (!pattern.empty()) {
    if (const char c = next(); c != '%') {
      line += c;
      continue;
    }
    const char code = next();
    const auto decimal = decimal_field(code, facts);
    line += decimal ? *decimal : plain_field(code, facts);
    if (!decimal) continue;
    // Decimals are cut off, not rounded; with none left the point goes too.
    if (const char kept = next(); '0' <= kept && kept <= '5') {
      line.resize(line.size() - static_cast<std::size_t>(kept == '0' ? 6 : '5' - kept));
    }
  }
  return line;
}

bool is_classic(const OutputStyle& style) {
  return style.header_interval == 0 || style.line.empty();
}

}  // namespace

std::string report_line(const OutputStyle& style, const ReportFacts& facts) {
  if (!is_classic(style)) return expand(style.line, facts);
  return fmt::format(
      "Iteration {} / {}, 0x{:016x}, {}K, {}, error = {:.5f}, real: {}, {:.4f} ms/iter, ETA: {}, "
      "{:5.2f}%",
      facts.iteration, facts.exponent, facts.res64, facts.fft_length / 1024, program_text(),
      facts.round_off, clock_text(facts.seconds_since_report, Days::as_hours),
      1e3 * facts.seconds_per_iteration, clock_text(facts.seconds_left, Days::as_hours),
      percent_done(facts));
}

bool is_header_due(const OutputStyle& style, std::uint32_t earlier_reports) {
  if (is_classic(style) || style.header.empty() || style.header_interval < 0) return false;
  const auto period = static_cast<std::uint32_t>(style.header_interval - 1);
  return (period == 0 ? earlier_reports : earlier_reports % period) == 0;
}

}  // namespace lehmer
