// A material whose ions and electrons have a temperature each.
#pragma once

#include "matter/eos.hpp"
#include "matter/ionisation.hpp"

namespace tumult {

struct Temperatures {
  double ions, electrons;
};

// Derivatives follow the ionisation, which depends on the electrons' temperature.
struct PlasmaState {
  Thermo ions, electrons;
  double ionisation;
  double ion_heat_by_electrons;  // the derivative of the ions' energy by that temperature
  bool off_table;

  TUMULT_INLINE double pressure() const { return ions.pressure + electrons.pressure; }
  TUMULT_INLINE double energy() const { return ions.energy + electrons.energy; }
};

// The same for the host and for kernels.
struct Plasma {
  const Eos &ions, &electrons;
  const Ionisation& ionisation;

  TUMULT_CALLED Thermo electrons_at(double rho, double t) const {
    Lookup lookup;
    return electrons_with(ionisation.at(rho, t), rho, t, lookup);
  }

  TUMULT_CALLED PlasmaState at(double rho, const Temperatures& t) const {
    const Interpolated z = ionisation.at(rho, t.electrons);
    Lookup first, second;
    const Thermo heavy = with(ions, z, rho, t.ions, first),
                 light = electrons_with(z, rho, t.electrons, second);
    return {heavy, light, z.value,
            (heavy.energy - ions.shift) * ions.share_slope(z.value) * z.along_second,
            first.off_table || second.off_table};
  }

 private:
  TUMULT_INLINE static Thermo with(const Eos& eos, const Interpolated& z, double rho, double t,
                                   Lookup& lookup) {
    lookup.ionisation = z.value;
    Thermo state = eos.at(rho, t, lookup);
    const double rate = eos.share_slope(z.value) * z.along_density;
    state.dp_drho += rate * state.pressure;
    state.de_drho += rate * (state.energy - eos.shift);
    return state;
  }

  TUMULT_INLINE Thermo electrons_with(const Interpolated& z, double rho, double t,
                                      Lookup& lookup) const {
    Thermo state = with(electrons, z, rho, t, lookup);
    const double rate = electrons.share_slope(z.value) * z.along_second;
    state.dp_dt += rate * state.pressure;
    state.de_dt = max(state.de_dt + rate * (state.energy - electrons.shift), 0.1 * state.de_dt);
    return state;
  }
};

}  // namespace tumult
