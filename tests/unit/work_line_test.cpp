#include "queue/work_line.hpp"

#include "support/helpers.hpp"
#include "support/kinds.hpp"

namespace lehmer::work_line_test {
namespace {

const std::string aid = "0123456789ABCDEF0123456789ABCDEF";

// "exponent aid length", or the remark.
std::string read(const std::string& line) {
  const auto list = WorkList::parse(line);
  if (list.lines.empty()) return list.remarks.empty() ? "nothing" : list.remarks.at(0).text;
  const Assignment& work = list.lines.at(0).assignment;
  return std::to_string(work.exponent) + " " + work.aid + " " + length_text(work.fft_length);
}

TEST(WorkLines, EverySpellingWithoutAnAid) {
  for (const char* line : {"Test=77232917",
                           "DoubleCheck=77232917,76,1",
                           "Test=77232917,",
                           "Test=77232917,76",
                           "Test=N/A,77232917,76,1",
                           "Test=n/a,77232917",
                           "Test=0,77232917,76,0",
                           "Test=,77232917,76,1",
                           "Test=1,2,77232917,-1",
                           "DoubleCheck=N/A,1,2,77232917,-1,76,1.3",
                           "Test=76,1,77232917",
                           "B1=1000,B2=30000;Test=77232917",
                           "  tEsT = 77232917 ,\t76 , 1 \r\n",
                           "Test=77232917 # mine",
                           "Test=77232917// mine",
                           "Test=77232917 \\\\ mine",
                           "\xEF\xBB\xBFTest=77232917\r",
                           "\xC2\xA0Test=\u200B77232917,\u00A076,1\xC2\xA0",
                           "Test=77232917 # caf\xE9",
                           "Test=1,2,77232917,\u22121",
                           "Test=1,2,77232917,\u20131",
                           "AdvancedTest=77232917",
                           " 77232917\n",
                           "Test=77232917\x1A"}) {
    EXPECT_EQ(read(line), "77232917  -") << line;
    EXPECT_TRUE(WorkList::parse(line).remarks.empty()) << line;
  }
}

TEST(WorkLines, AidsAndLengths) {
  EXPECT_EQ(read("DoubleCheck=" + aid + ",77232917,76,1"), "77232917 " + aid + " -");
  EXPECT_EQ(read("Test=0123456789abcdef0123456789abcdef,9973"), "9973 " + aid + " -");
  EXPECT_EQ(read("Test=" + std::string(32, '7') + ",9973"), "9973 " + std::string(32, '7') + " -");
  EXPECT_EQ(read("Test=" + aid + ",FFT2=4320K,77232917,76,1"), "77232917 " + aid + " 4320K");
  EXPECT_EQ(read("Test=FFT=4423680,77232917"), "77232917  4320K");
  EXPECT_EQ(read("Test=4M,76,77232917," + aid + ",1"), "77232917 " + aid + " 4096K");
  EXPECT_EQ(read("Test=61,73,1"), "61  -");
}

TEST(WorkLines, PrpAndCert) {
  const auto work_of = [](const std::string& line, std::size_t remarks = 0) {
    const auto list = WorkList::parse(line);
    EXPECT_EQ(list.remarks.size(), remarks) << line;
    return list.lines.at(0).assignment;
  };
  Assignment prp{{10007, &prp_kind}};
  for (const char* line : {"PRP=1,2,10007,-1", "PRPDC=N/A,1,2,10007,-1,77,0", "prp = 10007",
                           "PRP=1,2,10007,-1,77,0.0,3,1", "PRP=1,2,10007,-1,77,0,3,5,\"\""}) {
    EXPECT_TRUE(work_of(line).same_as(prp)) << line;
  }
  EXPECT_TRUE(work_of("PRP=1,2,10007,-1,77,1.3", 1).same_as(prp));
  prp.factors = {240169};
  for (const char* line : {"PRP=1,2,10007,-1,99,0,3,5,\"240169\"", "PRP=1,2,10007,-1,\" 240169\",",
                           "PRP=1,2,10007,-1,99,0, \u201C240169\u201D # pasted"}) {
    EXPECT_TRUE(work_of(line).same_as(prp)) << line;
  }
  EXPECT_TRUE(
      work_of("Cert=" + aid + ",1,2,9973,-1,1000").same_as({{9973, &cert_kind, 1000}, aid}));
}

TEST(WorkLines, WhatOnlyCudalucasTakesForAnAidIsLeftOutWithARemark) {
  EXPECT_EQ(read("Test=ABC123,77232917,76,1"), "77232917  -");
  EXPECT_TRUE(contains(WorkList::parse("Test=ABC123,77232917").remarks.at(0).text, "'ABC123'"));
}

TEST(WorkLines, CommentsAndHeadingsAreNotRemarkedOn) {
  for (const char* line : {"", " \t\r\n", "# Test=127", "// a", "\\\\ a", "; a", "[Worker #1]"}) {
    EXPECT_EQ(read(line), "nothing") << line;
  }
}

TEST(WorkLines, ABadLineGetsItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Test=", "no exponent"},
      {"Test=" + aid, "no exponent"},
      {"Test=77232919", "not prime"},
      {"Test=1", "too small"},
      {"Test=1200000041", "too large"},
      {"Test=99999999999999999999999", "too large"},
      {"Test=79,232,917", "without separators"},
      {"Test=79.232.917", "'79.232.917' is not"},
      {"Test=77232917,82589933", "its numbers"},
      {"Test=3,2,77232917,-1", "its numbers"},
      {"Test=7723291A,73,1", "'7723291A' is not"},
      {"Test=" + aid + ",,73,1", "empty field"},
      {"Test=" + aid + "," + aid + ",9973", "two assignment IDs"},
      {"Test=9973,1K,2K", "two FFT lengths"},
      {"Test=9973,0K", "not an FFT length"},
      {"Test=9973,60,1 Test=9967,60,1", "a line of its own"},
      {"Tset=9973", "'Tset=9973' does not start with"},
      {"\x1B[31m\xFF", R"('\x1B[31m\xFF' is not UTF-8)"},
      {"Test=77232917,\xA0", "is not UTF-8"},
      {"Factor=" + aid + ",9973,60,61", "--unreserve 9973"},
      {"PRP=" + aid + ",3,2,9973,1", "--unreserve 9973"},
      {std::string("T\0e\0s\0t\0", 8), "UTF-16"},
      {"Test=9973" + std::string(5000, ' '), "longer than 4096"},
      {"ECM2=N/A,1,2,136279841,-1,77,1.3", "does not run ECM2= work"},
      {"PRP=1,2,2,-1", "the base 3 cannot"},
      {"PRP=3,2,9973,1", "1,2,EXPONENT,-1"},
      {"PRP=1,2,9973,-1,70,0,5,1", "base 3, not 5"},
      {"PRP=1,2,9973,-1,70,0,3,6", "no residue type 6"},
      {"PRP=1,2,10007,-1,70,0,3,1,\"240169\"", "it has known factors"},
      {"PRP=1,2,10007,-1,240169", "factors in quotes"},
      {"PRP=1,2,10007,-1,\"240169", "one pair of quotes"},
      {"PRP=1,2,10007,-1,\"240171\"", "'240171' is not a factor"},
      {"PRP=1,2,10007,-1,\"1\"", "'1' is not a factor"},
      {"PRP=1,2,10007,-1,\"240169,240169\"", "given twice"},
      {"PRP=1,2,10007,-1,\"240169,\"", "not a whole number"},
      {"PRP=1,2,11,-1,\"23,89\"", "no cofactor"},
      {"Cert=1,2,9973,-1", "count of squarings"},
      {"Cert=1,2,9973,-1,9974", "count of squarings"}};
  for (const auto& [line, cause] : cases) EXPECT_TRUE(contains(read(line), cause)) << line;
}

TEST(WorkLines, AreNumberedAndPlacedWithAnyLineEnd) {
  const std::string text = "# a\r\nTest=127\rbad\n\nTest=521";
  const auto list = WorkList::parse(text);
  ASSERT_EQ(list.lines.size(), 2U);
  EXPECT_EQ(text.substr(list.lines[0].offset, list.lines[0].size), "Test=127\r");
  EXPECT_EQ(list.lines[1].number, 5U);
  EXPECT_EQ(list.remarks.at(0).number, 3U);
}

TEST(WorkLines, RemarksAreLimitedAndWorkIsNot) {
  std::string text;
  for (int i = 0; i < 3000; ++i) text += "bad\nTest=127\n";
  const auto list = WorkList::parse(text);
  EXPECT_EQ(list.lines.size(), 3000U);
  EXPECT_EQ(list.remarks.size(), 1001U);
  EXPECT_TRUE(contains(list.remarks.back().text, "not listed"));
}

}  // namespace
}  // namespace lehmer::work_line_test
