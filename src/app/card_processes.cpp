#include "app/card_processes.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <map>
#include <nlohmann/json.hpp>

#include "app/exit_code.hpp"
#include "diagnostics/diagnostics.hpp"
#include "platform/process.hpp"
#include "queue/workers.hpp"

namespace lehmer {
namespace {

// What the keepers of all the cards share.
class CardTeam {
 public:
  // Each card's process finds the same bad lines, and the same lack of work.
  bool is_echo(const std::string& text, int card) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(said_, [](const auto& one) { return one.second.since.seconds() > 10; });
    return said_.try_emplace(text, Saying{card}).first->second.card != card;
  }

  std::atomic<int> processes = 0;

 private:
  struct Saying {
    int card;
    Stopwatch since{};
  };

  std::mutex mutex_;
  std::map<std::string, Saying> said_;
};

class CardKeeper {
 public:
  CardKeeper(const CardOrder& order, CardTeam& team, const Requests& requests, Console& console)
      : order_(order), team_(team), requests_(requests), console_(console) {}

  void run() {
    constexpr double longest_pause = 900;
    constexpr double seconds_of_a_good_life = 600;
    if (!order_.gpu.name.empty()) console_.tell(CardNews::of(CardNews::What::present, &order_.gpu));
    double pause = 1;
    for (bool is_first = true; may_start(); is_first = false) {
      const Stopwatch life;
      ++team_.processes;
      const ProcessFailure ending = run_process();
      --team_.processes;
      if (platform::stop_requested()) {
        if (ending.code != ExitCode::ok) failure_ = ending;
        return;
      }
      if (life.seconds() > seconds_of_a_good_life) pause = 1;
      if (needs_a_person(ending.code, is_first)) {
        failure_ = ending;
        return report_death(ending.what(), std::nullopt);
      }
      // It has finished as asked, or somebody has stopped it alone.
      const bool is_sound = ending.code == ExitCode::ok;
      if (!is_sound) report_death(ending.what(), pause);
      pause_unless_stopped(is_sound ? 1 : pause, [this] {
        return platform::stop_requested() || requests_.is_finishing();
      });
      if (!is_sound) pause = std::min(2 * pause, longest_pause);
    }
  }

  // A later process gets those that change a setting.
  void pass_on(char key) {
    const std::scoped_lock lock(mutex_);
    unsent_ += key;
    if (key != 'f' && key != 'F') keys_ += key;
  }

  [[nodiscard]] const std::optional<ProcessFailure>& failure() const { return failure_; }

 private:
  // A request to finish may be taken back while another card is still at work.
  [[nodiscard]] bool may_start() const {
    while (requests_.is_finishing() && !platform::stop_requested()) {
      if (team_.processes == 0) return false;
      pause_unless_stopped(0.2, platform::stop_requested);
    }
    return !platform::stop_requested();
  }

  // A card that has worked may be away for a while. One that never has was named in error.
  [[nodiscard]] bool needs_a_person(ExitCode code, bool is_first) const {
    return code == ExitCode::usage || code == ExitCode::arithmetic ||
           (code == ExitCode::no_device && is_first && !has_worked_);
  }

  void report_death(const std::string& cause, std::optional<double> pause) {
    const int index = order_.gpu.index;
    console_.tell({.what = order_.gpu.name.empty() ? CardNews::What::missing : CardNews::What::dead,
                   .index = index,
                   .cause = cause,
                   .next_try = pause ? std::time(nullptr) + std::llround(*pause) : 0});
    console_.warn(pause ? fmt::format("GPU {} has failed: {}. A new process starts for it in {}",
                                      index, cause, duration_text(*pause))
                        : fmt::format("GPU {} is given up: {}", index, cause));
  }

  ProcessFailure run_process() {
    last_words_.clear();
    try {
      const std::scoped_lock lock(mutex_);
      process_ = platform::start_copy(card_process_flag);
      const Json order{order_.gpu.index,   order_.gpu.pci_bus_id, order_.workers,
                       order_.all_workers, order_.finish_stamp,   order_.ini};
      unsent_ = order.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n" + keys_;
    } catch (const std::system_error& cause) {
      return {cause_of(cause), ExitCode::internal};
    }
    const int code = follow_process();
    process_.reset();
    if (last_words_.empty())
      last_words_ = fmt::format("its process has ended with the code {}", code);
    const bool is_ours = code <= static_cast<int>(ExitCode::invalid_proof);
    return {last_words_, is_ours ? static_cast<ExitCode>(code) : ExitCode::restart};
  }

