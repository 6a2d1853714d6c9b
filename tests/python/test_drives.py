"""Pressure drives and pistons: their keys and files, and what they do on any side and mesh."""

import math

import numpy as np
import pytest
from decks import BACKGROUND, GAS, PATCH, UNIFORM, block, mesh, simulate, until
from tolerance import approx

import tumult
from tumult.verify import decks
from tumult.verify.drives import driven

# In the gas of UNIFORM, a shock of Mach 2 has these.
PRESSURE, VELOCITY = 4.5, 1.25 * math.sqrt(1.4)
DRIVES = {"pressure": {"pressure": PRESSURE}, "piston": {"velocity": VELOCITY}}
TUBE = mesh(64, boundary="outflow") | UNIFORM | until(0.3, "rho", "velocity", "pressure")


@pytest.mark.parametrize("kind", DRIVES)
@pytest.mark.parametrize("side", ["ix1", "ox1", "ix2", "ox2", "ix3", "ox3"])
def test_every_side_drives_the_exact_shock(kind, side, tmp_path):
    axis, inwards = int(side[2]) - 1, 1 if side[0] == "i" else -1
    cells = [4] * axis + [96]
    summary, results = simulate(
        tmp_path, TUBE, mesh(*cells, size=4, boundary="outflow"), driven(kind, side, **DRIVES[kind])
    )
    line = (("xyz"[axis]), *[0.5] * axis)
    x, p = results.final.lineout("pressure", *line)
    depth = x if inwards > 0 else 1 - x
    assert (p[depth < 0.3 * VELOCITY - 0.011] == 0).all()
    assert (p[depth > 0.3 * VELOCITY + 0.011] > 0).all()
    plateau = (depth > 0.47) & (depth < 0.65)
    assert p[plateau] == approx(PRESSURE, rel=0.01)
    u = results.final.lineout(f"velocity_{axis}", *line)[1]
    assert u[plateau] == approx(inwards * VELOCITY, rel=0.01)
    assert summary.final["mass"] == approx(1, abs=0.5 / 96)


@pytest.mark.parametrize("kind", DRIVES)
def test_the_surface_crosses_levels_and_stays_whole(kind, tmp_path):
    summary, results = simulate(
        tmp_path,
        TUBE | mesh(32, 32, boundary="reflecting") | PATCH | {"parthenon/time/tlim": 0.4},
        driven(kind, **DRIVES[kind]),
    )
    p, x = results.final["pressure"], results.final.centres[0]
    assert (p[x < 0.4 * VELOCITY - 0.035] == 0).all()
    assert p[(x > 0.4 * VELOCITY + 0.035) & (x < 0.85)] == approx(PRESSURE, rel=0.03)
    assert summary.final["mass"] == approx(1, abs=0.5 / 32)


ALUMINIUM = decks.built_in("aluminium") | BACKGROUND | block("region0", **decks.ambient())
REFINED = block(
    "parthenon/refinement0", field="c.c.bulk.pressure", method="derivative_order_1", refine_tol=0.1
)


@pytest.mark.parametrize(
    "keys",
    [
        mesh(64, size=16, boundary="outflow", refinement="adaptive", numlevel=3) | REFINED,
        decks.built_in("aluminium", "void")
        | block("region1", mask_type="inside_rectangle", x1=0.3, matid=1)
        | {"drive/ix1/position": 0.3},
    ],
    ids=["the side is refined later", "void lies behind the surface"],
)
def test_a_metal_takes_the_impulse(keys, tmp_path):
    tube = mesh(256, size=16, boundary="outflow") | ALUMINIUM | until(8e-7)
    summary = simulate(tmp_path, tube, keys, driven("pressure", pressure=2e11)).summary
    assert summary.final["momentum_0"] == approx(2e11 * 8e-7, rel=0.01)
    assert summary.final["mass"] == approx(summary.initial["mass"], rel=0.5 / 180)


