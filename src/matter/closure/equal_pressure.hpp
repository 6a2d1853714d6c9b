// The pressure at which materials, each at a fixed temperature, fill a volume together. Every
// closure that moves volume between materials takes its steps with this.
//
// Each material's pressure is taken as linear in its density, which is exact for gases and for
// expanded solids, while the volumes are summed without approximation. So a step cannot give a
// material a negative volume, and a trace is treated as well as the rest.
#pragma once

#include "base/id_set.hpp"

namespace tumult {

// The tangent to a material's isotherm: p = intercept + stiffness * (density / present density).
struct Isotherm {
  double fraction;  // the volume that it now has
  double stiffness, intercept;
};

// It is kept as its excess over the highest intercept, which a gas needs to full precision.
struct CommonPressure {
  double highest_intercept, excess;

  TUMULT_INLINE double pressure() const { return highest_intercept + excess; }

  // The tangent's modulus at this pressure. Over the stiffness, it is the factor on the density.
  TUMULT_INLINE double modulus(const Isotherm& isotherm) const {
    return excess + (highest_intercept - isotherm.intercept);
  }
};

// Solves sum(fraction stiffness / modulus) = volume for the excess x > 0. Each pass fits
// a / x + b - c x to the sum up to its second derivative.
TUMULT_INLINE CommonPressure equalise_pressures(const Isotherm* isotherms, IdSet members,
                                                double volume, double guess) {
  double highest = -infinity, least = 0;
  for (const int i : members) highest = max(highest, isotherms[i].intercept);
  for (const int i : members) {
    const Isotherm& own = isotherms[i];
    least = max(least, own.fraction * own.stiffness / volume - (highest - own.intercept));
  }
  double x = max(guess - highest, least);
  for (int pass = 0; pass < 12; ++pass) {
    double sum = 0, a = 0, c = 0;
    for (const int i : members) {
      const Isotherm& own = isotherms[i];
      const double gap = highest - own.intercept, inverse = 1 / (x + gap), nearness = x * inverse;
      const double fraction = own.fraction * own.stiffness * inverse;
      sum += fraction;
      a += fraction * nearness * nearness;
      c += fraction * nearness * (gap * inverse);
    }
    const double q = (volume - sum) + (a - c), root = sqrt(q * q + 4 * a * c);
    const double factor = q > 0 ? 2 * a / (q + root) : (root - q) / (2 * c);
    x = max(x * factor, least);
    if (abs(factor - 1) < 1e-5) break;
  }
  return {highest, x};
}

}  // namespace tumult
