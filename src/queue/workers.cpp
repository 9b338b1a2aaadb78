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
#include "queue/lookout.hpp"

namespace lehmer {
namespace {

class WorkerPool {
 public:
  WorkerPool(WorkQueues& queues, std::size_t size, const WorkerRules& rules,
             const RunContext& context)
      : queues_(queues), size_(size), rules_(rules), context_(context) {}

  void work_as(const Worker& worker) {
    std::vector<std::future<void>> running;  // waited for on the way out
    bool lacks_memory = false;
    const auto note = [&](const std::exception& cause) {
      lacks_memory = dynamic_cast<const OutOfDeviceMemory*>(&cause) != nullptr;
      worker.on_failure(cause);
    };
    try {
      worker.open();
      std::optional<TestSpec> just_failed;
      std::optional<Job> urgent;
      while (auto job = next_job(worker, std::exchange(urgent, std::nullopt), just_failed)) {
        const TestSpec test = job->assignment;
        std::erase_if(running, [](const std::future<void>& one) {
          return one.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
        });
        Lookout lookout(*job, queues_, context_.folder);
        const auto yield = job->yield;
        std::promise<void> gpu_free;
        auto until_gpu_is_free = gpu_free.get_future();
        running.push_back(std::async(std::launch::async, &WorkerPool::run, this, std::cref(worker),
                                     std::move(job), std::move(gpu_free)));
        urgent = watch(worker, lookout, *yield, until_gpu_is_free);
        try {
          until_gpu_is_free.get();
          just_failed.reset();
        } catch (const DeviceLost&) {
          throw;
        } catch (const DeviceError& cause) {
          if (std::exchange(just_failed, test)) throw;
          fail(fmt::format("{} gives up M{}: {}", worker.name, test.exponent, cause.what()), cause);
          note(cause);
        }
      }
    } catch (const Interrupted& cause) {
      context_.events.notice(cause.what());
    } catch (const std::exception& cause) {
      fail(size_ > 1 ? fmt::format("{} stops: {}", worker.name, cause_of(cause)) : "", cause);
      note(cause);
    }
    if (!lacks_memory) rules_.on_workers_end();
  }

  // A run that was told to end has not failed by leaving work undone.
  void conclude() {
    if (rules_.when_idle == WhenIdle::wait || rules_.is_finishing()) {
      std::erase_if(failures_, [](const Failure& one) { return one.skipped && !one.came_at_stop; });
    }
    if (!failures_.empty()) std::rethrow_exception(failures_.front().cause);
    if (!context_.stop() && rules_.is_finishing()) {
      return context_.events.notice(finished_as_asked);
    }
    if (context_.stop() || has_named_the_rest_) return;
    context_.events.notice(taken_elsewhere_ == 0
                               ? "No work is left."
                               : "The work that is left is being done by other processes.");
  }

 private:
  struct Failure {
    std::exception_ptr cause;
    std::optional<TestSpec> skipped;
    bool came_at_stop;
  };

  struct Skip {
    std::string cause;
    double seconds = 0;  // until the next try
    std::size_t jobs_done = 0;
    bool was_ready = false;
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

  [[nodiscard]] bool is_ready(const TestSpec& test) const {
    return test.kind->is_ready != nullptr && test.kind->is_ready(context_.folder, test);
  }

  // Until the job frees its GPU or has been asked to yield. Returns the job that it yields to.
  std::optional<Job> watch(const Worker& worker, Lookout& lookout, YieldRequest& yield,
                           const std::future<void>& gpu_free) {
    // One that fails with all that it needs must not stop a test again and again.
    const auto is_worth_a_stop = [&](const TestSpec& test) {
      const auto skip = skipped_.find(test);
      return is_ready(test) && (skip == skipped_.end() || !skip->second.was_ready);
    };
    std::chrono::duration<double> interval(1);
    while (gpu_free.wait_for(interval) != std::future_status::ready) {
      const Stopwatch looking;
      const auto sights = lookout.look([&](const TestSpec& test) {
        const std::scoped_lock lock(mutex_);
        return is_worth_a_stop(test);
      });
      interval = std::chrono::duration<double>(std::clamp(50 * looking.seconds(), 1.0, 60.0));
      if (sights.is_removed) {
        yield.make(fmt::format("{} no longer lists M{}, so its test stops. The checkpoint stays.",
                               lookout.file().string(), lookout.exponent()));
        break;
      }
      if (!sights.has_urgent_work || rules_.is_finishing()) continue;
      const std::scoped_lock lock(mutex_);
      if (auto urgent = take(worker, is_worth_a_stop).job) {
        yield.make(fmt::format("M{} makes way for the {} of M{}, which expires.",
                               lookout.exponent(), urgent->assignment.kind->name,
                               urgent->assignment.exponent));
        return urgent;
      }
    }
    return std::nullopt;
  }

