// --status --html. The plots are inline SVG.
#include <algorithm>
#include <span>

#include "app/commands.hpp"
#include "app/status_views.hpp"
#include "base/user_text.hpp"

namespace lehmer {
namespace {

constexpr const char* page_start = R"(<!DOCTYPE html>
<!-- The status of lehmer, which writes this file. -->
<html lang="en"><head><meta charset="utf-8"><title>lehmer</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="refresh" content="15"><link rel="icon" href="data:,">
<style>
:root { color-scheme: light dark; --faint: #8885; --line: #2b7bd6; --bad: #d63a2b; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 66em; margin: 1.5em auto; padding: 0 1em; }
h2 { margin: 1.4em 0 .4em; font-size: 1.15em; }
table { border-collapse: collapse; display: block; overflow-x: auto; }
th, td { padding: .2em 1.2em .2em 0; text-align: left; border-bottom: 1px solid var(--faint); }
td { font-variant-numeric: tabular-nums; }
.bad { color: var(--bad); }
.plots { display: flex; flex-wrap: wrap; gap: 1em; margin-top: .8em; }
figure { margin: 0; flex: 1 1 18em; }
svg text { fill: currentColor; font-size: 10px; }
svg rect { fill: none; stroke: var(--faint); }
svg path { fill: none; stroke: var(--line); stroke-width: 2; stroke-linecap: round; }
</style></head><body><h1>lehmer</h1>
)";

// A page that nobody writes any more must not pass for news.
constexpr const char* page_end = R"(<script>
const stamp = document.getElementById("written");
const minutes = Math.floor((Date.now() / 1000 - stamp.dataset.time) / 60);
if (minutes >= 5) {
  stamp.className = "bad";
  stamp.append(` That was ${minutes} minutes ago.`);
}
</script></body></html>
)";

std::string html(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    safe += is_markup ? fmt::format("&#{};", int{c}) : std::string{c};
  }
  return safe;
}

std::string html_paragraph(const std::string& text, bool is_bad) {
  if (text.empty()) return "";
  return fmt::format("<p{}>{}</p>\n", is_bad ? " class=\"bad\"" : "", html(with_ids_masked(text)));
}

// The cells are HTML.
std::string html_table(const std::vector<std::string>& heads,
                       const std::vector<std::vector<std::string>>& rows) {
  auto text = fmt::format("<table><tr><th>{}</th></tr>\n", fmt::join(heads, "</th><th>"));
  for (const auto& row : rows) {
    text += fmt::format("<tr><td>{}</td></tr>\n", fmt::join(row, "</td><td>"));
  }
  return text + "</table>\n";
}

using Sample = CardStatus::Sample;

// A line breaks where the card did no such work. A round-off is known only after each report.
std::string plot(std::string_view title, std::span<const Sample> history, double Sample::*value) {
  std::vector<Sample> known;
  std::ranges::copy_if(history, std::back_inserter(known),
                       [&](const Sample& sample) { return sample.*value > 0; });
  auto text = fmt::format("<figure><figcaption>{}</figcaption>", title);
  if (known.empty()) return text + "<p>No readings.</p></figure>\n";
  const auto [least, most] = std::ranges::minmax(known, {}, value);
  const double low = 0.95 * (least.*value);
  const double high = 1.05 * (most.*value);
  const int decimals = high >= 1000 ? 0 : high >= 1 ? 1 : 4;
  const std::int64_t start = history.front().time;
  const auto seconds = static_cast<double>(std::max<std::int64_t>(history.back().time - start, 1));
  std::string path;
  bool is_joined = false;
  for (const Sample& sample : history) {
    if (sample.*value > 0) {
      path += fmt::format("{}{:.1f} {:.1f}h0", is_joined ? 'L' : 'M',
                          48 + 268 * static_cast<double>(sample.time - start) / seconds,
                          106 - 100 * (sample.*value - low) / (high - low));
    }
    is_joined =
        sample.*value > 0 || (is_joined && value == &Sample::round_off && sample.microseconds > 0);
  }
  return text + fmt::format(R"(<svg viewBox="0 0 320 124" role="img" aria-label="{}">)"
                            R"(<rect x="48" y="6" width="268" height="100"/><path d="{}"/>)"
                            R"(<text x="44" y="14" text-anchor="end">{:.{}f}</text>)"
                            R"(<text x="44" y="106" text-anchor="end">{:.{}f}</text>)"
                            R"(<text x="48" y="120">{}</text>)"
                            R"(<text x="316" y="120" text-anchor="end">{}</text></svg></figure>)"
                            "\n",
                            title, path, high, decimals, low, decimals, local_time_text(start),
                            local_time_text(history.back().time));
}

