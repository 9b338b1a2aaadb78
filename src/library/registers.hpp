// An engine's registers as values that give their register back when the last copy goes.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "engine/engine.hpp"

namespace lehmer::library {

// It must not outlive its pool.
using Value = std::shared_ptr<const Reg>;

// A value may end on any thread, even in the middle of another's operation, so its end only lists
// the register. Reuse also spares each operation a GPU's slow allocation.
class RegisterPool {
 public:
  explicit RegisterPool(Engine& engine) : engine_(engine) {}

  // With any content. Only the thread that may use the engine may call.
  Value take() {
    constexpr std::size_t most_spare = 4;
    while (const auto surplus = pop_above(most_spare)) engine_.release_reg(*surplus);
    const auto spare = pop_above(0);
    // The node is made now, so that the end of a value needs no memory.
    auto node = std::make_unique<Nodes>(1);
    node->front() = spare ? *spare : engine_.new_reg();
    const Reg* const reg = &node->front();
    return {reg, [this, node = std::move(node)](const Reg* /*reg*/) {
              const std::scoped_lock lock(mutex_);
              spare_.splice(spare_.end(), *node);
            }};
  }

 private:
  using Nodes = std::list<Reg>;

  std::optional<Reg> pop_above(std::size_t least) {
    const std::scoped_lock lock(mutex_);
    if (spare_.size() <= least) return std::nullopt;
    const Reg reg = spare_.back();
    spare_.pop_back();
    return reg;
  }

  Engine& engine_;
  std::mutex mutex_;
  Nodes spare_;
};

}  // namespace lehmer::library
