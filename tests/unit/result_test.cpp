#include "run/result.hpp"

#include "base/files.hpp"
#include "base/version.hpp"
#include "run/results_file.hpp"
#include "support/helpers.hpp"
#include "support/kinds.hpp"

namespace lehmer::result_test {
namespace {

Result finished(Exponent p, std::uint32_t shift) {
  return Result::of({.residue = plain_lucas_lehmer(p, p - 2).shifted(shift),
                     .shift = shift,
                     .iteration = p - 2,
                     .kind = &ll_kind});
}

#ifdef _WIN32
const std::string port = "4";
#else
const std::string port = "8";
#endif
const std::string program = R"("program":{"name":"lehmer","version":")" +
                            std::string(program_version) + R"(","port":)" + port + "}";

TEST(Results, ACompositeCarriesItsResidue) {
  const auto result = finished(9973, 617);
  EXPECT_EQ(verdict_text(result), "M( 9973 )C, 0x18157db4bc99e72a");
  EXPECT_EQ(result_json(result, 1024, 1772615702),
            R"({"status":"C","exponent":9973,"worktype":"LL","res64":"18157DB4BC99E72A",)"
            R"("fft-length":1024,"shift-count":617,"error-code":"00000000",)" +
                program + R"(,"timestamp":"2026-03-04 09:15:02"})");
}

TEST(Results, APrimeHasNone) {
  const auto result = finished(127, 5);
  EXPECT_EQ(verdict_text(result), "M( 127 )P");
  EXPECT_EQ(result_json(result, {}, 0),
            R"({"status":"P","exponent":127,"worktype":"LL","shift-count":5,)"
            R"("error-code":"00000000",)" +
                program + R"(,"timestamp":"1970-01-01 00:00:00"})");
}

TEST(Results, AZeroRes64AloneIsNoPrime) {
  const TestState state{
      .residue = Residue(127, 1).shifted(100), .iteration = 125, .kind = &ll_kind};
  EXPECT_EQ(verdict_text(Result::of(state)), "M( 127 )C, 0x0000000000000000");
}

TEST(Results, ErrorCountsSaturate) {
  EXPECT_EQ(error_code({.round_off = 3, .repeatable = 1}), "01000300");
  EXPECT_EQ(error_code({.round_off = 64, .repeatable = 1000}), "3F003F00");
  EXPECT_EQ(error_code({.invalid = 5, .checksum = 1, .jacobi = 2, .mismatch = 6}), "00650021");
  EXPECT_EQ(error_code({.checksum = 99, .zeroed = 99}), "0000400F");
  EXPECT_EQ(error_code({.gerbicz = 99}), "00F00000");
  EXPECT_EQ(error_code({.device = 99}), "00008000");
}

TEST(Results, StartOnALineOfTheirOwn) {
  const ScratchFolder folder;
  append_result(folder / "new", "a");
  append_result(folder / "new", "b");
  EXPECT_EQ(read_file(folder / "new", 100), "a\nb\n");
  replace_file(folder / "edited", "no line end");
  append_result(folder / "edited", "a");
  EXPECT_EQ(read_file(folder / "edited", 100), "no line end\na\n");
}

}  // namespace
}  // namespace lehmer::result_test
