// What the caller asks of one test.
#pragma once

#include <functional>
#include <optional>

#include "engine/choice/factory.hpp"
#include "run/assignment.hpp"
#include "run/host.hpp"

namespace lehmer {

struct KindWishes;  // kinds/kinds.hpp

// What may change while a test runs.
struct RunControls {
  TestSettings test{};
  std::optional<fs::path> keep_folder{};  // for a copy of every checkpoint

  // Requests, counted so that every test that shares them sees each.
  int length_steps = 0;
  int estimate_resets = 0;
};

// For the result line. An empty name is left out.
struct Author {
  std::string user;
  std::string computer;
};

struct TestPlan {
  enum class Origin { queue, command_line };
  enum class Audience { gimps, user };  // whom the result is for

  Assignment work;
  EngineRequest request;
  const KindWishes& wishes;
  std::function<RunControls()> controls;  // any thread may ask, at any time
  fs::path work_file;
  fs::path results_file;
  std::optional<std::uint32_t> worker_number{};  // AutoPrimeNet's, in its --prpll mode
  FftLength wished_length{};                     // yields to the request, and if it is unsafe
  std::optional<std::uint32_t> shift{};          // random if absent
  Origin origin = Origin::command_line;
  Audience audience = Audience::gimps;
  std::optional<Assignment> related_line{};  // other work in a work file, with the same checkpoints
  std::size_t workers = 1;                   // that share the disk
  std::function<void()> on_gpu_free{};       // called if the last check takes a while
  Author author{};
  std::vector<fs::path> other_results_files{};  // where a copy of its line may have had its result

  // Both are asked before each batch. While the first is true the test waits, saved and without an
  // engine. A sentence from the second stops it, and says why.
  std::function<bool()> is_paused = [] { return false; };
  std::function<std::string()> reason_to_yield = [] { return ""; };
};

}  // namespace lehmer
