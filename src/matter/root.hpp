// Finding where a rising function crosses zero, at any scale and without fail.
#pragma once

#include "base/elementary.hpp"

namespace tumult {

inline constexpr double rounding_error = 0x1p-52;

struct Residual {
  double value, slope;  // without a positive slope, only the value's sign is used
};

// Halfway along the list of all doubles, so that 64 halvings exhaust any interval.
TUMULT_INLINE double halfway(double low, double high) {
  const std::int64_t key = (ordered_key(low) >> 1) + (ordered_key(high) >> 1);
  return portable::from_bits(key ^ ((key >> 63) & INT64_MAX));
}

// Newton's method inside a bracket, which is halved whenever a step would leave it or gains too
// little. Gives the nearer end if there is no crossing, and the place of a jump across zero.
template <class Function>
TUMULT_INLINE double rising_root(const Function& function, double low, double high, double guess) {
  double x = guess > low && guess < high ? guess : halfway(low, high);
  double last_step = infinity, step_before = infinity;
  for (int iteration = 0; iteration < 200; ++iteration) {
    const Residual residual = function(x);
    (residual.value < 0 ? low : high) = x;
    double next = residual.slope > 0 ? x - residual.value / residual.slope : infinity;
    if (abs(next - x) <= 1e-13 * abs(x)) return next;
    if (!(next > low && next < high && 2 * abs(next - x) < step_before)) next = halfway(low, high);
    if (!(next > low && next < high)) break;
    step_before = last_step;
    last_step = abs(next - x);
    x = next;
  }
  return x;
}

}  // namespace tumult
