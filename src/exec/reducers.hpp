// Reducers. All but a floating-point Sum give the same bits in any order; a total that feeds back
// into the solution belongs in an ExactSum.
#pragma once

#include <limits>

#include "base/real.hpp"

namespace tumult {

template <class T>
struct Sum {
  using Value = T;
  static constexpr T identity = 0;
  TUMULT_INLINE T operator()(T a, T b) const { return a + b; }
};

template <class T>
struct Min {
  using Value = T;
  static constexpr T identity = std::numeric_limits<T>::max();
  TUMULT_INLINE T operator()(T a, T b) const { return min(a, b); }
};

template <class T>
struct Max {
  using Value = T;
  static constexpr T identity = std::numeric_limits<T>::lowest();
  TUMULT_INLINE T operator()(T a, T b) const { return max(a, b); }
};

template <class T>
struct BitOr {
  using Value = T;
  static constexpr T identity = 0;
  TUMULT_INLINE T operator()(T a, T b) const { return a | b; }
};

// A word of device memory into which kernels combine integers atomically.
using Tally = std::int64_t;

}  // namespace tumult
