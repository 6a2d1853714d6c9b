"""The magnetic field with other materials, methods, walls and keys. The rest is in `verify`."""

import math

import numpy as np
import pytest
from decks import (
    BACKGROUND,
    GAS,
    PATCH,
    SECOND_GAS,
    UNIFORM,
    WIDE,
    assert_conserved,
    block,
    mesh,
    simulate,
    until,
)
from reference import FIELDS, needs_reference, read_csv
from tolerance import approx

import tumult
from tumult import exact_magnetic as exact
from tumult.diagnostics.quantities import Observable

MHD = {"physics/mhd": True, "mhd/mu0": 1, "mhd/monitor_divb": True}
STATE = ("rho", "velocity", "pressure", "magnetic_field")
RZ = {"parthenon/mesh/coordinates": "cylindrical"}
WATER = block("material0", eos_type="StiffGas", Gamma=4.4, Cv=1, Pinf=3, q=0)
PLASMA = {"physics/ionization": True, "ionization/fully_ionized": True}
PLASMA |= block("material0", material="hydrogen", eos_type="IdealGas")


def field(*components, region="regions"):
    return {f"{region}/c_c_bulk_magnetic_field": components}


def ball(matid=0, **keys):
    shape = {"mask_type": "inside_sphere", "x0": 0.5, "y0": 0.5, "radius": 0.2} | keys
    return block("region1", matid=matid, **shape)


@needs_reference
def test_exact_solutions_agree_with_the_reference():
    _, noh = read_csv(FIELDS / "mhd_noh_cylindrical.csv")
    outside = noh["r"] > 0.02
    assert exact.magnetised_noh_density(noh["r"], 3e-8)[outside] == approx(
        noh["rho"][outside], 2e-3
    )
    _, tube = read_csv(FIELDS / "mhd_ryu_jones_2a.csv")
    states = exact.TUBE_STATES[np.searchsorted(exact.TUBE_SPEEDS, tube["x"] / 0.2)]
    assert states == approx(np.array(tube.tolist())[:, 1:], abs=1e-8)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"materials/closure": "pressure"},
        {"hydro/recon": "weno5", "parthenon/time/integrator": "rk3"} | WIDE,
        WATER | {"materials/closure": "pte"},
        WATER | {"materials/closure": "pressure"},
    ],
)
def test_an_interface_drifts_through_a_field_undisturbed(keys, tmp_path):
    drift = {"regions/c_c_bulk_velocity": (1, 0.5, 0.25)} | field(0.6, -0.3, 0.9)
    parts = UNIFORM, SECOND_GAS, ball(1), drift, mesh(32, 32), PATCH, until(0.1, *STATE)
    final = simulate(tmp_path, MHD, *parts, keys).results.final
    # Even without a field, `pte` shares out water's heat, and its pressure errs where levels meet.
    water = "material0/Pinf" in keys
    bound = 1e-9 if not water else 0.05 if keys["materials/closure"] == "pte" else 1e-4
    assert final["pressure"] == approx(1, abs=bound)
    assert final["magnetic_field_2"] == approx(0.9, abs=bound)
    assert final["velocity_0"] == approx(1, abs=bound)


@pytest.mark.parametrize(
    ("matter", "state", "modulus"),
    [
        (GAS, {"c_m_rho": 1, "c_m_pressure": 1}, 1.4),
        (WATER, {"c_m_rho": 1, "c_m_pressure": 1}, 17.6),
        (PLASMA, {"c_m_rho": 1, "c_m_pressure": 1e10}, 5e10 / 3),
        ({"material0/material": "copper"}, {"c_m_rho": 8.93, "c_m_pressure": 1e6}, 1.386e12),
    ],
)
def test_fast_wave_has_the_speed_of_matter_and_field_together(matter, state, modulus, tmp_path):
    speed = math.sqrt(2 * modulus / state["c_m_rho"])
    keys = matter | BACKGROUND | block("regions", **state) | field(0, math.sqrt(modulus), 0)
    keys |= block("region1", mask_type="inside_rectangle", x1=0.2, matid=0)
    keys["region1/c_c_bulk_velocity"] = (1e-4 * speed, 0, 0)
    grid = mesh(256, size=64, boundary="outflow")
    final = simulate(tmp_path, MHD, keys, grid, until(0.6 / speed, *STATE)).results.final
    x, v = final.lineout("velocity_0", "x")
    assert x[v > 0.25e-4 * speed].max() == approx(0.8, abs=0.01)
    assert final.probe("magnetic_field_1", 0.5) / math.sqrt(modulus) - 1 == approx(0.5e-4, rel=0.02)


