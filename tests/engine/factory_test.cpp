// The choice of engine and length, on the emulated GPU, for which no table is built in.
#include "engine/choice/factory.hpp"

#include <vector>

#include "base/files.hpp"
#include "math/word_layout.hpp"
#include "support/helpers.hpp"

namespace lehmer {
namespace {

// Every word is at an end of its range, and most at the same one.
Residue too_large_to_round(const WordLayout& layout) {
  auto words = layout.to_words(Residue::random(layout.exponent(), 1));
  for (std::uint32_t i = 0; i < words.size(); ++i) {
    const Word most = (1 << (layout.first_bit(i + 1) - layout.first_bit(i) - 1)) - 1;
    words[i] = words[i] < -most / 3 ? -most : most;
  }
  return layout.to_residue(words);
}

class Factory : public testing::Test {
 protected:
  EngineFactory factory(EngineRequest request = {}) {
    return {request, {store, folder.path(), never_stop, [this](const std::string& text) {
                        notices += text + "\n";
                      }}};
  }

  // An FP64 length takes as many microseconds as it has words, and an integer one four times that.
  // The winner takes 1.
  void tabulate_with_winner(std::uint32_t winner, EngineKind engine = EngineKind::cufft) {
    TimingTable table(card);
    for (const EngineKind kind : gpu_engine_kinds) {
      for (const auto& [length, limit] : length_limits(kind).rows()) {
        const double usual = kind == EngineKind::ntt ? 4.0 * length : length;
        table.set(kind, length, kind == engine && length == winner ? 1 : usual);
      }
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

TEST_F(Factory, GoesUpToALengthsLimit) {
  for (const EngineKind kind : gpu_engine_kinds) {
    SCOPED_TRACE(engine_name(kind));
    tabulate_with_winner(8192, kind);
    const Exponent limit = length_limits(kind).limit(8192);
    EXPECT_EQ(factory({kind, {}, {}}).make(prime_at_most(limit))->fft_length(), 8192U);
    EXPECT_GT(factory({kind, {}, {}}).make(prime_at_most(limit + 200))->fft_length(), 8192U);
  }
}

TEST_F(Factory, GivesATightLengthALongerOneForItsDetours) {
  tabulate_with_winner(2048, EngineKind::fused);
  const Exponent p = prime_at_most(length_limits(EngineKind::fused).limit(2048));
  const Residue start = too_large_to_round({p, 2048});
  const auto engine =
      make_supervised(std::make_shared<EngineFactory>(factory({EngineKind::fused, {}, {}})), p);
  const Reg x = engine->new_reg();
  engine->load(x, start);
  engine->square(x, 1, Step::plain());
  EXPECT_EQ(engine->store(x), Residue(p, start.value() * start.value()));
  EXPECT_TRUE(is_sound(engine->finish()));
  EXPECT_EQ(engine->detours(), 1U);
  EXPECT_TRUE(contains(notices, "near the limit of the FFT length 2K"));
}

TEST_F(Factory, TakesTheFasterEngineOfThoseThatHaveTheLength) {
  for (const EngineKind kind : gpu_engine_kinds) {
    tabulate_with_winner(8192, kind);
    EXPECT_EQ(factory().make(150001)->name(), engine_name(kind));
    EXPECT_EQ(factory({{}, 8192, {}}).make(150001)->name(), engine_name(kind));
  }
  tabulate_with_winner(8192, EngineKind::fused);
  EXPECT_EQ(factory({{}, 5120, {}}).make(100003)->name(), "cufft");
  EXPECT_EQ(factory({{}, 8192, {}}).make(30727)->name(), "fused");
  EXPECT_EQ(factory({{}, 8192, {}}).make(30011)->name(), "cufft") << "the words are too narrow";
}

// A checkpoint's least length may come from a run on any engine.
TEST_F(Factory, CountsAnIntegerWordAsTwoAfterErrors) {
  tabulate_with_winner(3072, EngineKind::ntt);
  const auto engine = factory().make(100003);
  EXPECT_EQ(engine->name(), "ntt");
  EXPECT_EQ(
      factory().make(100003, longer_than(*factory({{}, 5120, {}}).make(100003)).value())->name(),
      "ntt");
  EXPECT_EQ(
      factory({EngineKind::ntt, {}, {}}).make(100003, longer_than(*engine).value())->fft_length(),
      4096U);
}

TEST_F(Factory, TimesNoMoreOfAnEngineThatIsFarBehind) {
  TimingTable table(card);
  for (const auto& row : length_limits(EngineKind::ntt).rows()) {
    table.set(EngineKind::ntt, row.fft_length, 1);
  }
  store.add(table);
  EXPECT_EQ(factory().make(30011)->name(), "ntt");
  const auto stored = store.load(card);
  EXPECT_EQ(std::ranges::count_if(
                length_limits(EngineKind::cufft).rows(),
                [&](const auto& row) {
                  return stored.microseconds(EngineKind::cufft, row.fft_length).has_value();
                }),
            1);
}

TEST_F(Factory, SaysWhatASetLengthCosts) {
  tabulate_with_winner(0);
  factory({{}, 56U << 10, {}}).make(1'100'009);
  EXPECT_EQ(notices, "");
  factory({{}, 112U << 10, {}}).make(1'100'009);
  EXPECT_TRUE(
      contains(notices, "M1100009 would run 2.1 times as fast, on the cufft engine at 54K"));
}

TEST(Requests, AreRefusedByTheEngineThatHasTheLength) {
  const auto refusal = [](EngineRequest request, Exponent p) {
    return message_of<UsageError>([&] { check_request(request, p); });
  };
  EXPECT_TRUE(contains(refusal({{}, 1056U << 10, {}}, 26077459), "cannot hold"));
  EXPECT_TRUE(contains(refusal({{}, 1057U << 10, {}}, 26077459), "no prime factor above 7"));
  EXPECT_TRUE(contains(refusal({EngineKind::fused, 6144, {}}, 100003), "nearest are 4K and 8K"));
  EXPECT_TRUE(contains(refusal({EngineKind::fused, 8192, {}}, 30011), "from 30720 up"));
  EXPECT_NO_THROW(check_request({EngineKind::fused, 4096U << 10, {}}, 26077459));
  EXPECT_NO_THROW(check_request({EngineKind::fused, {}, {}}, max_exponent));
  EXPECT_TRUE(contains(refusal({EngineKind::fused, {}, {}}, 521), "try --engine auto"));
  EXPECT_TRUE(contains(refusal({EngineKind::ntt, 5120, {}}, 100003), "nearest are 4K and 6K"));
  EXPECT_TRUE(contains(refusal({EngineKind::ntt, 2048, {}}, 100003), "cannot hold"));
}

TEST(Requests, AllowForTheCardsSharedMemory) {
  Gpu small;
  small.shared_bytes_per_block = 64 << 10;
  const auto refusal = [&](EngineRequest request, Exponent p) {
    return message_of<UsageError>([&] { check_request(request, p, &small); });
  };
  EXPECT_TRUE(contains(refusal({{}, 6656U << 10, {}}, 120000007), "too little shared memory"));
  EXPECT_TRUE(contains(refusal({EngineKind::fused, {}, {}}, 136279841), "on this card"));
  EXPECT_EQ(objection_to({{}, 7680U << 10, {}}, 136279841, &small), std::nullopt) << "cufft has it";
}

TEST_F(Factory, TimesAnUnknownCardOnce) {
  const auto first = factory().make(1279, 0);
  EXPECT_EQ(first->name(), "gmp");
  const auto length = factory({EngineKind::cufft, {}, {}}).make(1279)->fft_length().value();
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
  replace_file(file, "lehmer-timings\t2\nsomething new");
  EXPECT_NE(factory({EngineKind::cufft, {}, {}}).make(1279)->fft_length(), std::nullopt);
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

TEST(BuiltInTables, GiveTheFusedEngineCloseLengths) {
  const auto rows = length_limits(EngineKind::fused).rows();
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const auto [shorter, covered] = rows[i - 1];
    const bool busy = shorter >= (4U << 20) && shorter < (10U << 20);
    const double widest_gap = shorter < (1U << 20) ? 2 : (busy ? 1.075 : 1.12);
    EXPECT_LE(rows[i].fft_length, widest_gap * shorter);
    EXPECT_LE(least_exponent(EngineKind::fused, rows[i].fft_length), covered);
  }
  EXPECT_GE(rows.back().max_exponent, max_exponent);
}

TEST(FusedPlans, AShapeThatIsNotCompiledIsRefused) {
  const FusedPlan known = all_fused_plans().front();
  for (const auto shape : {&FusedPlan::columns, &FusedPlan::rows}) {
    FusedPlan plan = known;
    (plan.*shape).threads *= 2;
    EXPECT_THROW(make_gpu_engine(list_gpus().front(), plan, 30011), std::invalid_argument);
  }
}

TEST(NttLengths, CoverEveryExponentInShapesThatFitEveryCard) {
  Exponent covered = least_exponent(EngineKind::ntt, 2048);
  for (const auto& [length, limit] : length_limits(EngineKind::ntt).rows()) {
    const auto shape = ntt_shape(length).value();
    EXPECT_EQ(shape.fft_length(), length);
    EXPECT_LE(std::max(shape.column_bytes(), shape.row_bytes()), 48U << 10) << length;
    EXPECT_GE(shape.log_columns, 5U) << length;
    EXPECT_GE(shape.log_band_rows, 3U) << length;
    EXPECT_LE(shape.log_parts, 3U) << length;
    EXPECT_LE(least_exponent(EngineKind::ntt, length), std::exchange(covered, limit));
  }
  EXPECT_GE(covered, max_exponent);
  EXPECT_TRUE(length_limits(EngineKind::ntt).holds(2048 << 10, 82589933));
}

TEST(BuiltInTables, GiveCardsWithLittleSharedMemoryPlansThatFit) {
  for (const auto& [kib, reach] : {std::pair{64U, 120'000'000U}, std::pair{99U, 332'220'523U},
                                   std::pair{163U, 700'000'000U}}) {
    Exponent covered = 0;
    for (const auto& [length, limit] : length_limits(EngineKind::fused).rows()) {
      const auto plan = fused_plan(length, kib << 10);
      if (!plan) continue;
      EXPECT_EQ(plan->fft_length(), length);
      EXPECT_LE(plan->shared_bytes(), kib << 10);
      covered = limit;
    }
    EXPECT_GE(covered, reach);
  }
}

}  // namespace
}  // namespace lehmer
