// All that the run and the queue know of a kind of work. Each folder of kinds/ fills one in.
#pragma once

#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace lehmer {

using Json = nlohmann::ordered_json;

struct LineReading;
struct Result;
struct Statement;
class Task;
struct TaskSetup;
struct TestSpec;
struct TestState;

// How far a save has got.
struct Reach {
  std::uint32_t iteration;
  double seconds;
};

struct Kind {
  std::string_view name;         // in lower case, it is part of the checkpoints' names
  std::string_view check;        // the name of its slow check
  bool is_urgent = false;        // its lines go ahead of the others
  bool counts_squarings = true;  // otherwise its iterations only measure progress

  // Its work lines. Messages list the first set of keywords, and "" stands for a bare exponent.
  // `read_line` throws a UsageError with the cause.
  std::vector<std::string_view> keywords;
  std::vector<std::string_view> unlisted_keywords{};
  LineReading (*read_line)(const Statement& statement);

  std::uint32_t (*last_iteration)(const TestSpec& test);
  TestState (*restarted)(const TestState& state);  // the same test at iteration 0

  // Its own part of a state, if it has one. In a checkpoint that is members of the header, and
  // residues after the first. `decode_part` throws DamagedCheckpoint.
  std::size_t part_residues = 0;
  std::string (*encode_part)(const TestState& state, Json& header) = nullptr;
  void (*decode_part)(TestState& state, const Json& header, std::string_view residues) = nullptr;

  // Its results. The member `mark_key` of the line tells one run's from another's.
  std::string_view worktype;
  const char* mark_key;
  void (*describe)(const TestState& finished, Result& result);
  std::string (*verdict_text)(const Result& result);
  std::string_view ending_status{};  // which, of a prelude, leaves nothing of its line to do

  // The furthest of other programs' saves, if it can go on from any. Changes nothing.
  std::optional<Reach> (*peek_at_peers)(const fs::path& folder, const TestSpec& test) = nullptr;

  // Of an urgent kind: whether it has what it needs, and so is worth stopping another test for.
  bool (*is_ready)(const fs::path& folder, const TestSpec& test) = nullptr;

  std::unique_ptr<Task> (*make_task)(const TaskSetup& setup);
};

// kinds/kinds.cpp has both. The first kind is that of a progress file that names none, and the
// keywords are those of work that lehmer knows of and does not run.
std::span<const Kind* const> all_kinds();
std::span<const std::string_view> foreign_keywords();

}  // namespace lehmer