std::string card_section(const CardStatus& card, std::int64_t now) {
  const bool is_dead = card.state == CardStatus::State::dead;
  const auto& [celsius, watts, throttling] = card.sensors;
  const auto causes = throttling_text(card.sensors);
  return fmt::format("<section><h2>{}</h2>\n", html(card_label(card))) +
         html_table(
             {"State", "Test", "Speed", "Temperature", "Power", "Throttling", "Errors",
              "Recoveries"},
             {{is_dead ? "<b class=\"bad\">dead</b>" : card.state_name(),
               card.exponent != 0 ? fmt::format("M{}", card.exponent) : "-",
               card.microseconds != 0 ? fmt::format("{:.1f} &micro;s", card.microseconds) : "-",
               celsius ? fmt::format("{:.0f} &deg;C", *celsius) : "-",
               watts ? fmt::format("{:.0f} W", *watts) : "-",
               !throttling      ? "-"
               : causes.empty() ? "none"
                                : html(causes),
               std::to_string(card.errors), std::to_string(card.recoveries)}}) +
         html_paragraph(trouble_text(card, now), is_dead) + "<div class=\"plots\">" +
         plot("Speed, in &micro;s an iteration", card.history, &Sample::microseconds) +
         plot("Round-off", card.history, &Sample::round_off) +
         plot("Temperature, in &deg;C", card.history, &Sample::celsius) + "</div></section>\n";
}

std::string test_section(std::string_view title, std::span<const TestStatus> tests) {
  constexpr std::size_t most_rows = 200;
  if (tests.empty()) return "";
  std::vector<std::vector<std::string>> rows;
  for (const TestStatus& test : tests.first(std::min(tests.size(), most_rows))) {
    rows.push_back(
        {std::to_string(test.spec.exponent), std::string(test.spec.kind->name), test.state(),
         fmt::format("<progress value=\"{:.4f}\"></progress> {:.2f}%", test.fraction_done(),
                     100 * test.fraction_done()),
         test.seconds_left ? duration_text(*test.seconds_left) : "-", html(test.device)});
  }
  const auto rest = tests.size() - rows.size();
  return fmt::format("<h2>{}</h2>\n", title) +
         html_table({"Exponent", "Test", "State", "Done", "Ends in", "On"}, rows) +
         html_paragraph(rest != 0 ? fmt::format("And {} more.", rest) : "", false);
}

std::string result_section(const std::vector<LastResult>& results) {
  if (results.empty()) return "";
  std::vector<std::vector<std::string>> rows;
  for (const auto& [time, exponent, worktype, status, detail] : results) {
    // A whole residue would let anybody fake its double check.
    const auto shown = status == "F" || detail.empty() ? detail : detail.substr(0, 8) + "...";
    rows.insert(rows.begin(),
                {std::to_string(exponent), html(worktype), html(status), html(time), html(shown)});
  }
  return "<h2>Last results</h2>\n" +
         html_table({"Exponent", "Work", "Status", "Time, UTC", "Residue or factors"}, rows);
}

}  // namespace

std::string status_page(const FolderStatus& status) {
  auto page = page_start + fmt::format("<p id=\"written\" data-time=\"{}\">As of {}.</p>\n",
                                       status.time, local_time_text(status.time));
  page += html_paragraph(total_text(status), false);
  page +=
      html_paragraph(status.runs.is_running ? "" : "No lehmer is running in this folder.", true);
  page += html_paragraph(request_text(status), true);
  for (const ForeignLock& lock : status.locks) page += html_paragraph(lock_text(lock), true);
  for (const auto& notice : status.notices) page += html_paragraph(notice, true);
  for (const auto& warning : status.warnings) page += html_paragraph(warning, true);
  for (const auto& one : status.leftovers) page += html_paragraph(leftover_text(one), false);
  page += test_section("The queue", status.queued) + test_section("Other tests", status.others);
  for (const CardStatus& card : status.runs.cards) page += card_section(card, status.time);
  return page + result_section(status.results) + page_end;
}

}  // namespace lehmer
