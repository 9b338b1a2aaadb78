#include "queue/workers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <future>
#include <limits>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/stopwatch.hpp"
#include "queue/other_queues.hpp"

namespace lehmer {
namespace {

class WorkerPool {
 public:
  WorkerPool(WorkQueue& queue, std::size_t size, WhenIdle when_idle, const RunContext& context)
      : queue_(queue), size_(size), when_idle_(when_idle), context_(context) {}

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
        running.push_back(std::async(std::launch::async, &WorkerPool::run, this, std::cref(worker),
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
      context_.events.notice(cause.what());
    } catch (const std::exception& cause) {
      fail(size_ > 1 ? fmt::format("{} stops: {}", worker.name, cause_of(cause)) : "", cause);
    }
  }

  void conclude() const {
    if (!failures_.empty()) std::rethrow_exception(failures_.front().cause);
    if (context_.stop() || has_named_the_rest_) return;
    context_.events.notice(taken_elsewhere_ == 0
                               ? "No work is left."
                               : "The work that is left is being done by other processes.");
  }

 private:
  struct Failure {
    std::exception_ptr cause;
    std::optional<TestSpec> skipped;
  };

  struct Skip {
    std::string cause;
    double seconds = 0;  // until the next try
    std::size_t jobs_done = 0;
    Stopwatch since{};
  };

  enum class Outlook { may_pass, lasting };

  // At its end the claim goes first, so that an idle worker that this wakes can take it over.
  class RunningJob {
   public:
    RunningJob(WorkerPool& pool, std::optional<Job>& job) : pool_(pool), job_(job) {}
    RunningJob(const RunningJob&) = delete;
    RunningJob& operator=(const RunningJob&) = delete;
    ~RunningJob() {
      const std::scoped_lock lock(pool_.mutex_);
      job_.reset();
      --pool_.busy_;
      pool_.job_ended_.notify_all();
    }

   private:
    WorkerPool& pool_;
    std::optional<Job>& job_;
  };

  // An idle worker stays while another is busy: that one may fail, or more lines may come.
  std::optional<Job> next_job(std::optional<TestSpec> just_failed) {
    using std::chrono::milliseconds;
    std::unique_lock lock(mutex_);
    while (!context_.stop()) {
      auto offer = take([&](const TestSpec& test) {
        const auto skip = skipped_.find(test);
        if (skip == skipped_.end()) return test != just_failed;
        return !just_failed && is_due(skip->second);  // it would prove nothing about the card
      });
      if (offer.job) {
        ++busy_;
        offer.job->is_retry = skipped_.contains(offer.job->assignment);
        announced_wait_ = announced_wait_ && offer.job->is_retry;
        return std::move(offer.job);
      }
      if (just_failed) break;  // nothing is left to prove the card on
      if (busy_ == 0 && !is_worth_waiting_for(offer.unfinished)) {
        taken_elsewhere_ = offer.taken_by_others;
        name_the_rest(offer);
        if (when_idle_ == WhenIdle::exit) break;
        if (!std::exchange(announced_wait_, true)) context_.events.notice("Waiting for more work.");
      }
      job_ended_.wait_for(lock, milliseconds(1000));
    }
    return std::nullopt;
  }

  // Tries that fail must not keep a run alive that has nothing else to do.
  [[nodiscard]] bool is_due(const Skip& skip) const {
    return skip.since.seconds() >= skip.seconds &&
           (when_idle_ == WhenIdle::wait || busy_ != 0 || jobs_done_ != skip.jobs_done);
  }

  static bool is_worth_waiting_for(const std::optional<fs::path>& unfinished) {
    return unfinished && age_in_seconds(*unfinished) < WorkFile::seconds_to_finish_a_line + 2;
  }

  // What somebody may take for work, and this run will not do.
  void name_the_rest(const WorkQueue::Offer& offer) {
    auto sentences = unserved_work(queue_.work_file(), context_.folder);
    if (offer.skipped.count != 0) sentences.push_back(offer.skipped.text(queue_.work_file()));
    if (offer.unfinished) {
      sentences.push_back(fmt::format("The last line of {} is run once its writer has finished it.",
                                      offer.unfinished->string()));
    }
    for (const auto& sentence : sentences) context_.events.notice_once(sentence);
    has_named_the_rest_ = !sentences.empty() && taken_elsewhere_ == 0;
  }

