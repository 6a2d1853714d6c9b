"""Shocks, surfaces and radiographs, as the diagnostics see them, against exact values."""

import math

import numpy as np
import pytest
from decks import PATCH, SECOND_GAS, UNIFORM, block, mesh, simulate, until
from tolerance import approx

import tumult
from tumult import exact
from tumult.diagnostics import Line, attenuation
from tumult.exact_solids import Gruneisen
from tumult.units import keV
from tumult.verify import decks
from tumult.verify.drives import driven
from tumult.verify.measure import run_example

FIELDS = ("rho", "pressure", "velocity", "c.c.mat.rho", "c.c.mat.volume_fraction")
ALUMINIUM, WINDOW = Gruneisen(2.785, 5.328e5, 1.338, 2), Gruneisen(1.186, 2.598e5, 1.516, 1)
U = 1e5
SPEED = ALUMINIUM.c0 + ALUMINIUM.s * U


def plate(folder, behind, side="ix1", **keys):
    """A piston drives 4 mm of aluminium, with void or a window behind it."""
    edges = (0, 0.4) if side == "ix1" else (0.6, 1)
    back = decks.surroundings("void")
    if behind == "window":
        back = decks.gruneisen(0, WINDOW, name="window")
        back |= block("region0", mask_type="background", matid=0, **decks.ambient())
    return simulate(
        folder,
        mesh(500, size=50, boundary="outflow") | until(9e-7, *FIELDS, dt=2e-8) | back,
        decks.gruneisen(1, ALUMINIUM, name="plate") | decks.slab(1, 1, *edges, decks.ambient()),
        driven("piston", side, velocity=U) | keys,
    ).results


@pytest.fixture(scope="module")
def free_plate(tmp_path_factory):
    return plate(tmp_path_factory.mktemp("plate"), "void")


@pytest.mark.parametrize("side", ["ix1", "ox1"])
def test_a_shock_crosses_a_plate_and_throws_its_surface(side, tmp_path):
    run = plate(tmp_path, "void", side)
    t, x = tumult.shock_position(run)
    inside = (t > 1e-7) & (t < 5.5e-7)
    assert (x if side == "ix1" else 1 - x)[inside] == approx(SPEED * t[inside], abs=0.002)
    assert math.isnan(x[0]) and math.isnan(x[-1])
    assert tumult.shock_speed(run).y[inside] == approx(SPEED, rel=0.005)
    times = tumult.breakout_times(run)
    assert times["plate"] == approx(0.4 / SPEED, rel=0.005) and math.isnan(times["void"])
    assert tumult.arrival_time(run, 0.3 if side == "ix1" else 0.7) == approx(0.3 / SPEED, rel=0.005)
    assert math.isnan(tumult.arrival_time(run, 0.5))

    seen = tumult.velocimeter(run).y
    assert seen[t < 5.5e-7] == approx(0, abs=1) and seen[t > 7e-7] == approx(2 * U, rel=0.03)
    assert tumult.areal_density(run).y == approx(0.4 * ALUMINIUM.rho0, rel=0.004)


def test_a_velocimeter_loses_a_surface_that_leaves_the_mesh(tmp_path):
    t, seen = tumult.velocimeter(plate(tmp_path, "void", **decks.axis(1, 0, 0.44, 220, 20)))
    leaves = 0.4 / SPEED + 0.04 / (2 * U)
    assert seen[(t > 7e-7) & (t < leaves - 2e-8)] == approx(2 * U, rel=0.03)
    assert t[-1] > leaves and np.isnan(seen[t > leaves]).all()


