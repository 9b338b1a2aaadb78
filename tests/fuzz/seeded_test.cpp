// The fuzz targets on a fixed series of mutations of their seeds.
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "fuzz/targets.hpp"

namespace lehmer::fuzz {
namespace {

void mutate(std::string& text, std::mt19937& random) {
  const std::array<std::string_view, 16> awkward{
      "\n", "\r", ",",     "\"",         "-",    "%",        "=",        {"\0", 1},
      "0",  "K",  "1e999", "4294967296", "null", "\xC2\xA0", "\xFF\xFE", "99999999999999999999"};
  const std::size_t at = random() % (text.size() + 1);
  const std::size_t some = random() % 12;
  const std::string_view token = awkward.at(random() % awkward.size());
  switch (random() % 6) {
    case 0:
      if (at < text.size()) text[at] = static_cast<char>(text[at] ^ 1 << some % 8);
      return;
    case 1:
      text.erase(at, some);
      return;
    case 2:
      text.insert(at, token);
      return;
    case 3:
      text.replace(at, token.size(), token);
      return;
    case 4:
      text.insert(at, text.substr(at / 2, 3 * some));
      return;
    default:
      text.resize(at);
  }
}

using Fuzz = testing::TestWithParam<std::size_t>;

TEST_P(Fuzz, AcceptsOrRefusesCleanly) {
  const Target& target = targets().at(GetParam());
  std::mt19937 random(1);
  for (const std::string& seed : target.seeds) {
    ASSERT_TRUE(target.accepts(seed));
    for (int round = 0; round < 1500; ++round) {
      std::string input = seed;
      for (auto changes = 1 + random() % 3; changes > 0; --changes) mutate(input, random);
      // Without a string's spare bytes, so that reading past the end shows.
      const std::vector<char> exact(input.begin(), input.end());
      ASSERT_NO_THROW(static_cast<void>(target.accepts({exact.data(), exact.size()})))
          << testing::PrintToString(input);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Parsers, Fuzz, testing::Range<std::size_t>(0, targets().size()),
                         [](const auto& test) { return targets().at(test.param).name; });

}  // namespace
}  // namespace lehmer::fuzz
