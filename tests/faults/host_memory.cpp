#include "faults/host_memory.hpp"

#include <cuda_runtime.h>
#include <zlib.h>

#include "math/word_layout.hpp"

namespace lehmer::faults {
namespace {

void visit(HostSite site, const void* memory, std::size_t bytes) {
  HostAim::current().visit(site, memory, bytes);
}

// GMP relies on a top limb that is not 0, so that one is out of reach.
void visit(HostSite site, const mp_limb_t* limbs, std::size_t count) {
  if (count > 1) visit(site, static_cast<const void*>(limbs), (count - 1) * sizeof(mp_limb_t));
}

void visit(HostSite site, mpz_srcptr number) {
  visit(site, mpz_limbs_read(number), mpz_size(number));
}

}  // namespace

HostAim& HostAim::current() {
  thread_local HostAim aim;
  return aim;
}

void HostAim::visit(HostSite its_site, const void* memory, std::size_t bytes) {
  if (!is_on) return;
  if (seen.at(static_cast<std::size_t>(its_site))++ == victim && its_site == site) {
    spoil.apply(const_cast<void*>(memory), bytes);
  }
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): the linker's names.

// A method takes its object as a first argument.
std::vector<Word> real_to_words(const WordLayout&, const Residue&) __asm__(
    "__real__ZNK6lehmer10WordLayout8to_wordsERKNS_7ResidueE");
std::vector<Word> wrap_to_words(const WordLayout& layout, const Residue& residue) __asm__(
    "__wrap__ZNK6lehmer10WordLayout8to_wordsERKNS_7ResidueE");
Residue real_to_residue(const WordLayout&, std::span<const Word>) __asm__(
    "__real__ZNK6lehmer10WordLayout10to_residueESt4spanIKiLm18446744073709551615EE");
Residue wrap_to_residue(const WordLayout& layout, std::span<const Word> words) __asm__(
    "__wrap__ZNK6lehmer10WordLayout10to_residueESt4spanIKiLm18446744073709551615EE");

std::vector<Word> wrap_to_words(const WordLayout& layout, const Residue& residue) {
  auto words = real_to_words(layout, residue);
  visit(HostSite::words, words.data(), std::span(words).size_bytes());
  return words;
}

Residue wrap_to_residue(const WordLayout& layout, std::span<const Word> words) {
  visit(HostSite::words, words.data(), words.size_bytes());
  Residue residue = real_to_residue(layout, words);
  visit(HostSite::words, words.data(), words.size_bytes());
  return residue;
}

extern "C" {

decltype(cudaMemcpyAsync) __real_cudaMemcpyAsync;
decltype(crc32_z) __real_crc32_z;
decltype(mpn_mod_1) __real___gmpn_mod_1;
decltype(mpz_mul) __real___gmpz_mul;
decltype(mpz_add) __real___gmpz_add;
decltype(mpz_fdiv_q_2exp) __real___gmpz_fdiv_q_2exp;

// A copy from or to pageable memory is done with that memory when the call returns.
cudaError_t __wrap_cudaMemcpyAsync(void* to, const void* from, std::size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  if (kind == cudaMemcpyHostToDevice) visit(HostSite::copy, from, bytes);
  const cudaError_t status = __real_cudaMemcpyAsync(to, from, bytes, kind, stream);
  if (kind == cudaMemcpyDeviceToHost) visit(HostSite::copy, to, bytes);
  return status;
}

uLong __wrap_crc32_z(uLong start, const Bytef* bytes, z_size_t count) {
  visit(HostSite::checkpoint, bytes, count);
  const uLong crc = __real_crc32_z(start, bytes, count);
  visit(HostSite::checkpoint, bytes, count);
  return crc;
}

mp_limb_t __wrap___gmpn_mod_1(mp_srcptr limbs, mp_size_t count, mp_limb_t modulus) {
  visit(HostSite::residue, limbs, static_cast<std::size_t>(count));
  const mp_limb_t remainder = __real___gmpn_mod_1(limbs, count, modulus);
  visit(HostSite::residue, limbs, static_cast<std::size_t>(count));
  return remainder;
}

void __wrap___gmpz_mul(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  __real___gmpz_mul(result, a, b);
  visit(HostSite::product, result);
}

void __wrap___gmpz_fdiv_q_2exp(mpz_ptr result, mpz_srcptr a, mp_bitcnt_t bits) {
  __real___gmpz_fdiv_q_2exp(result, a, bits);
  visit(HostSite::quotient, result);
}

void __wrap___gmpz_add(mpz_ptr result, mpz_srcptr a, mpz_srcptr b) {
  __real___gmpz_add(result, a, b);
  visit(HostSite::remainder, result);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

}  // namespace lehmer::faults
