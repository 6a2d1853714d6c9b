// Steinberg's form of the Mie-Gruneisen solid: p = p_H + Gamma rho (e - e_H), about the Hugoniot in
// compression and about a linear isentrope in expansion, with e = cv (T - T0).
#pragma once

#include "matter/root.hpp"
#include "matter/thermo.hpp"

namespace tumult {

struct Gruneisen {
  double c0, s1, s2, s3, gamma0, b, rho0, t0, p0, cv;
  double rho_max;  // denser states count as this dense

  TUMULT_INLINE Thermo at(double rho, double t, Lookup& /*lookup*/) const {
    const double e = cv * (t - t0);
    if (rho < rho0) {
      return {rho,
              p0 + c0 * c0 * (rho - rho0) + gamma0 * rho * e,
              e,
              c0 * c0 + gamma0 * e,
              gamma0 * rho * cv,
              0,
              cv};
    }
    rho = min(rho, rho_max);
    const double v = 1 / rho, eta = (rho - rho0) * v;
    const double pole = 1 / (1 - eta * (s1 + eta * (s2 + eta * s3))),
                 stiffness = rho0 * c0 * c0 * pole * pole;
    const double p_h = p0 + stiffness * eta;
    const double dp_h = stiffness * (1 + 2 * eta * pole * (s1 + eta * (2 * s2 + 3 * eta * s3)));
    const double half_v0 = 0.5 / rho0, e_h = eta * (p_h + p0) * half_v0,
                 de_h = (p_h + p0 + eta * dp_h) * half_v0;
    const double gamma_rho = gamma0 * rho0 + b * (rho - rho0);
    return {rho,
            p_h + gamma_rho * (e - e_h),
            e,
            rho0 * v * v * (dp_h - gamma_rho * de_h) + b * (e - e_h),
            gamma_rho * cv,
            0,
            cv};
  }

  TUMULT_INLINE double temperature(double /*rho*/, double e, Lookup& /*lookup*/) const {
    return t0 + e / cv;
  }

  // An isotherm may turn over before rho_max.
  TUMULT_INLINE double density(double p, double t, Lookup& lookup) const {
    const double slope = c0 * c0 + gamma0 * cv * (t - t0),
                 expanded = (p - p0 + c0 * c0 * rho0) / slope;
    if (expanded < rho0) return max(expanded, 0.0);
    const auto excess = [&](double rho) {
      const Thermo state = at(rho, t, lookup);
      return Residual{state.dp_drho > 0 ? state.pressure - p : 1, state.dp_drho};
    };
    const double top = min(rho_max, 1e3 * rho0);
    return rising_root(excess, rho0, top, min(expanded, min(1.5 * rho0, 0.5 * (rho0 + top))));
  }
};

}  // namespace tumult
