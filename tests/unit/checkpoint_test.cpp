#include <zlib.h>

#include <vector>

#include "base/files.hpp"
#include "run/checkpoint_format.hpp"
#include "run/checkpoint_store.hpp"
#include "run/checkpoint_writer.hpp"
#include "support/helpers.hpp"
#include "support/kinds.hpp"

namespace lehmer::checkpoint_test {
namespace {

constexpr Exponent p = 521;

TestState state_at(std::uint32_t iteration) {
  return {.residue = plain_lucas_lehmer(p, iteration).shifted(77),
          .shift = 77,
          .iteration = iteration,
          .seconds = 1.25,
          .min_fft_length = 64,
          .errors = {.round_off = 3, .repeatable = 1},
          .kind = &ll_kind};
}

// A checkpoint with one piece of its header changed, and a checksum to match.
std::string forged(const std::string& from, const std::string& to) {
  auto bytes = encode_checkpoint(state_at(100));
  bytes.resize(bytes.size() - 4);
  bytes.replace(bytes.find(from), from.size(), to);
  const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return bytes.append(reinterpret_cast<const char*>(&crc), 4);
}

TEST(CheckpointFormat, KeepsTheWholeState) {
  EXPECT_EQ(decode_checkpoint(encode_checkpoint(state_at(100)), ll_test(p)), state_at(100));
}

TEST(CheckpointFormat, Version1StillOpens) {
  EXPECT_EQ(decode_checkpoint(read_file(TEST_DATA "/M521-v1.ll.ckpt", 1000), ll_test(p)),
            state_at(100));
}

TEST(CheckpointFormat, EveryFlippedBitAndEveryTruncationIsSeen) {
  const auto good = encode_checkpoint(state_at(100));
  for (std::size_t bit = 0; bit < 8 * good.size(); ++bit) {
    auto bytes = good;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << bit % 8));
    EXPECT_THROW(decode_checkpoint(bytes, ll_test(p)), DamagedCheckpoint) << bit;
    EXPECT_THROW(decode_checkpoint(good.substr(0, bit / 8), ll_test(p)), DamagedCheckpoint) << bit;
  }
}

TEST(CheckpointFormat, AbsurdHeadersAreRefused) {
  for (const auto& [from, to] :
       std::vector<std::pair<std::string, std::string>>{{":100", ":520"},
                                                        {":100", ":-1"},
                                                        {":77", ":521"},
                                                        {":77", ":78"},
                                                        {":64", ":1e99"},
                                                        {"1.25", "-1.25"},
                                                        {"1.25", "null"},
                                                        {"shift", "shaft"},
                                                        {"}\n", "}\nmore"}}) {
    EXPECT_THROW(decode_checkpoint(forged(from, to), ll_test(p)), DamagedCheckpoint) << to;
  }
}

class Checkpoints : public testing::Test {
 protected:
  void SetUp() override {
    store.save(state_at(10));
    store.save(state_at(20));
  }

  std::optional<TestState> load() { return store.load().state; }

  ScratchFolder folder;
  std::string warnings;
  Warn warn = [this](const std::string& text) { warnings += text; };
  CheckpointStore store{folder.path(), ll_test(p), warn};
  const std::filesystem::path newest = folder / "M521.ll.ckpt";
  const std::filesystem::path previous = folder / "M521.ll.ckpt.old";
  const std::filesystem::path unfinished = folder / "M521.ll.ckpt.new";
  CheckpointWriter::Save save = [this](const TestState& state) { store.save(state); };
};

TEST_F(Checkpoints, TheNewestIsLoadedUntilAllAreRemoved) {
  EXPECT_EQ(load(), state_at(20));
  store.remove_all();
  EXPECT_EQ(load(), std::nullopt);
  EXPECT_TRUE(is_empty(folder.path()));
}

TEST_F(Checkpoints, ADamagedOneIsSetAside) {
  replace_file(folder / "M521.ll.ckpt.bad", "an earlier casualty");
  resize_file(newest, 150);
  EXPECT_EQ(load(), state_at(10));
  EXPECT_TRUE(contains(warnings, "M521.ll.ckpt is damaged"));
  EXPECT_EQ(file_size(folder / "M521.ll.ckpt.bad2"), 150U);
  store.save(state_at(30));
  EXPECT_EQ(decode_checkpoint(read_file(previous, 1000), ll_test(p)), state_at(10));
}

TEST_F(Checkpoints, CountingAnErrorKeepsTheGenerationBefore) {
  TestState again = state_at(20);
  ++again.errors.device;
  store.save(again);
  EXPECT_EQ(load(), again);
  EXPECT_EQ(decode_checkpoint(read_file(previous, 1000), ll_test(p)), state_at(10));
}

TEST_F(Checkpoints, TheVerifiedOneIsTheLastResort) {
  store.save_verified(state_at(5));
  EXPECT_EQ(store.all_states().size(), 3U);
  resize_file(newest, 0);
  resize_file(previous, 30);
  EXPECT_EQ(load(), state_at(5));
}

