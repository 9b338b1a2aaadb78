// The work file, its locks, and the workers.
#include <fstream>
#include <future>

#include "app/console.hpp"
#include "base/files.hpp"
#include "queue/status.hpp"
#include "queue/workers.hpp"
#include "support/helpers.hpp"
#include "support/kinds.hpp"

namespace lehmer::queue_test {
namespace {

namespace fs = std::filesystem;

const std::string aid_a(32, 'A');
const std::string aid_b(32, 'B');

class Queue : public testing::Test {
 protected:
  [[nodiscard]] std::string text() const { return read_file(file, 1000); }

  Job take() { return queue.take({}).job.value(); }

  // The AID that the result would have. `record` stands for its writing.
  std::string finish(
      const Job& job, const std::function<void()>& record = [] {}) {
    WorkQueue::Completion completion(queue, job);
    record();
    completion.remove_lines();
    return completion.aid();
  }

  ScratchFolder folder;
  fs::path file = folder / "worktodo.txt";
  std::string warnings;
  Warn warn = [this](const std::string& warning) { warnings += warning + "\n"; };
  WorkQueue queue{file, folder.path(), warn, never_stop};
};

TEST_F(Queue, HandsOutAnExponentOnceAtATime) {
  replace_file(file, "Test=127\nTest=" + aid_a + ",127\nTest=521\n");
  std::optional<Job> first = take();
  const Job second = take();
  EXPECT_EQ(second.assignment.exponent, 521U);
  EXPECT_EQ(queue.take({}).taken_by_others, 3U);
  EXPECT_TRUE(Claim::is_taken(folder.path(), 127));
  first.reset();
  EXPECT_FALSE(Claim::is_taken(folder.path(), 127));
  EXPECT_EQ(take().assignment.exponent, 127U);
}

TEST_F(Queue, IsSharedWithOtherFolders) {
  replace_file(file, "Test=127\n");
  const ScratchFolder elsewhere;
  const Job job = take();
  EXPECT_FALSE(WorkQueue(file, elsewhere.path(), warn, never_stop).take({}).job);
}

TEST_F(Queue, RemovesAnAssignmentAndItsCopiesAndNothingElse) {
  const std::string other = "Test=" + aid_b + ",127\n";
  replace_file(file, "# \xFF\r\nTest=127\r\n\n ECM=1,2,127,-1\n" + other + "test=127\nbad");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write);
  const auto permissions = fs::status(file).permissions();
  EXPECT_EQ(finish(take()), "");
  EXPECT_EQ(text(), "# \xFF\r\n\n ECM=1,2,127,-1\n" + other + "bad");
  EXPECT_EQ(fs::status(file).permissions(), permissions);
  take();
  EXPECT_EQ(std::ranges::count(warnings, '\n'), 2) << warnings;
  EXPECT_TRUE(contains(warnings, "worktodo.txt, line 7: 'bad'"));
}

TEST_F(Queue, ReportsUnderTheAidThatTheLineHasByTheEnd) {
  replace_file(file, "Test=127\n");
  const Job job = take();
  replace_file(file, "Test=521\nDoubleCheck=" + aid_a + ",127,60,1\n");
  EXPECT_EQ(finish(job), aid_a);
  EXPECT_EQ(text(), "Test=521\n");
  EXPECT_EQ(finish(job), "");  // a result is recorded even if its line has gone
  EXPECT_EQ(text(), "Test=521\n");
}

TEST_F(Queue, KeepsTheLineIfTheResultFails) {
  replace_file(file, "Test=127\n");
  EXPECT_THROW(finish(take(), [] { throw FileError("full"); }), FileError);
  EXPECT_EQ(text(), "Test=127\n");
  EXPECT_FALSE(exists(folder / "worktodo.txt.lck"));
}

TEST_F(Queue, KeepsLinesThatAreAppendedWithoutTheLock) {
  replace_file(file, "Test=127\n");
  finish(take(), [&] { append_synced(file, "Test=521\n"); });
  EXPECT_EQ(text(), "Test=521\n");
  EXPECT_EQ(files_in(folder.path()), (std::vector{folder / "lehmer.lock", file}));
}

TEST_F(Queue, KeepsWhatAnEditorSavesWhileTheResultIsWritten) {
  replace_file(file, "Test=127\nTest=521\n");
  finish(take(), [&] { replace_file(file, "Test=607\nTest=127\n"); });
  EXPECT_EQ(text(), "Test=607\n");
}

TEST_F(Queue, DoesNotGiveAResultToAnotherAssignmentThatWasThereAllAlong) {
  const std::string other = "Test=" + aid_b + ",127\n";
  replace_file(file, "Test=" + aid_a + ",127\n" + other);
  const Job job = take();
  replace_file(file, other);
  EXPECT_EQ(finish(job), aid_a);
  EXPECT_EQ(text(), other);
}

TEST_F(Queue, WritesThroughASymbolicLink) {
  replace_file(folder / "real", "Test=127\nTest=521\n");
  create_symlink("real", file);
  finish(take());
  EXPECT_EQ(read_file(folder / "real", 100), "Test=521\n");
}

TEST_F(Queue, TakesInAddFilesOnce) {
  replace_file(file, "# a\r\nTest=127");
  for (int crashes = 0; crashes < 2; ++crashes) {
    replace_file(folder / "worktodo.add", "\xEF\xBB\xBFPplus1=1,2,521,-1");
    take();
    EXPECT_EQ(text(), "# a\r\nTest=127\r\nPplus1=1,2,521,-1\n");
    EXPECT_FALSE(exists(folder / "worktodo.add"));
  }
}

TEST_F(Queue, ALookMissesNoLineThatIsBeingTakenIn) {
  // With so many names to list, a look is long enough to span a move.
  for (int i = 0; i < 2000; ++i) std::ofstream(folder / std::to_string(i)).close();
  const auto has_the_line = [](const Intake::Lines& lines) { return lines.text == "Test=127\n"; };
  int misses = 0;
  for (int round = 0; round < 10; ++round) {
    replace_file(file, "");
    replace_file(folder / "worktodo.add", "Test=127\n");
    auto job = std::async(std::launch::async, [&] { return take(); });
    while (job.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      if (std::ranges::none_of(Intake(file).look(), has_the_line)) ++misses;
    }
    EXPECT_EQ(job.get().assignment.exponent, 127U);
  }
  EXPECT_EQ(misses, 0);
}

TEST_F(Queue, NorOneWhoseFileMovesAwayForWantOfLinks) {
  for (int i = 0; i < 2000; ++i) std::ofstream(folder / std::to_string(i)).close();
  const auto has_the_line = [](const Intake::Lines& lines) { return lines.text == "Test=127\n"; };
  const auto unread = Extent{}.named(WorkFile::retired_prefix(file));
  // The moves are spread over the time that a look takes.
  const auto began = std::chrono::steady_clock::now();
  static_cast<void>(Intake(file).look());
  const auto pause = (std::chrono::steady_clock::now() - began) / 40;
  int misses = 0;
  for (int round = 0; round < 40; ++round) {
    replace_file(file, "Test=127\n");
    auto move = std::async(std::launch::async, [&] {
      std::this_thread::sleep_for(round * pause);
      rename(file, unread);
    });
    if (std::ranges::none_of(Intake(file).look(), has_the_line)) ++misses;
    move.get();
    fs::remove(unread);
  }
  EXPECT_EQ(misses, 0);
}

TEST_F(Queue, RunsALineOnceThoughItsWriterKeepsTheAddFileOpen) {
  std::ofstream writer(folder / "worktodo.add");
  writer << "Test=127\n" << std::flush;
  int runs = 0;
  for (int turn = 0; turn < 4; ++turn) {
    if (turn == 2) writer.close();
    if (const auto job = queue.take({}).job) {
      finish(*job);
      ++runs;
    }
  }
  EXPECT_EQ(runs, 1);
}

TEST_F(Queue, FreesTheLockOfTheFileDuringATest) {
  replace_file(file, "Test=127\n");
  const Job job = take();
  EXPECT_FALSE(exists(folder / "worktodo.txt.lck"));
}

TEST_F(Queue, GoesOnPastAnAddFileThatItCannotRead) {
  replace_file(folder / "worktodo.add", "\xFF\xFET");
  replace_file(folder / "worktodo.add.txt", "Test=127\n");
  EXPECT_EQ(take().assignment.exponent, 127U);
  take();
  EXPECT_TRUE(contains(warnings, "UTF-16"));
  EXPECT_EQ(std::ranges::count(warnings, '\n'), 1);
  EXPECT_TRUE(exists(folder / "worktodo.add"));
}

TEST_F(Queue, WaitsForAnotherProgramsLock) {
  replace_file(folder / "worktodo.txt.lck", "");
  auto job = std::async(std::launch::async, [&] { return take(); });
  EXPECT_EQ(job.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
  replace_file(file, "Test=127\n");
  remove(folder / "worktodo.txt.lck");
  EXPECT_EQ(job.get().assignment.exponent, 127U);
}

TEST_F(Queue, TakesOverTheLocksOfADeadLehmer) {
  replace_file(file, "Test=127\n");
  take();
  for (const char* name : {"worktodo.txt.lck", "worktodo.add.lck"}) {
    ASSERT_FALSE(platform::create_marked(folder / name, folder / "lehmer.lock"));
  }
  take();
  EXPECT_FALSE(exists(folder / "worktodo.txt.lck") || exists(folder / "worktodo.add.lck"));
}

TEST_F(Queue, ALiveLehmersLockHolds) {
  std::optional<FileLock> lock(std::in_place, file, warn, never_stop);
  EXPECT_EQ(file_size(folder / "worktodo.txt.lck"), 0U);
  auto second =
      std::async(std::launch::async, [&] { const FileLock other(file, warn, never_stop); });
  EXPECT_EQ(second.wait_for(std::chrono::milliseconds(100)), std::future_status::timeout);
  lock.reset();
  second.get();
}

class Workers : public Queue {
 protected:
  Workers() { replace_file(file, "Test=127\nTest=521\nTest=607\n"); }

  Worker worker(const std::function<void(Exponent)>& test) {
    return {"a worker", [] {},
            [this, test](const Job& job, const std::function<void()>& /*free_gpu*/) {
              test(job.assignment.exponent);
              finish(job);
            }};
  }

  void run(const std::vector<Worker>& workers, WhenIdle when_idle = WhenIdle::exit) {
    const RunContext context{console, never_stop, folder.path()};
    WorkQueues queues({file}, context);
    run_workers(queues, workers, {when_idle}, context);
  }

  Console console{Console::Format::text};
};

TEST_F(Workers, AnotherTakesOverFromOneThatFailsLate) {
  std::promise<void> faulty_has_job;
  std::promise<void> rest_is_done;
  Worker sound = worker([&](Exponent p) {
    if (p == 607) rest_is_done.set_value();
  });
  sound.open = [&] { faulty_has_job.get_future().wait(); };
  const Worker faulty = worker([&](Exponent) {
    faulty_has_job.set_value();
    rest_is_done.get_future().wait();
    throw ArithmeticError("round-off");
  });
  EXPECT_THROW(run({sound, faulty}), ArithmeticError);
  EXPECT_EQ(text(), "");
}

TEST_F(Workers, AJobThatFailsAfterFreeingTheGpuIsNotTakenAgain) {
  std::promise<void> rest_is_done;
  Worker one = worker([&](Exponent p) {
    if (p == 607) rest_is_done.set_value();
  });
  one.run = [&, usual = one.run](const Job& job, const std::function<void()>& free_gpu) {
    if (job.assignment.exponent != 521) return usual(job, free_gpu);
    free_gpu();
    rest_is_done.get_future().wait();
    throw ArithmeticError("Jacobi");
  };
  EXPECT_THROW(run({one}), ArithmeticError);
  EXPECT_EQ(text(), "Test=521\n");
}

TEST_F(Workers, ADeadCardEndsEvenAWaitingWorker) {
  int tries = 0;
  const Worker dead = worker([&](Exponent) {
    ++tries;
    throw DeviceError("lost");
  });
  EXPECT_THROW(run({dead}, WhenIdle::wait), DeviceError);
  EXPECT_EQ(tries, 2);
  replace_file(file, "Test=127\n");
  EXPECT_THROW(run({dead}, WhenIdle::wait), DeviceError);
  EXPECT_EQ(text(), "Test=127\n");
}

TEST_F(Workers, OneBadAssignmentDoesNotHoldUpTheRest) {
  const Worker small = worker([](Exponent p) {
    if (p == 127) throw DeviceError("out of memory");
    if (p == 521) throw CheckpointError("damaged");
  });
  EXPECT_THROW(run({small}), DeviceError);
  EXPECT_EQ(text(), "Test=127\nTest=521\n");
}

TEST(CardHistory, CoversAMonthInFewSamplesAndKeepsTheWorst) {
  constexpr std::int64_t day = 86'400;
  CardStatus card;
  for (std::int64_t time = 0; time <= 35 * day; time += 1800) {
    card.add({time, 100, 0.25, time == 20 * day ? 95.0 : 60.0});
  }
  EXPECT_LE(card.history.size(), 400U);
  EXPECT_NEAR(static_cast<double>(card.history.front().time), 5.0 * day, day / 2.0);
  EXPECT_EQ(card.history.back().time - card.history.end()[-2].time, 1800);
  EXPECT_EQ(std::ranges::count(card.history, 95.0, &CardStatus::Sample::celsius), 1);
}

TEST(Forecast, GivesWaitingTestsToTheWorkerThatIsFreeFirst) {
  const std::vector<TestOutlook> tests{{ll_test(1002), 900, 2, true},
                                       {ll_test(1002), 500, 1, true},
                                       {ll_test(1002)},
                                       {ll_test(1002), 500, 99, false}};
  const auto ends = forecast(tests, 1).value();
  const std::vector<double> expected{200, 500, 2200, 1000};
  for (std::size_t i = 0; i < ends.size(); ++i) EXPECT_NEAR(ends[i], expected[i], 1e-6);
}

TEST(Forecast, ScalesASavedPaceAndNeedsOne) {
  std::vector<TestOutlook> tests{{ll_test(1024), 22, 1, false}, {ll_test(2048)}};
  EXPECT_NEAR(forecast(tests, 1).value()[1], 1000 + 2046 * 2.2, 1e-6);
  EXPECT_NEAR(forecast(tests, 2).value()[1], 2046 * 2.2, 1e-6);
  tests[0].seconds_per_iteration = 0;
  EXPECT_FALSE(forecast(tests, 1));
}

}  // namespace
}  // namespace lehmer::queue_test
