// The column pass: finishes the inverse transform, carries, and starts the next forward one.
#include "ntt/carry_relay.cuh"
#include "ntt/chain.cuh"

namespace lehmer::kernels::ntt {
namespace {

// Starts a batch: weights integer words and transforms them.
__global__ void __launch_bounds__(resident_threads, 1)
    columns_from_words(const __grid_constant__ Arguments arguments) {
  const ColumnTile tile(arguments);
  std::uint32_t checksum = 0;
  for_each_job(arguments.shape.rows(), [&](unsigned row) {
    Chain chain(arguments, tile, blockIdx.x, row);
    checksum += chain.load();
    chain.weigh();
  });
  record_sum(&arguments.state.audit->words, checksum);
  tile.transform<Direction::forward>();
  tile.store(blockIdx.x);
}

// Takes one block more than there are tiles. ToWords ends a batch, with integer words.
template <bool ToWords>
__global__ void __launch_bounds__(resident_threads, 1)
    columns(const __grid_constant__ Arguments arguments) {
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
  for_each_job(arguments.shape.rows(), [&](unsigned row) {
    Chain chain(arguments, tile, index, row);
    relay.post(row, chain.normalize(largest));
    chain.set_aside();
  });
  // A coefficient wraps around at half the moduli's product, as a word is rounded wrongly at 0.5.
  record_round_off(&audit.round_off, static_cast<float>(largest) * 0x1p-31F, earlier_round_off);

  std::uint32_t checksum = 0;
  for_each_job(relay.only_posts() ? 0 : arguments.shape.rows(), [&](unsigned row) {
    Chain chain(arguments, tile, index, row);
    chain.take_back_with(relay.collect(row));
    chain.subtract(subtrahend);
    if constexpr (ToWords) {
      checksum += chain.store();
    } else {
      chain.weigh();
    }
  });
  relay.record_balance(blockDim.x);
  if constexpr (ToWords) {
    record_sum(arguments.state.checksum_of(arguments.halves), checksum);
  } else {
    relay.pass_on_first_tile();
    if (relay.only_posts()) return;
    tile.transform<Direction::forward>();
    tile.store(index);
  }
}

}  // namespace

ColumnPass<Arguments> column_pass() { return {columns_from_words, columns<false>, columns<true>}; }

}  // namespace lehmer::kernels::ntt
