#include "app/console.hpp"
#include "base/embedded.hpp"
#include "diagnostics/diagnostics.hpp"
#include "support/helpers.hpp"

namespace lehmer::self_test_test {
namespace {

void run_on_cpu(const std::string& table) {
  Console console(Console::Format::text);
  const RunContext context{console, never_stop, "."};
  run_self_test(parse_known_residues(table), context.make_factory({EngineKind::gmp, {}, {}}),
                console);
}

TEST(SelfTest, FailsOnOneWrongBit) {
  EXPECT_NO_THROW(run_on_cpu("9973\t1000\tc9c22c4af47a4700\n"));
  EXPECT_THROW(run_on_cpu("9973\t1000\tc9c22c4af47a4701\n9973\t1000\tc9c22c4af47a4700\n"),
               ArithmeticError);
}

TEST(SelfTest, BothListsAreBuiltIn) {
  EXPECT_EQ(parse_known_residues(embedded::short_self_test).size(), 20U);
  EXPECT_EQ(parse_known_residues(embedded::long_self_test).size(), 92U);
}

}  // namespace
}  // namespace lehmer::self_test_test
