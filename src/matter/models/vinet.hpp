// Vinet's solid, with a constant thermal pressure coefficient and an optional series in the strain.
#pragma once

#include "matter/models/polytrope.hpp"
#include "matter/root.hpp"

namespace tumult {

struct Vinet {
  double rho0, t0, b0, k, expansivity, cv, e0;  // k = 3 (dB/dp - 1) / 2
  int terms;
  const double* series;  // d_0 ... of the pressure, then f_0 ... of the energy
  Polytrope beyond{};    // of the isotherm at t0

  TUMULT_INLINE Thermo at(double rho, double t, Lookup& /*lookup*/) const {
    const double heating = expansivity * b0;
    const Thermo cold = rho > beyond.density ? beyond.at(rho) : isotherm(rho);
    return {rho,
            cold.pressure + heating * (t - t0),
            cold.energy + heating * t0 * (1 / rho - 1 / rho0) + cv * (t - t0),
            cold.dp_drho,
            heating,
            (cold.pressure - heating * t0) / (rho * rho),
            cv};
  }

  // At t0, with the energy of compression alone.
  TUMULT_INLINE Thermo isotherm(double rho) const {
    const double x = portable::cbrt(rho0 / rho), y = 1 - x, growth = portable::exp(k * y);
    double d = 0, slope = 0, f = 0;
    for (int n = terms - 1; n >= 0; --n) {
      slope = slope * y + d;
      d = d * y + series[n];
      f = f * y + series[terms + n];
    }
    const double f0 = series[terms], scale = b0 * growth / (x * x);
    return {rho, 3 * scale * y * d, e0 + 9 * b0 / (k * k * rho0) * (f0 - growth * (f0 - k * y * f)),
            scale * ((1 + y * (1 + k * x)) * d + x * y * slope) / rho};
  }

  TUMULT_INLINE double temperature(double rho, double e, Lookup& lookup) const {
    return t0 + (e - at(rho, t0, lookup).energy) / cv;
  }

  // An isotherm has a least pressure in expansion.
  TUMULT_INLINE double density(double p, double t, Lookup& lookup) const {
    const auto excess = [&](double rho) {
      const Thermo state = at(rho, t, lookup);
      return Residual{state.dp_drho > 0 ? state.pressure - p : rho - rho0, state.dp_drho};
    };
    return rising_root(excess, 0.1 * rho0, 1e3 * rho0, rho0);
  }
};

}  // namespace tumult