TEST_F(Checkpoints, TheEvidenceOutlivesTheTestAndStartsNoOther) {
  const auto file = store.save_evidence(state_at(518), state_at(20));
  store.save_verified(state_at(5));
  store.remove_all();
  EXPECT_EQ(load(), std::nullopt);
  EXPECT_EQ(decode_checkpoint(read_file(file, 1000), ll_test(p)), state_at(518));
  EXPECT_EQ(decode_checkpoint(read_file(folder / "M521.ll.prime.old", 1000), ll_test(p)),
            state_at(20));
}

TEST_F(Checkpoints, ARunFindsItsOwnEvidenceAndLeavesAnothers) {
  TestState other = state_at(518);
  other.residue = other.residue.shifted(1);
  ++other.shift;
  for (int twice = 0; twice < 2; ++twice) {
    EXPECT_EQ(store.save_evidence(state_at(518), state_at(20)), folder / "M521.ll.prime");
    EXPECT_EQ(store.save_evidence(other, state_at(10)), folder / "M521.ll.prime2");
  }
  EXPECT_EQ(decode_checkpoint(read_file(folder / "M521.ll.prime.old", 1000), ll_test(p)),
            state_at(20));
  EXPECT_EQ(decode_checkpoint(read_file(folder / "M521.ll.prime2.old", 1000), ll_test(p)),
            state_at(10));
}

TEST_F(Checkpoints, TheLabelComesBackAndIsEmptyInAFileWithoutOne) {
  store.label = {"id-0123", true};
  store.save(state_at(30));
  store.label = {};
  load();
  EXPECT_EQ(store.label, (CheckpointLabel{"id-0123", true}));
  EXPECT_EQ(label_of_checkpoint(read_file(TEST_DATA "/M521-v1.ll.ckpt", 1000)), CheckpointLabel{});
}

TEST_F(Checkpoints, AStrangerThatComesDuringTheTestIsNeitherReplacedNorRemoved) {
  for (const auto& file : {newest, previous, unfinished}) replace_file(file, "notes");
  store.save(state_at(30));
  store.save(state_at(40));
  replace_file(newest, "more notes");
  store.remove_all();
  for (const auto& file : {newest, previous, unfinished}) {
    EXPECT_EQ(read_file(with_suffix(file, ".kept"), 99), "notes");
  }
  EXPECT_EQ(read_file(newest, 99), "more notes");
}

TEST_F(Checkpoints, WithNoneSoundNothingIsTouched) {
  resize_file(newest, 0);
  resize_file(previous, 30);
  EXPECT_EQ(load(), std::nullopt);
  EXPECT_EQ(store.load().faults.size(), 2U);
  EXPECT_TRUE(exists(newest) && exists(previous));
}

TEST_F(Checkpoints, ANewerVersionOrAnotherExponentStopsTheTest) {
  replace_file(newest, forged("checkpoint 1", "checkpoint 2"));
  EXPECT_TRUE(contains(message_of<CheckpointError>([&] { load(); }), "needs a newer lehmer"));
  replace_file(newest, encode_checkpoint(ll_start(132049, 0)));
  EXPECT_TRUE(contains(message_of<CheckpointError>([&] { load(); }), "the exponent 132049"));
}

TEST_F(Checkpoints, ACrashInTheMiddleOfASaveLosesNothing) {
  const auto next = encode_checkpoint(state_at(30));
  replace_file(unfinished, next.substr(0, 100));
  EXPECT_EQ(load(), state_at(20));

  replace_file(unfinished, next);
  rename(newest, previous);
  EXPECT_EQ(load(), state_at(30));
  EXPECT_TRUE(exists(newest) && !exists(unfinished));
  EXPECT_EQ(warnings, "");
}

TEST_F(Checkpoints, TheWriterEndsWithTheLastState) {
  {
    CheckpointWriter writer(save, warn);
    for (std::uint32_t k = 30; k <= 60; ++k)
      writer.submit(std::make_shared<TestState>(state_at(k)));
    EXPECT_EQ(writer.flush(), nullptr);
    EXPECT_EQ(load(), state_at(60));
    writer.submit(std::make_shared<TestState>(state_at(70)));
  }
  EXPECT_EQ(load(), state_at(70));
}

TEST_F(Checkpoints, AWriterThatEndsAtOnceSavesAndDoesNotHang) {
  const auto state = std::make_shared<TestState>(state_at(30));
  int saves = 0;
  for (int i = 0; i < 4000; ++i) {
    CheckpointWriter writer([&](const TestState&) { ++saves; }, warn);
    if (i % 2 == 0) writer.submit(state);
  }
  EXPECT_EQ(saves, 2000);
}

TEST_F(Checkpoints, AFailedSaveKeepsTheOlderOnes) {
  create_directory(unfinished);
  CheckpointWriter writer(save, warn);
  writer.submit(std::make_shared<TestState>(state_at(30)));
  const auto failure = writer.flush();
  ASSERT_NE(failure, nullptr);
  EXPECT_THROW(std::rethrow_exception(failure), FileError);
  EXPECT_TRUE(contains(warnings, "iteration 30 was not saved"));
  EXPECT_EQ(load(), state_at(20));
}

}  // namespace
}  // namespace lehmer::checkpoint_test
