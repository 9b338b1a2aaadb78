#include "app/console.hpp"
#include "base/files.hpp"
#include "base/hashes.hpp"
#include "kinds/prp/kind.hpp"
#include "kinds/prp/proof/builder.hpp"
#include "kinds/prp/proof/pietrzak.hpp"
#include "kinds/prp/proof/plan.hpp"
#include "kinds/prp/proof/point_writer.hpp"
#include "run/recovery.hpp"
#include "support/glitching_engine.hpp"
#include "support/helpers.hpp"

namespace lehmer::proof_test {
namespace {

using Numbers = std::vector<std::uint32_t>;

class Proofs : public testing::Test {
 protected:
  Proofs() {
    store.create_folder();
    write_points();
  }

  static Residue x_at(std::uint32_t k) { return plain_squarings({p, 3}, k); }

  void write_points() {
    for (ProofPower level = 1; level <= 5; ++level) {
      for (const auto k : proof_points(p, level)) store.write_point(k, x_at(k));
    }
  }

  ProofFile build(ProofPower power) {
    return build_proof({x_at(p)}, power, store, engines, console);
  }

  // The same from nothing but the points.
  std::string fresh_bytes(ProofPower power) {
    glitch = [](Residue&) {};
    store.remove_work();
    write_points();
    return build(power).bytes;
  }

  bool accepts(const std::string& bytes) {
    try {
      return is_valid(decode_proof(bytes), engines);
    } catch (const InvalidProof&) {
      return false;
    }
  }

  static constexpr Exponent p = 139;
  ScratchFolder folder;
  PointStore store{folder.path(), folder.path(), p};
  Console console{Console::Format::text};
  GlitchingEngine::Glitch glitch = [](Residue&) {};
  int steps_to_stop = -1;
  std::string warnings;
  EngineSource engines{
      [this](auto) { return std::make_unique<GlitchingEngine>(p, std::ref(glitch)); },
      [this] { return steps_to_stop == 0 || (steps_to_stop > 0 && --steps_to_stop == 0); },
      [this](const std::string& text) { warnings += text + "\n"; }};
};

TEST(ProofPoints, AreThoseOfOtherPrograms) {
  EXPECT_EQ(proof_points(9973, 1), Numbers{4987});
  EXPECT_EQ(proof_points(9973, 3), (Numbers{1247, 3741, 6234, 8728}));
  EXPECT_EQ((Numbers{default_proof_power(3), default_proof_power(900001),
                     default_proof_power(136279841), default_proof_power(max_exponent)}),
            (Numbers{1, 6, 10, 11}));
  for (Exponent p = 3; p < 3000; p += 2) {
    EXPECT_LT(proof_points(p, highest_proof_power(p)).back(), p);
  }
}

TEST(ProofPower, FitsTheBudgetAndTheDisk) {
  const auto power = [](const ProofWishes& wishes, std::optional<ProofPower> earlier = {},
                        ProofRoom room = {1e12, 1e12}) {
    const auto choice = choose_proof_power(136279841, wishes, earlier, room);
    return std::to_string(choice.power) + " " + choice.limited_by;
  };
  EXPECT_EQ(power({}), "10 ");
  EXPECT_EQ(power({12, {}, {}}), "10 the budget of 20 GB (--proof-disk)");
  EXPECT_EQ(power({12, 100, {}}), "12 ");
  EXPECT_EQ(power({{}, 0, {}}), "0 the budget of 0 bytes (--proof-disk)");
  EXPECT_EQ(power({}, 12), "12 ");
  EXPECT_EQ(power({}, 0), "0 ");
  EXPECT_EQ(power({{}, 5, {}}, 12), "8 the budget of 5 GB (--proof-disk)");
  EXPECT_EQ(power({}, {}, {15e9, 60e9}), "9 its share of the free space, 15 GB");
  EXPECT_EQ(power({}, {}, {1e6, 1e9}), "1 its share of the free space, 1 MB");
  EXPECT_EQ(power({}, 10, {0, 0}), "10 ");
  EXPECT_EQ(power({0, {}, {}}, {}, {0, 0}), "0 ");
  EXPECT_THROW(power({}, {}, {1e6, 1e6}), FileError);
}

TEST(ProofFiles, Version1StillOpens) {
  EXPECT_EQ(ProofPlan::read(TEST_DATA "/M521-v1.prp.plan"), (ProofPlan{3, "my points"}));
  EXPECT_EQ(decode_residue_file(read_file(TEST_DATA "/M521-v1.residue", 1000), 521),
            (NumberedResidue{plain_squarings({521, 3}, 66), 66}));
}

TEST_F(Proofs, EveryChangedBitAndEveryTruncationIsRejected) {
  const std::string good = build(2).bytes;
  EXPECT_TRUE(accepts(good));
  for (std::size_t bit = 0; bit < 8 * good.size(); ++bit) {
    auto bytes = good;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << bit % 8));
    EXPECT_FALSE(accepts(bytes)) << bit;
    EXPECT_FALSE(accepts(good.substr(0, bit / 8))) << bit;
  }
}

