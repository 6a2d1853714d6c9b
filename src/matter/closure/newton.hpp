// The solvers RhoT and RhoU: Newton's method with analytic derivatives, in time proportional to the
// number of materials.
#pragma once

#include "matter/closure/equal_pressure.hpp"
#include "matter/closure/mixture.hpp"

namespace tumult {
namespace detail {

// How the energy of a mixture changes while its materials keep one pressure. Its volumes c dp are
// weighted about their means, so that one very soft material causes no cancellation.
class Response {
 public:
  TUMULT_INLINE void add(const Thermo& state, double mass, double fraction, double stiffness) {
    const double c = fraction / stiffness, latent = -state.density * state.density * state.de_drho;
    const double before = compliance, share = c / (compliance += c);
    const double weighted = before * share * (latent - latent_);
    work_ += weighted * (state.pressure - pressure_);
    expansion_ += weighted * (state.dp_dt - heating_);
    pressure_ += share * (state.pressure - pressure_);
    heating_ += share * (state.dp_dt - heating_);
    latent_ += share * (latent - latent_);
    volume += fraction;
    energy += mass * state.energy;
    magnitude += mass * abs(state.energy);
    capacity_ += mass * state.de_dt;
  }

  // The energy once pressures are equal in the given volume, and its derivative by temperature.
  TUMULT_INLINE double balanced_energy(double wanted_volume) const {
    return energy + work_ + latent_ * (wanted_volume - volume);
  }
  TUMULT_INLINE double heat_capacity() const {
    return max(capacity_ + expansion_, 0.1 * capacity_);
  }

  double volume = 0, energy = 0, magnitude = 0, compliance = 0;

 private:
  double pressure_ = 0, heating_ = 0, latent_ = 0, work_ = 0, expansion_ = 0, capacity_ = 0;
};

// The isothermal modulus, kept positive where a table is flat.
TUMULT_INLINE double stiffness_of(const Thermo& state, double temperature) {
  return max(state.isothermal_modulus(),
             1e-10 * (abs(state.pressure) + state.density * state.de_dt * temperature));
}

// Gives each material a density, and returns a temperature, where the caller has no guess.
template <class Cell>
TUMULT_INLINE double first_guess(Cell& cell, IdSet members, const Conditions& given) {
  const bool warm = given.temperature > 0;
  const double t = warm ? given.temperature : 300;
  double excess = given.energy, capacity = 0;
  for (const int i : members) {
    double& rho = cell.density(i);
    if (!(rho > 0) && warm) rho = cell.eos(i).density(given.pressure, t, cell.lookup(i));
    if (!(rho > 0)) rho = cell.eos(i).normal_density();
    if (!(rho > 0)) rho = total_mass(cell, members) / given.volume;
    if (warm) continue;
    const Thermo state = cell.eos(i).at(rho, t, cell.lookup(i));
    excess -= cell.mass(i) * state.energy;
    capacity += cell.mass(i) * state.de_dt;
  }
  return warm ? t : max(t + excess / capacity, 0.1 * t);
}

// A material's state at a temperature. Returns false if the density had to be brought back to where
// the model is stable.
template <class Cell>
TUMULT_INLINE bool evaluate(Cell& cell, int i, double t, Thermo& state) {
  const Eos& eos = cell.eos(i);
  double& rho = cell.density(i);
  state = eos.at(rho, t, cell.lookup(i));
  int tries = 0;
  for (; state.dp_drho < 0 && eos.normal_density() > 0 && tries < 8; ++tries) {
    rho = 0.5 * (rho + eos.normal_density());
    state = eos.at(rho, t, cell.lookup(i));
  }
  return tries == 0 && state.dp_drho >= 0;
}

// The N + 1 unknowns of RhoT: the densities, and one temperature.
struct DensitiesAndTemperature {
  template <class Cell>
  TUMULT_INLINE static void start(Cell& /*cell*/, IdSet /*members*/, double /*t*/) {}

  // Fills the states at the temperature t. Returns whether they are fit to be the solution.
  template <class Cell>
  TUMULT_INLINE static bool linearise(Cell& cell, IdSet members, double /*tolerance*/, double& t,
                                      Thermo* states) {
    bool settled = true;
    for (const int i : members) settled = evaluate(cell, i, t, states[i]) && settled;
    return settled;
  }
};

// The 2N unknowns of RhoU: each material's density and energy. They give each a temperature of its
// own, and N - 1 of the equations ask those to agree. The Jacobian has a block for each material,
// so a step eliminates those equations: it carries each material's tangent to the mean temperature.
struct DensitiesAndEnergies {
  // A material with an energy of exactly 0 has no guess.
  template <class Cell>
  TUMULT_INLINE static void start(Cell& cell, IdSet members, double t) {
    for (const int i : members) {
      if (cell.energy(i) == 0)
        cell.energy(i) = cell.eos(i).at(cell.density(i), t, cell.lookup(i)).energy;
    }
  }

