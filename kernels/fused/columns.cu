// The column pass: finishes the inverse transform, carries, and starts the next forward one.
#include "fused/carry_relay.cuh"
#include "fused/catalogue.hpp"
#include "fused/chains.cuh"
#include "fused/stages.cuh"
#include "fused/transfer.cuh"

namespace lehmer::kernels::fused {
namespace {

// Starts a batch: weights integer words and transforms them.
template <class Type>
__global__ void __launch_bounds__(Type::threads)
    columns_from_words(const __grid_constant__ ColumnArguments arguments) {
  constexpr Shape shape = Type::shape;
  Tile<shape>& tile = Tile<shape>::of_block();
  wait_for_previous_kernel();
  std::uint32_t checksum = 0;
  transform_around<shape, false, true>(tile, {tile, arguments.twiddles}, [&](unsigned position) {
    InnerPair<shape> pair(tile, position);
    Chains<shape> chains(arguments, position, blockIdx.x, arguments.weights.tile_steps[blockIdx.x]);
    chains.load();
    checksum += chains.checksum();
    chains.weigh(pair.x);
    pair.transform_out();
  });
  record_sum(&arguments.state.audit->words, checksum);
  Transfer<shape>(tile, arguments, blockIdx.x).store();
}

template <Shape S>
LEHMER_DEVICE ColumnNotes fetch_notes(const ColumnArguments& arguments, unsigned index) {
  const Subtrahend subtrahend = arguments.state.audit->two.subtrahend();
  return {arguments.weights.tile_steps[index], subtrahend,
          subtrahend.word % (arguments.row_words * S.positions()),
          arguments.state.audit->round_off};
}

// Takes one block more than there are tiles. ToWords ends a batch, with integer words.
template <class Type, bool ToWords>
__global__ void __launch_bounds__(Type::threads, Type::blocks)
    columns(const __grid_constant__ ColumnArguments arguments) {
  constexpr Shape shape = Type::shape;
  Tile<shape>& tile = Tile<shape>::of_block();
  CarryRelay<shape> relay(arguments.relay, *arguments.state.audit, tile.ticket);
  const unsigned index = relay.tile_index();
  const Twiddles<shape> twiddles(tile, arguments.twiddles);
  const Transfer<shape> transfer(tile, arguments, index);
  wait_for_previous_kernel();
  transfer.load([&] {
    if (threadIdx.x == shape.threads - 1) tile.notes = fetch_notes<shape>(arguments, index);
    twiddles.fetch(index);
  });

  Rounder rounder;
  std::uint32_t checksum = 0;
  const auto carry_step = [&](unsigned position) {
    InnerPair<shape> pair(tile, position);
    Chains<shape> chains(arguments, position, index, tile.notes.step);
    pair.transform_in(0, twiddles.inward_inner(0, position));
    pair.transform_in(1, twiddles.inward_inner(1, position));

    std::int32_t carries[shape.inner];
    chains.normalize(pair.x, rounder, carries);
    relay.post(carries, position);
    if (relay.only_posts()) return;
    relay.collect(carries, position);
    chains.absorb(carries);
    chains.subtract(tile.notes.subtrahend, tile.notes.word_in_first_rows);

    if constexpr (ToWords) {
      chains.store();
      checksum += chains.checksum();
    } else {
      chains.weigh(pair.x);
      pair.transform_out();
    }
  };
  transform_around<shape, true, !ToWords>(tile, twiddles, carry_step,
                                          [&] { relay.record_balance(shape.threads); });
  let_next_kernel_start();
  record_round_off(&arguments.state.audit->round_off, rounder.worst(), tile.notes.round_off);
  if constexpr (ToWords) {
    record_sum(arguments.state.checksum_of(arguments.words), checksum);
  } else {
    relay.pass_on_first_tile();
    if (!relay.only_posts()) transfer.store();
  }
}

template <std::size_t Index = 0>
ColumnPass<ColumnArguments> find_pass(const Shape& shape) {
  using Type = TypeOf<column_shapes[Index]>;
  if constexpr (Index + 1 < column_shapes.size()) {
    if (shape != Type::shape) return find_pass<Index + 1>(shape);
  }
  return {columns_from_words<Type>, columns<Type, false>, columns<Type, true>};
}

}  // namespace

ColumnPass<ColumnArguments> column_pass(const Shape& shape) { return find_pass(shape); }

}  // namespace lehmer::kernels::fused
