// A cell's coefficients of transport, from those of its materials.
#pragma once

#include "physics/plasma/cell.hpp"
#include "physics/plasma/params.hpp"

namespace tumult {

// What every kernel of the package is given.
struct PlasmaView {
  MatterView matter;
  PlasmaRules rules;

  TUMULT_INLINE PlasmaCells cells(const Strip& at) const { return {matter, at, rules.coldest}; }
  TUMULT_INLINE PlasmaView only(int id) const { return {matter.only(id), rules}; }

  // The sum over materials of volume fraction times of(their collisions).
  template <class Of>
  TUMULT_INLINE Lanes mixed(const Strip& at, const BothTemperatures& t, const Of& of) const {
    Lanes sum = 0;
    matter.for_each(at, [&](const Constituent& part) { sum += part.of(of(collisions(part, t))); });
    return sum;
  }

  // The part of the cell that the materials in view fill.
  TUMULT_INLINE Lanes filled(const Strip& at) const {
    Lanes sum = 0;
    matter.for_each(at, [&](const Constituent& part) { sum += part.of(1); });
    return sum;
  }

  // As Collisions::coupling.
  TUMULT_CALLED Lanes coupling(const Strip& at, const BothTemperatures& t,
                               Lanes electron_capacity) const {
    const Exchange& exchange = rules.exchange;
    if (exchange.law == Exchange::constant_coupling)
      return matter.separate ? exchange.constant * filled(at) : exchange.constant;
    if (exchange.law == Exchange::constant_time)
      return electron_capacity / max(exchange.constant, 1e-100);
    return mixed(at, t, [](const Collisions& own) { return own.coupling(); });
  }

  // With a limiter, it falls as the gradient of temperature rises.
  TUMULT_CALLED Lanes conductivity(bool of_ions, const Strip& at, const BothTemperatures& t,
                                   Lanes gradient = 0) const {
    const Conductor& conductor = of_ions ? rules.ions : rules.electrons;
    const Conductor::Law law = conductor.law;
    const bool collides = law != Conductor::power_law,
               limited = conductor.limiter != 0 && any(gradient != 0),
               in_series = law == Conductor::harmonic || law == Conductor::braginskii;
    Lanes sum = 0, weights = 0, streaming = 0;
    if (collides || limited) {
      matter.for_each(at, [&](const Constituent& part) {
        const Collisions own = collisions(part, t);
        if (limited) streaming += part.of(own.streaming_flux(of_ions));
        if (!collides) return;
        const Lanes value = by_collisions(law, own),
                    weight = law == Conductor::by_electrons ? own.electron_density() : 1;
        sum += part.of(in_series ? weight / value : weight * value);
        weights += part.of(weight);
      });
    }
    Lanes full = !collides   ? power_law(conductor, at, of_ions ? t.ions : t.electrons)
                 : in_series ? weights / sum
                             : sum / weights;
    if (matter.separate) {  // void does not conduct
      const Lanes part = filled(at);
      full = select(part > 0, part * full, 0);
      gradient = select(part > 0, gradient, 0);
    }
    if (!limited) return full;
    const Lanes ratio = full * gradient / (conductor.limiter * streaming);
    return select(gradient == 0, full,
                  full / (conductor.in_quadrature ? sqrt(1 + ratio * ratio) : 1 + ratio));
  }

  // At the stored temperatures.
  TUMULT_CALLED Lanes viscosity(const Strip& at) const {
    if (rules.viscosity.constant) return rules.viscosity.shear;
    Lanes sum = 0;
    matter.for_each(at, [&](const Constituent& part) {
      sum += part.of(1 / collisions(part, matter.temperatures(at, part)).viscosity());
    });
    return 1 / sum;
  }

 private:
  TUMULT_INLINE Collisions collisions(const Constituent& part, const BothTemperatures& t) const {
    return {rules.collisions, matter.ionisations[part.id], part.rho, t};
  }

  TUMULT_INLINE Lanes power_law(const Conductor& law, const Strip& at, Lanes t) const {
    const auto raised = [](Lanes x, double power) {
      return power == 0 ? 1 : portable::pow(x, power);
    };
    return law.coefficient * raised(t, law.temperature_power) *
           raised(matter.density(at), law.density_power);
  }

  TUMULT_INLINE static Lanes by_collisions(Conductor::Law law, const Collisions& own) {
    if (law == Conductor::braginskii) return own.ion_conductivity();
    if (law != Conductor::lee_more && law != Conductor::wide_range)
      return own.spitzer_conductivity();
    return own.lee_more_conductivity(law == Conductor::lee_more ? own.dense_log()
                                                                : own.coulomb_log());
  }
};

}  // namespace tumult
