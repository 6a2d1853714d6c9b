// The solvers FixedT, FixedP and PT. They search in pressure and temperature inside brackets, and
// ask each model for its density there. That is slower than Newton's method, but needs no guess and
// crosses the flat parts of a table. They solve to rounding where a solution exists.
#pragma once

#include "matter/closure/newton.hpp"

namespace tumult {
namespace detail {

inline constexpr double highest_pressure = 1e40, lowest_temperature = 1e-30,
                        highest_temperature = 1e20;

template <class Cell>
TUMULT_INLINE double fraction_at(Cell& cell, int i, double p, double t) {
  return cell.mass(i) / max(cell.eos(i).density(p, t, cell.lookup(i)), 1e-30 * cell.mass(i));
}

// The volume of all materials, and its derivatives.
struct Volume {
  double value, by_pressure, by_temperature;
};

template <class Cell>
TUMULT_INLINE Volume volume_at(Cell& cell, IdSet members, double p, double t) {
  Volume volume{};
  for (const int i : members) {
    const double fraction = fraction_at(cell, i, p, t);
    const Thermo state = cell.eos(i).at(cell.mass(i) / fraction, t, cell.lookup(i));
    const double stiffness = stiffness_of(state, t);
    // A material that cannot reach the pressure stays at the end of its isotherm.
    const bool follows = abs(state.pressure - p) <= 1e-6 * (abs(p) + stiffness);
    const double compliance = follows ? fraction / stiffness : 0;
    volume = {volume.value + fraction, volume.by_pressure - compliance,
              volume.by_temperature + compliance * state.dp_dt};
  }
  return volume;
}

// Sets densities between those at two nearby states, so that they fill the volume: the lever rule,
// where a material changes phase between the two. `state(step)` gives the pressure and temperature,
// and the volume grows with the step. Returns false if no step reaches across the volume.
template <class Cell, class State>
TUMULT_INLINE bool share_volume(Cell& cell, IdSet members, double volume, double step,
                                const State& state) {
  double small[most_mixed], large[most_mixed], below = 0, above = 0;
  for (int tries = 0; tries < 5 && !(below <= volume && volume <= above); ++tries, step *= 16) {
    const Conditions tight = state(-step), loose = state(step);
    below = above = 0;
    for (const int i : members) {
      below += small[i] = fraction_at(cell, i, tight.pressure, tight.temperature);
      above += large[i] = fraction_at(cell, i, loose.pressure, loose.temperature);
    }
  }
  const double weight = above > below ? min(max((volume - below) / (above - below), 0.0), 1.0) : 0;
  const double squeeze = between(below, above, weight) / volume;
  for (const int i : members)
    cell.density(i) = squeeze * cell.mass(i) / between(small[i], large[i], weight);
  return abs(squeeze - 1) < 1e-12;
}

// Sets the energies, and checks that every material is stable and at the pressure.
template <class Cell>
TUMULT_INLINE Response finish(Cell& cell, IdSet members, const PteParams& params,
                              Equilibrium& result) {
  Response response;
  result.modulus = 0;
  for (const int i : members) {
    const Thermo state = cell.eos(i).at(cell.density(i), result.temperature, cell.lookup(i));
    const double fraction = cell.mass(i) / cell.density(i),
                 stiffness = stiffness_of(state, result.temperature);
    cell.energy(i) = state.energy;
    response.add(state, cell.mass(i), fraction, stiffness);
    result.modulus += fraction * safe_modulus(state, result.temperature);
    result.converged = result.converged && state.dp_drho >= 0 &&
                       abs(state.pressure - result.pressure) <=
                           params.sufficient_p * abs(result.pressure) +
                               params.sufficient_absolute_p + 1e-12 * stiffness;
  }
  return response;
}

// The inverse of the volume is the residual, since for a gas that is linear in the pressure.
template <class Cell>
TUMULT_CALLED Response balance_pressure(Cell& cell, IdSet members, double volume,
                                        const PteParams& params, Equilibrium& result) {
  const double t = result.temperature;
  double blur = 0;
  const auto crowding = [&](double p) {
    ++result.iterations;
    const Volume filled = volume_at(cell, members, p, t);
    const double ratio = volume / filled.value;
    blur = filled.by_pressure < 0 ? -4 * rounding_error * filled.value / filled.by_pressure : 0;
    if (abs(ratio - 1) <= 2 * rounding_error) return Residual{0, 1};
    // On a flat part of an isotherm, a short step is no sign of a root nearby.
    const double slope = -ratio * filled.by_pressure / filled.value;
    const bool flat = abs(ratio - 1) > 1e-9 && abs(ratio - 1) < 1e-9 * slope * abs(p);
    return Residual{ratio - 1, ratio > 1e-20 && !flat ? slope : 0};
  };
  const double p = result.pressure =
      rising_root(crowding, -highest_pressure, highest_pressure, result.pressure);
  result.converged = share_volume(cell, members, volume, 1e-12 * abs(p) + blur, [=](double step) {
    return Conditions{0, 0, p - step, t};
  });
  return finish(cell, members, params, result);
}

}  // namespace detail

// Given the volume and temperature.
template <class Cell>
TUMULT_INLINE Equilibrium solve_fixed_t(Cell& cell, IdSet members, const Conditions& given,
                                        const PteParams& params) {
  Equilibrium result{given.pressure, given.temperature};
  detail::balance_pressure(cell, members, given.volume, params, result);
  return result;
}

// Given the volume and pressure. The materials together must expand on heating.
template <class Cell>
TUMULT_INLINE Equilibrium solve_fixed_p(Cell& cell, IdSet members, const Conditions& given,
                                        const PteParams& params) {
  Equilibrium result{given.pressure};
  const double p = given.pressure;
  const auto overflow = [&](double t) {
    ++result.iterations;
    const detail::Volume filled = detail::volume_at(cell, members, p, t);
    return Residual{filled.value - given.volume, filled.by_temperature};
  };
  const double t = result.temperature =
      rising_root(overflow, max(params.least_temperature, detail::lowest_temperature),
                  detail::highest_temperature, given.temperature > 0 ? given.temperature : 300);
  result.converged = detail::share_volume(cell, members, given.volume, 1e-12 * t, [=](double step) {
    return Conditions{0, 0, p, t + step};
  });
  detail::finish(cell, members, params, result);
  return result;
}

// Given the volume and energy: solves at fixed temperatures until one has that energy.
template <class Cell>
TUMULT_CALLED Equilibrium solve_p_t(Cell& cell, IdSet members, const Conditions& given,
                                    const PteParams& params) {
  Equilibrium result{given.pressure};
  detail::Response response;
  const auto excess = [&](double t) {
    result.temperature = t;
    response = detail::balance_pressure(cell, members, given.volume, params, result);
    return Residual{response.energy - given.energy, response.heat_capacity()};
  };
  const double coldest = max(params.least_temperature, detail::lowest_temperature);
  const double guess = detail::first_guess(cell, members, given);
  const Residual left = excess(rising_root(excess, coldest, detail::highest_temperature, guess));
  if (result.temperature <= coldest * (1 + 1e-12)) result.lacking = max(left.value, 0.0);
  result.converged = result.converged && abs(left.value - result.lacking) <=
                                             params.sufficient_e * left.slope * result.temperature +
                                                 1e-12 * response.magnitude;
  settle(cell, members, given.volume, given.energy + result.lacking);
  return result;
}

}  // namespace tumult