def test_a_velocimeter_sees_through_a_window_until_its_shock_reflects(tmp_path):
    run = plate(tmp_path, "window")
    solids = (exact.Solid(each.rho0, each.c0, each.s) for each in (ALUMINIUM, WINDOW))
    u = exact.impact(*solids, 2 * U, 1.5 * U, 1).velocity  # by the mirror image of the Hugoniot
    t, surface = tumult.velocimeter(run, windows="Window")
    assert surface[t > 7e-7] == approx(u, rel=0.01)
    front = tumult.velocimeter(run, windows=["window"], reflects_above=1e10).y
    assert front[t > 7.5e-7].mean() == approx(WINDOW.c0 + WINDOW.s * u, rel=0.01)
    assert front[t < 5.5e-7] == approx(0, abs=1)
    assert tumult.velocimeter(run, windows="window", reflects_above=1e12).y[-1] == surface[-1]
    assert tumult.velocimeter(run).y == approx(0, abs=1)
    assert tumult.areal_density(run, material="window").y == approx(0.6 * WINDOW.rho0)


def test_an_implosion_is_followed_inwards_even_past_its_bounce(tmp_path):
    ball = mesh(200, size=50, boundary="reflecting", coordinates="spherical") | UNIFORM
    early, late = (
        simulate(
            tmp_path, ball, until(end, *FIELDS, dt=0.005), driven("pressure", "ox1", pressure=20)
        )[1]
        for end in (0.1, 0.3)
    )
    assert (
        0.9 * 0.3 / 4.92 < tumult.arrival_time(early, 0.7) < 0.3 / 4.92
    )  # the plane shock's speed
    assert tumult.arrival_time(late, 0.7) == tumult.arrival_time(early, 0.7)


def test_a_foil_that_gathers_speed_holds_no_shock(tmp_path):
    run = simulate(
        tmp_path,
        mesh(400, size=50, boundary="outflow") | until(2e-6, *FIELDS, dt=2e-8),
        decks.surroundings("void") | decks.gruneisen(1, ALUMINIUM),
        decks.slab(1, 1, 0, 0.2, decks.ambient())
        | driven("pressure", times=[0, 2e-6], pressure=[0, 1e11]),
    ).results
    assert not (tumult.shock_speed(run).y < 0.5 * ALUMINIUM.c0).any()


def test_a_rarefaction_and_a_contact_are_no_shocks(tmp_path):
    keys = {"parthenon/output1/dt": 0.02, "parthenon/mesh/nx1": 400}
    run = run_example("sod", keys, tmp_path).results
    assert tumult.shock_speed(run).y[2:] == approx(1.75216, rel=0.005)
    assert np.isnan(tumult.shock_position(run, direction=-1).y).all()


@pytest.mark.parametrize("line", [Line(), Line("r", [0])], ids=["along z", "along r"])
def test_a_shock_that_runs_into_moving_gas_on_several_levels(line, tmp_path):
    """Noh's planar shock leaves the wall at a third of the inflow's speed, along z only."""
    cold = block("regions", c_m_pressure=1e-6, c_m_temperature=1e-6, c_c_bulk_velocity=(0, 0, -1))
    run = simulate(
        tmp_path,
        mesh(16, 64, boundary="reflecting", coordinates="cylindrical", ox2_bc="outflow") | UNIFORM,
        cold | {"material0/Gamma": 5 / 3, "material0/Cv": 1.5} | until(2, *FIELDS, dt=0.2) | PATCH,
        block("parthenon/static_refinement0", x1min=0, x1max=1),
    ).results
    speeds = tumult.shock_speed(run, line).y[2:]
    assert speeds == approx(np.nan * speeds if line.axis else 1 / 3, rel=0.03, nan_ok=True)
    assert np.isnan(speeds).all() == bool(line.axis)


BALL = UNIFORM | SECOND_GAS | until(1, *FIELDS) | {"parthenon/time/nlim": 0, "regions/nlev_max": 3}
BALL |= block("region1", mask_type="inside_sphere", radius=0.6, matid=1, c_m_pressure=9)  # rho = 3
WALLS = {"boundary": "reflecting"}
CORNER = block("parthenon/static_refinement0", x1min=0, x2min=0, x3min=0, x3max=0.3, x1max=0.3)


