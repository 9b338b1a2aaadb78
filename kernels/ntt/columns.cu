// The column pass: finishes the inverse transform, carries, and starts the next forward one.
#include "device/exact_check.cuh"
#include "ntt/carry_relay.cuh"
#include "ntt/column_tile.cuh"
#include "ntt/column_transfer.cuh"
#include "ntt/tile_chains.cuh"

namespace lehmer::kernels::ntt {
namespace {

LEHMER_DEVICE Share share_of(const Arguments& arguments, unsigned stage) {
  return arguments.stages.shares[stage * blockDim.x + threadIdx.x];
}

LEHMER_DEVICE CellGroups cells_of(const Arguments& arguments) {
  return load_now(arguments.stages.cells[threadIdx.x]);
}

// From stage `number`, in which this thread has `next`, to the store. It stops at the carries if
// carry() returns false.
template <unsigned Odd, class Carry>
LEHMER_DEVICE void run_stages(const Arguments& arguments, unsigned tile_index, unsigned number,
                              Share next, const Carry& carry) {
  using Kind = ColumnStage::Kind;
  LEHMER_NO_UNROLL
  for (;; ++number) {
    const ColumnStage& stage = arguments.stages.list[number];
    if (stage.waits_for_block != 0) {
      __syncthreads();
      TilePoints(arguments.places).expose();
    } else {
      __syncwarp();
    }
    const Share share = next;
    next = share_of(arguments, number + 1);
    if (stage.kind == Kind::along_bands) {
      ColumnTile(arguments, stage).along_bands(share);
    } else if (Odd != 1 && stage.kind == Kind::across_bands) {
      ColumnTile(arguments, stage).across_bands<Odd>();
    } else if (stage.kind == Kind::carry) {
      if (!carry()) return;
    } else {
      return ColumnTransfer(arguments, tile_index).store(cells_of(arguments));
    }
  }
}

// Starts a batch: weights integer words and transforms them.
__global__ void __launch_bounds__(resident_threads, 1)
    columns_from_words(LEHMER_GRID_CONSTANT Arguments arguments) {
  run_stages<any_odd>(arguments, blockIdx.x, arguments.stages.carry, {}, [&] {
    TileChains<any_odd>(arguments, blockIdx.x).for_each<false>([](auto& chain) {
      chain.load();
      chain.weigh(chain.all());
    });
    return true;
  });
}

// A block posts all its carries before it waits for any.
template <ColumnJob Job, bool HasLongWords, unsigned Odd>
LEHMER_DEVICE void carry(const Arguments& arguments, const TileChains<Odd>& chains, Subtrahend two,
                         const CarryRelay& relay) {
  using Words = Chain<Odd, HasLongWords>;
  constexpr bool is_audited = audits(Job);
  Audit& audit = *arguments.state.audit;
  const PhaseAndWeight origin = load_constant(arguments.tile_checks + relay.tile_index());
  TileSum carries;
  TileSum words;
  const auto finish = [&](const Words& chain, typename Words::Span span) {
    if constexpr (is_audited) chain.add_words_to(words, span, origin.phase);
    if constexpr (Job == ColumnJob::to_words) {
      chain.store(span);
    } else {
      chain.weigh(span);
    }
  };

  const bool triples = Job != ColumnJob::iterate && audit.multiplier != 1;
  const TileSubtrahend subtrahend(arguments.shape, relay.tile_index(), two);
  std::uint32_t largest = 0;
  CarryRelay::Outbox outbox(relay);
  chains.template for_each<HasLongWords>([&](Words& chain) {
    outbox.post([&] {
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

  CarryRelay::Inbox inbox(relay);
  chains.template for_each<HasLongWords>([&](Words& chain) {
    chain.take_back_with(inbox.collect(chain.has_successor()));
    chain.add_carries_to(carries, origin.phase);
    finish(chain, Words::waiting());
  });
  ExactCheck(arguments.state).record<is_audited>({carries.total(), words.total()}, origin.weight);
}

// Takes one block more than there are tiles.
template <ColumnJob Job, unsigned Odd = any_odd>
__global__ void __launch_bounds__(resident_threads, 1)
    columns(LEHMER_GRID_CONSTANT Arguments arguments) {
  const CellGroups to_load = cells_of(arguments);
  const Share to_transform = share_of(arguments, 1);
  const Subtrahend subtrahend = arguments.state.audit->two.subtrahend();
  // The ticket passes through the tile's memory, so that the longest columns fit 48 KiB.
  CarryRelay relay(arguments, *static_cast<std::uint32_t*>(dynamic_shared_memory()));
  __syncthreads();
  ColumnTransfer(arguments, relay.tile_index()).load(to_load);
  finish_copies();
  run_stages<Odd>(arguments, relay.tile_index(), 1, to_transform, [&] {
    const TileChains<Odd> chains(arguments, relay.tile_index());
    if (Job == ColumnJob::iterate || has_long_words(arguments.state.grid)) {
      carry<Job, true>(arguments, chains, subtrahend, relay);
    } else {
      carry<Job, false>(arguments, chains, subtrahend, relay);
    }
    if (Job != ColumnJob::to_words) relay.pass_on_first_tile();
    return Job != ColumnJob::to_words && !relay.only_posts();
  });
}

template <unsigned Odd, unsigned... Others>
auto iterate_for(unsigned odd) -> void (*)(Arguments) {
  if constexpr (sizeof...(Others) != 0) {
    if (odd != Odd) return iterate_for<Others...>(odd);
  }
  return columns<ColumnJob::iterate, Odd>;
}

}  // namespace

// A launch fetches the first 64 KiB of a kernel's code, and the instruction cache holds 128 KiB.
// The rest comes from device memory, at a sixth of the speed. So the kernel of most iterations has
// only the code for its own odd factor, and for long words.
ColumnPass<Arguments> column_pass(const Shape& shape, const WordGrid& grid) {
  const auto iterate_any = columns<ColumnJob::iterate_any>;
  return {columns_from_words,
          has_long_words(grid) ? iterate_for<1, 3, 7, 9, 21>(shape.odd) : iterate_any, iterate_any,
          columns<ColumnJob::audit>, columns<ColumnJob::to_words>};
}

}  // namespace lehmer::kernels::ntt
