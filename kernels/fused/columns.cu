// The column pass: finishes the inverse transform, carries, and starts the next forward one.
#include <stdexcept>

#include "device/exact_check.cuh"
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
    columns_from_words(LEHMER_GRID_CONSTANT ColumnArguments arguments) {
  constexpr Shape shape = Type::shape;
  Tile<shape>& tile = Tile<shape>::of_block();
  wait_for_previous_kernel();
  transform_around<shape, false, true>(tile, {tile, arguments.twiddles}, [&](unsigned position) {
    InnerPair<shape> pair(tile, position);
    Chains<shape> chains(arguments, position, blockIdx.x, arguments.weights.tile_steps[blockIdx.x]);
    chains.load();
    chains.weigh(pair.x);
    pair.transform_out();
  });
  Transfer<shape>(tile, arguments, blockIdx.x).store();
}

template <Shape S>
LEHMER_DEVICE ColumnNotes fetch_notes(const ColumnArguments& arguments, unsigned index) {
  const Subtrahend subtrahend = arguments.state.audit->two.subtrahend();
  return {arguments.weights.tile_steps[index], subtrahend,
          subtrahend.word % (arguments.row_words * S.positions()), arguments.state.audit->round_off,
          arguments.state.audit->multiplier};
}

template <ColumnJob Job>
LEHMER_DEVICE bool triples(const ColumnNotes& notes) {
  return Job != ColumnJob::iterate && notes.multiplier != 1;
}

// From the tile before. One wait for the carries and the thirds is quicker than two, but would make
// the larger audited kernels spill more.
template <ColumnJob Job, Shape S>
LEHMER_DEVICE void take_carries(Chains<S>& chains, CarryRelay<S>& relay,
                                std::int32_t (&carries)[S.inner], unsigned position,
                                const ColumnNotes& notes, const ColumnArguments& arguments) {
  constexpr bool waits_twice = audits(Job);
  const auto thirds = relay.collect(carries, position, !waits_twice && triples<Job>(notes));
  if (triples<Job>(notes)) {
    chains.absorb_and_triple(carries, waits_twice ? relay.collect_thirds(position) : thirds);
  } else {
    chains.absorb(carries);
    if (Job != ColumnJob::iterate && arguments.spreads_carries) chains.spread();
  }
}

// Takes one block more than there are tiles.
template <class Type, ColumnJob Job>
__global__ void __launch_bounds__(Type::threads, Type::blocks)
    columns(LEHMER_GRID_CONSTANT ColumnArguments arguments) {
  constexpr Shape shape = Type::shape;
  constexpr bool is_audited = audits(Job);
  constexpr bool goes_on = Job != ColumnJob::to_words;
  Audit& audit = *arguments.state.audit;
  Tile<shape>& tile = Tile<shape>::of_block();
  CarryRelay<shape> relay(arguments.relay, audit, tile.ticket);
  const unsigned index = relay.tile_index();
  const Twiddles<shape> twiddles(tile, arguments.twiddles);
  const Transfer<shape> transfer(tile, arguments, index);
  wait_for_previous_kernel();
  transfer.load([&] {
    if (threadIdx.x == shape.threads - 1) tile.notes = fetch_notes<shape>(arguments, index);
    twiddles.fetch(index);
  });

  Rounder<is_audited> rounder;
  Tally tally;
  const auto carry_step = [&](unsigned position) {
    InnerPair<shape> pair(tile, position);
    Chains<shape> chains(arguments, position, index, tile.notes.step);
    pair.transform_in(0, twiddles.inward_inner(0, position));
    pair.transform_in(1, twiddles.inward_inner(1, position));

    std::int32_t carries[shape.inner];
    chains.normalize(pair.x, rounder, carries);
    relay.post(carries, position);
    if (triples<Job>(tile.notes)) relay.post_thirds(chains.triple_last_words(), position);
    if (relay.only_posts()) return;
    take_carries<Job>(chains, relay, carries, position, tile.notes, arguments);
    chains.subtract(tile.notes.subtrahend, tile.notes.word_in_first_rows);
    tally.carries = tally.carries + chains.sum_of_carries();
    if constexpr (is_audited) tally.words = tally.words + chains.sum_of_words();

    if constexpr (goes_on) {
      chains.weigh(pair.x);
      pair.transform_out();
    } else {
      chains.store();
    }
  };
  transform_around<shape, true, goes_on>(tile, twiddles, carry_step, [&] {
    ExactCheck(arguments.state).record<is_audited>(tally, tile.notes.step.check);
  });
  let_next_kernel_start();
  if constexpr (is_audited) {
    record_round_off(&audit.round_off, rounder.worst(), tile.notes.round_off);
  }
  if constexpr (goes_on) {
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
  if (shape != Type::shape) throw std::invalid_argument("the catalogue lacks this shape");
  return {columns_from_words<Type>, columns<Type, ColumnJob::iterate>,
          columns<Type, ColumnJob::iterate_any>, columns<Type, ColumnJob::audit>,
          columns<Type, ColumnJob::to_words>};
}

}  // namespace

ColumnPass<ColumnArguments> column_pass(const Shape& shape) { return find_pass(shape); }

}  // namespace lehmer::kernels::fused
