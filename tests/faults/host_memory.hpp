// The seam through which tests damage the host's memory and the CPU engine. The linker sends the
// product's calls of some functions to host_memory.cpp, so the product has no code for it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "faults/spoil.hpp"

namespace lehmer::faults {

enum class HostSite {
  product,     // the CPU engine's x y
  quotient,    // its part above 2^p
  remainder,   // the sum of both parts
  copy,        // whatever goes to the device or comes from it
  words,       // before and after a conversion
  residue,     // any, before and after its fingerprint is taken
  place,       // the iteration and the shift of a state that is being saved
  checkpoint,  // its bytes, before and after their checksum is taken
};

// The calling thread's.
struct HostAim {
  static HostAim& current();

  // Counts these bytes, and spoils them if it is their turn.
  void visit(HostSite its_site, const void* memory, std::size_t bytes);

  [[nodiscard]] std::uint32_t seen_at(HostSite at) const {
    return seen.at(static_cast<std::size_t>(at));
  }
  [[nodiscard]] bool has_struck() const { return seen_at(site) > victim; }

  bool is_on = false;
  HostSite site{};
  Spoil spoil{};
  std::uint32_t victim = Aim::never;
  std::array<std::uint32_t, 8> seen{};
};

}  // namespace lehmer::faults
