// A cell's coefficients of transport, from those of its materials.
#pragma once

#include "physics/plasma/cell.hpp"
#include "physics/plasma/params.hpp"

namespace tumult {

// What every kernel of the package is given.
struct PlasmaView {
  MatterView matter;
  PlasmaRules rules;

  TUMULT_INLINE PlasmaCell cell(int b, const Int3& at) const {
    return {matter, b, at, rules.coldest};
  }

  // The sum over materials of volume fraction times of(their collisions).
  template <class Of>
  TUMULT_INLINE double mixed(int b, const Int3& at, const Temperatures& t, const Of& of) const {
    double sum = 0;
    matter.for_each(b, at, [&](int id, double fraction, double rho) {
      sum += fraction * of(Collisions(rules.collisions, matter.ionisations[id], rho, t));
    });
    return sum;
  }

  // As Collisions::coupling.
  TUMULT_CALLED double coupling(int b, const Int3& at, const Temperatures& t,
                                double electron_capacity) const {
    const Exchange& exchange = rules.exchange;
    if (exchange.law == Exchange::constant_coupling) return exchange.constant;
    if (exchange.law == Exchange::constant_time)
      return electron_capacity / max(exchange.constant, 1e-100);
    return mixed(b, at, t, [](const Collisions& own) { return own.coupling(); });
  }

  // With a limiter, it falls as the gradient of temperature rises.
  TUMULT_CALLED double conductivity(bool of_ions, int b, const Int3& at, const Temperatures& t,
                                    double gradient = 0) const {
    const Conductor& conductor = of_ions ? rules.ions : rules.electrons;
    const double full = conductor.law == Conductor::power_law
                            ? power_law(conductor, b, at, of_ions ? t.ions : t.electrons)
                            : by_collisions(conductor.law, b, at, t);
    if (conductor.limiter == 0 || gradient == 0) return full;
    const double streaming =
        mixed(b, at, t, [&](const Collisions& own) { return own.streaming_flux(of_ions); });
    return full / (1 + full * gradient / (conductor.limiter * streaming));
  }

  TUMULT_CALLED double viscosity(int b, const Int3& at, const Temperatures& t) const {
    if (rules.viscosity.constant) return rules.viscosity.shear;
    return 1 / mixed(b, at, t, [](const Collisions& own) { return 1 / own.viscosity(); });
  }

 private:
  TUMULT_INLINE double power_law(const Conductor& law, int b, const Int3& at, double t) const {
    const auto raised = [](double x, double power) {
      return power == 0 ? 1 : portable::pow(x, power);
    };
    return law.coefficient * raised(t, law.temperature_power) *
           raised(matter.density(b, at), law.density_power);
  }

  TUMULT_INLINE double by_collisions(Conductor::Law law, int b, const Int3& at,
                                     const Temperatures& t) const {
    const bool in_series = law == Conductor::harmonic || law == Conductor::braginskii;
    double sum = 0, weights = 0;
    matter.for_each(b, at, [&](int id, double fraction, double rho) {
      const Collisions own(rules.collisions, matter.ionisations[id], rho, t);
      const double value = law == Conductor::braginskii ? own.ion_conductivity()
                           : law == Conductor::lee_more ? own.lee_more_conductivity(own.dense_log())
                           : law == Conductor::wide_range
                               ? own.lee_more_conductivity(own.coulomb_log())
                               : own.spitzer_conductivity();
      const double weight =
          fraction * (law == Conductor::by_electrons ? own.electron_density() : 1);
      sum += weight * (in_series ? 1 / value : value);
      weights += weight;
    });
    return in_series ? weights / sum : sum / weights;
  }
};

}  // namespace tumult
