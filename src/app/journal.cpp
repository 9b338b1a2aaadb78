#include "app/journal.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

#include "app/sensors.hpp"
#include "base/user_text.hpp"

namespace lehmer {

Journal::Journal(const fs::path& folder, const std::optional<fs::path>& work_file,
                 const Requests& requests, Console& console)
    : slot_(folder), requests_(requests), console_(console) {
  if (work_file) has_changed_ = record_.work_files.insert(work_file->string()).second;
  must_write_at_end_ = has_changed_;
  // A run that was killed has left its cards as they were.
  has_changed_ |= !record_.cards.empty();
  thread_ = std::thread([this] { serve(); });
  console_.add_listener(*this);
}

// A run that is over in a moment, and has had no trouble, writes nothing.
Journal::~Journal() {
  console_.remove_listener(*this);
  {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
  }
  closing_.notify_all();
  thread_.join();
  if (must_write_at_end_) write(record_);
}

CardStatus& Journal::entry_of(int index) {
  const CardStatus card{host_, index};
  const auto known = std::ranges::find_if(
      record_.cards, [&](const CardStatus& other) { return other.is_same_card(card); });
  return known != record_.cards.end() ? *known : record_.cards.emplace_back(card);
}

void Journal::hear(const Message& message) {
  using What = CardNews::What;
  if (message.form != Message::Form::news) return;
  CardNews news = message.news;
  const std::scoped_lock lock(mutex_);
  if (news.what == What::skipped) {
    const auto cause = with_ids_masked(news.cause);
    has_changed_ |= std::exchange(record_.skipped[news.exponent], cause) != cause;
    return;
  }
  if (news.what == What::working) has_changed_ |= record_.skipped.erase(news.exponent) != 0;
  if (news.what == What::missing) {
    const auto is_it = [&](const CardStatus& card) {
      return card.is_same_card({host_, news.index});
    };
    if (std::ranges::none_of(record_.cards, is_it)) return;
    news.what = What::dead;
  }
  update_card(news);
}

// True if the news is of a failure or a recovery. Those set the state.
bool Journal::count_trouble(const CardNews& news, CardStatus& card, Activity& activity) {
  using What = CardNews::What;
  using State = CardStatus::State;
  if (news.what == What::setback || news.what == What::dead) {
    // A card that dies of a setback, or is still dead, has had one error.
    if (!std::exchange(activity.is_in_trouble, true) || news.what == What::setback) ++card.errors;
    card.last_error = with_ids_masked(news.cause);
    card.last_error_time = card.updated;
    card.next_try = news.next_try;
    if (news.what == What::dead) card.state = State::dead;
    return true;
  }
  const bool has_computed =
      news.what == What::proven || (news.what == What::working && news.microseconds > 0);
  if (news.what != What::recovered && (card.state != State::dead || !has_computed)) return false;
  if (std::exchange(activity.is_in_trouble, false)) ++card.recoveries;
  card.next_try = 0;
  card.state = State::idle;
  return true;
}

void Journal::update_card(const CardNews& news) {
  using What = CardNews::What;
  using State = CardStatus::State;
  CardStatus& card = entry_of(news.index);
  const auto [place, is_new] = activities_.try_emplace(news.index);
  Activity& activity = place->second;
  if (is_new) {
    activity.is_in_trouble = card.state == State::dead;
    if (!card.history.empty()) card.add({card.updated, 0, 0, 0});  // the plots break here
  }
  const auto before = std::pair(card.state, card.exponent);
  card.updated = std::time(nullptr);
  if (!news.name.empty())
    std::tie(card.name, card.pci_bus_id) = std::tie(news.name, news.pci_bus_id);

  const bool is_about_trouble = count_trouble(news, card, activity);
  const bool is_dead = card.state == State::dead;
  if (news.what == What::working) activity.paces[news.exponent] = news.microseconds;
  if (news.what == What::idle) activity.paces.erase(news.exponent);
  if (news.what == What::dead) activity.paces.clear();
  activity.round_off = std::max(activity.round_off, news.round_off);

  const bool is_working = !is_dead && !activity.paces.empty();
  card.state = is_dead ? State::dead : is_working ? State::working : State::idle;
  card.exponent = is_working ? activity.paces.begin()->first : 0;
  card.microseconds = is_working ? activity.paces.begin()->second : 0;
  if (is_dead) card.sensors = {};
  must_write_at_end_ |= is_about_trouble;
  // The first batches of a test say little about its pace.
  const bool has_new_pace =
      std::abs(card.microseconds - activity.noted_pace) > card.microseconds / 4;
  if (has_new_pace) activity.noted_pace = card.microseconds;
  has_changed_ |=
      is_about_trouble || has_new_pace || before != std::pair(card.state, card.exponent);
}

// Samples are taken often at first, and then twice a minute.
void Journal::serve() {
  const std::chrono::milliseconds tick(500);
  double seconds_between = 1;
  Stopwatch since_samples;
  std::unique_lock lock(mutex_);
  while (!closing_.wait_for(lock, tick, [this] { return is_closed_.load(); })) {
    if (since_samples.seconds() >= seconds_between) {
      since_samples = {};
      seconds_between = std::min(1.5 * seconds_between, 30.0);
      take_samples(lock);
    }
    lock.unlock();  // no worker waits for the disk
    const bool is_finishing = requests_.is_finishing();
    lock.lock();
    has_changed_ |= std::exchange(record_.is_finishing, is_finishing) != is_finishing;
    if (!std::exchange(has_changed_, false)) continue;
    must_write_at_end_ = true;
    const RunRecord record = record_;
    lock.unlock();
    write(record);
    lock.lock();
  }
}

void Journal::take_samples(std::unique_lock<std::mutex>& lock) {
  for (auto& [index, activity] : activities_) {
    const auto sensors = std::make_shared<Sensors>();
    if (const CardStatus& card = entry_of(index);
        !card.pci_bus_id.empty() && card.state != CardStatus::State::dead) {
      const auto read = [sensors, id = card.pci_bus_id] { *sensors = read_sensors(id); };
      lock.unlock();
      const auto outcome =
          sensor_thread_.run(read, {30, 0.25}, [this] { return is_closed_.load(); });
      lock.lock();
      entry_of(index).sensors = outcome == SideThread::Outcome::done ? *sensors : Sensors{};
    }
    CardStatus& card = entry_of(index);
    card.updated = std::time(nullptr);
    card.add({card.updated, std::round(100 * card.microseconds) / 100,
              std::ceil(1e4 * std::exchange(activity.round_off, 0)) / 1e4,
              card.sensors.celsius.value_or(0)});
    has_changed_ = true;
    if (const auto warning = throttle_warning(card, activity); !warning.empty()) {
      lock.unlock();
      console_.warn(warning);
      lock.lock();
    }
  }
}

// At most one a day. A busy card is meant to reach its power limit.
std::string Journal::throttle_warning(const CardStatus& card, Activity& activity) {
  auto causes = card.sensors.throttling.value_or(std::vector<std::string>{});
  std::erase(causes, power_limit);
  auto& since = activity.since_throttle_warning;
  if (causes.empty() || (since && since->seconds() < 24 * 60 * 60)) return "";
  since.emplace();
  return fmt::format("{} is throttled by {}, and so runs slowly; check its cooling and its cables",
                     card.title(), causes.front());
}

void Journal::write(const RunRecord& record) {
  try {
    slot_.write(record, warn_on(console_));
  } catch (const std::exception& cause) {
    if (std::exchange(has_warned_, true)) return;
    console_.warn(fmt::format("--status may show the cards as they were: {}", cause_of(cause)));
  }
}

}  // namespace lehmer
