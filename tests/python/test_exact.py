"""The exact solutions obey the conservation laws, and agree with tables computed elsewhere."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tumult.exact import Gas, riemann, sound_wave, star_state
from tumult.verify.shock_tubes import TUBES

REFERENCE = Path(__file__).parents[3] / "shared" / "reference" / "exact"

magnitudes = st.floats(-1, 1).map(lambda exponent: 10**exponent)
gammas = st.floats(1.1, 2.0)
# Slow enough that no vacuum opens: c > 0.1, so each gas can gain over 0.2 by expanding.
gases = st.builds(Gas, magnitudes, st.floats(-0.15, 0.15), magnitudes, gammas)


def conserved_and_flux(rho, u, p, gamma):
    energy = p / (gamma - 1) + 0.5 * rho * u**2
    return np.array([rho, rho * u, energy]), np.array([rho * u, rho * u**2 + p, (energy + p) * u])


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="the ExactPack tables are not here")
@pytest.mark.parametrize("tube", TUBES, ids=lambda tube: tube.example)
def test_riemann_matches_exactpack(tube):
    lines = (REFERENCE / f"riemann_{tube.example}.csv").read_text().splitlines()
    table = np.genfromtxt([line for line in lines if line[0] != "#"], delimiter=",", names=True)
    flow = riemann(tube.left, tube.right, table["x"] - tube.diaphragm, tube.time)
    for ours, column in zip(flow, ("rho", "u", "p"), strict=True):
        np.testing.assert_allclose(ours, table[column], rtol=0, atol=1e-9 * abs(ours).max())


@given(gases, gases)
def test_riemann_conserves_mass_momentum_and_energy(left, right):
    reach = 2 * max(left.sound_speed, right.sound_speed, 1) + 4 * abs(star_state(left, right)[1])
    points = 100_000
    x = (np.arange(points) + 0.5) * (2 * reach / points) - reach
    gamma = np.where(x < star_state(left, right)[1], left.gamma, right.gamma)
    state, _ = conserved_and_flux(*riemann(left, right, x, 1.0), gamma)
    (u_l, f_l), (u_r, f_r) = (
        conserved_and_flux(g.rho, g.velocity, g.pressure, g.gamma) for g in (left, right)
    )
    expected = 0.5 * (u_l + u_r) + (f_l - f_r) / (2 * reach)
    # The midpoint rule errs by at most the total variation over the number of points.
    tolerance = abs(np.diff(state)).sum(axis=1) / points + 1e-12
    assert (abs(state.mean(axis=1) - expected) <= tolerance).all()


@given(gases, gases)
def test_mirrored_gases_give_the_mirrored_star_state(left, right):
    pressure, velocity = star_state(left, right)
    assert star_state(right.mirrored(), left.mirrored()) == (pressure, -velocity)


def test_vacuum_is_refused():
    with pytest.raises(ValueError, match="vacuum"):
        star_state(Gas(1, -10, 1, 1.4), Gas(1, 10, 1, 1.4))


@given(gases)
def test_sound_wave_solves_the_euler_equations(gas):
    amplitude, h = 1e-6, 1e-3
    x = np.linspace(0, 1, 9)
    dt = h / gas.sound_speed

    def at(dx, time):
        return conserved_and_flux(*sound_wave(gas, amplitude, 1.0, x + dx, time), gas.gamma)

    rate = (at(0, dt)[0] - at(0, -dt)[0]) / (2 * dt)
    divergence = (at(h, 0)[1] - at(-h, 0)[1]) / (2 * h)
    scale = amplitude * gas.rho * (gas.sound_speed + abs(gas.velocity)) ** np.arange(1, 4)
    assert (abs(rate + divergence).max(axis=1) < 1e-2 * scale).all()
    assert abs(sound_wave(gas, amplitude, 1.0, 0.25, 0.0).rho / gas.rho - 1 - amplitude) < 1e-15
