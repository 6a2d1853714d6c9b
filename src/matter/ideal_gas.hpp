// Ideal gases, alone and mixed at one pressure and temperature.
#pragma once

#include "base/arithmetic.hpp"

namespace tumult {

// p = (gamma - 1) rho e, with e = cv T. Energies here are per volume: u = rho e.
struct IdealGas {
  Real gamma, cv;
  Real gruneisen;     // gamma - 1
  Real gas_constant;  // (gamma - 1) cv
  Real inverse_gruneisen, inverse_gas_constant;

  static IdealGas from_gamma_cv(double gamma, double cv) {
    const auto real = [](double value) { return static_cast<Real>(value); };
    return {real(gamma),           real(cv),
            real(gamma - 1),       real((gamma - 1) * cv),
            real(1 / (gamma - 1)), real(1 / ((gamma - 1) * cv))};
  }

  TUMULT_INLINE Real pressure_from_u(Real u) const { return gruneisen * u; }
  TUMULT_INLINE Real modulus_from_u(Real u) const { return gamma * pressure_from_u(u); }
};

// Sums over the gases of a cell, given their partial densities. They close the cell:
// T = u / heat_capacity, p = T gas_constant, and a gas's volume fraction is its share of
// gas_constant.
struct GasSums {
  Real density, heat_capacity, gas_constant;
  Real stiffness;  // the sum of gamma times the gas's share of gas_constant

  TUMULT_INLINE static GasSums of(const IdealGas& gas, Real partial_density) {
    const Real share = partial_density * gas.gas_constant;
    return {partial_density, partial_density * gas.cv, share, gas.gamma * share};
  }

  TUMULT_INLINE GasSums with(const IdealGas& gas, Real partial_density) const {
    const GasSums more = of(gas, partial_density);
    return {density + more.density, heat_capacity + more.heat_capacity,
            gas_constant + more.gas_constant, stiffness + more.stiffness};
  }

  TUMULT_INLINE Real temperature(Real u) const { return u * reciprocal(heat_capacity); }
  TUMULT_INLINE Real pressure(Real u) const { return temperature(u) * gas_constant; }
  // The mean by volume of the gases' isentropic moduli.
  TUMULT_INLINE Real modulus(Real u) const { return temperature(u) * stiffness; }
};

// A gas's part of a cell: its volume fraction, and its density and energy inside that volume.
struct Portion {
  Real fraction, density, energy;
};

// A closed cell, from which each gas's portion follows without a division.
struct GasMixture {
  Real energy, pressure, gas_constant, inverse_gas_constant;

  TUMULT_INLINE static GasMixture close(const GasSums& sums, Real u) {
    return {u, sums.pressure(u), sums.gas_constant, reciprocal(sums.gas_constant)};
  }

  // A gas that is alone gets the cell's own numbers, to the last bit. That is what lets kernels for
  // one gas and for mixtures agree exactly.
  TUMULT_INLINE Portion portion(const IdealGas& gas, Real partial_density) const {
    const Real share = partial_density * gas.gas_constant;
    const bool alone = share == gas_constant;
    return {alone ? 1 : share * inverse_gas_constant,
            alone ? partial_density : gas_constant * gas.inverse_gas_constant,
            alone ? energy : pressure * gas.inverse_gruneisen};
  }
};

}  // namespace tumult
