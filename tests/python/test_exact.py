"""The exact solutions obey the conservation laws, and agree with tables computed elsewhere."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import EXACT, needs_reference, read_csv

from tumult.exact import Gas, impact, noh, riemann, sedov, sound_wave, star_state
from tumult.verify.real_materials import ALUMINIUM, COPPER, SPEEDS
from tumult.verify.shock_tubes import TUBES, WATER_AIR

magnitudes = st.floats(-1, 1).map(lambda exponent: 10**exponent)
gammas = st.floats(1.1, 2.0)
# Slow enough that no vacuum opens: c > 0.1, so each gas can gain over 0.2 by expanding.
gases = st.builds(Gas, magnitudes, st.floats(-0.15, 0.15), magnitudes, gammas)


def conserved_and_flux(rho, u, p, gamma):
    energy = p / (gamma - 1) + 0.5 * rho * u**2
    return np.array([rho, rho * u, energy]), np.array([rho * u, rho * u**2 + p, (energy + p) * u])


def assert_flow(flow, table, tolerance=1e-9, units=(1, 1, 1)):
    for ours, column, unit in zip(flow, ("rho", "u", "p"), units, strict=True):
        np.testing.assert_allclose(ours, unit * table[column], 0, tolerance * abs(ours).max())


@needs_reference
@pytest.mark.parametrize("tube", TUBES, ids=lambda tube: tube.example)
def test_riemann_matches_exactpack(tube):
    table = read_csv(EXACT / f"riemann_{tube.example}.csv")[1]
    assert_flow(riemann(tube.left, tube.right, table["x"] - tube.diaphragm, tube.time), table)


@needs_reference
def test_stiffened_riemann_matches_its_table():
    table, tube = read_csv(EXACT / "riemann_water_air.csv")[1], WATER_AIR
    flow = riemann(tube.left, tube.right, 100 * table["x"] - tube.diaphragm, tube.time)
    assert_flow(flow, table, units=(1e-3, 100, 10))


@needs_reference
@pytest.mark.parametrize(("power", "name"), [(0, "planar"), (1, "cylindrical"), (2, "spherical")])
def test_noh_and_sedov_match_their_tables(power, name):
    table = read_csv(EXACT / f"noh_{name}.csv")[1]
    assert_flow(noh(power, 5 / 3, table[table.dtype.names[0]], 0.6), table)
    table, energy = read_csv(EXACT / f"sedov_{name}.csv")[1], (0.0673185, 0.311357, 0.851072)[power]
    assert_flow(sedov(power, 1.4, energy, table[table.dtype.names[0]], 1), table, 1e-5)


@needs_reference
def test_impact_matches_its_table():
    table = read_csv(EXACT / "flyer_al_cu_states.csv")[1]
    np.testing.assert_allclose(10 * table["v_flyer"], SPEEDS)
    pressures = [impact(ALUMINIUM, COPPER, 1e5 * speed, 0.0, 1).pressure for speed in SPEEDS]
    np.testing.assert_allclose(pressures, 1e12 * table["p"], rtol=1e-9)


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
