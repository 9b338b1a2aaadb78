#include "app/workers.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <exception>
#include <future>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "platform/platform.hpp"

namespace lehmer {
namespace {

class Crew {
 public:
  Crew(WorkQueue& queue, std::size_t size, WhenIdle when_idle, Console& console)
      : queue_(queue), size_(size), when_idle_(when_idle), console_(console) {}

  void work_as(const Worker& worker) {
    std::vector<std::future<void>> running;  // waited for on the way out
    try {
      worker.open();
      std::optional<TestSpec> just_failed;
      while (auto job = next_job(just_failed)) {
        const TestSpec test = job->assignment;
        std::erase_if(running, [](const std::future<void>& one) {
          return one.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        });
        std::promise<void> gpu_free;
        auto until_gpu_is_free = gpu_free.get_future();
        running.push_back(std::async(std::launch::async, &Crew::run, this, std::cref(worker),
                                     std::move(job), std::move(gpu_free)));
        try {
          until_gpu_is_free.get();
          just_failed.reset();
        } catch (const DeviceLost&) {
          throw;
        } catch (const DeviceError& cause) {
          if (std::exchange(just_failed, test)) throw;
          fail(fmt::format("{} gives up M{}: {}", worker.name, test.exponent, cause.what()), cause);
        }
      }
    } catch (const Interrupted& cause) {
      console_.notice(cause.what());
    } catch (const std::exception& cause) {
      fail(size_ > 1 ? fmt::format("{} stops: {}", worker.name, cause.what()) : "", cause);
    }
  }

  void conclude() const {
    if (first_failure_) std::rethrow_exception(first_failure_);
    if (platform::stop_requested()) return;
    console_.notice(taken_elsewhere_ == 0
                        ? "No work is left."
                        : "The work that is left is being done by other processes.");
  }

 private:
  // Ends a job. Its claim goes first, so that an idle worker that this wakes can take it over.
  class Turn {
   public:
    Turn(Crew& crew, std::optional<Job>& job) : crew_(crew), job_(job) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      const std::scoped_lock lock(crew_.mutex_);
      job_.reset();
      --crew_.busy_;
      crew_.job_ended_.notify_all();
    }

   private:
    Crew& crew_;
    std::optional<Job>& job_;
  };

  // An idle worker stays while another is busy: that one may fail, or more lines may come.
  std::optional<Job> next_job(std::optional<TestSpec> just_failed) {
    using std::chrono::milliseconds;
    std::unique_lock lock(mutex_);
    while (!platform::stop_requested()) {
      auto avoided = skipped_;
      if (just_failed) avoided.insert(*just_failed);
      auto offer = take(avoided);
      if (offer.job) {
        ++busy_;
        announced_wait_ = false;
        return std::move(offer.job);
      }
      if (just_failed) break;  // nothing is left to prove the card on
      if (busy_ == 0) {
        taken_elsewhere_ = offer.taken_by_others;
        if (when_idle_ == WhenIdle::exit) break;
        if (!std::exchange(announced_wait_, true)) console_.notice("Waiting for more work.");
      }
      job_ended_.wait_for(lock, milliseconds(1000));
    }
    return std::nullopt;
  }

  // While the process has reason to stay, a work file that cannot be read may yet be put right.
  WorkQueue::Offer take(const std::set<TestSpec>& avoided) {
    try {
      auto offer = queue_.take(avoided);
      queue_fault_.clear();
      return offer;
    } catch (const FileError& cause) {
      if (when_idle_ == WhenIdle::exit && busy_ == 0) throw;
      if (std::exchange(queue_fault_, cause.what()) != cause.what()) {
        console_.warn(fmt::format("{}. Trying again every second", queue_fault_));
      }
      return {};
    }
  }

  // `gpu_free` gets the failures that the worker must answer for, once the job's claim has gone.
  void run(const Worker& worker, std::optional<Job> job, std::promise<void> gpu_free) {
    bool freed = false;
    std::exception_ptr failure;
    {
      const Turn turn(*this, job);
      const auto skip = [&](const std::exception& cause) {
        fail(fmt::format("skipping M{}: {}", job->assignment.exponent, cause.what()), cause);
        const std::scoped_lock lock(mutex_);
        skipped_.insert(job->assignment);
      };
      try {
        worker.run(*job, [&] {
          if (!std::exchange(freed, true)) gpu_free.set_value();
        });
      } catch (const Interrupted& cause) {
        console_.notice(cause.what());
      } catch (const CheckpointError& cause) {
        skip(cause);
      } catch (const InputError& cause) {
        skip(cause);
      } catch (const UsageError& cause) {
        skip(cause);
      } catch (const std::exception& cause) {
        if (freed) skip(cause);
        failure = std::current_exception();
      }
    }
    if (!freed) failure ? gpu_free.set_exception(failure) : gpu_free.set_value();
  }

  // Called while the failure is being handled.
  void fail(const std::string& warning, const std::exception& cause) {
    const bool needs_restart = dynamic_cast<const DeviceLost*>(&cause) != nullptr;
    if (!warning.empty()) console_.warn(warning);
    const std::scoped_lock lock(mutex_);
    // A lone worker's last failure has had no warning, so it must be the one that is thrown.
    if (!first_failure_ || warning.empty() || needs_restart)
      first_failure_ = std::current_exception();
  }

  WorkQueue& queue_;
  std::size_t size_;
  WhenIdle when_idle_;
  Console& console_;

  std::mutex mutex_;
  std::condition_variable job_ended_;
  std::size_t busy_ = 0;
  std::set<TestSpec> skipped_;
  std::size_t taken_elsewhere_ = 0;
  bool announced_wait_ = false;
  std::string queue_fault_;
  std::exception_ptr first_failure_;
};

}  // namespace

void run_workers(WorkQueue& queue, std::span<const Worker> workers, WhenIdle when_idle,
                 Console& console) {
  Crew crew(queue, workers.size(), when_idle, console);
  std::vector<std::jthread> threads;
  for (const Worker& worker : workers) threads.emplace_back([&] { crew.work_as(worker); });
  threads.clear();
  crew.conclude();
}

}  // namespace lehmer