  void feed_process() {
    const std::scoped_lock lock(mutex_);
    if (!unsent_.empty()) unsent_.erase(0, process_->write(unsent_.substr(0, 4096)));
    if (unsent_.empty() && platform::stop_requested()) process_->close_input();
  }

  // A process whose card has hung may never get out of the driver.
  int follow_process() {
    constexpr double seconds_to_end = 10;
    std::string unread;
    std::optional<int> code;
    for (Stopwatch silence; last_words_.empty() || silence.seconds() < seconds_to_end;) {
      feed_process();
      const auto bytes = process_->read(std::chrono::milliseconds(code ? 0 : 50));
      if (bytes.empty() && code) return *code;
      if (bytes.empty()) {
        code = process_->exit_code();
        continue;
      }
      silence = {};
      unread += bytes;
      for (auto end = unread.find('\n'); end != std::string::npos; end = unread.find('\n')) {
        Message::decode(unread.substr(0, end), [this](Message& message) { relay(message); });
        unread.erase(0, end + 1);
      }
    }
    process_->kill();
    return static_cast<int>(ExitCode::restart);
  }

  void relay(Message& message) {
    if (message.form == Message::Form::error) {
      last_words_ = message.event.text;
      return;
    }
    const Event& event = message.event;
    const bool is_remark = message.form == Message::Form::warning || event.kind == "notice";
    if (is_remark && team_.is_echo(event.text, order_.gpu.index)) return;
    CardNews& news = message.news;
    if (news.index != CardStatus::cpu) news.index = order_.gpu.index;
    has_worked_ |= message.form == Message::Form::news && news.what == CardNews::What::proven;
    console_.say(message);
  }

  const CardOrder& order_;
  CardTeam& team_;
  const Requests& requests_;
  Console& console_;
  std::unique_ptr<platform::Process> process_;
  std::mutex mutex_;  // for the next two
  std::string unsent_;
  std::string keys_;
  std::string last_words_;
  bool has_worked_ = false;
  std::optional<ProcessFailure> failure_;
};

}  // namespace

CardOrder CardOrder::receive() {
  std::string line;
  while (const auto byte = platform::next_input_byte()) {
    if (*byte == '\n') break;
    line += *byte;
  }
  try {
    const Json order = Json::parse(line);
    return {{.index = order.at(0), .name = "", .pci_bus_id = order.at(1)},
            order.at(2),
            order.at(3),
            order.at(4),
            order.at(5)};
  } catch (const Json::exception&) {
    throw UsageError(fmt::format("{} is only for lehmer's own use", card_process_flag));
  }
}

Gpu CardOrder::proven_card(const Supervision& supervision) const {
  auto gpus = list_gpus_within(supervision);
  const auto count = gpus.size();
  // Parts of one card share an ID.
  std::erase_if(gpus, [&](const Gpu& one) { return one.pci_bus_id != gpu.pci_bus_id; });
  if (gpus.empty()) {
    throw DeviceUnavailable(
        gpu.pci_bus_id.empty()
            ? fmt::format("this machine has {}, numbered from 0; -info lists them", count)
            : fmt::format("the driver no longer lists the card at PCI {}", gpu.pci_bus_id));
  }
  const auto same = std::ranges::find(gpus, gpu.index, &Gpu::index);
  Gpu card = same != gpus.end() ? *same : gpus.front();
  const auto memory = supervised_memory(card, 1 << 16, supervision);
  memory->fill(MemoryPattern::random);
  if (memory->sweep(MemoryPattern::random, 0, 1).words != 0) {
    throw DeviceError("its memory does not hold what is written to it");
  }
  return card;
}

void run_card_processes(const std::vector<CardOrder>& orders, RunServices& services,
                        Console& console) {
  CardTeam team;
  const auto keepers = std::make_shared<std::list<CardKeeper>>();  // the keys' thread shares them
  for (const CardOrder& order : orders)
    keepers->emplace_back(order, team, services.requests, console);
  services.listen_for_keys([keepers](char key) {
    for (CardKeeper& keeper : *keepers) keeper.pass_on(key);
  });
  std::vector<std::jthread> threads;
  for (CardKeeper& keeper : *keepers) threads.emplace_back([&keeper] { keeper.run(); });
  threads.clear();
  for (const CardKeeper& keeper : *keepers) {
    if (keeper.failure()) throw ProcessFailure(*keeper.failure());
  }
  if (!platform::stop_requested()) console.notice(finished_as_asked);
}

}  // namespace lehmer
