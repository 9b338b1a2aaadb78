// The choice of engine and length, on the emulated GPU, for which no table is built in.
#include "engine/factory.hpp"

#include <vector>

#include "base/files.hpp"
#include "support/helpers.hpp"

namespace lehmer {
namespace {

class Factory : public testing::Test {
 protected:
  EngineFactory factory(EngineRequest request = {}) {
    return {request, store, [this](const std::string& text) { notices += text + "\n"; }};
  }

  // Every length takes as many microseconds as it has words, but for one that takes 1.
  void tabulate_with_winner(std::uint32_t winner) {
    TimingTable table(card);
    for (const auto& row : length_limits(EngineKind::cufft).rows()) {
      table.set(EngineKind::cufft, row.fft_length, row.fft_length == winner ? 1 : row.fft_length);
    }
    store.add(table);
  }

  const std::string card = "Emulated GPU";
  ScratchFolder folder;
  TimingStore store{folder / "cache"};
  std::string notices;
};

TEST_F(Factory, TakesTheFastestSafeLengthAndNotTheShortest) {
  tabulate_with_winner(6144);
  EXPECT_EQ(factory().make(90001)->fft_length(), 6144U);
  tabulate_with_winner(3072);  // too short
  EXPECT_EQ(factory().make(90001)->fft_length(), 5120U);
  EXPECT_EQ(notices, "");
}

TEST_F(Factory, TimesAnUnknownCardOnce) {
  const auto first = factory().make(1279, 0);
  EXPECT_EQ(first->name(), "gmp");
  const auto length = factory({EngineKind::cufft, {}, {}}).make(1279)->fft_length();
  EXPECT_TRUE(contains(notices, "Timing a few"));
  EXPECT_TRUE(store.load(card).microseconds(EngineKind::cufft, length));
  notices.clear();
  EXPECT_EQ(factory({EngineKind::cufft, {}, {}}).make(1279)->fft_length(), length);
  EXPECT_EQ(notices, "");
}

TEST_F(Factory, ARequestedLengthGivesWayOnlyToRoundOff) {
  tabulate_with_winner(5120);
  auto chooser = factory({{}, 8192, {}});
  EXPECT_EQ(chooser.make(90001)->fft_length(), 8192U);
  EXPECT_EQ(chooser.make(90001, 8192)->fft_length(), 8192U);
  EXPECT_EQ(chooser.make(90001, 8193)->fft_length(), 9216U);
}

TEST_F(Factory, RefusesAMissingDevice) {
  EXPECT_TRUE(contains(message_of<DeviceUnavailable>([&] { factory({{}, {}, 3}); }), "GPU 3"));
}

TEST_F(Factory, NeverOverwritesATableThatItCannotRead) {
  const auto file = store.add(TimingTable(card));
  write_synced(file, "lehmer-timings\t2\nsomething new");
  EXPECT_NE(factory({EngineKind::cufft, {}, {}}).make(1279)->fft_length(), 0U);
  EXPECT_TRUE(contains(notices, "a newer lehmer wrote it"));
  EXPECT_EQ(read_file(file, 100), "lehmer-timings\t2\nsomething new");
}

TEST(TimingTables, Version1StillOpens) {
  const auto text = read_file(TEST_DATA "/timings-v1.tsv", 1000);
  const auto table = TimingTable::parse(text);
  EXPECT_EQ(table.card(), "Sample Card");
  EXPECT_EQ(table.microseconds(EngineKind::cufft, 4096), 12.5);
  EXPECT_EQ(table.microseconds(EngineKind::cufft, 5120), std::nullopt);
  EXPECT_EQ(table.to_text(), text);
}

TEST(TimingTables, NonsenseIsRefused) {
  for (const std::string rest : {"", "card\tX\ncufft\t32", "card\tX\ncufft\t32\tnan",
                                 "card\tX\ncufft\t32\t-1", "card\tX\ncufft\t-32\t1"}) {
    EXPECT_THROW(TimingTable::parse("lehmer-timings\t1\n" + rest), FileError) << rest;
  }
}

TEST(BuiltInTables, CoverEveryLengthAndExponent) {
  for (const EngineKind kind : gpu_engine_kinds) {
    std::uint32_t previous = 0;
    for (const auto& [length, limit] : length_limits(kind).rows()) {
      EXPECT_GT(length, std::exchange(previous, length));
      EXPECT_TRUE(has_length(kind, length)) << length;
      EXPECT_TRUE(reference_timings().microseconds(kind, length)) << length;
    }
  }
  for (Exponent p = 37; p < max_exponent; p += p / 8) {
    EXPECT_NO_THROW(check_request({EngineKind::cufft, {}, {}}, p)) << p;
  }
  EXPECT_NO_THROW(check_request({EngineKind::cufft, {}, {}}, max_exponent));
}

}  // namespace
}  // namespace lehmer