TEST_F(Proofs, ShorterHashesAreVerifiedAndZeroMiddlesAreNot) {
  Proof proof{.last = x_at(p), .hash_bits = 32};
  for (int level = 1; level <= 3; ++level) {
    proof.middles.push_back(next_middle(
        proof, [](auto k, auto) { return x_at(k); }, engines));
  }
  EXPECT_TRUE(accepts(encode_proof(proof)));
  proof.hash_bits = 64;
  EXPECT_FALSE(accepts(encode_proof(proof)));

  const Proof zeros{.last = {p, 9}, .middles = {{p, 0}}};
  EXPECT_FALSE(is_valid(zeros, engines));
  const Factors factors = parse_factors("5625767248687", p);
  const Residue cofactor(p, mersenne(p) / factors.front());
  // 0 modulo the cofactor, and the true middle modulo the factor.
  mpz_class unit;
  mpz_invert(unit.get_mpz_t(), cofactor.value().get_mpz_t(), factors.front().get_mpz_t());
  const Residue middle(p, x_at(proof_span(p, 1)).value() * cofactor.value() * unit);
  const Residue false_last(p, x_at(p).value() + factors.front());
  EXPECT_FALSE(is_valid({false_last, {middle}, factors}, engines));
}

TEST_F(Proofs, AMissingOrDamagedPointIsComputedAgain) {
  const auto good = fresh_bytes(5);
  store.remove_work();
  resize_file(store.folder() / std::to_string(proof_points(p, 5).at(3)), 20);
  EXPECT_EQ(build(5).bytes, good);
  EXPECT_TRUE(contains(warnings, "is damaged"));
  store.remove_work();
  remove(store.folder() / std::to_string(proof_points(p, 3).at(2)));
  EXPECT_EQ(store.power_at_hand(5, p), 2U);
  EXPECT_EQ(store.power_at_hand(5, 50), 5U);
  EXPECT_EQ(store.highest_level(), 5U);
  store.remove_points();
  EXPECT_EQ(build(5).bytes, good);
}

TEST_F(Proofs, WithoutTheFolderTheResultWaits) {
  rename(store.folder(), folder / "away");
  EXPECT_THROW(build(5), FileError);
  EXPECT_FALSE(store.is_within_reach());
}

TEST_F(Proofs, ACardWithLittleMemoryLowersThePower) {
  int levels = 4;
  engines.make_engine = [&](auto) {
    if (levels-- == 0) throw OutOfDeviceMemory("out of memory");
    return make_gmp_engine(p);
  };
  EXPECT_EQ(build(5).power, 4U);
  store.remove_work();
  levels = 1;
  EXPECT_THROW(build(5), OutOfDeviceMemory);
}

