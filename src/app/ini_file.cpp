// CUDALucas.ini.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "app/settings.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/user_text.hpp"

namespace lehmer {
namespace {

constexpr std::size_t max_mib = 1;
constexpr auto npos = std::string_view::npos;

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> quotes{
    {{"\"", "\""}, {"'", "'"}, {"\u201C", "\u201D"}, {"\u2018", "\u2019"}, {"\u201E", "\u201C"}}};

bool is_comment(std::string_view text) {
  text = trimmed(text);
  return text.empty() || text.starts_with("//") || text.find_first_of("#;") == 0;
}

// The one reader of what follows a key's '=', whatever the key.
struct ValueText {
  // A name may hold # or ;, so a comment after it needs a blank first.
  explicit ValueText(std::string_view text) : value(text), statement(text) {
    const auto bare = trimmed(text);
    const auto start = bare.empty() ? text.size() : text.find(bare.front());
    for (const auto& [open, close] : quotes) {
      if (!bare.starts_with(open)) continue;
      const auto end = text.find(close, start + open.size());
      is_sound = end != npos && is_comment(text.substr(end + close.size()));
      if (!is_sound) return;
      value = text.substr(start + open.size(), end - start - open.size());
      statement = text.substr(0, end + close.size());
      is_quoted = true;
      return;
    }
    auto end = bare.find_first_of("#;") == 0 ? 0 : text.find_first_of(" \t", start);
    while (end != 0 && end != npos && !is_comment(text.substr(end))) {
      end = text.find_first_of(" \t", text.find_first_not_of(" \t", end));
    }
    value = statement = text.substr(0, end);
  }

  std::string_view value;      // without its quotes
  std::string_view statement;  // all but the comment
  bool is_quoted = false;
  bool is_sound = true;
};

// A value, read as whatever its key needs.
struct Value {
  // No number holds these marks, so here a comment needs no blank.
  [[nodiscard]] std::string_view word() const {
    return trimmed(text.substr(0, std::min(text.find_first_of("#;"), text.find("//"))));
  }

  [[nodiscard]] std::uint32_t count(std::uint32_t least, std::uint32_t most = max_count) const {
    return parse_count(key, word(), least, most);
  }

  [[nodiscard]] int integer() const {
    if (const auto number = parse_number<int>(word())) return *number;
    throw UsageError(fmt::format("{} needs a whole number, not {}", key, in_quotes(word())));
  }

  [[nodiscard]] bool is_on() const {
    const auto lower = lower_case(word());
    if (const auto number = parse_number<int>(lower)) return *number != 0;
    if (lower == "true" || lower == "yes" || lower == "on") return true;
    if (lower == "false" || lower == "no" || lower == "off") return false;
    throw UsageError(fmt::format("{} needs 0 or 1, not {}", key, in_quotes(word())));
  }

  // "a; b" may be a name, or a name and a comment.
  [[nodiscard]] fs::path path() const {
    const auto name = trimmed(text);
    const auto mark = name.find_first_of("#;");
    if (!is_quoted && mark != npos &&
        (mark + 1 == name.size() || name.find_first_of(" \t", mark) != npos)) {
      throw UsageError(
          fmt::format("{} needs a blank before a comment, or quotes round a name with '{}': {}",
                      key, name[mark], in_quotes(name)));
    }
    return path_from(name);
  }

