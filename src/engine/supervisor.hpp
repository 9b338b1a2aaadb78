// Keeps a hung GPU from hanging the program, or from holding up its stop.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "base/errors.hpp"
#include "base/side_thread.hpp"
#include "engine/engine.hpp"

namespace lehmer {

struct Supervision {
  double timeout_seconds;  // a GPU that is silent this long has hung
  StopToken stop;
  double seconds_after_stop = 1;  // that a stop waits for the GPU
};

// Runs jobs on one thread of its own. A job must own all that it uses, since it may outlive its
// caller. One that outlasts the patience throws DeviceLost, or Interrupted after a request to stop.
class Supervisor {
 public:
  using Patience = SideThread::Patience;

  explicit Supervisor(StopToken stop) : stop_(std::move(stop)) {}

  // For work of a fraction of a second.
  static Patience usual(double timeout_seconds, double seconds_after_stop = 1) {
    return {timeout_seconds, seconds_after_stop};
  }

  // For the start of a driver or an engine, where the driver may compile the kernels.
  static Patience for_a_start(double timeout_seconds, double seconds_after_stop = 1) {
    return usual(10 * timeout_seconds, seconds_after_stop);
  }

  static constexpr Patience endless{std::numeric_limits<double>::infinity(),
                                    std::numeric_limits<double>::infinity()};

  template <class Job>
  std::invoke_result_t<Job> run(Patience patience, Job job) {
    using Value = std::invoke_result_t<Job>;
    if constexpr (std::is_void_v<Value>) {
      const auto outcome = thread_.run(std::move(job), patience, stop_);
      if (outcome == SideThread::Outcome::timed_out) {
        throw DeviceLost(fmt::format("the GPU has not answered for {} s", patience.seconds));
      }
      if (outcome == SideThread::Outcome::stopped) {
        throw Interrupted(
            "Stopped without an answer from the GPU. A test resumes from its last checkpoint.");
      }
    } else {
      const auto result = std::make_shared<std::optional<Value>>();
      run(patience, [result, job = std::move(job)] { result->emplace(job()); });
      return std::move(*result).value();
    }
  }

 private:
  StopToken stop_;
  SideThread thread_;
};

// An object of the GPU's, which is made, used and destroyed under one supervisor.
template <class Object>
class Supervised {
 public:
  template <class Maker>
  Supervised(Maker make, const Supervision& supervision)
      : patience(Supervisor::usual(supervision.timeout_seconds, supervision.seconds_after_stop)),
        supervisor_(supervision.stop) {
    supervisor_.run(
        Supervisor::for_a_start(supervision.timeout_seconds, supervision.seconds_after_stop),
        [object = object_, make = std::move(make)] { *object = make(); });
  }
  Supervised(const Supervised&) = delete;
  Supervised& operator=(const Supervised&) = delete;

  ~Supervised() {
    try {
      supervisor_.run(patience, [object = object_] { object->reset(); });
    } catch (const std::exception&) {
      return;  // the job that hangs has the object, and keeps it
    }
  }

  // For what does not reach the GPU.
  const Object* operator->() const { return object_->get(); }

  // The arguments are copied, since the call may outlive its caller.
  template <class Value, class... Parameters, class... Arguments>
  Value call(Value (Object::*method)(Parameters...), const Arguments&... arguments) {
    return supervisor_.run(patience, [object = object_, method, arguments...] {
      return (object->get()->*method)(arguments...);
    });
  }

  Supervisor::Patience patience;

 private:
  std::shared_ptr<std::unique_ptr<Object>> object_ = std::make_shared<std::unique_ptr<Object>>();
  Supervisor supervisor_;
};

using EngineMaker = std::function<std::unique_ptr<Engine>()>;

// An operation that takes more than the time-out throws DeviceLost, and one that holds up a stop
// Interrupted, unless the engine is the CPU's. `make` may take ten times as long; it must own all
// that it uses.
std::unique_ptr<Engine> make_supervised_engine(EngineMaker make, const Supervision& supervision);

}  // namespace lehmer
