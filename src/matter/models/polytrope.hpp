// The curve on which a solid's model goes on beyond the densest state that its fit can describe.
#pragma once

#include "matter/thermo.hpp"

namespace tumult {

// Pressure rises as the square of the density, with de = -p dv. The curve is convex, so shocks on
// it are stable.
struct Polytrope {
  double density = infinity, pressure = 0, modulus = 0, energy = 0;  // where it joins the fit

  // It has no derivatives by temperature.
  TUMULT_INLINE Thermo at(double rho) const {
    const double x = rho / density, half = 0.5 * modulus, p = pressure + half * (x * x - 1);
    return {rho,
            p,
            energy + ((pressure - half) * (1 - 1 / x) + half * (x - 1)) / density,
            modulus * x / density,
            0,
            p / (rho * rho),
            0};
  }
};

}  // namespace tumult
