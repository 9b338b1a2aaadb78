// The column pass: finishes the inverse transform, carries, and starts the next forward one.
#include "device/exact_check.cuh"
#include "ntt/carry_relay.cuh"
#include "ntt/chain.cuh"
#include "ntt/column_tile.cuh"
#include "ntt/column_transfer.cuh"

namespace lehmer::kernels::ntt {
namespace {

LEHMER_DEVICE Share share_of(const Arguments& arguments, unsigned stage) {
  return arguments.stages.shares[stage * blockDim.x + threadIdx.x];
}

// From stage `number`, in which this thread has `share`, to the store. It stops at the carries if
// carry() returns false.
template <unsigned Odd, class Carry>
LEHMER_DEVICE void run_stages(const Arguments& arguments, unsigned tile_index, unsigned number,
                              Share share, const Carry& carry) {
  using Kind = ColumnStage::Kind;
  LEHMER_NO_UNROLL
  for (;; ++number) {
    const ColumnStage& stage = arguments.stages.list[number];
    const Share next = share_of(arguments, number + 1);
    if (stage.waits_for_block != 0) {
      __syncthreads();
      TilePoints(arguments.places).expose();
    } else {
      __syncwarp();
    }
    if (stage.kind == Kind::along_bands) {
      ColumnTile(arguments, stage).along_bands(share);
    } else if (Odd != 1 && stage.kind == Kind::across_bands) {
      ColumnTile(arguments, stage).across_bands<Odd>();
    } else if (stage.kind == Kind::carry) {
      if (!carry()) return;
    } else {
      return ColumnTransfer(arguments, tile_index).store(share);
    }
    share = next;
  }
}

// Starts a batch: weights integer words and transforms them.
__global__ void __launch_bounds__(resident_threads, 1)
    columns_from_words(LEHMER_GRID_CONSTANT Arguments arguments) {
  run_stages<any_odd>(arguments, blockIdx.x, arguments.stages.carry, {}, [&] {
    TileChains<any_odd>(arguments, blockIdx.x).for_each<false>([](auto& chain, unsigned /*row*/) {
      chain.load();
      chain.weigh({0, chain_words});
    });
    return true;
  });
}

// A block posts all its carries before it waits for any.
template <ColumnJob Job, bool HasLongWords, unsigned Odd>
LEHMER_DEVICE void carry(const Arguments& arguments, const TileChains<Odd>& chains,
                         Subtrahend subtrahend, CarryRelay& relay) {
  using Words = Chain<Odd, HasLongWords>;
  constexpr bool is_audited = audits(Job);
  Audit& audit = *arguments.state.audit;
  const CheckNumber origin = arguments.tile_checks[relay.tile_index()];
  Tally tally;
  const auto finish = [&](const Words& chain, typename Words::Span span) {
    if constexpr (is_audited) tally.words = tally.words + chain.sum_of_words(span);
    if constexpr (Job == ColumnJob::to_words) {
      chain.store(span);
    } else {
      chain.weigh(span);
    }
  };

  const bool triples = Job != ColumnJob::iterate && audit.multiplier != 1;
  std::uint32_t largest = 0;
  chains.template for_each<HasLongWords>([&](Words& chain, unsigned row) {
    relay.post(row, [&] {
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
  chains.template for_each<HasLongWords>([&](Words& chain, unsigned row) {
    const std::uint64_t found = next;
    next = relay.peek(row + blockDim.x);
    tally.carries = tally.carries + chain.take_back_with(relay.collect(row, found));
    finish(chain, Words::waiting());
  });
  ExactCheck(arguments.state).record<is_audited>(tally, origin);
}

// Takes one block more than there are tiles.
template <ColumnJob Job, unsigned Odd = any_odd>
__global__ void __launch_bounds__(resident_threads, 1)
    columns(LEHMER_GRID_CONSTANT Arguments arguments) {
  const Share to_load = share_of(arguments, 0);
  const Share to_transform = share_of(arguments, 1);
  // The ticket passes through the tile's memory, so that the longest columns fit 48 KiB.
  CarryRelay relay(arguments, *static_cast<std::uint32_t*>(dynamic_shared_memory()));
  __syncthreads();
  // What the carries need from memory comes along with the tile.
  const Subtrahend subtrahend = arguments.state.audit->two.subtrahend();
  ColumnTransfer(arguments, relay.tile_index()).load(to_load);
  const TileChains<Odd> chains(arguments, relay.tile_index());
  finish_copies();
  run_stages<Odd>(arguments, relay.tile_index(), 1, to_transform, [&] {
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
