#include "engine/gmp/gmp_engine.hpp"

#include <vector>

namespace lehmer {
namespace {

class GmpEngine final : public Engine {
 public:
  explicit GmpEngine(Exponent exponent) : exponent_(exponent) {}

  [[nodiscard]] std::string_view name() const override { return "gmp"; }
  [[nodiscard]] std::uint32_t fft_length() const override { return 0; }

  Reg new_reg() override { return Reg{new_value()}; }
  Multiplicand new_multiplicand() override { return Multiplicand{new_value()}; }

  void load(Reg x, const Residue& value) override { at(x) = value.value(); }
  Residue store(Reg x) override { return {exponent_, at(x)}; }
  std::uint64_t res64(Reg x, std::uint32_t shift) override { return store(x).res64(shift); }
  void copy(Reg x, Reg y) override { at(x) = at(y); }

  void square(Reg x, std::uint32_t count, Step step) override {
    auto& shift = step.lucas_lehmer_shift;
    for (std::uint32_t i = 0; i < count; ++i) {
      product_ = at(x) * at(x);
      if (shift) {
        shift = shift_after(exponent_, *shift, 1);
        scratch_ = 2;
        scratch_ <<= *shift;
        product_ -= scratch_;
      }
      keep_product(x);
    }
  }

  void prepare(Multiplicand m, Reg y) override { at(m) = at(y); }

  void mul(Reg x, Multiplicand m) override {
    product_ = at(x) * at(m);
    keep_product(x);
  }

  Health finish() override { return {}; }

 private:
  std::uint32_t new_value() {
    values_.emplace_back();
    return static_cast<std::uint32_t>(values_.size() - 1);
  }

  template <class Handle>
  mpz_class& at(Handle handle) {
    return values_.at(static_cast<std::size_t>(handle));
  }

  void keep_product(Reg x) {
    reduce_mod_mersenne(product_, exponent_, scratch_);
    at(x).swap(product_);
  }

  Exponent exponent_;
  std::vector<mpz_class> values_;
  mpz_class product_;
  mpz_class scratch_;
};

}  // namespace

std::unique_ptr<Engine> make_gmp_engine(Exponent exponent) {
  return std::make_unique<GmpEngine>(exponent);
}

}  // namespace lehmer
