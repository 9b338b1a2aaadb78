#include <vector>

#include "math/length_limits.hpp"
#include "math/word_layout.hpp"
#include "support/helpers.hpp"

namespace lehmer::math_test {
namespace {

// For the last, p log10 2 is within 3e-9 of a whole number.
TEST(Digits, OfMersenneNumbers) {
  EXPECT_EQ(digit_count(3), 1U);
  EXPECT_EQ(digit_count(136'279'841), 41'024'320U);
  EXPECT_EQ(digit_count(345'060'773), 103'873'643U);
}

TEST(Exponents, PrimesUpToTheLimitAreAccepted) {
  EXPECT_EQ(parse_exponent("2"), 2U);
  EXPECT_EQ(parse_exponent("011"), 11U);
  EXPECT_EQ(parse_exponent("1199999993"), prime_at_most(max_exponent));
  EXPECT_EQ(least_factor(34'607U * 34'607U), 34'607U);
}

TEST(Exponents, ShiftDoublesAtEachSquaring) {
  EXPECT_EQ(shift_after(9973, 1234, 1000), 5263U);
  EXPECT_EQ(shift_after(9973, 1234, 9971), 617U);
  EXPECT_EQ(shift_after(1'199'999'993, 1'199'999'992, 1), 1'199'999'991U);
}

TEST(Residues, ReduceAnyInteger) {
  for (int value = -300; value < 20'000; ++value) {
    ASSERT_EQ(Residue(5, value).value(), (value % 31 + 31) % 31) << value;
  }
}

TEST(Residues, BytesAreLittleEndianAndPadded) {
  const Residue value(89, 0x0102);
  EXPECT_EQ(value.to_bytes(), std::string("\x02\x01") + std::string(10, '\0'));
  for (const Exponent p : {2U, 61U, 127U, 521U}) {
    const auto random = Residue::random(p, 1);
    EXPECT_EQ(Residue::from_bytes(p, random.to_bytes()), random);
  }
}

TEST(Residues, Res64UndoesAShift) {
  EXPECT_EQ(Residue(7, 0x41).shifted(1).value(), 3);
  EXPECT_EQ(Residue(7, 3).res64(1), 0x41U);
  EXPECT_EQ(plain_lucas_lehmer(9973, 1000).shifted(9950).res64(9950), 0xc9c22c4af47a4700);
}

// In units of word `first`, and by halves, which keeps a long sum quick.
// NOLINTNEXTLINE(misc-no-recursion)
mpz_class sum_of(const WordLayout& layout, std::span<const Word> words, std::uint32_t first = 0) {
  if (words.size() == 1) return words.front();
  const auto half = static_cast<std::uint32_t>(words.size() / 2);
  return sum_of(layout, words.first(half), first) +
         (sum_of(layout, words.subspan(half), first + half)
          << (layout.first_bit(first + half) - layout.first_bit(first)));
}

TEST(WordLayouts, WordsAreBalancedAndSumToTheResidue) {
  for (const Exponent p : {331U, 2203U, 9587U}) {
    const WordLayout layout(p, 320);
    for (const Residue& value : {Residue::random(p, 1), Residue(p, -1), Residue(p, 0)}) {
      const auto words = layout.to_words(value);
      EXPECT_EQ(Residue(p, sum_of(layout, words)), value);
      EXPECT_EQ(layout.to_residue(words), value);
      for (const Word word : words) ASSERT_LE(std::abs(word), 1 << (p / 320));
    }
  }
}

TEST(WordLayouts, ReadWordsOfAnySize) {
  std::mt19937 random(1);
  for (const Exponent p : {331U, 2203U, 9587U}) {
    const WordLayout layout(p, 320);
    std::vector<Word> words(320);
    for (Word& word : words) word = static_cast<Word>(random());
    const Residue expected(p, sum_of(layout, words));
    EXPECT_EQ(layout.to_residue(words), expected);

    for (std::uint32_t shift = 0; shift < p; shift += 7) {
      const auto [first, count] = layout.res64_window(shift);
      std::vector<Word> window(count);
      for (std::uint32_t i = 0; i < count; ++i) window[i] = words[(first + i) % 320];
      ASSERT_EQ(layout.res64(window, shift), expected.res64(shift)) << shift;
    }
  }
}

// Long layouts are read in parts. At 16 bits a word and one bit more, no later word starts a limb.
TEST(WordLayouts, CarryFromPartToPart) {
  constexpr std::uint32_t length = 1600 << 10;
  std::mt19937 random(1);
  for (const Exponent p : {length + 99, 16 * length + 1, 28'000'001U}) {
    const WordLayout layout(p, length);
    std::vector<Word> words(length);
    for (Word& word : words) word = static_cast<Word>(random());
    EXPECT_TRUE(layout.to_residue(words) == Residue(p, sum_of(layout, words))) << p;

    // One borrow runs through every part, and round to the first.
    std::ranges::fill(words, 0);
    words[5] = -3;
    EXPECT_TRUE(layout.to_residue(words) == Residue(p, mpz_class(-3) << layout.first_bit(5))) << p;
  }
}

TEST(WordLayouts, AWindowOfZerosSettlesNothing) {
  const WordLayout layout(9587, 512);
  EXPECT_EQ(layout.res64(std::vector<Word>(layout.res64_window(5).count), 5), std::nullopt);
}

TEST(Lengths, AreReadWithTheirUnits) {
  EXPECT_EQ(parse_fft_length("4096K"), 4'194'304U);
  EXPECT_EQ(parse_fft_length("4m"), 4'194'304U);
  EXPECT_EQ(parse_fft_length("1120"), 1120U);
  for (const char* text : {"", "K", "0", "-4K", "4.5M", "4KK", "4096M", "99999999999"}) {
    EXPECT_THROW(parse_fft_length(text), UsageError) << text;
  }
}

TEST(Lengths, BetweenRowsTheLimitIsCautious) {
  const LengthLimits limits("# a comment\n1K\t20480\n2K\t38912\n");
  EXPECT_EQ(limits.limit(1024), 20480U);
  EXPECT_EQ(limits.limit(1600), 30000U);  // 19 bits, less a quarter
  EXPECT_EQ(limits.limit(512), 0U);
  EXPECT_EQ(limits.limit(4096), 0U);
  EXPECT_TRUE(limits.holds(1024, 1031));
  EXPECT_FALSE(limits.holds(1024, 1021));
}

TEST(Text, DurationsShowTwoUnits) {
  EXPECT_EQ(duration_text(59.4), "59s");
  EXPECT_EQ(duration_text(59.6), "1m00s");
  EXPECT_EQ(duration_text(3 * 3600 + 125), "3h02m");
  EXPECT_EQ(duration_text(400 * 86400 + 7200), "400d02h");
}

TEST(LeastFactor, SeesThroughStrongPseudoprimes) {
  EXPECT_EQ(least_factor(2), 2U);
  EXPECT_EQ(least_factor(2047), 23U);
  EXPECT_EQ(least_factor(136'279'841), 136'279'841U);
  EXPECT_EQ(least_factor(3'215'031'751), 151U);  // passes to the bases 2, 3, 5 and 7
}

}  // namespace
}  // namespace lehmer::math_test