  std::string_view key;
  std::string_view text;
  bool is_quoted;
};

OutputStyle& output_of(Settings& settings) {
  return settings.output ? *settings.output : settings.output.emplace();
}

void set_devices(Settings& settings, Value value) {
  // Nearly every ini file names GPU 0. As the default, that leaves room for a machine without one.
  if (value.word() != "0") settings.devices = Devices::parse(value.key, value.word());
}

void set_error_limit(Settings& settings, Value value) {
  settings.set_error_limit(value.count(0));
  settings.gpu_only.emplace_back(value.key);
}

void set_polite(Settings& settings, Value value) {
  settings.polite = value.is_on();
  if (settings.polite) settings.gpu_only.emplace_back(value.key);
}

void note_meaningless(Settings& settings, Value value) {
  settings.meaningless.emplace_back(value.key);
}

struct Key {
  std::string_view name;
  void (*apply)(Settings&, Value);
};

const std::array<Key, 31> ini_keys{{
    {"WorkFile", [](Settings& s, Value v) { s.work_file = v.path(); }},
    {"ResultsFile", [](Settings& s, Value v) { s.results_file = v.path(); }},
    {"SaveAllCheckpoints", [](Settings& s, Value v) { s.keep_checkpoints = v.is_on(); }},
    {"SaveFolder", [](Settings& s, Value v) { s.keep_folder = v.path(); }},
    {"DeviceNumber", set_devices},
    {"PrintDeviceInfo", [](Settings& s, Value v) { s.print_info = v.is_on(); }},
    {"Interactive", [](Settings& s, Value v) { s.keys = v.is_on(); }},
    {"CheckpointIterations", [](Settings& s, Value v) { s.set_checkpoint_interval(v.count(0)); }},
    {"ReportIterations", [](Settings& s, Value v) { s.test.report_interval = v.count(1); }},
    {"ErrorLimit", set_error_limit},
    {"ErrorReset", [](Settings& s, Value v) { s.error_reset_percent = v.count(0, 100); }},
    {"Paranoid", [](Settings& s, Value v) { s.test.paranoid = v.is_on(); }},
    {"ProofPower", [](Settings& s, Value v) { s.proof.power = v.count(0, max_proof_power); }},
    {"ProofDisk", [](Settings& s, Value v) { s.proof.disk_gb = parse_gigabytes(v.key, v.word()); }},
    {"ProofFolder", [](Settings& s, Value v) { s.proof.folder = v.path(); }},
    {"Stage2Memory",
     [](Settings& s, Value v) { s.pm1.memory_gb = parse_gigabytes(v.key, v.word()); }},
    {"KeepStage1", [](Settings& s, Value v) { s.pm1.keeps_stage_1 = v.is_on(); }},
    {"User", [](Settings& s, Value v) { s.author.user = parse_name(v.key, trimmed(v.text)); }},
    {"Computer",
     [](Settings& s, Value v) { s.author.computer = parse_name(v.key, trimmed(v.text)); }},
    {"Polite", set_polite},
    {"PoliteValue", [](Settings& s, Value v) { s.polite_interval = v.count(0); }},
    {"FFTLength", [](Settings& s, Value v) { s.set_fft_length(v.word()); }},
    {"OutputHInterval", [](Settings& s, Value v) { output_of(s).header_interval = v.integer(); }},
    {"OutputHeader", [](Settings& s, Value v) { output_of(s).header = v.text; }},
    {"OutputString", [](Settings& s, Value v) { output_of(s).line = v.text; }},
    {"ErrorIterations", note_meaningless},
    {"RoundoffTest", note_meaningless},
    {"Sleep", note_meaningless},
    {"SleepValue", note_meaningless},
    {"BigCarry", note_meaningless},
    {"Threads", note_meaningless},
}};

class IniReader {
 public:
  // Returns why the line has no effect, if the user should know.
  std::string read(std::string_view raw) {
    const auto visible = visible_text(without_comment(raw));
    const auto line = trimmed(visible);
    if (is_comment(line) || line.starts_with('[')) return "";
    const auto equals = line.find('=');
    if (equals == npos) return in_quotes(line) + " is not Key=value";

    const auto name = trimmed(line.substr(0, equals));
    const Key* key = find_key(lower_case(name));
    if (key == nullptr) return "there is no setting " + in_quotes(name);
    const ValueText given(line.substr(equals + 1));
    if (!given.is_sound) {
      throw UsageError(fmt::format("{} needs its whole value in one pair of quotes, or none: {}",
                                   key->name, in_quotes(trimmed(given.statement))));
    }
    // A template may start with blanks, unless they are those of "Key = value".
    const auto text = given.is_quoted || name.size() == equals ? given.value : trimmed(given.value);
    if (text.empty()) return "";

    const auto [first, is_new] = values.emplace(key->name, text);
    if (is_new) key->apply(settings, {key->name, text, given.is_quoted});
    return first->second == text ? "" : fmt::format("{} is set further up", key->name);
  }

  Settings settings;
  IniValues values;

 private:
  // It goes before the line is decoded, so that it may be in any encoding.
  static std::string_view without_comment(std::string_view line) {
    if (is_comment(line) || trimmed(line).starts_with('[')) return "";
    const auto equals = line.find('=');
    if (equals == npos) return line;
    return line.substr(0, equals + 1 + ValueText(line.substr(equals + 1)).statement.size());
  }

  static const Key* find_key(const std::string& lower) {
    for (const Key& key : ini_keys) {
      if (lower_case(key.name) == lower) return &key;
    }
    return nullptr;
  }
};

}  // namespace

Settings read_ini_file(const fs::path& file, const Warn& warn) {
  const auto whole = read_user_text(file, max_mib);
  IniReader reader;
  std::string_view text = whole;
  for (int number = 1; !text.empty(); ++number) {
    const auto place = [&] { return fmt::format("{}, line {}: ", file.string(), number); };
    try {
      const auto remark = reader.read(take_text_line(text));
      if (!remark.empty()) warn(place() + remark + "; the line is ignored");
    } catch (const UsageError& cause) {
      throw UsageError(place() + cause.what());
    }
  }
  reader.settings.ini_file = file;
  reader.settings.ini_values = std::make_shared<IniValues>(std::move(reader.values));
  return reader.settings;
}

Settings settings_from(const IniValues& values, const fs::path& file) {
  Settings settings;
  settings.ini_file = file;
  for (const Key& key : ini_keys) {
    const auto value = values.find(std::string(key.name));
    if (value != values.end()) key.apply(settings, {key.name, value->second, true});
  }
  return settings;
}

std::vector<std::string> ini_key_names() {
  std::vector<std::string> names;
  for (const Key& key : ini_keys) {
    if (key.apply != note_meaningless) names.emplace_back(key.name);
  }
  return names;
}

}  // namespace lehmer