def test_a_cold_metal_survives_a_returning_shock_and_the_end_of_the_pulse(tmp_path):
    pulse = driven("pressure", times=[0, 3e-6, 3.001e-6], pressure=[2e11, 2e11, 0], position=0.1)
    tube = mesh(200, size=50, boundary="reflecting") | ALUMINIUM | until(3.3e-6, "rho", "pressure")
    summary, results = simulate(tmp_path, tube, pulse)
    assert summary.final["floor_energy"] == 0
    rho, p = (results.final.uniform(name) for name in ("rho", "pressure"))
    assert p[rho > 0][:5] == approx(0, abs=2e9)


def test_a_pulse_within_one_step_has_about_its_impulse(tmp_path):
    spike = driven("pressure", times=[1e-7, 1.005e-7, 1.01e-7], pressure=[0, 1e11, 0])
    summary = simulate(tmp_path, mesh(200, boundary="outflow"), ALUMINIUM, until(3e-7), spike)[0]
    assert summary.final["momentum_0"] == approx(50, rel=0.3)


@pytest.mark.parametrize("cells", [8, 64, 256])
def test_the_impulse_of_a_pulse_converges(cells, tmp_path):
    """A cell at the pulse's peak holds twice the bound. The mesh is eight pulses long."""
    spike = driven("pressure", times=[0, 5e-10, 1e-9], pressure=[0, 1e11, 0])
    line = decks.axis(1, 0, 8 * 5.4e-4, 8 * cells, 32)
    summary = simulate(tmp_path, line, ALUMINIUM, until(4e-9), spike).summary
    assert summary.final["momentum_0"] == approx(50, rel=1 / cells)


@pytest.mark.parametrize("cells, error", [(400, 0.0375), (1600, 0.02)])
def test_a_late_pulse_in_cold_gas_is_not_stepped_over(cells, error, tmp_path):
    """The error is about the momentum of one shocked cell."""
    pulse = driven("pressure", times=[1, 1.01, 1.2, 1.21], pressure=[1e-12, 1, 1, 1e-12])
    cold = GAS | BACKGROUND | block("region0", c_m_rho=1, c_m_pressure=1e-12)
    summary = simulate(tmp_path, mesh(cells, boundary="outflow"), cold, until(1.21), pulse).summary
    assert summary.final["momentum_0"] == approx(0.2, rel=error)


@pytest.mark.parametrize("seed", range(4))
def test_the_momentum_of_any_stack_is_the_impulse(seed, tmp_path):
    random = np.random.default_rng(seed)
    names = random.choice(["aluminium", "copper", "water", "basalt"], 3, replace=False)
    edges, peak = [0, *np.cumsum(random.uniform(0.05, 0.15, 2)), 1], 10 ** random.uniform(10, 11)
    layers = decks.built_in(*names) | {"physics/strength": seed % 2 == 0}
    for n in range(3):
        layers |= decks.slab(n, n, edges[n], edges[n + 1], decks.ambient())
    pulse = driven("pressure", times=[0, 1e-7, 1e-6], pressure=[0, peak, peak / 2])
    summary = simulate(tmp_path, mesh(512, boundary="outflow"), layers, until(1e-6), pulse).summary
    assert summary.final["momentum_0"] == approx(peak * 0.725e-6, rel=0.01)


ROOM = decks.ambient() | {"c_m_pressure": 1e6}


def foil(cells, behind, kind):
    """A hundred microns of aluminium, driven at about 2 Mbar."""
    drive = {"pressure": [0, 2e12]} if kind == "pressure" else {"velocity": [0, 6e5]}
    return (
        decks.axis(1, 0, 0.32, 32 * cells, 32)
        | until(6e-8)
        | decks.built_in(behind, "aluminium")
        | BACKGROUND
        | block("region0", **({} if behind == "void" else ROOM))
        | decks.slab(1, 1, 0, 0.01, ROOM)
        | driven(kind, times=[0, 1e-8], **drive)
    )


@pytest.mark.parametrize("kind", DRIVES)
@pytest.mark.parametrize("behind", ["void", "air", "water"])
@pytest.mark.parametrize("cells", [1, 2, 4, 8, 32])
def test_a_foil_keeps_its_mass_or_the_run_stops(cells, behind, kind, tmp_path):
    try:
        summary = simulate(tmp_path, foil(cells, behind, kind)).summary
    except tumult.RunError as error:
        assert cells < 32 and "material 1 is only" in str(error)
    else:
        label = "material_mass_sums_1"
        assert summary.final[label] == approx(summary.initial[label], rel=0.05)