  // An idle worker stays while another is busy: that one may fail, or more lines may come.
  std::optional<Job> next_job(const Worker& worker, std::optional<Job> urgent,
                              std::optional<TestSpec> just_failed) {
    using std::chrono::milliseconds;
    std::unique_lock lock(mutex_);
    const auto is_wanted = [&](const TestSpec& test) {
      const auto skip = skipped_.find(test);
      if (skip == skipped_.end()) return test != just_failed;
      return !just_failed && is_due(skip->second);  // it would prove nothing about the card
    };
    for (; !context_.stop(); job_ended_.wait_for(lock, milliseconds(1000))) {
      if (rules_.is_finishing()) {
        if (busy_ == 0) break;
        urgent.reset();
        continue;  // the request may be taken back
      }
      auto offer =
          urgent ? WorkQueues::Offer{std::exchange(urgent, std::nullopt)} : take(worker, is_wanted);
      if (offer.job) {
        ++busy_;
        offer.job->is_retry = skipped_.contains(offer.job->assignment);
        announced_wait_ = announced_wait_ && offer.job->is_retry;
        return std::move(offer.job);
      }
      if (just_failed) break;  // nothing is left to prove the card on
      if (busy_ == 0 && !offer.has_locked_file && !is_worth_waiting_for(offer.unfinished)) {
        taken_elsewhere_ = offer.taken_by_others;
        name_the_rest(offer);
        if (rules_.when_idle == WhenIdle::exit) break;
        if (!std::exchange(announced_wait_, true)) context_.events.notice("Waiting for more work.");
      }
    }
    return std::nullopt;
  }

  // Tries that fail must not keep a run alive that has nothing else to do.
  [[nodiscard]] bool is_due(const Skip& skip) const {
    return skip.since.seconds() >= skip.seconds &&
           (rules_.when_idle == WhenIdle::wait || busy_ != 0 || jobs_done_ != skip.jobs_done);
  }

  static bool is_worth_waiting_for(const std::optional<fs::path>& unfinished) {
    return unfinished && age_in_seconds(*unfinished) < WorkFile::seconds_to_finish_a_line + 2;
  }

  // What somebody may take for work, and this run will not do.
  void name_the_rest(const WorkQueues::Offer& offer) {
    auto sentences = unserved_work(queues_.files(), context_.folder);
    sentences.insert(sentences.end(), offer.about_skipped_lines.begin(),
                     offer.about_skipped_lines.end());
    if (offer.unfinished) {
      sentences.push_back(fmt::format("The last line of {} is run once its writer has finished it.",
                                      offer.unfinished->string()));
    }
    for (const auto& sentence : sentences) context_.events.notice_once(sentence);
    has_named_the_rest_ = !sentences.empty() && taken_elsewhere_ == 0;
  }

  // While the process has reason to stay, a work file that cannot be read may yet be put right.
  WorkQueues::Offer take(const Worker& worker, const WorkQueue::Filter& is_wanted) {
    auto offer = queues_.take(worker.number, is_wanted);
    if (offer.fault && !offer.job && rules_.when_idle == WhenIdle::exit && busy_ == 0) {
      std::rethrow_exception(offer.fault);
    }
    if (offer.job && !offer.fault) return offer;  // it may not have looked at every file
    if (std::exchange(queue_fault_, offer.fault_text) != offer.fault_text && offer.fault) {
      context_.events.warn(fmt::format("{}. Trying again every second", queue_fault_));
    }
    return offer;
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
            jobs_done_, is_ready(test)};
    lock.unlock();
    rules_.on_skip(test, cause_of(cause));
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
    const bool needs_restart = dynamic_cast<const DeviceLost*>(&cause) != nullptr ||
                               (rules_.when_idle == WhenIdle::wait && !skipped);
    if (!warning.empty()) context_.events.warn(warning);
    const std::scoped_lock lock(mutex_);
    // A lone worker's last failure has had no warning, so it must be the one that is thrown.
    failures_.insert(warning.empty() || needs_restart ? failures_.begin() : failures_.end(),
                     {std::current_exception(), skipped, context_.stop()});
  }

  WorkQueues& queues_;
  std::size_t size_;
  const WorkerRules& rules_;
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

void run_workers(WorkQueues& queues, std::span<const Worker> workers, const WorkerRules& rules,
                 const RunContext& context) {
  WorkerPool pool(queues, workers.size(), rules, context);
  std::vector<std::jthread> threads;
  for (const Worker& worker : workers) threads.emplace_back([&] { pool.work_as(worker); });
  threads.clear();
  pool.conclude();
}

}  // namespace lehmer
