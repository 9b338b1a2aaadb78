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

template <Shape S>
LEHMER_DEVICE void send_out(int line, const Chains<S>& chains, InnerPair<S>& pair) {
  chains.weigh(line, pair.x[line]);
  pair.transform_out(line);
}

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
    send_out(0, chains, pair);
    send_out(1, chains, pair);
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

// The inner stages of both lines at one position, with the carries between them.
template <ColumnJob Job, Shape S>
LEHMER_DEVICE void carry_step(Tile<S>& tile, const ColumnArguments& arguments,
                              const CarryRelay<S>& relay, Rounder<audits(Job)>& rounder,
                              Tally& tally, unsigned position) {
  const Twiddles<S> twiddles(tile, arguments.twiddles);
  InnerPair<S> pair(tile, position);
  Chains<S> chains(arguments, position, relay.tile_index(), tile.notes.step);
  pair.transform_in(0, twiddles.inward_inner(0, position));
  pair.transform_in(1, twiddles.inward_inner(1, position));

  const bool triples = Job != ColumnJob::iterate && tile.notes.multiplier != 1;
  relay.post(triples ? chains.template normalize<true>(pair.x, rounder)
                     : chains.template normalize<false>(pair.x, rounder),
             position, triples);
  if (relay.only_posts()) return;
  chains.subtract(tile.notes.subtrahend, tile.notes.word_in_first_rows);

  // An audited product may be a sum, whose carries are large. Unless the carries spread to the
  // second line, that goes out while they are on their way.
  const bool spreads = audits(Job) || (Job != ColumnJob::iterate && arguments.has_narrow_words);
  if (!spreads) send_out(1, chains, pair);
  const Handover<S> handover = relay.collect(position, triples);
  if (triples) {
    chains.template absorb<true>(handover);
  } else {
    chains.template absorb<false>(handover);
  }
  if (spreads) chains.spread();
  tally.carries = tally.carries + chains.sum_of_carries(triples);
  if constexpr (audits(Job)) tally.words = tally.words + chains.sum_of_words();

  if constexpr (Job == ColumnJob::to_words) {
    chains.store();
  } else {
    if (spreads) send_out(1, chains, pair);
    send_out(0, chains, pair);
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
  const CarryRelay<shape> relay(arguments.relay, audit, tile.ticket);
  const unsigned index = relay.tile_index();
  const Twiddles<shape> twiddles(tile, arguments.twiddles);
  const Transfer<shape> transfer(tile, arguments, index);
  wait_for_previous_kernel();
  transfer.load([&] {
    if (threadIdx.x == shape.threads - 1) tile.notes = fetch_notes<shape>(arguments, index);
    twiddles.fetch(index);
    relay.wait_for_trays();
  });

  Rounder<is_audited> rounder;
  Tally tally;
  transform_around<shape, true, goes_on>(
      tile, twiddles,
      [&](unsigned position) { carry_step<Job>(tile, arguments, relay, rounder, tally, position); },
      [&] { ExactCheck(arguments.state).record<is_audited>(tally, tile.notes.step.check); });
  let_next_kernel_start();
  if constexpr (is_audited) {
    record_round_off(&audit.round_off, rounder.worst(), tile.notes.round_off);
  }
  if constexpr (goes_on) {
    relay.pass_on_first_tile();
    if (!relay.only_posts()) transfer.store();
  } else {
    __syncthreads();
  }
  relay.hand_on_tray();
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