  // While the process has reason to stay, a work file that cannot be read may yet be put right.
  WorkQueue::Offer take(const WorkQueue::Filter& is_wanted) {
    try {
      auto offer = queue_.take(is_wanted);
      queue_fault_.clear();
      return offer;
    } catch (const FileError& cause) {
      if (when_idle_ == WhenIdle::exit && busy_ == 0) throw;
      if (std::exchange(queue_fault_, cause.what()) != cause.what()) {
        context_.events.warn(fmt::format("{}. Trying again every second", queue_fault_));
      }
      return {};
    }
  }

  // `gpu_free` gets the failures that the worker must answer for, once the job's claim has gone.
  void run(const Worker& worker, std::optional<Job> job, std::promise<void> gpu_free) {
    bool freed = false;
    std::exception_ptr failure;
    {
      const RunningJob running(*this, job);
      const TestSpec test = job.value().assignment;
      try {
        worker.run(*job, [&] {
          if (!std::exchange(freed, true)) gpu_free.set_value();
        });
        note_done(test);
      } catch (const Interrupted& cause) {
        context_.events.notice(cause.what());
      } catch (const CheckpointError& cause) {
        skip(test, cause, Outlook::may_pass);
      } catch (const FileError& cause) {
        if (context_.stop() && !freed) {
          failure = std::current_exception();
        } else {
          skip(test, cause, Outlook::may_pass);
        }
      } catch (const UsageError& cause) {
        skip(test, cause, Outlook::lasting);
      } catch (const std::exception& cause) {
        if (freed) skip(test, cause, Outlook::lasting);
        failure = std::current_exception();
      }
    }
    if (!freed) failure ? gpu_free.set_exception(failure) : gpu_free.set_value();
  }

  // This and `fail` are called while the failure is being handled.
  void skip(const TestSpec& test, const std::exception& cause, Outlook outlook) {
    constexpr double most_seconds = 60;
    std::unique_lock lock(mutex_);
    Skip& skip = skipped_[test];
    const bool is_new = skip.cause != cause.what();
    skip = {cause.what(),
            outlook == Outlook::lasting ? std::numeric_limits<double>::infinity()
                                        : std::clamp(1.5 * skip.seconds, 0.5, most_seconds),
            jobs_done_};
    lock.unlock();
    if (is_new) fail(fmt::format("skipping M{}: {}", test.exponent, cause_of(cause)), cause, test);
  }

  void note_done(const TestSpec& test) {
    const std::scoped_lock lock(mutex_);
    ++jobs_done_;
    if (skipped_.erase(test) != 0) announced_wait_ = false;
    std::erase_if(failures_, [&](const Failure& failure) { return failure.skipped == test; });
  }

  void fail(const std::string& warning, const std::exception& cause,
            std::optional<TestSpec> skipped = {}) {
    const bool needs_restart = dynamic_cast<const DeviceLost*>(&cause) != nullptr;
    if (!warning.empty()) context_.events.warn(warning);
    const std::scoped_lock lock(mutex_);
    // A lone worker's last failure has had no warning, so it must be the one that is thrown.
    failures_.insert(warning.empty() || needs_restart ? failures_.begin() : failures_.end(),
                     {std::current_exception(), skipped});
  }

  WorkQueue& queue_;
  std::size_t size_;
  WhenIdle when_idle_;
  const RunContext& context_;

  std::mutex mutex_;
  std::condition_variable job_ended_;
  std::size_t busy_ = 0;
  std::size_t jobs_done_ = 0;
  std::map<TestSpec, Skip> skipped_;
  std::size_t taken_elsewhere_ = 0;
  bool announced_wait_ = false;
  bool has_named_the_rest_ = false;
  std::string queue_fault_;
  std::vector<Failure> failures_;  // the one to throw first
};

}  // namespace

void run_workers(WorkQueue& queue, std::span<const Worker> workers, WhenIdle when_idle,
                 const RunContext& context) {
  WorkerPool pool(queue, workers.size(), when_idle, context);
  std::vector<std::jthread> threads;
  for (const Worker& worker : workers) threads.emplace_back([&] { pool.work_as(worker); });
  threads.clear();
  pool.conclude();
}

}  // namespace lehmer
