// The two temperatures of one cell, whose materials keep their volumes.
#pragma once

#include "matter/root.hpp"
#include "physics/common/matter_view.hpp"

namespace tumult {

inline constexpr double hottest_plasma = 1e15;

struct PlasmaCell {
  const MatterView& matter;
  int b;
  Int3 at;
  double coldest;

  struct Heats {
    Heat ions, electrons;
    double ions_by_electrons;  // the derivative of the ions' energy by the electrons' temperature
  };

  TUMULT_CALLED Heats heats(const Temperatures& t) const {
    Heats sum{};
    matter.for_each(b, at, [&](int id, double fraction, double rho) {
      const PlasmaState own = matter.plasma(id).at(rho, t);
      const double mass = fraction * rho;
      sum.ions.energy += mass * own.ions.energy;
      sum.ions.capacity += mass * own.ions.de_dt;
      sum.electrons.energy += mass * own.electrons.energy;
      sum.electrons.capacity += mass * own.electrons.de_dt;
      sum.ions_by_electrons += mass * own.ion_heat_by_electrons;
    });
    return sum;
  }

  TUMULT_INLINE double internal_energy() const {
    return motion_of(static_cast<Real>(matter.density(b, at)), matter.state.momentum(b).vector(at),
                     matter.state.energy(b)(at))
        .internal_energy;
  }

  TUMULT_INLINE void store(const Temperatures& t) const {
    matter.closed(b)(at, ClosedFields::temperature) = static_cast<Real>(t.ions);
    matter.electrons(b)(at, Electrons::temperature) = static_cast<Real>(t.electrons);
  }

  // The temperature at which the electrons hold this amount of Electrons::amount.
  TUMULT_CALLED double electron_temperature(double amount, double power, double guess) const {
    const auto excess = [&](double t) {
      Residual sum{-amount, 0};
      matter.for_each(b, at, [&](int id, double fraction, double rho) {
        const Thermo own = matter.plasma(id).electrons_at(rho, t);
        const double part = fraction * Electrons::amount_of(rho * own.energy, power);
        sum = {sum.value + part, sum.slope + (power == 1 ? fraction * rho * own.de_dt
                                                         : power * part * own.de_dt / own.energy)};
      });
      return sum;
    };
    return rising_root(excess, coldest, hottest_plasma, guess);
  }

  // Those at which the cell holds `energy`, if the ions are at gap + ratio times the electrons'.
  TUMULT_CALLED Temperatures tied(double energy, double gap, double ratio, double guess) const {
    const auto with = [&](double t) { return Temperatures{max(gap + ratio * t, coldest), t}; };
    const auto excess = [&](double t) {
      const Heats now = heats(with(t));
      return Residual{now.ions.energy + now.electrons.energy - energy,
                      now.electrons.capacity + now.ions_by_electrons +
                          (with(t).ions > coldest ? ratio * now.ions.capacity : 0)};
    };
    return with(rising_root(excess, coldest, hottest_plasma, guess));
  }

  struct Shared {
    Temperatures t;
    bool repaired;  // one kind was left without heat, and took some from the other
  };

  // The electrons hold their amount, and the ions the rest of `energy`.
  TUMULT_CALLED Shared share(double energy, double amount, double power,
                             const Temperatures& guess) const {
    const double te = electron_temperature(amount, power, guess.electrons);
    const auto excess = [&](double t) {
      const Heats now = heats({t, te});
      return Residual{now.ions.energy + now.electrons.energy - energy, now.ions.capacity};
    };
    const double ti = rising_root(excess, coldest, hottest_plasma, guess.ions);
    if (is_coldest(ti)) return {tied(energy, 0, 1e-6, te), true};
    return {{ti, te}, is_coldest(te)};
  }

  TUMULT_INLINE bool is_coldest(double t) const { return t <= 1.000001 * coldest; }
};

}  // namespace tumult
