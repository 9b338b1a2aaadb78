// FP64 complex numbers, aligned so that one moves in a single 16-byte access.
#pragma once

#include <cmath>

#include "device/portable.cuh"

namespace lehmer::kernels {

struct alignas(16) Complex {
  double re;
  double im;
};

LEHMER_HOST_DEVICE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
LEHMER_HOST_DEVICE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
LEHMER_HOST_DEVICE Complex conj(Complex a) { return {a.re, -a.im}; }

LEHMER_HOST_DEVICE Complex operator*(Complex a, Complex b) {
  return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}

LEHMER_HOST_DEVICE Complex square(Complex a) {
  return {fma(a.re, a.re, -(a.im * a.im)), (a.re + a.re) * a.im};
}

// a b + c
LEHMER_HOST_DEVICE Complex mul_add(Complex a, Complex b, Complex c) {
  return {fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im))};
}

}  // namespace lehmer::kernels
