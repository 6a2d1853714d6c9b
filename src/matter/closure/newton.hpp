// The solvers RhoT and RhoU: Newton's method with analytic derivatives, in time proportional to the
// number of materials.
//
// Each material's pressure is taken as linear in its density, which is exact for gases and for
// expanded solids, while the volumes are summed without approximation. So a step cannot give a
// material a negative volume, and a trace is treated as well as the rest.
#pragma once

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

struct Tangent {
  Thermo state;
  double fraction, stiffness;
  double gap;  // by which its tangent reaches zero density at a lower pressure than the first to
};

// Solves sum(fraction stiffness / (x + gap)) = volume for x > 0. Each pass fits a / x + b - c x to
// the sum up to its second derivative.
TUMULT_INLINE double fill_volume(const Tangent* tangents, IdSet members, double volume, double x) {
  double least = 0;
  for (const int i : members)
    least = max(least, tangents[i].fraction * tangents[i].stiffness / volume - tangents[i].gap);
  x = max(x, least);
  for (int pass = 0; pass < 12; ++pass) {
    double sum = 0, a = 0, c = 0;
    for (const int i : members) {
      const double inverse = 1 / (x + tangents[i].gap), nearness = x * inverse;
      const double fraction = tangents[i].fraction * tangents[i].stiffness * inverse;
      sum += fraction;
      a += fraction * nearness * nearness;
      c += fraction * nearness * (tangents[i].gap * inverse);
    }
    const double q = (volume - sum) + (a - c), root = sqrt(q * q + 4 * a * c);
    const double factor = q > 0 ? 2 * a / (q + root) : (root - q) / (2 * c);
    x = max(x * factor, least);
    if (abs(factor - 1) < 1e-5) break;
  }
  return x;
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

// A material's state at the common temperature. RhoU finds it by way of the material's own energy.
// Returns false if the density had to be brought back to where the model is stable.
template <bool by_energy, class Cell>
TUMULT_INLINE bool evaluate(Cell& cell, int i, double t, double tolerance, Thermo& state) {
  const Eos& eos = cell.eos(i);
  double& rho = cell.density(i);
  double own = by_energy ? eos.temperature(rho, cell.energy(i), cell.lookup(i)) : t;
  bool settled = abs(own - t) <= tolerance * t;
  if (!(own > 0.5 * t && own < 2 * t)) own = t;
  state = eos.at(rho, own, cell.lookup(i));
  for (int tries = 0; state.dp_drho < 0 && eos.normal_density() > 0 && tries < 8; ++tries) {
    rho = 0.5 * (rho + eos.normal_density());
    state = eos.at(rho, own, cell.lookup(i));
    settled = false;
  }
  state.pressure += state.dp_dt * (t - own);
  state.energy += state.de_dt * (t - own);
  return settled && state.dp_drho >= 0;
}

template <bool by_energy, class Cell>
TUMULT_INLINE Equilibrium solve_by_newton(Cell& cell, IdSet members, const Conditions& given,
                                          const PteParams& params) {
  constexpr double noise = 64 * rounding_error;
  const double tolerance_p = max(params.tolerance_p, noise),
               tolerance_t = max(params.tolerance_e, noise);
  Equilibrium result{given.pressure,
                     max(first_guess(cell, members, given), params.least_temperature)};
  double &p = result.pressure, &t = result.temperature;
  Tangent tangents[most_mixed];
  // Beyond this many steps, bracketing is the quicker way.
  const int most = min(min(params.iterations_per_material, 20) * members.size(), 40);
  while (!result.converged && result.iterations++ < most) {
    bool settled = true;
    Response response;
    for (const int i : members) {
      Tangent& tangent = tangents[i];
      settled = evaluate<by_energy>(cell, i, t, tolerance_t, tangent.state) && settled;
      tangent.fraction = cell.mass(i) / cell.density(i);
      tangent.stiffness = stiffness_of(tangent.state, t);
      response.add(tangent.state, cell.mass(i), tangent.fraction, tangent.stiffness);
    }
    const double capacity = response.heat_capacity(),
                 balanced = response.balanced_energy(given.volume);
    const double wanted = (given.energy - balanced) / capacity;
    const double warming = min(max(wanted, max(-0.9 * t, params.least_temperature - t)), 100 * t);
    settled = settled && abs(warming) <= tolerance_t * t + noise * response.magnitude / capacity;

    double pole = -infinity;
    for (const int i : members) {
      Tangent& tangent = tangents[i];
      tangent.stiffness += max(min(tangent.state.dp_dt, tangent.stiffness / t), 0.0) * warming;
      tangent.gap = tangent.state.pressure + tangent.state.dp_dt * warming - tangent.stiffness;
      pole = max(pole, tangent.gap);
    }
    for (const int i : members) tangents[i].gap = pole - tangents[i].gap;
    const double x = fill_volume(tangents, members, given.volume, p - pole);
    p = pole + x;
    t += warming;

    // Rounding in the volumes alone moves the pressure by this much.
    const double blur = noise * given.volume / response.compliance;
    for (const int i : members) {
      const auto& [state, fraction, stiffness, gap] = tangents[i];
      const double rho = cell.density(i), change = (x + gap) - stiffness;
      const double slack = blur + noise * (stiffness + abs(state.dp_dt) * t);
      settled = settled && abs(change) <= tolerance_p * stiffness + blur &&
                abs(p - state.pressure) <= tolerance_p * abs(p) + params.absolute_p + slack;
      cell.density(i) = min(rho * ((x + gap) / stiffness), 0.5 * (rho + cell.eos(i).densest()));
      cell.energy(i) =
          state.energy + state.de_drho * (cell.density(i) - rho) + state.de_dt * warming;
    }
    result.converged = settled;
    result.lacking = (warming - wanted) * capacity;
    if (!(abs(p) < infinity)) return result;
  }
  if (!result.converged) return result;
  for (const int i : members)
    result.modulus += tangents[i].fraction * safe_modulus(tangents[i].state, t);
  settle(cell, members, given.volume, given.energy + result.lacking);
  return result;
}

}  // namespace detail

// Given the volume and energy. The unknowns are the densities and one temperature.
template <class Cell>
TUMULT_INLINE Equilibrium solve_rho_t(Cell& cell, IdSet members, const Conditions& given,
                                      const PteParams& params) {
  return detail::solve_by_newton<false>(cell, members, given, params);
}

// Given the volume and energy. The unknowns are each material's density and energy.
template <class Cell>
TUMULT_INLINE Equilibrium solve_rho_u(Cell& cell, IdSet members, const Conditions& given,
                                      const PteParams& params) {
  return detail::solve_by_newton<true>(cell, members, given, params);
}

}  // namespace tumult
