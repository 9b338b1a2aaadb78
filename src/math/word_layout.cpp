#include "math/word_layout.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace lehmer {
namespace {

static_assert(GMP_NUMB_BITS == 64);
constexpr std::uint32_t limb_bits = 64;

// The widths of successive words, without a division.
class Widths {
 public:
  Widths(const WordLayout& layout, std::uint32_t first_word)
      : length_(layout.length()),
        narrow_(layout.exponent() / length_),
        wide_words_(layout.exponent() % length_),
        phase_(layout.phase(first_word)) {}

  std::uint32_t next() {
    const std::uint32_t wide = phase_ < wide_words_ ? 1 : 0;
    phase_ += wide * length_ - wide_words_;
    return narrow_ + wide;
  }

 private:
  std::uint32_t length_;
  std::uint32_t narrow_;
  std::uint32_t wide_words_;
  std::uint32_t phase_;
};

std::uint64_t low_bits(std::uint64_t value, std::uint32_t count) {
  return value & ((1ULL << count) - 1);
}

// Adds `carry` to the words and propagates it. Returns their bits; `carry` is left with the rest.
mpz_class pack(std::span<const Word> words, Widths widths, std::uint32_t max_bits,
               std::int64_t& carry) {
  mpz_class packed;
  mp_limb_t* const limbs = mpz_limbs_write(packed.get_mpz_t(), max_bits / limb_bits + 1);
  mp_size_t count = 0;
  std::uint64_t limb = 0;
  std::uint32_t filled = 0;
  std::int64_t sum = carry;
  for (const Word word : words) {
    const auto width = widths.next();
    sum += word;
    const auto bits = low_bits(static_cast<std::uint64_t>(sum), width);
    sum >>= width;
    limb |= bits << filled;
    filled += width;
    if (filled >= limb_bits) {
      limbs[count++] = limb;
      filled -= limb_bits;
      limb = bits >> (width - filled);
    }
  }
  limbs[count++] = limb;
  mpz_limbs_finish(packed.get_mpz_t(), count);
  carry = sum;
  return packed;
}

}  // namespace

WordLayout::WordLayout(Exponent exponent, std::uint32_t length)
    : exponent_(exponent), length_(length) {
  if (length > exponent || exponent > std::uint64_t{length} * max_width) {
    throw std::invalid_argument("the word size is out of range");
  }
}

std::uint32_t WordLayout::first_bit(std::uint32_t word) const {
  return static_cast<std::uint32_t>((std::uint64_t{exponent_} * word + length_ - 1) / length_);
}

std::uint32_t WordLayout::phase(std::uint64_t word) const {
  return static_cast<std::uint32_t>(word % length_ * (length_ - exponent_ % length_) % length_);
}

long double WordLayout::weight(std::uint64_t word) const {
  return std::exp2(static_cast<long double>(phase(word)) / length_);
}

std::vector<Word> WordLayout::to_words(const Residue& residue) const {
  if (residue.exponent() != exponent_) throw std::invalid_argument("residue of another exponent");
  const auto* const value = residue.value().get_mpz_t();
  std::vector<Word> words;
  words.reserve(length_ + 1);  // an engine appends a checksum
  words.resize(length_);
  Widths widths(*this, 0);
  std::uint32_t bit = 0;
  Word carry = 0;
  for (Word& word : words) {
    const auto width = widths.next();
    const mp_size_t limb = bit / limb_bits;
    const auto offset = bit % limb_bits;
    const auto bits = mpz_getlimbn(value, limb) >> offset | mpz_getlimbn(value, limb + 1)
                                                                << 1 << (limb_bits - 1 - offset);
    const Word sum = static_cast<Word>(low_bits(bits, width)) + carry;
    carry = (sum + (1 << (width - 1))) >> width;
    word = sum - (carry << width);
    bit += width;
  }
  words.front() += carry;  // 2^p = 1
  return words;
}

Residue WordLayout::to_residue(std::span<const Word> words) const {
  std::int64_t carry = 0;
  auto value = pack(words, Widths(*this, 0), exponent_, carry);
  value += static_cast<double>(carry);  // exact, and GMP's long may be too narrow
  return {exponent_, std::move(value)};
}

WordLayout::Window WordLayout::res64_window(std::uint32_t shift) const {
  constexpr std::uint32_t words_below = 128;
  constexpr std::uint32_t words_from = 64 + max_width;
  const auto word = static_cast<std::uint32_t>(std::uint64_t{shift} * length_ / exponent_);
  if (length_ <= words_below + words_from) return {0, 0};
  return {(word + length_ - words_below) % length_, words_below + words_from};
}

std::optional<std::uint64_t> WordLayout::res64(std::span<const Word> window_words,
                                               std::uint32_t shift) const {
  const Window window = res64_window(shift);
  const auto offset = (shift + exponent_ - first_bit(window.first_word)) % exponent_;
  const auto max_bits = window.count * max_width;
  const auto bits_with = [&](std::int64_t carry) {
    const mpz_class bits =
        pack(window_words, Widths(*this, window.first_word), max_bits, carry) >> offset;
    return mpz_getlimbn(bits.get_mpz_t(), 0);
  };
  // 32-bit words pass on a carry of less than 2^32, and the window's value grows with the carry.
  constexpr std::int64_t carry_bound = 1LL << 32;
  const std::uint64_t lowest = bits_with(-carry_bound);
  if (window.count == 0 || lowest != bits_with(carry_bound)) return std::nullopt;
  return lowest;
}

}  // namespace lehmer
