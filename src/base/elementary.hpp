// Logarithms and powers from arithmetic alone. The system's differ between a CPU and a GPU in their
// last bits; these do not. They are good to about two roundings.
#pragma once

#include "base/real.hpp"

namespace tumult::portable {

TUMULT_INLINE std::int64_t bits_of(double value) {
  std::int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

TUMULT_INLINE double from_bits(std::int64_t bits) {
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// For -1022 <= n <= 1023.
TUMULT_INLINE double two_to_the(int n) { return from_bits(std::int64_t{n + 1023} << 52); }

// The n for which 2^n <= x < 2^(n+1), for a positive, normal x.
TUMULT_INLINE int exponent_of(double x) { return static_cast<int>(bits_of(x) >> 52) - 1023; }

// ln 2 in two parts, the first so short that any exponent times it is exact.
inline constexpr double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
inline constexpr double ln2 = ln2_high + ln2_low;

// ln m = 2 atanh((m - 1) / (m + 1)). Arguments are kept within 1e-300 and 1e300.
TUMULT_INLINE double log(double x) {
  x = x < 1e-300 ? 1e-300 : x > 1e300 ? 1e300 : x;
  const int n = exponent_of(x * 1.4142135623730951);
  const double m = x * two_to_the(-n), s = (m - 1) / (m + 1), square = s * s;
  double series = 0;
  for (int k = 21; k > 1; k -= 2) series = (series + 1.0 / k) * square;
  return n * ln2_high + (2 * s + (2 * s * series + n * ln2_low));
}

// Arguments are kept within -700 and 700.
TUMULT_INLINE double exp(double x) {
  x = x < -700 ? -700 : x > 700 ? 700 : x;
  const double n = (x / ln2 + 0x1.8p52) - 0x1.8p52, r = (x - n * ln2_high) - n * ln2_low;
  double series = 1;
  for (int k = 13; k > 0; --k) series = 1 + series * (r * (1.0 / k));
  return series * two_to_the(n == n ? static_cast<int>(n) : 0);
}

// For x > 0. The error grows with |y ln x|.
TUMULT_INLINE double pow(double x, double y) { return exp(y * log(x)); }

TUMULT_INLINE double cbrt(double x) {
  const double root = pow(x, 1.0 / 3);
  return root + (x / (root * root) - root) / 3;
}

}  // namespace tumult::portable
