// The kernels of an engine that makes a row pass and a column pass in each iteration.
#pragma once

#include <cstdint>

namespace lehmer::kernels {

enum class RowJob { square, prepare, multiply };

// The first does only what most tests need: it takes no multiplier and no narrow words. The last
// two audit their iteration: they sum its words, and measure its round-off.
enum class ColumnJob { iterate, iterate_any, audit, to_words };

constexpr bool audits(ColumnJob job) { return job >= ColumnJob::audit; }

template <class Arguments>
struct RowPass {
  void (*square)(Arguments);
  void (*prepare)(Arguments);
  void (*multiply)(Arguments);
};

template <class Arguments>
struct ColumnPass {
  void (*from_words)(Arguments);
  void (*iterate)(Arguments);
  void (*iterate_any)(Arguments);
  void (*audit)(Arguments);
  void (*to_words)(Arguments);
};

// For the TileRing of a column pass. Both words are 0 between launches.
struct Tickets {
  std::uint32_t* next;
  std::uint32_t* first_tile_was_read;
};

}  // namespace lehmer::kernels
