// The limited slope of a cell, and the bounds on what any reconstruction gives its faces.
#pragma once

#include "base/arithmetic.hpp"
#include "base/vec3.hpp"

namespace tumult {

// The changes from a cell's mean to its two faces.
struct Edges {
  Real low, high;
};

// The limiter's theta: 1 is minmod, and 2 the monotonised central limiter. Below 2, a face keeps at
// least 1 - theta / 2 of a positive mean. Densities, energies and pressure keep 15%, which leaves
// room for a rarefaction; they share one theta, so that a linear relation between them holds at the
// faces too. Fractions and velocities need no such room.
inline constexpr Real cautious = 1.7_r, sharp = 1.99_r;

// Half of minmod(theta down, (down + up) / 2, theta up), given the differences to the two
// neighbours. The signs are compared without a product, which could underflow.
TUMULT_INLINE Real half_slope(Real down, Real up, Real theta) {
  const Real size = min(abs(down + up) * (0.5_r / theta), min(abs(down), abs(up)));
  return (copysign(0.25_r * theta, down) + copysign(0.25_r * theta, up)) * size;
}

// A method that reaches 3 cells can overshoot. Where it takes 90% of a positive mean, it is flat.
template <int reach>
TUMULT_INLINE Edges kept_positive(const Edges& edges, Real mean) {
  if constexpr (reach == 2) return edges;
  const bool safe = min(edges.low, edges.high) > -0.9_r * mean;
  return {safe ? edges.low : 0, safe ? edges.high : 0};
}

// The most by which a volume fraction may change towards a face, as a multiple of itself: any more,
// and the cell could lose more in a step than it holds.
TUMULT_INLINE Real steepest_fraction(const Real3& velocity, const Real3& step_over_width) {
  const Real courant = dot({abs(velocity.x), abs(velocity.y), abs(velocity.z)}, step_over_width);
  return max(0.9_r * reciprocal(max(courant, 0.25_r)) - 0.9_r, 0.0_r);
}

TUMULT_INLINE Edges bounded_fraction(const Edges& edges, Real fraction, Real steepest) {
  const Real most = steepest * fraction, least = -min(most, fraction);
  return {min(max(edges.low, least), most), min(max(edges.high, least), most)};
}

// The larger of the fractions' gains and losses at a face is shrunk, so that they sum to zero.
struct Balance {
  Real gains, losses;

  TUMULT_INLINE Balance with(Real change) const {
    return {gains + max(change, 0.0_r), losses + max(-change, 0.0_r)};
  }
  // From the two sums, the factors that `applied` needs.
  TUMULT_INLINE Balance factors() const {
    const Real ratio = min(gains, losses) * reciprocal(max(max(gains, losses), real_tiny));
    return {gains > losses ? ratio : 1, losses > gains ? ratio : 1};
  }
  TUMULT_INLINE Real applied(Real change) const { return change * (change > 0 ? gains : losses); }
};

}  // namespace tumult
