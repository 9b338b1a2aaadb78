// The column pass: finishes the inverse transform, carries, and starts the next forward one.
#include "device/exact_check.cuh"
#include "ntt/carry_relay.cuh"
#include "ntt/chain.cuh"

namespace lehmer::kernels::ntt {
namespace {

// Starts a batch: weights integer words and transforms them.
__global__ void __launch_bounds__(256, 1)
    columns_from_words(LEHMER_GRID_CONSTANT Arguments arguments) {
  const ColumnTile tile(arguments);
  for_each_job(arguments.shape.rows(), [&](unsigned row) {
    Chain<false> chain(arguments, tile, blockIdx.x, row);
    chain.load();
    chain.weigh({0, chain_words});
  });
  tile.forward_to(blockIdx.x);
}

// A block posts all its carries before it waits for any.
template <ColumnJob Job, bool HasLongWords>
LEHMER_DEVICE void carry(const Arguments& arguments, const ColumnTile& tile, CarryRelay& relay) {
  using Words = Chain<HasLongWords>;
  constexpr bool is_audited = audits(Job);
  Audit& audit = *arguments.state.audit;
  const unsigned index = relay.tile_index();
  Tally tally;
  const auto finish = [&](const Words& chain, typename Words::Span span) {
    if constexpr (is_audited) tally.words = tally.words + chain.sum_of_words(span);
    if constexpr (Job == ColumnJob::to_words) {
      chain.store(span);
    } else {
      chain.weigh(span);
    }
  };

  const Subtrahend subtrahend = audit.two.subtrahend();
  const bool triples = Job != ColumnJob::iterate && audit.multiplier != 1;
  std::uint32_t largest = 0;
  for_each_job(arguments.shape.rows(), [&](unsigned row) {
    relay.post(row, [&] {
      Words chain(arguments, tile, index, row);
      const std::int64_t carry_out = chain.normalize(subtrahend, triples, largest);
      chain.set_aside();
      finish(chain, Words::settled());
      return carry_out;
    });
  });
  // A coefficient wraps around at half the moduli's product, as a word is rounded wrongly at 0.5.
  if constexpr (is_audited) {
    record_round_off(&audit.round_off, static_cast<float>(largest) * 0x1p-31F, audit.round_off);
  }
  if (relay.only_posts()) return;

  std::uint64_t next = relay.peek(threadIdx.x);
  for_each_job(arguments.shape.rows(), [&](unsigned row) {
    const std::uint64_t found = next;
    next = relay.peek(row + blockDim.x);
    Words chain(arguments, tile, index, row);
    tally.carries = tally.carries + chain.take_back_with(relay.collect(row, found));
    finish(chain, Words::waiting());
  });
  ExactCheck(arguments.state).record<is_audited>(tally, arguments.tile_steps[index].weight);
}

// Takes one block more than there are tiles.
template <ColumnJob Job>
__global__ void __launch_bounds__(resident_threads, 1)
    columns(LEHMER_GRID_CONSTANT Arguments arguments) {
  const ColumnTile tile(arguments);
  CarryRelay relay(arguments, ColumnTile::ticket());
  tile.inverse_from(relay.tile_index());
  if (arguments.state.grid.narrow_width >= least_long_width) {
    carry<Job, true>(arguments, tile, relay);
  } else {
    carry<Job, false>(arguments, tile, relay);
  }
  if constexpr (Job != ColumnJob::to_words) {
    relay.pass_on_first_tile();
    if (relay.only_posts()) return;
    tile.forward_to(relay.tile_index());
  }
}

}  // namespace

ColumnPass<Arguments> column_pass() {
  return {columns_from_words, columns<ColumnJob::iterate>, columns<ColumnJob::iterate_any>,
          columns<ColumnJob::audit>, columns<ColumnJob::to_words>};
}

}  // namespace lehmer::kernels::ntt
