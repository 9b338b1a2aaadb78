// Turns the course of one test into news of its card.
#pragma once

#include <optional>

#include "app/console.hpp"
#include "run/host.hpp"
#include "run/live_progress.hpp"

namespace lehmer {

class CardReporter {
 public:
  // Unless `counts_squarings`, the pace is that of steps which only measure progress.
  CardReporter(Console& console, Exponent exponent, bool counts_squarings)
      : console_(console), exponent_(exponent), counts_squarings_(counts_squarings) {}

  void started(const Gpu* gpu) {
    card_ = CardNews::of(What::working, gpu);
    card_->exponent = exponent_;
    since_pace_.reset();
    tell(What::working);
  }

  void advanced(const LiveProgress& progress) {
    if (failed_by_ && progress.iteration > *failed_by_) finished();
    if (!card_ || (since_pace_ && since_pace_->seconds() < 0.5)) return;
    if (!since_pace_) tell(What::proven);
    since_pace_.emplace();
    card_->microseconds = counts_squarings_ ? 1e6 * progress.seconds_per_iteration : 0;
    tell(What::working);
    card_->round_off = 0;
  }

  void reported(double round_off) {
    if (card_) card_->round_off = std::max(card_->round_off, round_off);
  }

  void rolled_back(const Rollback& rollback) {
    failed_by_ = rollback.failed_by_iteration;
    tell(What::setback, fmt::format("M{}: {}", exponent_, rollback.cause));
  }

  void finished() {
    if (std::exchange(failed_by_, std::nullopt)) tell(What::recovered);
  }

  void left() { tell(What::idle); }

 private:
  using What = CardNews::What;

  // A stored state that is found wrong before the start is no card's fault.
  void tell(What what, std::string cause = "") {
    if (!card_) return;
    CardNews news = *card_;
    news.what = what;
    news.cause = std::move(cause);
    console_.tell(std::move(news));
  }

  Console& console_;
  Exponent exponent_;
  bool counts_squarings_;
  std::optional<CardNews> card_;
  std::optional<Stopwatch> since_pace_;
  std::optional<std::uint32_t> failed_by_;
};

}  // namespace lehmer
