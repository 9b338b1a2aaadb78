// The column pass: finishes the inverse transform, carries, and starts the next forward one.
#include "device/exact_check.cuh"
#include "ntt/carry_relay.cuh"
#include "ntt/chain.cuh"

namespace lehmer::kernels::ntt {
namespace {

// Starts a batch: weights integer words and transforms them.
__global__ void __launch_bounds__(resident_threads, 1)
    columns_from_words(const __grid_constant__ Arguments arguments) {
  const ColumnTile tile(arguments);
  for_each_job(arguments.shape.rows(), [&](unsigned row) {
    Chain chain(arguments, tile, blockIdx.x, row);
    chain.load();
    chain.weigh();
  });
  tile.transform<Direction::forward>();
  tile.store(blockIdx.x);
}

// Takes one block more than there are tiles.
template <ColumnJob Job>
__global__ void __launch_bounds__(resident_threads, 1)
    columns(const __grid_constant__ Arguments arguments) {
  constexpr bool is_audited = Job != ColumnJob::iterate;
  constexpr bool goes_on = Job != ColumnJob::to_words;
  Audit& audit = *arguments.state.audit;
  const ColumnTile tile(arguments);
  CarryRelay relay(arguments, tile.ticket());
  const unsigned index = relay.tile_index();
  tile.load(index);
  tile.transform<Direction::inverse>();

  // A block posts all its carries before it waits for any.
  const float earlier_round_off = audit.round_off;
  const Subtrahend subtrahend = audit.two.subtrahend();
  std::uint32_t largest = 0;
  Tally tally;
  for_each_job(arguments.shape.rows(), [&](unsigned row) {
    Chain chain(arguments, tile, index, row);
    relay.post(row, chain.normalize(largest));
    chain.set_aside();
    tally.carries = tally.carries + chain.sum_of_carries();
  });
  // A coefficient wraps around at half the moduli's product, as a word is rounded wrongly at 0.5.
  record_round_off(&audit.round_off, static_cast<float>(largest) * 0x1p-31F, earlier_round_off);

  if (relay.only_posts()) {
    if constexpr (goes_on) relay.pass_on_first_tile();
    return;
  }

  for_each_job(arguments.shape.rows(), [&](unsigned row) {
    Chain chain(arguments, tile, index, row);
    chain.take_back_with(relay.collect(row));
    chain.subtract(subtrahend);
    tally.carries = tally.carries + chain.sum_of_carries();
    if constexpr (is_audited) tally.words = tally.words + chain.sum_of_words();
    if constexpr (goes_on) {
      chain.weigh();
    } else {
      chain.store();
    }
  });
  ExactCheck(arguments.state).record<is_audited>(tally, arguments.tile_steps[index].weight);
  if constexpr (goes_on) {
    relay.pass_on_first_tile();
    tile.transform<Direction::forward>();
    tile.store(index);
  }
}

}  // namespace

ColumnPass<Arguments> column_pass() {
  return {columns_from_words, columns<ColumnJob::iterate>, columns<ColumnJob::audit>,
          columns<ColumnJob::to_words>};
}

}  // namespace lehmer::kernels::ntt
