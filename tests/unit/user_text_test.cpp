#include "base/user_text.hpp"

#include "support/helpers.hpp"

namespace lehmer::user_text_test {
namespace {

TEST(Printable, LeavesTextAndEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\tb \u03B5\u7D50"), "a\tb \u03B5\u7D50");
  EXPECT_EQ(printable("\x1B[2J\r\n\x7F"), R"(\x1B[2J\x0D\x0A\x7F)");
  EXPECT_EQ(printable("\xC2\x9B \x9B \xE2\x80"), R"(\xC2\x9B \x9B \xE2\x80)");
  EXPECT_EQ(printable("\u2028"), R"(\xE2\x80\xA8)");
  EXPECT_EQ(printable(std::string(1 << 20, 'a')), std::string(12'000, 'a') + "...");
}

TEST(VisibleText, HasPlainBlanksAndNoInvisibleMarks) {
  EXPECT_EQ(visible_text("\uFEFFa\u2009b\u00AD\u2060\u205Fc\u2013\r\n"), "a b c\u2013");
  EXPECT_EQ(plain_text("\u201Ea\u201C\u3000\u2212\u00ABb\u00BB\x1A"), "\"a\" -\"b\"");
  EXPECT_EQ(visible_text(""), "");
  EXPECT_THROW(visible_text("\xE9"), UsageError);
}

}  // namespace
}  // namespace lehmer::user_text_test
