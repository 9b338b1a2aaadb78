#include "engine/gmp/gmp_engine.hpp"

#include <utility>
#include <vector>

namespace lehmer {
namespace {

class GmpEngine final : public Engine {
 public:
  explicit GmpEngine(Exponent exponent) : exponent_(exponent) {}

  [[nodiscard]] std::string_view name() const override { return "gmp"; }
  [[nodiscard]] bool is_on_cpu() const override { return true; }
  [[nodiscard]] FftLength fft_length() const override { return {}; }
  [[nodiscard]] FftLength register_length() const override { return {}; }

  Reg new_reg() override { return Reg{new_value()}; }
  Multiplicand new_multiplicand() override { return Multiplicand{new_value()}; }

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

  void prepare(Multiplicand m, Reg y) override { at(m) = at(y); }

  void mul(Reg x, Multiplicand m) override {
    multiply(at(x), at(m));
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

  std::uint32_t new_value() {
    values_.emplace_back();
    return static_cast<std::uint32_t>(values_.size() - 1);
  }

  template <class Handle>
  Number& at(Handle handle) {
    return values_.at(static_cast<std::size_t>(handle));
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
  std::vector<Number> values_;
  Number product_;
  mpz_class scratch_;
  Health health_;
};

}  // namespace

std::unique_ptr<Engine> make_gmp_engine(Exponent exponent) {
  return std::make_unique<GmpEngine>(exponent);
}

}  // namespace lehmer
