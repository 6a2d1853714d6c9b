"""Physical constants under the names that RIOT's decks use. The values are CODATA 2010."""

import math


class Constants:
    """Constants in "CGS" or "SI" units, and the factors that convert SI values to those units."""

    def __init__(self, units: str = "CGS") -> None:
        if units not in ("CGS", "SI"):
            raise ValueError(f"units must be 'CGS' or 'SI', not {units!r}")

        def either(cgs: float, si: float = 1.0) -> float:
            return cgs if units == "CGS" else si

        self.time = self.temperature = self.angle = 1.0
        self.length = either(1e2)
        self.mass = either(1e3)
        self.force = either(1e5)
        self.energy = self.power = either(1e7)
        self.current = either(0.1)
        self.charge = either(2.99792458e9)
        self.capacitance = either(8.9831483395497e11)

        self.avogadro = self.na = 6.02214129e23
        self.fine_structure = self.alpha = 7.2973525698e-3
        self.boltzmann = self.kb = either(1.3806488e-16, 1.3806488e-23)
        self.gas_constant = self.r_gas = either(8.3144621e7, 8.3144621)
        self.planck = self.h = either(6.62606957e-27, 6.62606957e-34)
        self.speed_of_light = self.c = either(2.99792458e10, 2.99792458e8)
        self.electron_volt = self.eV = either(1.602176565e-12, 1.602176565e-19)
        self.electron_mass = self.me = either(9.10938291e-28, 9.10938291e-31)
        self.proton_mass = self.mp = either(1.672621777e-24, 1.672621777e-27)
        self.atomic_mass_unit = self.amu = either(1.660538921e-24, 1.660538921e-27)
        self.classical_electron_radius = self.re = either(2.81794033e-13, 2.81794033e-15)
        self.gravitational_constant = self.g_newt = either(6.67384e-8, 6.67384e-11)
        self.acceleration_from_gravity = self.g_accel = either(980.665, 9.80665)
        self.standard_temperature = 273.15
        self.standard_pressure = either(1.01325e6, 1.01325e5)

        self.reduced_planck = self.hbar = self.h / (2 * math.pi)
        self.stefan_boltzmann = self.sb = 2 * math.pi**5 * self.kb**4 / (15 * self.h**3 * self.c**2)
        self.radiation_constant = self.ar = 4 * self.sb / self.c
        self.electron_charge = self.qe = 1.602176565e-19 * self.charge
        # RIOT scales this one by the capacitance factor, and decks must see the same number.
        self.faraday_constant = self.faraday = 96485.33645957 * self.capacitance
        self.vacuum_permeability = self.mu0 = 4e-7 * math.pi * self.force / self.current**2
        self.vacuum_permittivity = self.eps0 = 8.85418782e-12 * self.capacitance / self.length