  template <class Cell>
  TUMULT_INLINE static bool linearise(Cell& cell, IdSet members, double tolerance, double& t,
                                      Thermo* states) {
    double own[most_mixed], heat = 0, capacity = 0;
    bool settled = true;
    for (const int i : members) {
      const double found = cell.eos(i).temperature(cell.density(i), cell.energy(i), cell.lookup(i));
      own[i] = found > 0.5 * t && found < 2 * t ? found : t;  // or else the step went too far
      settled = evaluate(cell, i, own[i], states[i]) && own[i] == found && settled;
      heat += cell.mass(i) * states[i].de_dt * own[i];
      capacity += cell.mass(i) * states[i].de_dt;
    }
    t = heat / capacity;
    for (const int i : members) {
      settled = settled && abs(t - own[i]) <= tolerance * t;
      states[i].pressure += states[i].dp_dt * (t - own[i]);
      states[i].energy += states[i].de_dt * (t - own[i]);
    }
    return settled;
  }
};

template <class Unknowns, class Cell>
TUMULT_INLINE Equilibrium solve_by_newton(Cell& cell, IdSet members, const Conditions& given,
                                          const PteParams& params) {
  constexpr double noise = 64 * rounding_error;
  const double tolerance_p = max(params.tolerance_p, noise),
               tolerance_t = max(params.tolerance_e, noise);
  Equilibrium result{given.pressure,
                     max(first_guess(cell, members, given), params.least_temperature)};
  double &p = result.pressure, &t = result.temperature;
  Unknowns::start(cell, members, t);
  Thermo states[most_mixed];
  Isotherm isotherms[most_mixed];
  // Beyond this many steps, bracketing is the quicker way.
  const int most = min(min(params.iterations_per_material, 20) * members.size(), 40);
  while (!result.converged && result.iterations++ < most) {
    bool settled = Unknowns::linearise(cell, members, tolerance_t, t, states);
    Response response;
    for (const int i : members) {
      isotherms[i] = {cell.mass(i) / cell.density(i), stiffness_of(states[i], t), 0};
      response.add(states[i], cell.mass(i), isotherms[i].fraction, isotherms[i].stiffness);
    }
    const double capacity = response.heat_capacity(),
                 balanced = response.balanced_energy(given.volume);
    const double wanted = (given.energy - balanced) / capacity;
    const double warming = min(max(wanted, max(-0.9 * t, params.least_temperature - t)), 100 * t);
    settled = settled && abs(warming) <= tolerance_t * t + noise * response.magnitude / capacity;

    for (const int i : members) {
      Isotherm& warmed = isotherms[i];
      warmed.stiffness += max(min(states[i].dp_dt, warmed.stiffness / t), 0.0) * warming;
      warmed.intercept = states[i].pressure + states[i].dp_dt * warming - warmed.stiffness;
    }
    const CommonPressure common = equalise_pressures(isotherms, members, given.volume, p);
    p = common.pressure();
    t += warming;

    // Rounding in the volumes alone moves the pressure by this much.
    const double blur = noise * given.volume / response.compliance;
    for (const int i : members) {
      const Thermo& state = states[i];
      const double rho = cell.density(i), stiffness = isotherms[i].stiffness,
                   modulus = common.modulus(isotherms[i]), change = modulus - stiffness;
      const double slack = blur + noise * (stiffness + abs(state.dp_dt) * t);
      settled = settled && abs(change) <= tolerance_p * stiffness + blur &&
                abs(p - state.pressure) <= tolerance_p * abs(p) + params.absolute_p + slack;
      cell.density(i) = min(rho * (modulus / stiffness), 0.5 * (rho + cell.eos(i).densest()));
      cell.energy(i) =
          state.energy + state.de_drho * (cell.density(i) - rho) + state.de_dt * warming;
    }
    result.converged = settled;
    result.lacking = (warming - wanted) * capacity;
    if (!(abs(p) < infinity)) return result;
  }
  if (!result.converged) return result;
  for (const int i : members) result.modulus += isotherms[i].fraction * safe_modulus(states[i], t);
  settle(cell, members, given.volume, given.energy + result.lacking);
  return result;
}

}  // namespace detail

// Given the volume and energy. The unknowns are the densities and one temperature.
template <class Cell>
TUMULT_INLINE Equilibrium solve_rho_t(Cell& cell, IdSet members, const Conditions& given,
                                      const PteParams& params) {
  return detail::solve_by_newton<detail::DensitiesAndTemperature>(cell, members, given, params);
}

// Given the volume and energy. The unknowns are each material's density and energy.
template <class Cell>
TUMULT_INLINE Equilibrium solve_rho_u(Cell& cell, IdSet members, const Conditions& given,
                                      const PteParams& params) {
  return detail::solve_by_newton<detail::DensitiesAndEnergies>(cell, members, given, params);
}

}  // namespace tumult
