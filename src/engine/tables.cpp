#include "engine/tables.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace lehmer {
namespace {

long double angle(std::int64_t k, std::uint32_t n) {
  return -2 * std::numbers::pi_v<long double> * static_cast<long double>(k % n) / n;
}

}  // namespace

kernels::Complex unit_root(std::int64_t k, std::uint32_t n) {
  const auto a = angle(k, n);
  return {static_cast<double>(std::cos(a)), static_cast<double>(std::sin(a))};
}

kernels::Complex unit_root_less_one(std::int64_t k, std::uint32_t n) {
  const auto a = angle(k, n);
  const auto half_sine = std::sin(a / 2);
  return {static_cast<double>(-2 * half_sine * half_sine), static_cast<double>(std::sin(a))};
}

kernels::Weight weight_of(const WordLayout& layout, std::uint64_t word, long double scale) {
  const auto weight = layout.weight(word);
  return {static_cast<double>(weight), static_cast<double>(scale / weight)};
}

kernels::Roots make_roots(ConstantTables& tables, std::uint32_t order) {
  const auto fine_bits = static_cast<std::uint32_t>(std::bit_width(order)) / 2 - 1;
  const auto coarse = [&](std::uint32_t k) { return unit_root(k << fine_bits, order); };
  const auto fine = [&](std::uint32_t k) { return unit_root_less_one(k, order); };
  return {tables.add(tabulate((order >> fine_bits) + 1, coarse)),
          tables.add(tabulate(1U << fine_bits, fine)), fine_bits};
}

}  // namespace lehmer