TEST_F(Proofs, AWrongPointIsNeverPublished) {
  store.write_point(proof_points(p, 4).at(1), {p, 77});
  const auto lowered = build(5).bytes;
  EXPECT_EQ(lowered, fresh_bytes(3));
}

TEST_F(Proofs, AWrongPointThatEveryPowerNeedsIsComputedAgain) {
  const auto good = fresh_bytes(5);
  store.remove_work();
  store.write_point(proof_points(p, 1).at(0), {p, 0});
  EXPECT_EQ(build(5).bytes, good);
}

TEST_F(Proofs, AWrongResultIsNotLetThrough) {
  EXPECT_THROW(build_proof({Residue(p, 77)}, 3, store, engines, console), ArithmeticError);
}

TEST_F(Proofs, FaultsOfTheEngineCostOnlyTime) {
  const auto good = fresh_bytes(3);
  for (int target = 1; target < 900; target += 37) {
    for (const bool silent : {true, false}) {
      store.remove_work();
      glitch = [&, count = 0](Residue& value) mutable {
        if (++count != target) return;
        if (!silent) throw Fault(&ErrorCounts::checksum, "damage");
        flip_a_bit(value);
      };
      EXPECT_EQ(build(3).bytes, good) << target;
    }
  }
  EXPECT_TRUE(contains(warnings, "is not valid") && contains(warnings, "damage; trying again"));
  glitch = [](Residue&) { throw Fault(&ErrorCounts::checksum, "damage"); };
  EXPECT_THROW(build(3), ArithmeticError);
  glitch = [](Residue&) { throw DeviceError("gone"); };
  EXPECT_THROW(build(3), DeviceLost);
}

TEST_F(Proofs, ABuildThatIsStoppedGoesOnWithoutThePointsItHasUsed) {
  const auto good = fresh_bytes(3);
  bool stopped_verifying = false;
  for (int steps = 1;; ++steps) {
    store.remove_work();
    steps_to_stop = steps;
    try {
      build(3);
      break;
    } catch (const Interrupted&) {
      steps_to_stop = -1;
    }
    const bool is_verifying = store.read_work("check-3").has_value();
    if (steps % 40 != 0 && !is_verifying) continue;
    stopped_verifying = stopped_verifying || is_verifying;
    if (store.read_work(middle_name(2))) store.remove_level(2);
    EXPECT_EQ(build(3).bytes, good) << steps;
    write_points();
  }
  EXPECT_TRUE(stopped_verifying);
  EXPECT_EQ(warnings, "");
}

TEST_F(Proofs, PointsThatCannotBeWrittenWaitInMemoryAndThenHoldTheTestUp) {
  store.remove_points();
  rename(store.folder(), folder / "away");
  PointWriter writer(
      store, p, 5,
      [&](const std::string& text) {
        engines.warn(text);
        if (contains(text, "waits until")) rename(folder / "away", store.folder());
      },
      never_stop);
  std::size_t kept = 0;
  for (auto k = writer.next_after(0); k < p; k = writer.next_after(k)) {
    writer.keep(std::make_shared<TestState>(
        TestState{.residue = x_at(k), .iteration = k, .kind = &prp_kind}));
    EXPECT_EQ(store.is_within_reach(), ++kept > PointWriter::most_in_memory) << kept;
  }
  writer.flush();
  EXPECT_EQ(store.power_at_hand(5, p), 5U);
  EXPECT_EQ(std::ranges::count(warnings, '\n'), 2) << warnings;
}

TEST(Hashes, MatchTheirStandards) {
  EXPECT_EQ(crc32_of("123456789"), 0xCBF43926U);
  EXPECT_EQ(hex_text(md5("abc")), "900150983cd24fb0d6963f7d28e17f72");
  EXPECT_TRUE(hex_text(sha3_256("abc")).starts_with("3a985da74fe225b2045c172d6bd390bd"));
}

}  // namespace
}  // namespace lehmer::proof_test
