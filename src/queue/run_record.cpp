#include "queue/run_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <tuple>

#include "base/file_lock.hpp"
#include "base/text.hpp"
#include "run/results_file.hpp"

namespace lehmer {
namespace {

constexpr const char* record_start = R"({"lehmer-run":1,)";
constexpr std::int64_t seconds_of_history = 30 * 24 * 60 * 60;
constexpr std::array state_names{"off", "dead", "idle", "working"};

// Past the bytes that stand for exponents and for files.
constexpr std::uint64_t first_slot_byte = 1ULL << 34;

fs::path records_folder(const fs::path& folder) { return folder / "lehmer-runs"; }

// Calls `visit` with the key and the member of each plain field.
template <class Card, class Visit>
void visit_fields(Card& card, Visit visit) {
  visit("host", card.host);
  visit("index", card.index);
  visit("name", card.name);
  visit("pci-bus-id", card.pci_bus_id);
  visit("updated", card.updated);
  visit("exponent", card.exponent);
  visit("us-per-iteration", card.microseconds);
  visit("errors", card.errors);
  visit("recoveries", card.recoveries);
  visit("last-error", card.last_error);
  visit("last-error-time", card.last_error_time);
  visit("next-try", card.next_try);
}

template <class Card, class Visit>
void visit_sensors(Card& card, Visit visit) {
  visit("celsius", card.sensors.celsius);
  visit("watts", card.sensors.watts);
  visit("throttling", card.sensors.throttling);
}

CardStatus card_in(const Json& json) {
  CardStatus card;
  visit_fields(card, [&](const char* key, auto& value) { json.at(key).get_to(value); });
  visit_sensors(card, [&](const char* key, auto& value) {
    if (json.contains(key)) json.at(key).get_to(value.emplace());
  });
  const auto* const name = std::ranges::find(state_names, json.at("state").get<std::string>());
  if (name != state_names.end()) {
    card.state = static_cast<CardStatus::State>(name - state_names.begin());
  }
  for (const Json& row : json.at("history")) {
    card.history.push_back({row.at(0), row.at(1), row.at(2), row.at(3)});
  }
  return card;
}

RunRecord record_in(const fs::path& file, bool is_running) {
  RunRecord record;
  try {
    record = RunRecord::decode(read_file(file, 16 << 20));
  } catch (const std::exception&) {
    record = {};  // it has not been written yet, or is a stranger
  }
  record.is_running = is_running;
  for (CardStatus& card : record.cards) {
    if (!is_running || record.is_finishing) card.next_try = 0;
  }
  if (is_running) return record;
  record.skipped.clear();
  record.is_finishing = false;
  std::erase_if(record.cards, [](const CardStatus& card) {
    return card.updated < std::time(nullptr) - seconds_of_history;
  });
  for (CardStatus& card : record.cards) {
    if (card.state != CardStatus::State::dead) card.state = CardStatus::State::off;
    card.microseconds = card.exponent = 0;
    card.sensors = {};
  }
  return record;
}

// The busiest run that uses the card speaks for it, or else the last that did.
void merge_into(CardStatus& card, CardStatus other) {
  const auto rank = [](const CardStatus& one) {
    return std::pair(std::max(one.state, CardStatus::State::dead), one.updated);
  };
  if (rank(other) > rank(card)) std::swap(card, other);
  card.errors += other.errors;
  card.recoveries += other.recoveries;
  if (other.last_error_time > card.last_error_time) {
    std::tie(card.last_error, card.last_error_time) =
        std::tie(other.last_error, other.last_error_time);
  }
  card.history.insert(card.history.end(), other.history.begin(), other.history.end());
  std::ranges::stable_sort(card.history, {}, &CardStatus::Sample::time);
}

}  // namespace

const char* CardStatus::state_name() const {
  return state_names.at(static_cast<std::size_t>(state));
}

std::string CardStatus::title() const {
  return index == cpu ? "CPU" : fmt::format("GPU {}", index);
}

// Of the two samples that are closest for their age, one stays, with the worst of both.
void CardStatus::add(Sample sample) {
  constexpr std::size_t most_samples = 400;
  std::erase_if(history, [&](const Sample& old) {
    return old.time < sample.time - seconds_of_history || old.time > sample.time;
  });
  history.push_back(sample);
  if (history.size() <= most_samples) return;
  const auto closeness = [&](std::size_t i) {
    return static_cast<double>(history[i + 1].time - history[i - 1].time) /
           static_cast<double>(sample.time - history[i].time + 3600);
  };
  std::size_t best = 1;
  for (std::size_t i = 2; i + 1 < history.size(); ++i) {
    if (closeness(i) < closeness(best)) best = i;
  }
  for (const auto value : {&Sample::microseconds, &Sample::round_off, &Sample::celsius}) {
    history[best + 1].*value = std::max(history[best + 1].*value, history[best].*value);
  }
  history.erase(history.begin() + static_cast<std::ptrdiff_t>(best));
}

RunRecord RunRecord::decode(std::string_view text) {
  if (!text.starts_with(record_start)) throw FileError("it is no record of a run");
  const Json json = parse_shallow(text);
  RunRecord record{.work_files = json.at("work-files"),
                   .skipped = json.at("skipped"),
                   .is_finishing = json.at("finishing")};
  for (const Json& card : json.at("cards")) record.cards.push_back(card_in(card));
  return record;
}

std::string RunRecord::encode() const {
  Json json{{"lehmer-run", 1},
            {"work-files", work_files},
            {"skipped", skipped},
            {"finishing", is_finishing},
            {"cards", Json::array()}};
  for (const CardStatus& card : cards) {
    Json& entry = json["cards"].emplace_back(Json{{"state", card.state_name()}});
    visit_fields(card, [&](const char* key, const auto& value) { entry[key] = value; });
    visit_sensors(card, [&](const char* key, const auto& value) {
      if (value) entry[key] = *value;
    });
    Json& rows = entry["history"] = Json::array();
    for (const auto& [time, pace, round_off, celsius] : card.history) {
      rows.push_back({time, pace, round_off, celsius});
    }
  }
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

RunRecord RunRecord::of_folder(const fs::path& folder) {
  const auto is_held = [&](std::uint32_t slot) {
    return platform::is_byte_locked(folder / anchor_name, first_slot_byte + slot);
  };
  RunRecord all{.is_running = is_held(0)};
  for (const fs::path& file : files_in(records_folder(folder))) {
    const auto slot = parse_number<std::uint32_t>(file.stem().string());
    if (!slot || file.extension() != ".json") continue;
    RunRecord one = record_in(file, is_held(*slot));
    all.is_running |= one.is_running;
    all.is_finishing |= one.is_finishing;
    all.work_files.merge(one.work_files);
    all.skipped.merge(one.skipped);
    for (CardStatus& card : one.cards) {
      const auto known = std::ranges::find_if(
          all.cards, [&](const CardStatus& other) { return other.is_same_card(card); });
      known == all.cards.end() ? all.cards.push_back(std::move(card))
                               : merge_into(*known, std::move(card));
    }
  }
  std::ranges::sort(all.cards, {},
                    [](const CardStatus& card) { return std::tie(card.host, card.index); });
  return all;
}

RunSlot::RunSlot(const fs::path& folder) {
  for (std::uint32_t slot = 0; !lock_; ++slot) {
    lock_ = platform::try_lock_byte(folder / anchor_name, first_slot_byte + slot);
    file_ = (records_folder(folder) / fmt::format("{}.json", slot)).lexically_normal();
  }
}

RunRecord RunSlot::earlier() const { return record_in(file_, false); }

void RunSlot::write(const RunRecord& record, const Warn& warn) const {
  std::error_code reported_by_the_write;
  create_directory(file_.parent_path(), reported_by_the_write);
  OwnedFile(file_, record_start).replace(record.encode(), warn);
}

}  // namespace lehmer
