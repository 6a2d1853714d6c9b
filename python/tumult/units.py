"""Units for Python decks, as multiples of the solver's: centimetres, grams, seconds and kelvin."""

nm, um, mm, cm, m, km = 1e-7, 1e-4, 0.1, 1.0, 100.0, 1e5
fs, ps, ns, us, ms, s = 1e-15, 1e-12, 1e-9, 1e-6, 1e-3, 1.0
mg, g, kg = 1e-3, 1.0, 1e3
Pa, bar, atm, kbar, GPa, Mbar = 10.0, 1e6, 1.01325e6, 1e9, 1e10, 1e12
erg, J, kJ, MJ = 1.0, 1e7, 1e10, 1e13
W, TW = 1e7, 1e19

# As temperatures, and as the frequency of a photon, for the bounds of groups.
K, eV, keV = 1.0, 11604.518, 11604518.0
eV_photon = 2.417989e14
