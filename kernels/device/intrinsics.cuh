// The few instructions that C++ has no spelling for, each with its meaning for the host.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "device/complex.cuh"

namespace lehmer::kernels {

#ifdef __CUDACC__
LEHMER_DEVICE void* dynamic_shared_memory() {
  extern __shared__ __align__(128) unsigned char memory[];
  return memory;
}
#else
void* dynamic_shared_memory();  // the emulator has one
#endif

// The template below, for points: as doubles they take fewer instructions.
LEHMER_DEVICE Complex load_constant(const Complex* address) {
#ifdef __CUDA_ARCH__
  const double2 value = __ldg(reinterpret_cast<const double2*>(address));
  return {value.x, value.y};
#else
  return *address;
#endif
}

// Four words that running blocks pass to each other. Each is atomic on its own.
struct alignas(16) Quad {
  std::uint32_t word[4];
};

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define LEHMER_RELAXED ".volatile"
#else
#define LEHMER_RELAXED ".relaxed.gpu"
#endif

LEHMER_DEVICE Quad load_volatile(const Quad* address) {
#ifdef __CUDA_ARCH__
  Quad quad;
  asm volatile("ld" LEHMER_RELAXED ".global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(quad.word[0]), "=r"(quad.word[1]), "=r"(quad.word[2]), "=r"(quad.word[3])
               : "l"(address));
  return quad;
#else
  return *address;
#endif
}

LEHMER_DEVICE void store_volatile(Quad* address, Quad quad) {
#ifdef __CUDA_ARCH__
  asm volatile("st" LEHMER_RELAXED ".global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address),
               "r"(quad.word[0]), "r"(quad.word[1]), "r"(quad.word[2]), "r"(quad.word[3]));
#else
  *address = quad;
#endif
}

// A block that sees this store also sees what this thread wrote, or waited for, before it.
LEHMER_DEVICE void store_release(std::uint32_t* address, std::uint32_t value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(address), "r"(value) : "memory");
#elif defined(__CUDA_ARCH__)
  __threadfence();
  *static_cast<volatile std::uint32_t*>(address) = value;
#else
  *address = value;
#endif
}

// The low `width` bits, as a signed number.
LEHMER_HOST_DEVICE std::int32_t sign_extend(std::uint32_t bits, std::uint32_t width) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  std::int32_t value;
  asm("szext.clamp.s32 %0, %1, %2;" : "=r"(value) : "r"(bits), "r"(width));
  return value;
#else
  return static_cast<std::int32_t>(bits << (32 - width)) >> (32 - width);
#endif
}

// sum += addend; returns `base` plus the carry out of that.
LEHMER_HOST_DEVICE std::uint32_t add_with_carry_to(std::uint32_t& sum, std::uint32_t addend,
                                                   std::uint32_t base) {
#ifdef __CUDA_ARCH__
  asm("add.cc.u32 %0, %0, %2; addc.u32 %1, %1, 0;" : "+r"(sum), "+r"(base) : "r"(addend));
  return base;
#else
  sum += addend;
  return base + (sum < addend ? 1 : 0);
#endif
}

// Loads 8 or 16 bytes that this kernel does not write, so the load may move past any store.
template <class T>
LEHMER_DEVICE T load_constant(const T* from) {
#ifdef __CUDA_ARCH__
  using Vector = std::conditional_t<sizeof(T) == sizeof(int4), int4, int2>;
  return std::bit_cast<T>(__ldg(reinterpret_cast<const Vector*>(from)));
#else
  return *from;
#endif
}

// Hides the shift, which the compiler would merge with later ones into more instructions.
constexpr LEHMER_HOST_DEVICE std::uint32_t upper_register(std::uint64_t x) {
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    std::uint32_t high = 0;
    asm("{ .reg .b32 low; mov.b64 {low, %0}, %1; }" : "=r"(high) : "l"(x));
    return high;
  }
#endif
  return static_cast<std::uint32_t>(x >> 32);
}

// a b + c in two's complement, as one instruction. From C++ the compiler makes up to five.
template <class Integer>
constexpr LEHMER_HOST_DEVICE std::uint64_t wide_mul_add(Integer a, Integer b, std::uint64_t c) {
  static_assert(sizeof(Integer) == 4);
#ifdef __CUDA_ARCH__
  if (!__builtin_is_constant_evaluated()) {
    if constexpr (std::is_signed_v<Integer>) {
      asm("{ .reg .b32 low, high; mov.b64 {low, high}, %0; mad.lo.cc.s32 low, %1, %2, low;\n"
          "madc.hi.s32 high, %1, %2, high; mov.b64 %0, {low, high}; }"
          : "+l"(c)
          : "r"(a), "r"(b));
    } else {
      asm("{ .reg .b32 low, high; mov.b64 {low, high}, %0; mad.lo.cc.u32 low, %1, %2, low;\n"
          "madc.hi.u32 high, %1, %2, high; mov.b64 %0, {low, high}; }"
          : "+l"(c)
          : "r"(a), "r"(b));
    }
    return c;
  }
#endif
  return c + static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b);
}

// 1 if a + b is above 0, and otherwise 0. Hopper does it in one instruction.
LEHMER_HOST_DEVICE std::int32_t is_sum_positive(std::int32_t a, std::int32_t b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
  return __viaddmin_s32_relu(a, b, 1);
#else
  return static_cast<std::int32_t>((0U - a - b) >> 31);
#endif
}

// x 2^twos, for an x that is far from the ends of the range.
LEHMER_HOST_DEVICE double scaled(double x, std::int32_t twos) {
#ifdef __CUDA_ARCH__
  return __hiloint2double(__double2hiint(x) + twos * (1 << 20), __double2loint(x));
#else
  return std::ldexp(x, twos);
#endif
}

// x times the power of two that brings its size to between 1 and 2.
LEHMER_HOST_DEVICE double significand(double x) {
#ifdef __CUDA_ARCH__
  asm("{ .reg .b32 low, high; mov.b64 {low, high}, %0;\n"
      "lop3.b32 high, high, 0x800FFFFF, 0x3FF00000, 0xEA; mov.b64 %0, {low, high}; }"
      : "+d"(x));
  return x;
#else
  int twos = 0;
  return 2 * std::frexp(x, &twos);
#endif
}

// Both halves in one word.
LEHMER_HOST_DEVICE std::uint64_t joined(std::uint32_t high, std::uint32_t low) {
#ifdef __CUDA_ARCH__
  std::uint64_t both = 0;
  asm("mov.b64 %0, {%1, %2};" : "=l"(both) : "r"(low), "r"(high));
  return both;
#else
  return std::uint64_t{high} << 32 | low;
#endif
}

// `offset` ^ `flips` bytes after `start`, which is in shared memory and aligned beyond the flips.
LEHMER_DEVICE void* flipped_address(void* start, unsigned offset, unsigned flips) {
#ifdef __CUDA_ARCH__
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(start));
  return __cvta_shared_to_generic((address + offset) ^ flips);
#else
  return static_cast<char*>(start) + (offset ^ flips);
#endif
}

// x, with the compiler none the wiser.
LEHMER_DEVICE std::uint32_t opaque(std::uint32_t x) {
#ifdef __CUDA_ARCH__
  return __shfl_xor_sync(__activemask(), x, 0);
#else
  return x;
#endif
}

}  // namespace lehmer::kernels
