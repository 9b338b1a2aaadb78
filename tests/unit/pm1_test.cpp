// P-1 on the CPU engine: its chances, its bounds, both stages, and its lines and files.
#include <gtest/gtest.h>

#include "base/files.hpp"
#include "engine/gmp/gmp_engine.hpp"
#include "engine/wrapped_engine.hpp"
#include "kinds/pm1/chance.hpp"
#include "kinds/pm1/gcd.hpp"
#include "kinds/pm1/kind.hpp"
#include "kinds/pm1/stage_2.hpp"
#include "queue/work_line.hpp"
#include "run/checkpoint_format.hpp"
#include "support/pm1_run.hpp"

namespace lehmer::pm1_test {
namespace {

Pm1Run on_cpu(Exponent p) {
  return Pm1Run([p] { return make_gmp_engine(p); });
}

std::string found_in(const TestState& state) { return factors_suffix(pm1_part(state).factors()); }

TEST(Pm1Chance, DickmansFunctionHasItsKnownValues) {
  for (const auto& [u, rho] :
       {std::pair{2, 0.306853}, {3, 0.048608}, {4, 0.0049109}, {5, 0.00035472}}) {
    EXPECT_NEAR(dickman_rho(u) / rho, 1, 1e-4) << u;
  }
}

// In per cent, from the routine in Prime95 30.19.
TEST(Pm1Chance, AgreesWithPrime95) {
  struct Row {
    Exponent p;
    double bits;
    Bounds bounds;
    double of_stage_1;
    double of_both;
  };
  for (const auto& [p, bits, bounds, of_stage_1, of_both] :
       {Row{82589933, 76, {220'000, 6'000'000}, 0.806, 2.409},
        {82589933, 76, {500'000, 16'000'000}, 1.227, 3.373},
        {82589933, 76, {800'000, 28'000'000}, 1.519, 3.996},
        {148000003, 77, {450'000, 14'000'000}, 1.133, 3.153},
        {148000003, 77, {900'000, 34'000'000}, 1.554, 4.100},
        {148000003, 77, {1'700'000, 70'000'000}, 2.010, 4.998},
        {148000003, 77, {1'000'000, 300'000'000}, 1.624, 5.853},
        {148000003, 79, {380'000, 11'000'000}, 0.810, 2.376},
        {148000003, 79, {800'000, 28'000'000}, 1.171, 3.225},
        {148000003, 79, {1'400'000, 50'000'000}, 1.498, 3.865},
        {332220523, 81, {900'000, 30'000'000}, 1.107, 3.028},
        {332220523, 81, {1'900'000, 75'000'000}, 1.532, 3.948},
        {332220523, 81, {3'600'000, 160'000'000}, 1.961, 4.808}}) {
    EXPECT_NEAR(100 * chance_of_factor(p, bits, {bounds.b1, bounds.b1}), of_stage_1, 0.005);
    EXPECT_NEAR(100 * chance_of_factor(p, bits, bounds), of_both, 0.005);
  }
}

TEST(Pm1Planning, MoreMemoryOrMoreTestsSavedRaiseTheBounds) {
  const auto plan = [](double gb, double saved, Exponent p = 148000003) {
    const Room room{static_cast<std::size_t>(gb * 1e9), 40 << 20, 80 << 20, 1500};
    return best_plan(p, {{}, 0, 77, saved, true}, {10, 0.02}, room);
  };
  const Pm1Plan usual = plan(24, 1);
  EXPECT_GT(usual.bounds.b1, 400'000U);
  EXPECT_LT(usual.bounds.b1, 1'000'000U);
  EXPECT_GT(usual.net_saving, 0.025 * 148e6);
  EXPECT_GT(plan(80, 1).bounds.b2, usual.bounds.b2);
  EXPECT_GT(plan(24, 2).bounds.b1, usual.bounds.b1);
  EXPECT_GT(plan(3, 1).bounds.b2, 10 * plan(3, 1).bounds.b1);
  EXPECT_EQ(plan(0.5, 1).bounds.b2, plan(0.5, 1).bounds.b1);
  EXPECT_LT(plan(24, 1, 1257787).net_saving, 0);
}

TEST(Pm1, Stage1EndsInTheKnownResidue) {
  EXPECT_EQ(on_cpu(10937).run(pm1_start(10937), {{2719, 2719}}).res64(), 0xd5111d23e6ac6525);
  EXPECT_EQ(on_cpu(66553).run(pm1_start(66553), {{719, 719}}).res64(), 0xc067f2e1f8120c2e);
}

TEST(Pm1, ALargerB1GoesOnFromAnyStateOfASmallerOne) {
  constexpr Exponent p = 10937;
  Pm1Run first = on_cpu(p);
  first.settings.checkpoint_interval = 500;
  first.run(pm1_start(p), {{700, 900}});
  first.saves.pop_back();
  ASSERT_GT(first.saves.size(), 3U);
  for (const TestState& state : first.saves) {
    const TestState end = on_cpu(p).run(state, {{2719, 5051}});
    EXPECT_EQ(end.res64(), 0xd5111d23e6ac6525);
    EXPECT_EQ(found_in(end), "/420574385988401");
  }
}

TEST(Pm1, KnownFactorsAreLeftOutAndProductsAreSplit) {
  EXPECT_EQ(found_in(on_cpu(29).run(pm1_start(29), {{19, 19}})), "/233/1103/2089");
  EXPECT_EQ(found_in(on_cpu(29).run(pm1_start(29), {{19, 19}}, {233})), "/1103/2089");
  EXPECT_EQ(found_in(on_cpu(8689).run(pm1_start(8689), {{257, 631}})), "/1008827657/1639075583");
  EXPECT_EQ(found_in(on_cpu(8689).run(pm1_start(8689), {{257, 631}}, {1008827657})), "/1639075583");
  for (const Exponent prime : {2, 3, 7, 31, 127}) {
    EXPECT_EQ(found_in(on_cpu(prime).run(pm1_start(prime), {{1000, 20000}})), "") << prime;
  }
}

// Works modulo any number, whose products the CPU engine has room for.
class ModularEngine final : public WrappedEngine {
 public:
  ModularEngine(Exponent p, mpz_class modulus)
      : WrappedEngine(make_gmp_engine(p)), p_(p), modulus_(std::move(modulus)) {}

  void square(Reg x, std::uint32_t count, Step step) override {
    for (; count != 0; --count, reduce(x)) WrappedEngine::square(x, 1, step);
  }
  void mul(Reg x, Multiplicand m) override { WrappedEngine::mul(x, m), reduce(x); }
  // NOLINTBEGIN(bugprone-parent-virtual-call): these go by the single operations.
  void mul_each(Reg x, const Multiplicands& factors, const Multiplicands& before) override {
    Engine::mul_each(x, factors, before);
  }
  void carry(const Multiplicands& sums, Reg spare) override { Engine::carry(sums, spare); }
  // NOLINTEND(bugprone-parent-virtual-call)
  void add(Reg x, Reg y) override { WrappedEngine::add(x, y), reduce(x); }
  void unprepare(Reg x, Multiplicand m) override { WrappedEngine::unprepare(x, m), reduce(x); }
  void sub(Reg x, Reg y) override {
    load(x, {p_, (store(x).value() + modulus_ - store(y).value()) % modulus_});
  }

 private:
  void reduce(Reg x) { load(x, {p_, store(x).value() % modulus_}); }

  Exponent p_;
  mpz_class modulus_;
};

// For each prime l, the modulus has a prime factor at which x has the order l. Stage 2 has covered
// l just if its product is a multiple of that. The runs change their shape half-way.
TEST(Pm1, Stage2CoversEveryPrime) {
  constexpr Bound b2 = 2000;
  mpz_class modulus = 1;
  mpz_class x = 0;
  std::vector<std::pair<Bound, mpz_class>> witnesses;
  for (mpz_class l = 2; l.get_ui() < b2 + 300; mpz_nextprime(l.get_mpz_t(), l.get_mpz_t())) {
    mpz_class f = (l << 22) + 1;
    mpz_class root = 1;
    while (root == 1) {
      do f += 2 * l;
      while (mpz_probab_prime_p(f.get_mpz_t(), 5) == 0 || modulus % f == 0);
      mpz_powm(root.get_mpz_t(), mpz_class(3).get_mpz_t(), mpz_class((f - 1) / l).get_mpz_t(),
               f.get_mpz_t());
    }
    mpz_class inverse;
    mpz_invert(inverse.get_mpz_t(), modulus.get_mpz_t(), f.get_mpz_t());
    x += modulus * ((root - x % f + f) * inverse % f);
    modulus *= f;
    witnesses.emplace_back(l.get_ui(), f);
  }
  const Exponent p =
      prime_at_most(static_cast<Exponent>(2 * mpz_sizeinbase(modulus.get_mpz_t(), 2) + 200));
  const Stage2Shape of_6{6, 1, 3, 5, 400};
  const Stage2Shape of_30{30, 4, 7, 7, 400};
  const Stage2Shape of_42{42, 6, 2, 5, 400};
  const Stage2Shape of_210{210, 24, 4, 11, 400};
  for (const auto& [b1, first, second] : {std::tuple{Bound{1}, of_210, of_30},
                                          {3, of_6, of_42},
                                          {100, of_30, of_6},
                                          {1500, of_42, of_42}}) {
    TestState state = pm1_state({p, x}, {{b1, b2}, b1, 0, b1, b1}, {p, 1});
    for (const auto& [shape, most] : {std::pair{first, 150U}, {second, 1000U}}) {
      ModularEngine engine(p, modulus);
      const TestState start = state;
      Stage2 stage(engine, start, shape, 1, [] {});
      stage.advance(most);
      state = stage.state();
    }
    EXPECT_EQ(pm1_part(state).place().covered, b2);
    for (const auto& [l, f] : witnesses) {
      const bool is_covered = pm1_part(state).product().value() % f == 0;
      if (l > b1 && l <= b2) {
        EXPECT_TRUE(is_covered) << l << " from " << b1;
      } else if (l > b2 + second.step) {
        EXPECT_FALSE(is_covered) << l;
      }
    }
  }
}

TEST(Pm1, Stage2GoesOnFromEverySaveInAnyMemory) {
  constexpr Exponent p = 10937;
  Pm1Run first = on_cpu(p);
  first.settings.checkpoint_interval = 400;
  first.run(pm1_start(p), {{2719, 5051}});
  std::erase_if(first.saves,
                [](const TestState& state) { return pm1_part(state).place().lifter == 0; });
  ASSERT_GT(first.saves.size(), 2U);
  for (const TestState& state : first.saves) {
    Pm1Run again = on_cpu(p);
    again.memory_gb = 40e-6;
    const TestState read = decode_checkpoint(encode_checkpoint(state), {p, &pm1_kind});
    EXPECT_EQ(found_in(again.run(read, {{2719, 5051}})), "/420574385988401");
  }
  first.memory_gb = 1e-6;
  EXPECT_THROW(first.run(pm1_start(p), {{2719, 5051}}), UsageError);
}

struct Unchecked {
  std::size_t squarings = 0;
  std::size_t batches = 0;
};

// Notes the most that have waited for a check.
class UncheckedCounter final : public WrappedEngine {
 public:
  UncheckedCounter(Exponent p, Unchecked& most) : WrappedEngine(make_gmp_engine(p)), most_(most) {}

  void square_and_triple(Reg x, const std::vector<bool>& bits) override {
    most_.squarings = std::max(most_.squarings, now_.squarings += bits.size());
    most_.batches = std::max(most_.batches, ++now_.batches);
    WrappedEngine::square_and_triple(x, bits);
  }
  Health finish() override {
    now_ = {};
    return WrappedEngine::finish();
  }

 private:
  Unchecked& most_;
  Unchecked now_;
};

TEST(Pm1, BatchesThatShareACheckKeepToTheIntervalOfSavesAndToPoliteness) {
  constexpr Exponent p = 1277;
  for (const std::uint32_t max_batch : {100U, 700U, ~0U}) {
    Unchecked most_unchecked;
    Pm1Run pm1([&] { return std::make_unique<UncheckedCounter>(p, most_unchecked); });
    pm1.settings.checkpoint_interval = 3001;
    pm1.settings.max_batch = max_batch;
    pm1.run(pm1_start(p), {{9000, 9000}});
    for (std::size_t i = 0; i < 5; ++i) {
      EXPECT_EQ(pm1_part(pm1.saves.at(i)).place().bits_done, 3001 * i);
    }
    EXPECT_LE(most_unchecked.squarings, max_batch);
    EXPECT_EQ(most_unchecked.batches > 1, max_batch > 100) << max_batch;
  }
}

TEST(Pm1, ACheckpointOfFormat1GoesOnToItsFactor) {
  const auto bytes = read_file(TEST_DATA "/M10937-v1.p-1.ckpt", 1 << 20);
  const TestState state = decode_checkpoint(bytes, {10937, &pm1_kind});
  EXPECT_EQ(pm1_part(state).place().phase(), Pm1Place::Phase::stage_2);
  EXPECT_EQ(found_in(on_cpu(10937).run(state, {})), "/420574385988401");
}

TEST(Pm1Lines, GiveTheirBoundsAndTheirSequels) {
  struct Row {
    std::string line;
    Pm1Request request;
    std::string sequel;
  };
  const std::string aid(32, 'A');
  for (const auto& [line, request, sequel] : std::vector<Row>{
           {"Pfactor=" + aid + ",1,2,148000003,-1,77,1.3", {{}, 0, 77, 1.3}, ""},
           {"Pfactor=148000003,77,0", {{}, 0, 77, 2}, ""},
           {"B1=700000;Pfactor=N/A,1,2,148000003,-1,77,1", {{700'000, 0}, 0, 77, 1}, ""},
           {"pminus1=1,2,148000003,-1,1e6,2.3M", {{1'000'000, 2'300'000}}, ""},
           {"Pminus1=1,2,148000003,-1,500k,0,77,9000000",
            {{500'000, 50'000'000}, 9'000'000, 77},
            ""},
           {"Pminus1=1,2,29,-1,50000,1,\"233\"", {{50'000, 50'000}}, ""},
           {"Test=148000003,70,0\r\n", {{}, 0, 70, 2, true}, "Test=148000003,70,1\r\n"},
           {" DoubleCheck = " + aid + ", 148000003, 70, 0 # mine\n",
            {{}, 0, 70, 1, true},
            " DoubleCheck = " + aid + ", 148000003, 70, 1 # mine\n"},
           {"B1=60000,B2=1e6;PRP=1,2,148000003,-1,77,1.3,3,1",
            {{60'000, 1'000'000}, 0, 77, 1.3, true},
            "B1=60000,B2=1e6;PRP=1,2,148000003,-1,77,0,3,1"}}) {
    const auto list = WorkList::parse(line);
    ASSERT_EQ(list.lines.size(), sequel.empty() ? 1U : 2U) << line;
    EXPECT_TRUE(list.remarks.empty()) << line;
    EXPECT_EQ(list.lines[0].assignment.kind, &pm1_kind);
    EXPECT_EQ(list.lines[0].assignment.terms, request.terms()) << line;
    EXPECT_EQ(list.lines[0].assignment.aid, list.lines.back().assignment.aid);
    EXPECT_EQ(list.lines[0].sequel, sequel);
    EXPECT_EQ(WorkList::parse(sequel).lines.size(), sequel.empty() ? 0U : 1U);
  }
}

TEST(Pm1Lines, ThatAreBadNameTheCause) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"Pminus1=1,2,148000003,-1,1000000", "B1,B2[,BITS"},
           {"Pminus1=1,2,148000003,-1,0,0", "B1 cannot be 0"},
           {"Pminus1=1,2,148000003,-1,2e9,0", "B1 needs a whole number up to 1000000000"},
           {"Pminus1=1,2,148000003,-1,1.5,0", "B1 needs a whole number"},
           {"Pminus1=1,2,148000003,-1,nan,0", "B1 needs a whole number"},
           {"Pminus1=1,2,148000003,-1,1,000,000,30,000,000", "B1,B2[,BITS"},
           {"Pminus1=1,3,148000003,-1,50000,0", "1,2,EXPONENT,-1"},
           {"Pfactor=1,2,148000003,-1,770,1", "the bit level cannot be"},
           {"Pfactor=1,2,29,-1,10,1,\"235\"", "not a factor"},
           {"B1=5,B3=7;Test=148000003,70,0", "neither B1= nor B2="}}) {
    const auto list = WorkList::parse(line);
    EXPECT_TRUE(list.lines.empty()) << line;
    EXPECT_NE(list.remarks.at(0).text.find(cause), std::string::npos) << list.remarks[0].text;
  }
}

}  // namespace
}  // namespace lehmer::pm1_test
