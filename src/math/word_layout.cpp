#include "math/word_layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <map>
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

// The 64 bits that start `offset` bits into `low`.
std::uint64_t limb_between(mp_limb_t low, mp_limb_t high, std::uint32_t offset) {
  return low >> offset | high << 1 << (limb_bits - 1 - offset);
}

// Adds `carry` to the words and propagates it. Writes their bits, and returns the carry out.
std::int64_t pack(std::span<const Word> words, Widths widths, std::int64_t carry,
                  mp_limb_t* limbs) {
  std::uint64_t limb = 0;
  std::uint32_t filled = 0;
  for (const Word word : words) {
    const auto width = widths.next();
    carry += word;
    const auto bits = low_bits(static_cast<std::uint64_t>(carry), width);
    carry >>= width;
    limb |= bits << filled;
    filled += width;
    if (filled >= limb_bits) {
      *limbs++ = limb;
      filled -= limb_bits;
      limb = bits >> (width - filled);
    }
  }
  if (filled != 0) *limbs = limb;
  return carry;
}

// Of the integer that the words make, if the first starts at `first_bit`.
Fingerprint fingerprint_of(std::span<const Word> words, Widths widths, std::uint32_t first_bit) {
  std::array<std::int64_t, Fingerprint::order> at_bit{};
  std::uint32_t bit = first_bit % Fingerprint::order;
  for (const Word word : words) {
    at_bit[bit] += word;
    bit += widths.next();
    if (bit >= Fingerprint::order) bit -= Fingerprint::order;
  }
  Fingerprint sum;
  for (bit = 0; bit < Fingerprint::order; ++bit) {
    sum = sum + Fingerprint(at_bit[bit]) * Fingerprint::power_of_two(bit);
  }
  return sum;
}

// Returns what is carried out of the last limb: -1, 0 or 1.
int add_carry(std::span<mp_limb_t> limbs, std::int64_t carry) {
  const auto count = static_cast<mp_size_t>(limbs.size());
  const auto size = static_cast<mp_limb_t>(std::abs(carry));
  return carry < 0 ? -static_cast<int>(mpn_sub_1(limbs.data(), limbs.data(), count, size))
                   : static_cast<int>(mpn_add_1(limbs.data(), limbs.data(), count, size));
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
  words.reserve(length_ + 1);  // an engine appends their weighted sum
  words.resize(length_);
  Widths widths(*this, 0);
  std::uint32_t bit = 0;
  Word carry = 0;
  for (Word& word : words) {
    const auto width = widths.next();
    const mp_size_t limb = bit / limb_bits;
    const auto bits =
        limb_between(mpz_getlimbn(value, limb), mpz_getlimbn(value, limb + 1), bit % limb_bits);
    const Word sum = static_cast<Word>(low_bits(bits, width)) + carry;
    carry = (sum + (1 << (width - 1))) >> width;
    word = sum - (carry << width);
    bit += width;
  }
  words.front() += carry;  // 2^p = 1
  return words;
}

// The GPU waits for this, so threads share the work, in parts that each start a limb.
Residue WordLayout::to_residue(std::span<const Word> words) const {
  constexpr std::uint32_t least_part = 1 << 19;
  const std::uint32_t limb_count = (exponent_ + limb_bits - 1) / limb_bits;
  mpz_class value;
  // With a limb to spare, or GMP would move the value to add to it.
  const std::span limbs(mpz_limbs_write(value.get_mpz_t(), static_cast<mp_size_t>(limb_count) + 1),
                        limb_count);

  struct Part {
    std::int64_t carry;
    Fingerprint fingerprint;
  };
  const auto convert = [&](std::uint32_t first, std::uint32_t end) {
    const auto part = words.subspan(first, end - first);
    return Part{pack(part, Widths(*this, first), 0, &limbs[first_bit(first) / limb_bits]),
                fingerprint_of(part, Widths(*this, first), first_bit(first))};
  };
  std::map<std::uint32_t, std::future<Part>> parts;  // by the bit that their carries go to
  for (std::uint32_t first = 0, end = 0; first != length_; first = end) {
    end = std::min(first + least_part, length_);
    while (end != length_ && first_bit(end) % limb_bits != 0) ++end;
    parts[first_bit(end) % exponent_] = std::async(
        end == length_ ? std::launch::deferred : std::launch::async, convert, first, end);
  }
  for (const auto& [bit, part] : parts) part.wait();

  // 2^p = 1, so what is carried out of the top comes in at the bottom.
  const auto modulus = Fingerprint::mersenne(exponent_);
  Fingerprint expected;
  int overflow = 0;
  for (auto& [bit, part] : parts) {
    const auto [carry, fingerprint] = part.get();
    overflow += add_carry(limbs.subspan(bit / limb_bits), carry);
    expected = expected + fingerprint - Fingerprint(bit == 0 ? carry : 0) * modulus;
  }
  mpz_limbs_finish(value.get_mpz_t(), static_cast<mp_size_t>(limb_count));
  const mpz_class wrapped = mpz_class(overflow) << (limb_count * limb_bits - exponent_);
  value += wrapped;
  return {exponent_, std::move(value), expected - Fingerprint::of(wrapped) * modulus};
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
  if (window.count == 0) return std::nullopt;
  const auto offset = (shift + exponent_ - first_bit(window.first_word)) % exponent_;
  const auto bits_with = [&](std::int64_t carry) {
    std::vector<mp_limb_t> limbs(window.count * max_width / limb_bits + 1);
    pack(window_words, Widths(*this, window.first_word), carry, limbs.data());
    const auto first = offset / limb_bits;
    return limb_between(limbs.at(first), limbs.at(first + 1), offset % limb_bits);
  };
  // 32-bit words pass on a carry of less than 2^32, and the window's value grows with the carry.
  constexpr std::int64_t carry_bound = 1LL << 32;
  const std::uint64_t lowest = bits_with(-carry_bound);
  if (lowest != bits_with(carry_bound)) return std::nullopt;
  return lowest;
}

}  // namespace lehmer