def test_the_error_of_a_thin_foil_can_be_allowed(tmp_path):
    keys = foil(2, "void", "pressure") | {"drive/ix1/max_mass_error": 100}
    assert simulate(tmp_path, keys).summary.time == 6e-8


@pytest.mark.parametrize("kind", DRIVES)
def test_a_foil_may_leave_through_the_far_side(kind, tmp_path):
    keys = foil(32, "void", kind) | decks.axis(1, 0, 0.04, 128, 32) | until(1e-7)
    summary = simulate(tmp_path, keys).summary
    assert summary.time == 1e-7 and summary.final["mass"] < 0.5 * summary.initial["mass"]


def test_a_surface_that_leaves_the_mesh_is_reported(tmp_path):
    assert simulate(tmp_path, TUBE, driven("pressure", pressure=0.5, position=0.3))[0].notices == []
    (notice,) = simulate(tmp_path, TUBE, driven("pressure", pressure=0.5)).summary.notices
    assert "has left the mesh" in notice


@pytest.mark.parametrize(
    "kind, text, values",
    [
        ("pressure", "0 1\n0.1 4.5\n", [1, 4.5]),
        (
            "pressure",
            "The first shot\r\ntime (ms),pressure (Pa)\r\n0,0.1\r\n100,0.45\r\n",
            [1, 4.5],
        ),
        ("pressure", "t [s];P [dyn/cm^2]\n0;1\n0.1;4.5\n", [1, 4.5]),
        ("pressure", "t_ns\tp_Mbar\n0\t1e-12\n1e8\t4.5e-12\n", [1, 4.5]),
        ("piston", "time (s), velocity (km/s)\n0, 0\n0.1, 1e-5\n", [0, 1]),
        ("piston", "time (s), velocity (mm/\u00b5s)\n0, 0\n0.1, 1e-5\n", [0, 1]),
        ("piston", "time velocity\ns m/s\n0 0\n0.1 0.01\n", [0, 1]),
    ],
)
def test_a_table_is_the_same_as_lists(kind, text, values, tmp_path, write):
    key = next(iter(DRIVES[kind]))
    listed = simulate(tmp_path, TUBE, driven(kind, times=[0, 0.1], **{key: values})).summary
    table = simulate(tmp_path, TUBE, driven(kind, table=write("drive.csv", text))).summary
    assert table.final["momentum_0"] == approx(listed.final["momentum_0"], rel=1e-6)


VOID = decks.built_in("air", "void") | block(
    "region1", mask_type="inside_rectangle", x1=0.1, matid=1
)


@pytest.mark.parametrize(
    "keys, message",
    [
        (driven("pressure"), "needs this key or a table"),
        (driven("pressure", pressure=1, velocity=1), "takes a pressure"),
        (driven("pressure", pressure=[1, 2]), "one for each of `times`"),
        (driven("pressure", pressure=-1), "at least 0"),
        (driven("piston", velocity=[1, 2], times=[1, 1]), "must rise"),
        (driven("piston", velocity=1, position=1), "within the mesh"),
        (driven("piston", velocity=1) | {"physics/mhd": True}, "cannot go with physics/mhd"),
        (driven("piston", velocity=1) | {"hydro/mhd": True}, "cannot go with physics/mhd"),
        (driven("piston", table="time (s), u (cm/us)\n0, 1\n"), "is not known"),
        (driven("pressure", table="0 1\n1 -1\n"), "the pressure is negative"),
        (driven("pressure", pressure=1) | VOID, "would act on void"),
    ],
)
def test_bad_drives_are_refused(keys, message, tmp_path, write):
    if "drive/ix1/table" in keys:
        keys = keys | {"drive/ix1/table": write("drive.txt", keys["drive/ix1/table"])}
    gas = {
        key: value
        for key, value in TUBE.items()
        if "material0/material" not in keys or key not in GAS
    }
    with pytest.raises(tumult.InputError, match=message):
        simulate(tmp_path, gas, keys)
