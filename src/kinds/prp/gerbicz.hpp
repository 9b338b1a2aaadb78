// The Gerbicz product, which is a PRP test's or a Cert's own part of a state, and what it shows
// about the residues x_k = x_0^(2^k) modulo N = 2^p - 1.
#pragma once

#include <cstdint>

#include "compat/peer_formats.hpp"
#include "kinds/prp/kind.hpp"
#include "run/calculator.hpp"

namespace lehmer {

// What the Gerbicz check needs besides the residue. With y_k = x_k 2^shift and L = `block`:
struct Gerbicz {
  static constexpr std::uint32_t max_block = 2000;

  // A check takes one block of squarings, so this many make it cost a thousandth or so.
  [[nodiscard]] std::uint32_t longest_interval() const { return block < 1000 ? block : 1000; }

  [[nodiscard]] std::uint64_t next_check() const {
    return (std::uint64_t{checked} / block + interval) * block;
  }

  [[nodiscard]] bool is_intact() const { return start.is_intact() && product.is_intact(); }

  bool operator==(const Gerbicz&) const = default;

  Residue start;    // x_0
  Residue product;  // of y_0, y_L, y_2L, ... before the state's iteration
  std::uint32_t block;
  std::uint32_t interval;     // the blocks from one check to the next
  std::uint32_t checked = 0;  // the iteration that last passed
};

inline Gerbicz& gerbicz_of(TestState& state) { return state.part.as<Gerbicz>(); }
inline const Gerbicz& gerbicz_of(const TestState& state) { return state.part.as<Gerbicz>(); }

TestState prp_start(Exponent exponent, std::uint32_t shift);
TestState cert_start(Residue start, std::uint32_t squarings, std::uint32_t shift);
TestState squarings_restarted(const TestState& state);

// In a checkpoint the product follows the residue, and a Cert's start value the product.
std::string encode_gerbicz(const TestState& state, Json& header);
void decode_gerbicz(TestState& state, const Json& header, std::string_view residues);

// Robert Gerbicz's check of every iteration up to `state`, in the registers a and b.
//
// Raising the product d = y_0 y_L ... y_(K-L) to the power 2^L moves each factor on by a block, so
// y_0 d^(2^L) = d y_K. A state within a block is first squared on to the block's end K. The check
// starts from the host's copy, so what passes is what gets saved.
bool passes_gerbicz(const TestState& state, Calculator& calculator, Reg a, Reg b);

// x_k from the product of x_0 = 3, x_L, ... x_(k-L), by the same law: 3 d^(2^L - 1).
Residue residue_from_product(const Residue& product, std::uint32_t block, Calculator& calculator);

// Throws DamagedCheckpoint unless the res64 agrees, which is a Gerbicz check of the save.
TestState restored(const PrpllPrpSave& save, const EngineSource& engines);

}  // namespace lehmer
