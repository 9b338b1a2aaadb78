// Where a test's result and proof go. AutoPrimeNet sends whatever reaches the usual places, so in
// its folder there is a second pair, for what must not be sent.
#pragma once

#include <filesystem>
#include <vector>

#include "app/settings.hpp"
#include "run/results_file.hpp"

namespace lehmer {

struct Outbox {
  std::filesystem::path results_file;
  std::filesystem::path proof_folder;
};

// Whom a result is for.
enum class Audience { gimps, user };

class Outboxes {
 public:
  Outboxes(const Settings& settings, Audience audience, Warn warn);

  // For all but a cofactor that is a probable prime, which AutoPrimeNet would announce as a new
  // Mersenne prime.
  [[nodiscard]] const Outbox& usual() const { return all_.front(); }
  [[nodiscard]] const Outbox& for_result(const Result& result) const;
  [[nodiscard]] const std::vector<Outbox>& all() const { return all_; }

  // Whether the usual one is out of AutoPrimeNet's sight.
  [[nodiscard]] bool is_private() const { return is_private_; }

  // Throws FileError or Interrupted.
  [[nodiscard]] std::vector<RecordedResult> recorded(const TestSpec& test) const;

 private:
  std::vector<Outbox> all_;
  bool is_private_ = false;
  Warn warn_;
};

}  // namespace lehmer
