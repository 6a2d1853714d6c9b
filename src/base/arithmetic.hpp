// Division and square roots for the innermost loops, with the bits that IEEE 754 prescribes.
//
// An NVIDIA GPU works these out by Newton's method, and then branches in case the
// argument was extreme. The branch keeps it from overlapping one with the next, so these leave it
// out. For an argument outside the stated range, a CPU and a GPU may differ.
#pragma once

#include "base/real.hpp"

namespace tumult {

// 1 / x, where both are normal numbers.
TUMULT_INLINE double reciprocal(double x) {
#ifdef __CUDA_ARCH__
  double y = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  // With a low word of zero, a mantissa of all ones would be rounded the wrong way.
  y = __hiloint2double(__double2hiint(y), __double2hiint(x) + 0x300402);
  const double error = fma(-x, y, 1.0);
  y = fma(y, fma(error, error, error), y);
  return fma(y, fma(-x, y, 1.0), y);
#else
  return 1 / x;
#endif
}

// The square root of a finite number above 1e-290.
TUMULT_INLINE double square_root(double x) {
#ifdef __CUDA_ARCH__
  double y = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  y = __hiloint2double(__double2hiint(y), __double2hiint(x) - 0x3500000);
  const double error = fma(x, -(y * y), 1.0);
  y = fma(fma(error, 0.375, 0.5), y * error, y);
  const double guess = x * y,
               half = __hiloint2double(__double2hiint(y) - 0x100000, __double2loint(y));
  return fma(fma(guess, -guess, x), half, guess);
#else
  return sqrt(x);
#endif
}

TUMULT_INLINE float reciprocal(float x) { return 1 / x; }
TUMULT_INLINE float square_root(float x) { return sqrt(x); }

}  // namespace tumult
