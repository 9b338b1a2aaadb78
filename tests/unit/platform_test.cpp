// What the rest of the program expects of files and locks, on every operating system.
#include "platform/platform.hpp"

#include <atomic>
#include <fstream>
#include <future>
#include <thread>

#include "base/files.hpp"
#include "support/helpers.hpp"

namespace lehmer::platform_test {
namespace {

class Platform : public testing::Test {
 protected:
  ScratchFolder folder;
  std::filesystem::path file = folder / "file";
};

TEST_F(Platform, LookingAtALockDoesNotKeepOthersFromIt) {
  std::atomic<bool> done = false;
  std::thread status([&] {
    while (!done) platform::is_byte_locked(file, 127);
  });
  int refusals = 0;
  for (int i = 0; i < 2000; ++i) refusals += platform::try_lock_byte(file, 127) ? 0 : 1;
  done = true;
  status.join();
  EXPECT_EQ(refusals, 0);
}

TEST_F(Platform, LocksAreApartBeyond32Bits) {
  const auto lock = platform::try_lock_byte(file, (1ULL << 32) + 127);
  EXPECT_TRUE(platform::is_byte_locked(file, (1ULL << 32) + 127));
  EXPECT_FALSE(platform::is_byte_locked(file, 127));
}

TEST_F(Platform, ARenameCanBeKeptFromReplacing) {
  const auto other = with_suffix(file, "2");
  replace_file(file, "first");
  EXPECT_TRUE(platform::rename_if_free(file, other));
  replace_file(file, "second");
  EXPECT_FALSE(platform::rename_if_free(file, other));
  EXPECT_EQ(read_file(other, 10) + read_file(file, 10), "firstsecond");
}

TEST_F(Platform, AFileIsReplacedThoughSomeoneReadsItForAMoment) {
  replace_file(file, "old");
  std::ifstream reader(file);
  auto writer = std::async(std::launch::async, [&] { replace_own_file(file, "new"); });
  writer.wait_for(std::chrono::milliseconds(200));
  reader.close();
  writer.get();
  EXPECT_EQ(read_file(file, 10), "new");
}

TEST_F(Platform, WritersThatAppendAtOnceLoseNothing) {
  const std::string line = "line\n";
  constexpr std::size_t lines = 1000;
  const auto append = [&] {
    std::ofstream stream(file, std::ios::binary | std::ios::app);
    for (std::size_t i = 0; i < lines; ++i) {
      const auto turn = platform::take_turn_to_append(file);
      stream << line << std::flush;
    }
  };
  std::thread other(append);
  append();
  other.join();
  EXPECT_EQ(file_size(file), 2 * lines * line.size());
}

#ifdef _WIN32
TEST_F(Platform, AFileThatGrowsDuringThatWaitIsNotReplaced) {
  replace_file(file, "old");
  std::ifstream reader(file);
  std::promise<void> renaming;
  auto writer = std::async(std::launch::async, [&] {
    replace_own_file(file, "new", [&] {
      renaming.set_value();
      platform::rename_synced(temporary_for(file), file);
    });
  });
  renaming.get_future().wait();
  writer.wait_for(std::chrono::milliseconds(200));
  append_synced(file, "er");
  reader.close();
  EXPECT_THROW(writer.get(), FileError);
  EXPECT_EQ(read_file(file, 10), "older");
}
#endif

}  // namespace
}  // namespace lehmer::platform_test
