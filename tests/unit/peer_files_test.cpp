#include "compat/peer_files.hpp"

#include <zlib.h>

#include "base/files.hpp"
#include "compat/foreign_saves.hpp"
#include "compat/peer_formats.hpp"
#include "compat/prpll_files.hpp"
#include "run/live_progress.hpp"
#include "support/helpers.hpp"
#include "support/kinds.hpp"

namespace lehmer::peer_files_test {
namespace {

constexpr Exponent p = 9973;

std::string sample(const std::string& name) {
  return read_file(std::filesystem::path(TEST_DATA) / name, 1 << 20);
}

TestState state_at(std::uint32_t k) {
  const auto shift = shift_after(p, 1234, k);
  return {.residue = plain_lucas_lehmer(p, k).shifted(shift),
          .shift = shift,
          .iteration = k,
          .seconds = 2,
          .kind = &ll_kind};
}

std::string prpll_version_1(std::uint32_t k) {
  const auto data = plain_lucas_lehmer(p, k).to_bytes() + '\0';
  const auto crc = crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size());
  return "OWL LL 1 E=9973 k=" + std::to_string(k) + " CRC=" + std::to_string(crc) + "\n" + data;
}

std::string cudalucas_fault(const std::string& bytes, Exponent exponent = p) {
  return message_of<DamagedCheckpoint>([&] { decode_cudalucas(bytes, ll_test(exponent)); });
}

TEST(PeerFormats, WeWriteTheBytesThatCudalucasDoes) {
  EXPECT_EQ(cudalucas_checksum("123456789"), 0x89A1897FU);
  const auto bytes = encode_cudalucas(state_at(1000), 1024);
  EXPECT_TRUE(bytes.starts_with("\xB1\x57\x88\x8D") && bytes.ends_with("\x07\xD8\x30\x3B"));
  EXPECT_EQ(encode_cudalucas(state_at(1000), {}), bytes);
  EXPECT_EQ(decode_cudalucas(bytes, ll_test(p)).res64(), 0xc9c22c4af47a4700U);
}

TEST(PeerFormats, DamageIsSeenAndNamed) {
  auto bytes = sample("c216103");
  EXPECT_EQ(decode_cudalucas(bytes, ll_test(216103)).iteration, 200'000U);
  EXPECT_TRUE(contains(cudalucas_fault(bytes, 216107), "belongs to the exponent 216103"));
  EXPECT_TRUE(contains(cudalucas_fault(bytes.substr(1), 216103), "not 27056 bytes long"));
  bytes[99] ^= 4;
  EXPECT_TRUE(contains(cudalucas_fault(bytes, 216103), "checksum"));

  const auto fault_of = [](int value, std::uint32_t shift, std::uint32_t iteration) {
    return cudalucas_fault(encode_cudalucas(
        {.residue = Residue(p, value), .shift = shift, .iteration = iteration, .kind = &ll_kind},
        {}));
  };
  EXPECT_TRUE(contains(fault_of(0, 0, 9), "0 or 2"));
  EXPECT_TRUE(contains(fault_of(16, 3, 9), "0 or 2"));
  EXPECT_TRUE(contains(fault_of(5, 0, p), "out of range"));
  EXPECT_TRUE(contains(fault_of(5, p, 0), "out of range"));
}

TEST(PeerFormats, BothVersionsOfPrpll) {
  EXPECT_EQ(decode_prpll(prpll_version_1(1000), ll_test(p)).res64(), 0xc9c22c4af47a4700U);
  auto bytes = sample("900001-000100000.ll");
  const TestState state = decode_prpll(bytes, ll_test(900001));
  EXPECT_EQ(state.iteration, 100'000U);
  EXPECT_TRUE(bytes.starts_with(prpll_header(state)));

  const auto fault = [](const std::string& damaged) {
    return message_of<DamagedCheckpoint>([&] { decode_prpll(damaged, ll_test(900001)); });
  };
  EXPECT_TRUE(contains(fault(prpll_header(state)), "wrong size"));
  EXPECT_TRUE(contains(fault("OWL PRP 13 N=1*2^900001-1"), "header"));
  EXPECT_TRUE(contains(fault(prpll_version_1(5)), "belongs to the exponent 9973"));
  bytes[999] ^= 4;
  EXPECT_TRUE(contains(fault(bytes), "checksum"));
}

TEST(PeerFiles, TheFurthestSoundFileWins) {
  const ScratchFolder folder;
  const PeerFiles files(folder.path(), ll_test(p));
  replace_file(folder / "c9973", "");
  replace_file(folder / "t9973", encode_cudalucas(state_at(50), {}));
  EXPECT_EQ(files.search().state.value().residue, state_at(50).residue);
  EXPECT_TRUE(contains(files.search().faults.at(0), "c9973: it is not"));

  create_directory(folder / "ll-9973");
  replace_file(folder / "ll-9973/9973-000000060.ll", prpll_version_1(60));
  EXPECT_EQ(files.search().file, folder / "t9973");  // it has a shift
  replace_file(folder / "ll-9973/9973-000000700.ll", prpll_version_1(700));
  replace_file(folder / "ll-9973/9973-000000800.ll", "");
  EXPECT_EQ(files.search().file, folder / "ll-9973/9973-000000700.ll");

  files.remove_all();
  EXPECT_EQ(files_in(folder.path()), std::vector{folder / "c9973"});
  EXPECT_EQ(files_in(folder / "ll-9973"), std::vector{folder / "ll-9973/9973-000000800.ll"});
}

TEST(ForeignSaves, Prime95NamesThemInSevenCharacters) {
  EXPECT_EQ(prime95_save_name(2207), "p0002207");
  EXPECT_EQ(prime95_save_name(26'077'459), "pQ077459");
  EXPECT_EQ(prime95_save_name(57'885'161), "p8W85161");
  EXPECT_EQ(prime95_save_name(77'232'917), "p23R2917");
  EXPECT_EQ(prime95_save_name(82'589'933), "p82589933");
}

TEST(PeerFiles, ProgressIsNeverAtIterationZeroAndGoesBackWithTheTest) {
  const ScratchFolder folder;
  write_prpll_progress(folder.path(), state_at(0), {}, 0, {});
  EXPECT_TRUE(is_empty(folder.path()));
  write_prpll_progress(folder.path(), state_at(20), {}, 0, {});
  write_prpll_progress(folder.path(), state_at(10), {}, 0, {});
  EXPECT_FALSE(exists(folder / "lehmer-9973/9973-000000020.ll"));
  EXPECT_EQ(read_file(folder / "lehmer-9973/9973-000000010.ll", 99),
            "OWL LL 13 N=1*2^9973-1 k=10 time=2.000000\n");
  remove_prpll_progress(folder.path(), p);
  EXPECT_FALSE(exists(folder / "lehmer-9973"));
}

TEST(LiveProgress, Version1Opens) {
  const auto progress = LiveProgress::read(TEST_DATA, 521).value();
  EXPECT_EQ(progress.spec, ll_test(521));
  EXPECT_EQ(progress.iteration, 100U);
  EXPECT_EQ(progress.seconds_per_iteration, 1.25e-5);
  EXPECT_EQ(progress.device, "Sample Card");
}

}  // namespace
}  // namespace lehmer::peer_files_test
