#include "engine/supervised_engine.hpp"

#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <future>
#include <limits>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "base/errors.hpp"

namespace lehmer {
namespace {

std::atomic<bool> any_hung{false};

// What the engine's thread owns, and so keeps if it is left behind.
struct Post {
  void serve() {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return job || closed; });
      if (!job) return;
      const auto next = std::exchange(job, nullptr);
      lock.unlock();
      next();
      lock.lock();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::function<void()> job;
  bool closed = false;
  std::unique_ptr<Engine> engine;
};

class SupervisedEngine final : public Engine {
 public:
  explicit SupervisedEngine(double seconds) : seconds_(seconds) {}

  void make(EngineMaker maker) {
    run(10 * seconds_, [post = post_.get(), maker = std::move(maker)] { post->engine = maker(); });
    name_ = post_->engine->name();
    fft_length_ = post_->engine->fft_length();
    if (fft_length_ == 0) seconds_ = std::numeric_limits<double>::infinity();
  }

  ~SupervisedEngine() override {
    try {
      run(seconds_, [post = post_.get()] { post->engine.reset(); });
    } catch (const std::exception&) {
      hung_ = true;
    }
    if (hung_) thread_.detach();  // before it can end, as in JacobiChecks::start
    {
      const std::scoped_lock lock(post_->mutex);
      post_->closed = true;
      post_->changed.notify_one();
    }
    if (!hung_) thread_.join();
  }

  [[nodiscard]] std::string_view name() const override { return name_; }
  [[nodiscard]] std::uint32_t fft_length() const override { return fft_length_; }
  Reg new_reg() override { return call(&Engine::new_reg); }
  Multiplicand new_multiplicand() override { return call(&Engine::new_multiplicand); }
  void load(Reg x, const Residue& value) override { call(&Engine::load, x, value); }
  Residue store(Reg x) override { return call(&Engine::store, x); }
  std::uint64_t res64(Reg x, std::uint32_t shift) override {
    return call(&Engine::res64, x, shift);
  }
  void copy(Reg x, Reg y) override { call(&Engine::copy, x, y); }
  void square(Reg x, std::uint32_t count, Step step) override {
    call(&Engine::square, x, count, step);
  }
  void prepare(Multiplicand m, Reg y) override { call(&Engine::prepare, m, y); }
  void mul(Reg x, Multiplicand m) override { call(&Engine::mul, x, m); }
  Health finish() override { return call(&Engine::finish); }

 private:
  // The arguments are copied, since the call may outlive its caller.
  template <class Result, class... Parameters, class... Arguments>
  Result call(Result (Engine::*method)(Parameters...), const Arguments&... arguments) {
    return run(seconds_, [engine = post_->engine.get(), method, arguments...] {
      return (engine->*method)(arguments...);
    });
  }

  template <class Job>
  std::invoke_result_t<Job> run(double seconds, Job job) {
    const auto hang = [&] {
      return DeviceLost(fmt::format("the GPU has not answered for {} s", seconds));
    };
    if (hung_) throw hang();
    const auto task =
        std::make_shared<std::packaged_task<std::invoke_result_t<Job>()>>(std::move(job));
    auto result = task->get_future();
    {
      const std::scoped_lock lock(post_->mutex);
      post_->job = [task] { (*task)(); };
    }
    post_->changed.notify_one();
    // In steps, so that time in which the whole process is suspended counts as one.
    const std::chrono::duration<double> step(0.5);
    for (std::int64_t steps = 1; result.wait_for(step) != std::future_status::ready; ++steps) {
      if (static_cast<double>(steps) * step.count() < seconds) continue;
      any_hung = hung_ = true;
      throw hang();
    }
    return result.get();
  }

  double seconds_;
  bool hung_ = false;
  std::string name_;
  std::uint32_t fft_length_ = 0;
  std::shared_ptr<Post> post_ = std::make_shared<Post>();
  std::thread thread_{[post = post_] { post->serve(); }};
};

}  // namespace

std::unique_ptr<Engine> make_supervised_engine(EngineMaker make, double seconds) {
  auto engine = std::make_unique<SupervisedEngine>(seconds);
  engine->make(std::move(make));
  return engine;
}

bool has_hung_engines() { return any_hung; }

}  // namespace lehmer
