// Steinberg's form of the Mie-Gruneisen solid: p = p_H + Gamma rho (e - e_H), about the Hugoniot in
// compression and about a linear isentrope in expansion. matter/solids.hpp completes a model.
#pragma once

#include "base/elementary.hpp"
#include "matter/models/polytrope.hpp"
#include "matter/root.hpp"

namespace tumult {

// The model as far as its fit holds. The energy is cv (T - T0), plus a part that is cold.
struct GruneisenFit {
  static constexpr int terms = 7;

  double c0, s1, s2, s3, gamma0, b, rho0, t0, p0, cv;
  // The cold energy is zero in singularity-eos's model. In one with a true temperature it is
  // -cooling eta + eta^2 series(eta) / (1 - s1 eta - ...), where eta = 1 - rho0 / rho.
  double cooling = 0, series[terms] = {};

  struct Cold {
    double energy, slope;  // the second by density
  };

  // A solid stores no energy of stretching, since it opens cavities instead.
  TUMULT_INLINE Cold cold_in_expansion(double rho) const {
    const double x = rho * (1 / rho0), cube = x * x * x;
    return {0.25 * cooling * (1 - cube * x), -cooling * (1 / rho0) * cube};
  }
  TUMULT_INLINE Cold cold_in_compression(double rho) const {
    const double v = 1 / rho, eta = (rho - rho0) * v, pole = pole_at(eta);
    double sum = series[terms - 1], slope = 0;
    const auto add = [&](int n) {
      slope = slope * eta + sum;
      sum = sum * eta + series[n];
    };
    add(5), add(4), add(3), add(2), add(1), add(0);
    const double lever = eta * pole;
    return {eta * (lever * sum - cooling),
            rho0 * v * v * (lever * (2 * sum + eta * slope + lever * sum * bend(eta)) - cooling)};
  }

  TUMULT_INLINE Thermo at(double rho, double t, Lookup& /*lookup*/) const {
    if (rho < rho0) {
      const Cold cold = cold_in_expansion(rho);
      const double e = cv * (t - t0) + cold.energy;
      return {rho,
              p0 + c0 * c0 * (rho - rho0) + gamma0 * rho * e,
              e,
              c0 * c0 + gamma0 * (e + rho * cold.slope),
              gamma0 * rho * cv,
              cold.slope,
              cv};
    }
    const Cold cold = cold_in_compression(rho);
    const double e = cv * (t - t0) + cold.energy;
    const double v = 1 / rho, eta = (rho - rho0) * v;
    const double pole = pole_at(eta), stiffness = rho0 * c0 * c0 * pole * pole;
    const double p_h = p0 + stiffness * eta;
    const double dp_h = stiffness * (1 + 2 * eta * pole * bend(eta));
    const double half_v0 = 0.5 / rho0, e_h = eta * (p_h + p0) * half_v0,
                 de_h = (p_h + p0 + eta * dp_h) * half_v0;
    const double gamma_rho = gamma0 * rho0 + b * (rho - rho0);
    return {rho,
            p_h + gamma_rho * (e - e_h),
            e,
            rho0 * v * v * (dp_h - gamma_rho * de_h) + b * (e - e_h) + gamma_rho * cold.slope,
            gamma_rho * cv,
            cold.slope,
            cv};
  }

  TUMULT_INLINE double temperature(double rho, double e, Lookup& /*lookup*/) const {
    return t0 + (e - (rho < rho0 ? cold_in_expansion(rho) : cold_in_compression(rho)).energy) / cv;
  }

  TUMULT_INLINE double pole_at(double eta) const {
    return 1 / (1 - eta * (s1 + eta * (s2 + eta * s3)));
  }

 private:
  TUMULT_INLINE double bend(double eta) const { return s1 + eta * (2 * s2 + 3 * eta * s3); }
};

// Beyond its fit, the isentrope through the reference state goes on as a polytrope, and Gamma tends
// to that of a gas.
struct Gruneisen : GruneisenFit {
  Polytrope beyond{};
  double join_temperature = 0;  // where that starts, if the temperature is a true one

  TUMULT_INLINE Thermo at(double rho, double t, Lookup& lookup) const {
    return rho > beyond.density ? continued(rho, t) : GruneisenFit::at(rho, t, lookup);
  }

  TUMULT_INLINE double temperature(double rho, double e, Lookup& lookup) const {
    return rho > beyond.density ? t0 + (e - continued(rho, t0).energy) / cv
                                : GruneisenFit::temperature(rho, e, lookup);
  }

  // Without a true temperature, an isotherm may turn over.
  TUMULT_INLINE double density(double p, double t, Lookup& lookup) const {
    const double slope = c0 * c0 + gamma0 * cv * (t - t0),
                 expanded = (p - p0 + c0 * c0 * rho0) / slope;
    if (expanded <= 0 || (expanded < rho0 && cooling == 0)) return max(expanded, 0.0);
    const auto excess = [&](double rho) {
      const Thermo state = at(rho, t, lookup);
      return Residual{state.dp_drho > 0 ? state.pressure - p : rho - rho0, state.dp_drho};
    };
    const double join = beyond.density;
    if (expanded < rho0) return rising_root(excess, 0.1 * expanded, rho0, expanded);
    if (excess(join).value < 0) return rising_root(excess, join, 1e6 * rho0, 1.1 * join);
    return rising_root(excess, rho0, join, min(expanded, min(1.5 * rho0, 0.5 * (rho0 + join))));
  }

 private:
  TUMULT_CALLED Thermo continued(double rho, double t) const {
    const Thermo isentrope = beyond.at(rho);
    const double join = beyond.density, gas = max(b, 2.0 / 3),
                 offset = gamma0 * rho0 + b * (join - rho0) - gas * join,
                 gamma_rho = offset + gas * rho;
    Cold cold{};
    if (join_temperature > 0) {
      const double heat =
          cv * join_temperature *
          portable::exp(gas * portable::log(rho / join) + offset * (1 / join - 1 / rho));
      cold = {isentrope.energy - (heat - cv * t0),
              isentrope.de_drho - heat * gamma_rho / (rho * rho)};
    }
    const double e = cv * (t - t0) + cold.energy, excess = e - isentrope.energy;
    return {rho,
            isentrope.pressure + gamma_rho * excess,
            e,
            isentrope.dp_drho + gas * excess + gamma_rho * (cold.slope - isentrope.de_drho),
            gamma_rho * cv,
            cold.slope,
            cv};
  }
};

}  // namespace tumult
