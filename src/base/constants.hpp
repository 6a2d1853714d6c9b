// Physical constants, in CGS units.
#pragma once

namespace tumult {

// The CODATA values of 2010, which RIOT's decks and yt use.
namespace cgs {
inline constexpr double light_speed = 2.99792458e10, planck = 6.62606957e-27,
                        boltzmann = 1.3806488e-16, atomic_mass_unit = 1.660538921e-24,
                        electron_volt = 1.602176565e-12;
inline constexpr double electron_mass = 9.10938291e-28, elementary_charge = 4.80320451e-10;
inline constexpr double radiation_constant = 7.565730853164203e-15;  // 8 pi^5 k^4 / 15 h^3 c^3
}  // namespace cgs

// Two models keep the values of the codes whose results they reproduce. These differ from the above
// by at most 7 parts in 10,000.

// For ideal electrons, as in singularity-eos: CODATA 2002.
namespace electron_gas_constants {
inline constexpr double boltzmann = 1.3806505e-16, proton_mass = 1.67262171e-24;
}  // namespace electron_gas_constants

// For collisions in a plasma, as RIOT rounds them.
struct CollisionConstants {
  static constexpr double charge = 4.8e-10, boltzmann = 1.3807e-16, electron_mass = 9.10938e-28,
                          mass_unit = 1.66054e-24, hbar = 1.05457266e-27;
};

}  // namespace tumult
