"""The exact solutions of conduction obey their balances and agree with tables made elsewhere."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from reference import EXACT, needs_reference, read_csv

from tumult.exact_plasma import HeatWave, TwoTemperatureShock


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_the_heat_wave_solves_its_equation(dimensions):
    wave, r, time = HeatWave(dimensions), np.linspace(0.01, 0.2, 2000), 0.1
    t = wave.temperature(r, time)
    rate = (wave.temperature(r, time + 1e-6) - wave.temperature(r, time - 1e-6)) / 2e-6
    area = r ** (dimensions - 1)
    gain = np.gradient(area * t**2.5 * np.gradient(t, r), r) / area
    assert_allclose(gain[2:-2], rate[2:-2], atol=1e-3 * abs(rate).max())


@needs_reference
def test_the_shock_is_that_of_the_table():
    table, profile = (
        read_csv(EXACT / "electron_ion_shock_mach2.csv")[1],
        TwoTemperatureShock().profile(),
    )
    away = table["x"] != 0
    for name, values in (("rho", profile.rho), ("Ti", profile.ions), ("Te", profile.electrons)):
        assert_allclose(
            np.interp(table["x"], profile.x, values)[away], table[name][away], rtol=2e-5
        )