@pytest.mark.parametrize("keys", [{}, SECOND_GAS | {"region1/matid": 1}, RZ | {"region1/x0": 0}])
def test_without_a_field_it_is_hydrodynamics(keys, tmp_path):
    parts = UNIFORM, ball(c_m_pressure=1.5, y0=0.5 * ("region1/x0" not in keys), z0=0), keys
    grid = mesh(32, 32, boundary="reflecting") | until(0.1, "rho")
    plain, magnetic = (
        simulate(tmp_path, *parts, grid, on).results.final["rho"] for on in ({}, MHD)
    )
    assert abs(magnetic - plain).mean() < 0.02 * abs(plain - np.median(plain)).mean()


@pytest.mark.parametrize("seed", range(8))
def test_random_blasts_keep_mass_energy_and_divergence(seed, tmp_path):
    random = np.random.default_rng(seed)
    keys = UNIFORM | SECOND_GAS | field(*random.uniform(-1.5, 1.5, 3).tolist())
    keys |= ball(seed % 2, c_m_pressure=random.uniform(3, 30), x0=random.uniform(0.2, 0.8))
    keys |= mesh(24, 24, size=4, boundary=("periodic", "reflecting")[seed // 4]) | until(0.15)
    keys |= block("parthenon/mesh", refinement="adaptive", numlevel=3, derefine_count=1)
    keys |= block("parthenon/refinement0", method="magnitude", field="c.c.bulk.pressure")
    keys |= block("parthenon/refinement0", refine_tol=2.5, derefine_tol=2.4)
    keys |= {"materials/closure": ("pte", "pressure")[seed // 2 % 2]}
    keys |= {"parthenon/time/integrator": ("rk2", "vl2", "rk3")[seed % 3]}
    summary = simulate(tmp_path, MHD, keys, {"parthenon/time/nlim": 60}).summary
    assert 0 < summary.final["worst_divB"] < 1e-13
    assert_conserved(summary, "mass", "total_material_energy", rel=1e-13)


def test_mirror_sides_give_a_quarter_of_the_whole(tmp_path):
    keys = UNIFORM | ball(c_m_pressure=10, x0=0, y0=0) | field(0, 2, 0) | until(0.1, *STATE)
    whole = mesh(32, 32, boundary="outflow", x1min=-1, x2min=-1)
    quarter = mesh(16, 16, boundary="outflow", ix1_bc="reflecting", ix2_bc="reflecting")
    quarter["mhd/mirror_sides"] = "ix2"
    a, b = (simulate(tmp_path, MHD, keys, grid).results.final for grid in (whole, quarter))
    assert abs(b["magnetic_field_0"]).max() > 0.1
    for name in ("rho", "magnetic_field_0", "magnetic_field_1"):
        assert b.uniform(name) == approx(a.uniform(name)[16:, 16:], abs=1e-12)


def test_a_conducting_wall_holds_the_lines_that_enter_it(tmp_path):
    keys = UNIFORM | field(2, 0, 0) | {"regions/c_c_bulk_velocity": (0, 1e-3, 0)}
    grid = mesh(128, size=64, boundary="reflecting") | until(0.15, *STATE)
    final = simulate(tmp_path, MHD, keys, grid).results.final
    for x, sign in ((0.1, 1), (0.9, -1)):
        assert final.probe("velocity_1", x) == approx(0, abs=2e-5)
        assert final.probe("magnetic_field_1", x) == approx(sign * 1e-3, rel=0.02)
    assert final.probe("velocity_1", 0.5) == approx(1e-3)


def test_gauss_differ_only_by_a_factor(tmp_path):
    def final(unit, keys):
        parts = UNIFORM, ball(c_m_pressure=5), field(unit, unit / 2, 0), mesh(16, 16)
        return simulate(tmp_path, keys, *parts, until(0.1, *STATE, "magnetic_energy")).results.final

    own, gauss = final(1, MHD), final(math.sqrt(4 * math.pi), {"physics/mhd": True})
    assert gauss["magnetic_field"] == approx(math.sqrt(4 * math.pi) * own["magnetic_field"], 1e-9)
    assert gauss["magnetic_energy"] == approx(np.sum(own["magnetic_field"] ** 2, axis=1) / 2, 1e-9)
    assert gauss.units("magnetic_field") == "gauss"


def test_an_inflow_brings_its_field(tmp_path):
    inflow = block("inflow/ix1", matid=0, c_m_rho=1, c_m_pressure=0.5, c_c_bulk_velocity=(5, 0, 0))
    keys = UNIFORM | {"regions/c_c_bulk_velocity": (5, 0, 0)} | field(0, 0, 1, region="inflow/ix1")
    grid = mesh(64, boundary="outflow", ix1_bc="inflow") | until(0.1, *STATE)
    final = simulate(tmp_path, MHD, inflow, keys, grid).results.final
    assert final.integral("magnetic_field_2") == approx(0.5)
    assert final.probe("magnetic_field_2", 0.1) == approx(1, rel=1e-3)


def test_the_field_of_an_inflowing_vacuum_drives_a_shock(tmp_path):
    keys = GAS | BACKGROUND | block("regions", c_m_temperature=1e-4) | {"material0/Gamma": 5 / 3}
    keys |= block("region1", mask_type="inside_rectangle", x0=0.2, matid=0, c_m_rho=1)
    keys |= block("inflow/ix1", matid=0, c_m_rho=1e-9, c_m_temperature=1e-4)
    keys |= field(0, 0, math.sqrt(2), region="inflow/ix1")
    keys |= {"region0/c_m_rho": 1e-9, "mhd/vacuum_density": 0.02}
    grid = mesh(128, size=64, boundary="outflow", ix1_bc="inflow") | until(0.6)
    summary, results = simulate(tmp_path, MHD, keys, grid)
    x, rho = results.final.lineout("rho", "x")
    assert x[rho > 2.5].max() == approx(0.2 + 0.6 * math.sqrt(4 / 3), abs=0.025)
    assert summary.cycles < 3000


def test_a_current_from_a_file_sets_the_field_of_the_vacuum(tmp_path):
    (path := tmp_path / "current.csv").write_text("time (ms), current (kA)\n0, 0\n10, -2\n")
    keys = UNIFORM | RZ | {"physics/mhd": True, "physics/fixed_fluid": True}
    keys |= block("mhd", vacuum_density=2, current_file=path, diffusion_reach=100)
    grid = mesh(16, boundary="reflecting", x1min=0.5) | until(0.02, *STATE)
    summary, results = simulate(tmp_path, keys, grid)
    r, found = results.final.lineout("magnetic_field_2", "x")
    assert found == approx(-2000 / (5 * r), rel=1e-4) and summary.final["current"] == -2000


DRIVEN = UNIFORM | RZ | ball(c_m_pressure=1, c_m_temperature=1e-4, x0=0, y0=0, radius=0.5)
DRIVEN |= {"physics/mhd": True, "mhd/current": 100} | mesh(
    32, boundary="outflow", ix1_bc="reflecting"
)


def test_a_drive_pulls_no_matter_in_through_an_open_side(tmp_path):
    summary = simulate(tmp_path, DRIVEN, {"mhd/vacuum_density": 10}, until(2)).summary
    assert summary.final["ME"] > 1 and not summary.notices
    assert summary.final["mass"] <= summary.initial["mass"] * (1 + 1e-12)


@pytest.mark.parametrize(("density", "notice"), [(0.1, "cannot enter"), (1e5, "every cell")])
def test_a_vacuum_that_is_nowhere_or_everywhere_is_named(density, notice, tmp_path):
    summary = simulate(tmp_path, DRIVEN, {"mhd/vacuum_density": density}, until(0.01)).summary
    assert notice in " ".join(summary.notices)


def test_a_field_without_current_rests_at_an_open_radius(tmp_path):
    (script := tmp_path / "ring.py").write_text(
        "class Ring:\n    def f_b_bfield(self, pos, out):\n        out[:, 1] = 3 / pos[:, 0]\n"
    )
    keys = UNIFORM | RZ | block("regions", name="Ring", file=script)

    def drift(cells):
        grid = mesh(cells, boundary="outflow", x1min=1, x1max=2) | until(5, *STATE)
        return abs(simulate(tmp_path, MHD, keys, grid).results.final["velocity_0"]).max()

    assert drift(128) < 0.35 * drift(64) < 0.02


def test_resuming_neither_drops_nor_invents_a_field(command, tmp_path):
    checkpoint = ("parthenon/output9/file_type=rst", "parthenon/time/nlim=2")
    for name, on in (("with", "true"), ("without", "false")):
        command("run", tumult.example_path("sod"), "-d", name, *checkpoint, f"physics/mhd={on}")
    had, lacked = (next((tmp_path / name).glob("*final.rhdf")) for name in ("with", "without"))
    more = ("-d", "more", "parthenon/time/nlim=4")
    assert "would be lost" in command("run", "-r", had, *more, "physics/mhd=false", status=2).stderr
    words = ("run", "-r", lacked, *more, "physics/mhd=true")
    assert "allow_zero_field_restart" in command(*words, status=2).stderr
    command(*words, "mhd/allow_zero_field_restart=true")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (ball() | field(1, 0, 0, region="region1"), "has a divergence"),
        (field(1, 0), "expected 3 components"),
        ({"mhd/resistivity": "constant"}, "needs this key"),
        ({"mhd/diffusivity": 1}, "resistivity = constant"),
        ({"mhd/resistivity": "spitzer"}, "ionization"),
        ({"mhd/biermann": True}, "ionization"),
        ({"mhd/current": 1, "mhd/vacuum_density": 1}, "cylindrical"),
        (RZ | {"mhd/current": 1}, "cannot enter"),
        (RZ | field(1, 0, 0), "has a divergence"),
        ({"mhd/mirror_sides": "ox3"}, "not a reflecting plane"),
        (SECOND_GAS | {"hydro/riemann": "mhd_llf"}, "one ideal gas"),
        ({"physics/mhd": False, "hydro/riemann": "hlld"}, "needs physics/mhd"),
        ({"physics/kinematic_advection": True}, "feels it"),
        ({"material1/material": "void"}, "vacuum_density"),
    ],
)
def test_what_cannot_be_is_refused(keys, message, tmp_path):
    grid = mesh(8, 8, boundary="reflecting") | until(0.01)
    with pytest.raises(tumult.InputError, match=message):
        simulate(tmp_path, {"physics/mhd": True}, UNIFORM, grid, keys)


@pytest.mark.parametrize("side", ["outflow", "reflecting"])
def test_a_pinch_that_bounces_gives_energy_back_to_its_current(side, tmp_path):
    """Poynting's theorem. Through an open side, the vacuum's flow carries part of it."""
    keys = mesh(200, size=50, boundary="reflecting", coordinates="cylindrical", ox1_bc=side)
    keys |= block("mhd", current=1.5e6, current_rise_time=2e-7, vacuum_density=1e-6)
    keys |= {"physics/mhd": True, "material0/material": "argon", "regions/c_m_temperature": 1e4}
    keys |= block("region0", mask_type="background", matid=0, c_m_rho=1e-9)
    keys |= block("region1", mask_type="inside_rectangle", x1=0.7, matid=0, c_m_rho=1e-4)
    keys |= block("parthenon/output2", file_type="hst", dt=2e-8)
    results = simulate(tmp_path, keys, until(1.8e-7), {"diagnostics/packages": "energies"}).results
    sent, lost, held = (
        results.history[name] for name in ("current_energy", "vacuum_heat", "total_material_energy")
    )
    assert sent[-1] < 0.6 * sent.max()
    assert (held - held[0] + lost)[1:] == approx(sent[1:], rel=0.02)
    assert Observable("history:vacuum_heat").value(results)[1].unit == "erg"
