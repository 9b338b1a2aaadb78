// What an engine's handles stand for. A released handle is given out again, so that the table grows
// with the values that are alive, and not with all that ever were.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace lehmer {

template <class Value>
class Slots {
 public:
  template <class Handle>
  Handle add(Value value) {
    if (vacant_.empty()) {
      slots_.emplace_back();
      vacant_.push_back(static_cast<std::uint32_t>(slots_.size() - 1));
    }
    const std::uint32_t index = vacant_.back();
    slots_[index] = std::move(value);
    vacant_.pop_back();
    return Handle{index};
  }

  // Both throw std::bad_optional_access for a handle that has been released.
  Value& operator[](auto handle) { return slots_.at(static_cast<std::uint32_t>(handle)).value(); }

  void release(auto handle) {
    static_cast<void>((*this)[handle]);
    vacant_.push_back(static_cast<std::uint32_t>(handle));
    slots_[vacant_.back()].reset();
  }

 private:
  std::vector<std::optional<Value>> slots_;
  std::vector<std::uint32_t> vacant_;
};

}  // namespace lehmer
