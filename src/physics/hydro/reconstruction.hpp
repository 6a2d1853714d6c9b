// Piecewise linear reconstruction. A "rise" is the change from a cell's centre to its high face.
#pragma once

#include "base/vec3.hpp"
#include "matter/ideal_gas.hpp"

namespace tumult {

// The limiter's theta: for densities, energies and pressure, and for fractions and velocities. The
// first is one value, so that a linear relation between density and energy holds at the faces too.
inline constexpr Real cautious = 1.7_r, sharp = 1.99_r;

// Half of minmod(theta d-, (d- + d+) / 2, theta d+). The signs are compared without a product,
// which could underflow.
TUMULT_INLINE Real rise_plm(Real below, Real centre, Real above, Real theta = cautious) {
  const Real down = centre - below, up = above - centre;
  const Real size = min(abs(down + up) * (0.5_r / theta), min(abs(down), abs(up)));
  return (copysign(0.25_r * theta, down) + copysign(0.25_r * theta, up)) * size;
}

TUMULT_INLINE Real3 rise_plm(const Real3& below, const Real3& centre, const Real3& above) {
  return {rise_plm(below.x, centre.x, above.x, sharp), rise_plm(below.y, centre.y, above.y, sharp),
          rise_plm(below.z, centre.z, above.z, sharp)};
}

// The most by which a volume fraction may rise, as a multiple of itself, in a cell that the flow
// crosses `courant` times in a step: any more, and the cell could lose more than it holds.
TUMULT_INLINE Real steepest_fraction(Real courant) {
  return max(0.9_r / max(courant, 0.25_r) - 0.9_r, 0.0_r);
}

TUMULT_INLINE Real rise_of_fraction(Real below, Real centre, Real above, Real steepest) {
  const Real rise = rise_plm(below, centre, above, sharp);
  return copysign(min(abs(rise), steepest * centre), rise);
}

// How the rises of a cell are scaled.
struct SlopeRules {
  Real steepest;
  Real rising, falling;  // shrink the larger group of fractions' rises, so that they sum to zero
  Real order;            // 1, or 0 where the scheme has fallen back to first order
};

TUMULT_INLINE SlopeRules balanced(SlopeRules rules, Real total_rise, Real total_fall) {
  const Real ratio = min(total_rise, total_fall) / max(max(total_rise, total_fall), real_tiny);
  rules.rising = total_rise > total_fall ? ratio : 1;
  rules.falling = total_fall > total_rise ? ratio : 1;
  return rules;
}

// A material's own density and energy have no slope across a cell that lacks it.
TUMULT_INLINE Portion rise_plm(const Portion& below, const Portion& centre, const Portion& above,
                               const SlopeRules& rules) {
  const Real fraction =
      rise_of_fraction(below.fraction, centre.fraction, above.fraction, rules.steepest);
  const Real sloped = min(below.fraction, above.fraction) > 0 ? rules.order : 0;
  return {fraction * (fraction > 0 ? rules.rising : rules.falling),
          sloped * rise_plm(below.density, centre.density, above.density),
          sloped * rise_plm(below.energy, centre.energy, above.energy)};
}

// The portion at the high face, for `side` = 1, or at the low one, for -1.
TUMULT_INLINE Portion at_face(const Portion& centre, const Portion& rise, Real side) {
  return {centre.fraction + side * rise.fraction, centre.density + side * rise.density,
          centre.energy + side * rise.energy};
}

}  // namespace tumult
