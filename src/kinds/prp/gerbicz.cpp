#include "kinds/prp/gerbicz.hpp"

#include <bit>
#include <nlohmann/json.hpp>

#include "run/checkpoint_format.hpp"

namespace lehmer {
namespace {

// A block costs a multiplication, and a check a block, so about the square root is cheapest. The
// round numbers divide the usual report and checkpoint intervals.
std::uint32_t block_for(std::uint32_t iterations) {
  for (const std::uint32_t block : {Gerbicz::max_block, 1000U, 500U, 200U, 100U, 50U, 20U, 10U}) {
    if (block * block <= iterations) return block;
  }
  return 5;
}

TestState squaring_start(const TestSpec& spec, Residue start, std::uint32_t shift) {
  TestState state{.residue = start.shifted(shift),
                  .shift = shift,
                  .kind = spec.kind,
                  .squarings = spec.squarings};
  Gerbicz& gerbicz = state.part.emplace(
      Gerbicz{std::move(start), Residue(spec.exponent, 1), block_for(spec.last_iteration()), 0});
  gerbicz.interval = gerbicz.longest_interval();
  return state;
}

}  // namespace

TestState prp_start(Exponent exponent, std::uint32_t shift) {
  return squaring_start({exponent, &prp_kind}, Residue(exponent, 3, Fingerprint(3)), shift);
}

TestState cert_start(Residue start, std::uint32_t squarings, std::uint32_t shift) {
  const TestSpec spec{start.exponent(), &cert_kind, squarings};
  return squaring_start(spec, std::move(start), shift);
}

TestState squarings_restarted(const TestState& state) {
  return squaring_start(state.spec(), gerbicz_of(state).start, state.first_shift());
}

std::string encode_gerbicz(const TestState& state, Json& header) {
  const Gerbicz& gerbicz = gerbicz_of(state);
  const bool is_cert = state.kind == &cert_kind;
  if (is_cert) header["squarings"] = state.squarings;
  header["gerbicz"] = {
      {"block", gerbicz.block}, {"interval", gerbicz.interval}, {"checked", gerbicz.checked}};
  return gerbicz.product.to_bytes() + (is_cert ? gerbicz.start.to_bytes() : "");
}

void decode_gerbicz(TestState& state, const Json& header, std::string_view residues) {
  const Exponent p = state.exponent();
  const std::size_t size = Residue::byte_count(p);
  const bool is_cert = state.kind == &cert_kind;
  if (is_cert) state.squarings = count_in(header, "squarings");
  const Json& counts = header.at("gerbicz");
  const Gerbicz& gerbicz = state.part.emplace(
      Gerbicz{is_cert ? Residue::from_bytes(p, residues.substr(size)) : Residue(p, 3),
              Residue::from_bytes(p, residues.substr(0, size)),
              count_in(counts, "block", Gerbicz::max_block), count_in(counts, "interval"),
              count_in(counts, "checked", state.iteration)});
  if (gerbicz.interval == 0 || gerbicz.interval > gerbicz.longest_interval()) {
    throw DamagedCheckpoint("its block or its interval is out of range");
  }
}

static_assert(PrpllPrpSave::max_block <= Gerbicz::max_block);

bool passes_gerbicz(const TestState& state, Calculator& calculator, Reg a, Reg b) {
  const Gerbicz& gerbicz = gerbicz_of(state);
  calculator.load(a, state.residue);
  calculator.square(a, (gerbicz.block - state.iteration % gerbicz.block) % gerbicz.block);
  calculator.load(b, gerbicz.product);
  calculator.multiply(a, b);
  const Residue longer_product = calculator.value(a);

  calculator.square(b, gerbicz.block);
  calculator.load(a, gerbicz.start.shifted(state.first_shift()));
  calculator.multiply(b, a);
  return !longer_product.is_zero() && calculator.value(b) == longer_product;
}

// With d_n = d^(2^n - 1): d_2n = d_n^(2^n) d_n and d_(n+1) = d_n^2 d.
Residue residue_from_product(const Residue& product, std::uint32_t block, Calculator& calculator) {
  const Reg x = calculator.new_reg();
  const Reg factor = calculator.new_reg();
  const auto square_and_multiply = [&](std::uint32_t squarings, const Residue& by) {
    calculator.load(factor, by);
    calculator.square(x, squarings);
    calculator.multiply(x, factor);
  };
  calculator.load(x, product);
  for (auto bit = std::bit_width(block) - 1; bit-- > 0;) {
    square_and_multiply(block >> (bit + 1), calculator.value(x));
    if ((block >> bit & 1) != 0) square_and_multiply(1, product);
  }
  return {product.exponent(), 3 * calculator.value(x).value()};
}

TestState restored(const PrpllPrpSave& save, const EngineSource& engines) {
  TestState state = prp_start(save.product.exponent(), 0);
  calculate(engines, [&](Calculator& calculator) {
    state.residue = residue_from_product(save.product, save.block, calculator);
  });
  if (state.res64() != save.res64) throw DamagedCheckpoint("it fails the Gerbicz check");
  state.iteration = save.iteration;
  state.seconds = save.seconds;
  state.errors.gerbicz = save.failed_checks;
  Gerbicz& gerbicz = gerbicz_of(state);
  gerbicz.product = save.product;
  gerbicz.block = save.block;
  gerbicz.interval = gerbicz.longest_interval();
  gerbicz.checked = save.iteration;
  return state;
}

}  // namespace lehmer