@pytest.mark.parametrize(
    "keys, halves",
    [
        (mesh(64, coordinates="spherical", **WALLS), 2),
        (mesh(32, 32, coordinates="cylindrical", **WALLS) | PATCH, 2),
        (mesh(24, 24, 24, **WALLS) | PATCH | CORNER, 1),
    ],
    ids=["spherical", "r and z", "3D"],
)
def test_the_radiograph_of_a_ball(keys, halves, tmp_path):
    image = tumult.radiograph(simulate(tmp_path, BALL, keys).results, opacities={0: 0, 1: 0.5})
    r = np.hypot(*np.meshgrid(*((edges[1:] + edges[:-1]) / 2 for edges in (image.x, image.y))))
    expected = np.exp(-1.5 * halves * np.sqrt(np.maximum(0.36 - r**2, 0)))
    assert image.values[abs(r - 0.6) > 0.1] == approx(expected[abs(r - 0.6) > 0.1], rel=0.04)
    assert abs(image.values - expected).mean() < 0.005


def test_other_views_and_the_blur(tmp_path):
    rz = simulate(tmp_path, BALL, mesh(32, 32, coordinates="cylindrical", **WALLS)).results
    face_on = tumult.radiograph(rz.final, opacities={0: 1, 1: 2}, along="z").values
    assert face_on[32, 32] == approx(math.exp(-0.4 - 3.6), rel=0.01) and face_on[0, 0] == 1

    slab = simulate(tmp_path, BALL, mesh(200, size=50), {"regions/nlev_max": 0}).results
    x, sharp = tumult.radiograph(slab, opacities={0: 0, 1: 1}, depth=2)
    assert sharp == approx(np.where(x < 0.6, math.exp(-6), 1))
    soft = tumult.radiograph(slab, opacities={0: 0, 1: 1e3}, depth=2, blur=0.1).y
    scaled = (x - 0.6) / 0.1 * 2 * math.sqrt(math.log(2))
    assert soft == approx([(1 + math.erf(each)) / 2 for each in scaled], abs=0.002)


# Hubbell and Seltzer, NISTIR 5632 (1995). Coherent scattering, which they include, is left out.
@pytest.mark.parametrize(
    "substance, energy, tabulated",
    [("aluminium", 5, 193.4), ("Cu", 8, 52.55), ("Cu", 10, 215.9), ("water", 100, 0.1707)],
)
def test_attenuation_is_that_of_the_tables(substance, energy, tabulated):
    assert attenuation(substance, energy * keV) == approx(tabulated, rel=0.08)


def test_the_commands(free_plate, command, tmp_path):
    run = free_plate.directory
    assert "600" in command("measure", "breakout:plate", run).stdout.replace("599", "600")
    assert "km/s" in command("measure", "max:velocity_0@peak", run).stdout
    assert "has broken out" in command("measure", "shock_speed@850ns", run).stderr
    command("measure", "shock_speed", run, "-o", "speed.csv")
    table = np.loadtxt(tmp_path / "speed.csv", delimiter=",", skiprows=1)
    np.testing.assert_array_equal(table.T, [*tumult.shock_speed(free_plate)])
    command("measure", "velocimeter", run, run, "--data", "speed.csv", "-o", "both.png")
    command("radiograph", run, "--opacity", "plate=2", "--depth", "1mm", "--time", "0.5us")
    assert (tmp_path / "both.png").exists() and (tmp_path / "radiograph.png").exists()


@pytest.mark.parametrize(
    "words, message",
    [
        (("measure", "shock"), "is no quantity"),
        (("measure", "breakout:gold"), "the run has void, plate"),
        (("measure", "shock_speed@3cm"), "cannot be converted"),
        (("measure", "max:temperature"), "`variables` include temperature"),
        (("measure", "shock_speed", "--axis", "y"), "has no 'y'"),
        (("radiograph", "--energy", "5keV", "--depth", "1"), "give its opacity"),
        (("radiograph", "--energy", "5", "--depth", "1"), "given with its unit"),
        (("radiograph", "--opacity", "plate=1"), "needs a positive depth"),
    ],
)
def test_bad_requests_are_refused(words, message, free_plate, command):
    assert message in command(*words, free_plate.directory, status=2).stderr
