// The collisions of electrons with ions by which light is absorbed.
#pragma once

#include "base/constants.hpp"
#include "physics/common/matter_view.hpp"
#include "physics/lasers/params.hpp"

namespace tumult {

// What one material adds to its cell.
struct Absorber {
  Lanes electrons, rate;  // for each cm^3, and for each second
  Lanes heat;             // for each cm^3: the electrons' energy, were they an ideal gas
};

// nu = (4/3) sqrt(2 pi / m) n_i <Z^2> e^4 ln(Lambda) / (kT)^1.5: Kruer, The Physics of Laser Plasma
// Interactions (1988), chapter 5. In degenerate matter, kT is at least 2/3 of Fermi's energy.
TUMULT_CALLED Absorber absorber_of(const MatterView& matter, const MediumRules& rules,
                                   const Constituent& part, Lanes temperature) {
  constexpr double pi = 3.141592653589793, e = cgs::elementary_charge,
                   hbar = cgs::planck / (2 * pi);
  const Ionisation& ionisation = matter.ionisations[part.id];
  const Lanes thermal = cgs::boltzmann * temperature;
  const Lanes unbound =
      ionisation.at(part.rho, temperature).value * ionisation.cold.free_share(thermal);
  const Lanes z = max(unbound, Lanes(max(rules.least_ionisation, 1e-30))),
              ions = part.rho * (1 / (ionisation.atomic_mass * cgs::atomic_mass_unit)),
              electrons = z * ions, wavenumber = portable::cbrt(3 * pi * pi * electrons),
              fermi = hbar * hbar / (3 * cgs::electron_mass) * wavenumber * wavenumber,
              kt = sqrt(thermal * thermal + fermi * fermi), power = kt * sqrt(kt),
              square = ionisation.elements.mean_square(z);
  const Lanes log =
      rules.coulomb_log > 0
          ? rules.coulomb_log
          : max(portable::log(1.5 / (e * e * e) * power * z / (square * sqrt(pi * electrons))),
                1.0);
  const double factor = 4.0 / 3 * sqrt(2 * pi / cgs::electron_mass) * (e * e) * (e * e);
  return {part.of(electrons), part.of(factor * ions * square * log / power),
          part.of(1.5 * electrons * kt)};
}

}  // namespace tumult
