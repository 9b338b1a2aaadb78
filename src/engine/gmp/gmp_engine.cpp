#include "engine/gmp/gmp_engine.hpp"

#include <utility>
#include <vector>

#include "engine/slots.hpp"

namespace lehmer {
namespace {

class GmpEngine final : public Engine {
 public:
  explicit GmpEngine(Exponent exponent) : exponent_(exponent) {}

  [[nodiscard]] std::string_view name() const override { return "gmp"; }
  [[nodiscard]] bool is_on_cpu() const override { return true; }
  [[nodiscard]] FftLength fft_length() const override { return {}; }
  [[nodiscard]] FftLength register_length() const override { return {}; }

  Reg new_reg() override { return values_.add<Reg>({}); }
  Multiplicand new_multiplicand() override { return values_.add<Multiplicand>({}); }
  void release_reg(Reg x) override { values_.release(x); }
  void release_multiplicand(Multiplicand m) override { values_.release(m); }

  // A plain sum gains little from many operands, so it claims a modest share of any computer. A
  // value keeps the room of the product that it came from.
  Room room() override {
    const std::size_t bytes = exponent_ / 4 + 64;
    return {std::max<std::size_t>(1 << 30, 32 * bytes), bytes, bytes, SIZE_MAX};
  }

  void load(Reg x, const Residue& value) override { at(x) = {value.value(), value.fingerprint()}; }

  Residue store(Reg x) override {
    Residue value(exponent_, at(x).value, at(x).expected);
    if (!value.is_intact()) note("the stored residue");
    return value;
  }

  std::uint64_t res64(Reg x, std::uint32_t shift) override { return store(x).res64(shift); }
  void copy(Reg x, Reg y) override { at(x) = at(y); }

  void square(Reg x, std::uint32_t count, Step step) override {
    auto& shift = step.lucas_lehmer_shift;
    const std::uint32_t last_shift = shift_after(exponent_, shift.value_or(0), count);
    for (std::uint32_t i = 0; i < count; ++i) {
      multiply(at(x), at(x));
      if (shift) {
        shift = shift_after(exponent_, *shift, 1);
        scratch_ = 2;
        scratch_ <<= *shift;
        product_.value -= scratch_;
        product_.expected = product_.expected - Fingerprint::power_of_two(*shift + 1);
      }
      keep_product(x);
    }
    // Doubling loses nothing, so a shift that was ever wrong still is.
    if (count != 0 && shift.value_or(0) != last_shift) note("the shift");
    check_product(x);
  }

  void square_and_triple(Reg x, const std::vector<bool>& bits) override {
    for (const bool bit : bits) {
      multiply(at(x), at(x));
      if (bit) product_.value *= 3;
      product_.expected = product_.expected * Fingerprint(bit ? 3 : 1);
      keep_product(x);
    }
    check_product(x);
  }

  void add(Reg x, Reg y) override {
    product_ = {at(x).value + at(y).value, at(x).expected + at(y).expected};
    keep_product(x);
    check_product(x);
  }

  void sub(Reg x, Reg y) override {
    product_ = {at(x).value - at(y).value, at(x).expected - at(y).expected};
    keep_product(x);
    check_product(x);
  }

  void prepare(Multiplicand m, Reg y) override { at(m) = at(y); }

  void mul(Reg x, Multiplicand m) override {
    multiply(at(x), at(m));
    keep_product(x);
    check_product(x);
  }

  // The reference for the GPU engines' kernel.
  void correlate(const Multiplicands& sums, const Multiplicands& weights,
                 const Multiplicands& series) override {
    check_correlation(sums, weights, series);
    const std::size_t n = weights.size() - 1;
    const Number zero;
    std::vector<Number> totals(sums.size());
    for (std::size_t m = 0; m < sums.size(); ++m) {
      for (std::size_t i = 0; i <= n; ++i) {
        const Number& before = at(series[m + n - i]);
        const Number& after = i == 0 ? zero : at(series[m + n + i]);
        multiply(at(weights[i]), {before.value + after.value, before.expected + after.expected});
        totals[m].value += product_.value;
        totals[m].expected = totals[m].expected + product_.expected;
      }
    }
    for (std::size_t m = 0; m < sums.size(); ++m) at(sums[m]) = std::move(totals[m]);
  }

  void unprepare(Reg x, Multiplicand m) override {
    product_ = at(m);
    keep_product(x);
    check_product(x);
  }

  Health finish() override { return std::exchange(health_, {}); }

 private:
  // The exact check: x y = quotient (2^p - 1) + remainder also holds for the fingerprints.
  struct Number {
    mpz_class value;
    Fingerprint expected;
  };

  template <class Handle>
  Number& at(Handle handle) {
    return values_[handle];
  }

  void multiply(const Number& x, const Number& y) {
    product_.value = x.value * y.value;
    product_.expected = x.expected * y.expected;
  }

  void keep_product(Reg x) {
    reduce_mod_mersenne(product_.value, product_.expected, exponent_, scratch_);
    std::swap(at(x), product_);
  }

  void check_product(Reg x) {
    if (Fingerprint::of(at(x).value) != at(x).expected) note("a product");
  }

  void note(std::string_view damage) {
    if (health_.damage.empty()) health_.damage = damage;
  }

  Exponent exponent_;
  Slots<Number> values_;
  Number product_;
  mpz_class scratch_;
  Health health_;
};

}  // namespace

std::unique_ptr<Engine> make_gmp_engine(Exponent exponent) {
  return std::make_unique<GmpEngine>(exponent);
}

}  // namespace lehmer
