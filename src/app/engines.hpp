// How the commands get their engines.
#pragma once

#include <cstdint>
#include <memory>

#include "app/console.hpp"
#include "engine/factory.hpp"
#include "engine/supervised_engine.hpp"

namespace lehmer {

// A factory that keeps its timings in the user's cache and gives its notices to the console.
inline EngineFactory make_factory(const EngineRequest& request, Console& console) {
  return {request, TimingStore::in_user_cache(),
          [&console](const std::string& text) { console.notice_once(text); }};
}

inline std::shared_ptr<EngineFactory> make_shared_factory(const EngineRequest& request,
                                                          Console& console) {
  return std::make_shared<EngineFactory>(make_factory(request, console));
}

// An engine that is given up if its GPU hangs. Its thread may then outlive the caller, and so
// shares the factory.
inline std::unique_ptr<Engine> make_supervised(const std::shared_ptr<EngineFactory>& factory,
                                               Exponent exponent, std::uint32_t min_length = 0) {
  return make_supervised_engine([=] { return factory->make(exponent, min_length); },
                                factory->request().timeout_seconds);
}

// For a command that needs a GPU: naming the device makes a missing one an error.
inline Gpu required_gpu(EngineRequest request, Console& console) {
  request.device = request.device.value_or(0);
  return *make_factory(request, console).gpu();
}

}  // namespace lehmer
