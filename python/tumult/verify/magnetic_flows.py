"""Flows of ideal MHD in two and three dimensions, and around an axis."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tumult import exact_magnetic as exact
from tumult.verify.decks import CYLINDRICAL, Keys, axis, block, periodic, run_deck, sides, until
from tumult.verify.magnetic_decks import (
    FIELDS,
    GAS,
    GAUSS,
    MHD,
    divergence,
    energy_drift,
    magnetic_class,
    refined_on,
)
from tumult.verify.measure import Curve, Measure, Outcome, relative_error, run_example


def _kept(outcome: Outcome) -> float:
    return outcome.summary.final["ME"] / outcome.summary.initial["ME"]


def field_loop(folder: Path) -> Iterator[Measure]:
    """A weak loop drifts through a mesh that is refined on it, in a plane and around an axis."""
    refined = refined_on("magnetic_energy", 1e-8, 1e-9)
    keys = axis(1, -1, 1, 64, 8) | axis(2, -0.5, 0.5, 32, 8) | periodic(2) | until(1, *FIELDS)
    keys |= {"riot/problem": "mhd_field_loop", "mhd_field_loop/v3": 1}
    outcome = run_deck("plane", folder, MHD, GAS, keys, refined)
    yield Measure("in a plane: energy kept", _kept(outcome), 0.8, 1)
    across = abs(outcome.results.final["c.c.bulk.magnetic_field_2"]).max() / 1e-3
    yield Measure("field that a drift across the plane makes", across, at_most=1e-12)
    yield divergence(outcome)

    keys = axis(1, 0.5, 1.5, 64, 8) | axis(2, -1, 1, 64, 8) | until(0.5, *FIELDS)
    keys |= block("parthenon/mesh", ix2_bc="periodic", ox2_bc="periodic")
    keys |= block("regions", c_m_rho=1, c_m_pressure=1, c_c_bulk_velocity=(0, 0, 1))
    outcome = run_deck("ring", folder, MHD, GAS, CYLINDRICAL, magnetic_class("Loop"), keys, refined)
    yield Measure("around an axis: energy kept", _kept(outcome), 0.9, 1)
    yield divergence(outcome)


def rotating_pinch(folder: Path) -> Iterator[Measure]:
    """Pressure, hoop stress and rotation are in balance."""
    keys = axis(1, 0.5, 1.5, 64) | until(0.1, *FIELDS) | {"regions/c_m_rho": 1}
    last = run_deck(
        "pinch", folder, MHD, GAS, CYLINDRICAL, magnetic_class("RotatingPinch"), keys
    ).results.final
    r = last.centres[0]
    for name, field, wanted, bound in (
        ("radial velocity", "velocity_0", 0 * r, 1e-3),
        ("swirl", "velocity_2", r, 1e-4),
        ("azimuthal field", "magnetic_field_2", r / 2, 3e-4),
    ):
        error = abs(last[f"c.c.bulk.{field}"] - wanted)[abs(r - 1) < 0.2].max()
        yield Measure(f"error in the {name}", error, at_most=bound)


def orszag_tang(folder: Path) -> Iterator[Measure]:
    """The vortex on an adaptive mesh is the same when it is turned by half."""
    mesh = axis(1, 0, 1, 64, 8) | axis(2, 0, 1, 64, 8) | {"parthenon/mesh/numlevel": 2}
    outcome = run_example("orszag_tang", mesh | MHD, folder)
    last = outcome.results.final
    rho = last.uniform("c.c.bulk.rho")
    yield Measure("asymmetry of the density", abs(rho / np.flip(rho) - 1).max(), at_most=1e-12)
    yield Measure(
        "most levels in use at once",
        max(len(set(each.levels)) for each in outcome.results.snapshots),
        at_least=2,
    )
    yield divergence(outcome)
    yield energy_drift(outcome)
    momentum = max(abs(outcome.summary.final[f"momentum_{c}"]) for c in range(3))
    yield Measure("total momentum", momentum, at_most=1e-14)


def rotor(folder: Path) -> Iterator[Measure]:
    """A dense disc winds up a field, and needs no floor."""
    keys = axis(1, -0.5, 0.5, 200, 50) | axis(2, -0.5, 0.5, 200, 50) | until(0.15, *FIELDS)
    keys |= block("regions", c_m_pressure=1, c_c_bulk_magnetic_field=(5, 0, 0))
    keys |= block("region1", mask_type="inside_sphere", radius=0.1, matid=0, c_m_rho=10)
    keys |= {"region0/c_m_rho": 1, "material0/Gamma": 1.4}
    outcome = run_deck("rotor", folder, GAUSS, GAS, magnetic_class("Rotor", "region1"), keys)
    yield Measure("least pressure", outcome.results.final["c.c.bulk.pressure"].min(), at_least=1e-3)
    yield Measure("energy from floors", outcome.summary.final["floor_energy"], at_most=0)
    yield Measure("growth of the field's energy", _kept(outcome), at_least=1.1)
    yield divergence(outcome)


def current_filament(folder: Path) -> Iterator[Measure]:
    """A current on the axis has a field of 1 / r, which exerts no force on the cold gas around it.
    Its energy should stay as it is, while Alfven waves cross the first ring of cells 2500 times.

    No mesh resolves that field. The first rings take up some of the flux around them, and the
    error that this leaves falls only with the logarithm of the number of cells.
    """
    keys = axis(1, 0, 1, 64) | until(0.3, *FIELDS) | {"parthenon/mesh/ox1_bc": "reflecting"}
    keys |= block("regions", c_m_rho=1, c_m_pressure=1e-3)
    summary, results = run_deck(
        "filament", folder, MHD, GAS, CYLINDRICAL, magnetic_class("Filament"), keys
    )
    gain = summary.final["total_material_energy"] / summary.initial["total_material_energy"] - 1
    yield Measure("change in total energy", abs(gain), at_most=0.02)
    r, field = results.final.lineout("c.c.bulk.magnetic_field_2", "x")
    curve = Curve("enclosed current", r, r * field, np.ones_like(r))
    yield Measure("mean error in the field", abs(r * field - 1).mean(), curves=[curve])


def magnetised_noh(folder: Path) -> Iterator[Measure]:
    """A cold cylinder with an azimuthal field stagnates on its axis."""
    keys = axis(1, 0, 3, 1024) | until(3e-8, *FIELDS)
    keys["regions/c_c_bulk_velocity"] = (exact.NOH_VELOCITY, 0, 0)
    outcome = run_deck(
        "noh", folder, GAUSS, GAS, CYLINDRICAL, magnetic_class("MagnetisedNoh"), keys
    )
    r, rho = outcome.results.final.lineout("c.c.bulk.rho", "x")
    r, rho = r[r < 0.6], rho[r < 0.6]
    wanted = exact.magnetised_noh_density(r, 3e-8)
    error = relative_error(rho, wanted, np.ones_like(r))
    yield Measure(
        "error in density", error, at_most=0.02, curves=[Curve("density", r, rho, wanted)]
    )
    yield Measure("energy from floors", outcome.summary.final["floor_energy"], at_most=0)


def _blast(dimensions: int, cells: int, pressures: tuple[float, float], *field: float) -> Keys:
    keys = block("regions", c_m_rho=1, c_c_bulk_magnetic_field=field)
    for number in range(1, dimensions + 1):
        keys |= axis(number, -0.5, 0.5, cells, 8)
    keys |= block("region0", mask_type="background", matid=0, c_m_pressure=pressures[0])
    ball = {"mask_type": "inside_sphere", "radius": 0.1, "matid": 0}
    return keys | block("region1", **ball, c_m_pressure=pressures[1])


def closed_boxes(folder: Path) -> Iterator[Measure]:
    """Blasts echo between conducting walls that the field crosses, on meshes that change."""
    refined = refined_on("pressure", 0.3, 0.12, "derivative_order_1")
    refined["parthenon/mesh/derefine_count"] = 2
    second = block("material1", eos_type="IdealGas", Gamma=1.3, Cv=2) | {"region1/matid": 1}
    oblong = axis(1, -0.25, 1.25, 24, 4) | axis(2, -0.25, 0.5, 12, 4) | axis(3, -0.3, 0.3, 8, 4)
    cases = {
        "in 3D": _blast(3, 16, (1, 100), 1, 0.7, 0.4) | sides(3, "reflecting") | oblong,
        "two gases": _blast(2, 32, (1, 100), 1, 0.7, 0.4) | sides(2, "reflecting") | second,
        "in r-z": _blast(2, 32, (1, 100), 0, 0, 2)
        | sides(2, "reflecting")
        | CYLINDRICAL
        | axis(1, 0, 1, 32, 8),
    }
    for name, keys in cases.items():
        outcome = run_deck("box", folder, MHD, GAS, until(0.4, "rho", dt=0.02), refined, keys)
        counts = {len(each.levels) for each in outcome.results.snapshots}
        yield Measure(f"{name}: different numbers of blocks", len(counts), at_least=3)
        yield divergence(outcome)
        yield energy_drift(outcome)


def low_beta(folder: Path) -> Iterator[Measure]:
    """A blast where beta is 2.5e-4 (Balsara and Spicer 1999), and a wave where it is 2e-8."""
    field = 100 / math.sqrt(8 * math.pi)
    keys = _blast(2, 128, (0.1, 1000), field, field, 0) | {"material0/Gamma": 1.4} | periodic(2)
    outcome = run_deck("blast", folder, MHD, GAS, keys, until(0.01, *FIELDS))
    least = outcome.results.final["c.c.bulk.pressure"].min() / 0.1
    yield Measure("blast: least pressure, over that at the start", least, at_least=0.3)
    yield Measure("energy from floors", outcome.summary.final["floor_energy"], at_most=0)
    yield Measure("change in total energy", energy_drift(outcome).value, at_most=2e-3)

    keys = axis(1, 0, 1, 64) | periodic(1) | until(1, *FIELDS)
    keys |= {"riot/problem": "mhd_cpaw", "mhd_cpaw/P": 1e-8}
    pressure = run_deck("wave", folder, MHD, GAS, keys).results.final["c.c.bulk.pressure"]
    yield Measure("Alfven wave: change in pressure", abs(pressure / 1e-8 - 1).max(), at_most=0.05)


def magnetised_duct(folder: Path) -> Iterator[Measure]:
    """A strong shock along the mesh stays plane in a weak field. A carbuncle spreads it by 0.2."""
    keys = MHD | {"regions/c_c_bulk_magnetic_field": (0.01, 0, 0)}
    final = run_example("duct", keys, folder).results.final
    rho = final.uniform("rho")
    spread = np.ptp(rho, axis=0) / rho.mean(axis=0)
    yield Measure("spread of density across the duct", spread.max(), at_most=0.05)
    behind = spread[: round(5 + 8 * final.time)].max()
    yield Measure("the same behind the shock", behind, at_most=0.01)


def magnetised_cloud(folder: Path) -> Iterator[Measure]:
    """Beside the cloud, the shock keeps the speed and the field of its jump conditions."""
    keys = GAUSS | {"parthenon/mesh/numlevel": 2, "parthenon/time/tlim": 0.1}
    outcome = run_example("magnetised_cloud", keys, folder)
    x, field = outcome.results.final.lineout("c.c.bulk.magnetic_field_1", "x", 0.99)
    ratio = exact.behind_shock(1, 10, 0.6, math.sqrt(0.3))[0]
    front = x[field > (1 + ratio) / 2 * field[-1]].max()
    yield Measure("error in the shock's speed", abs(front - 0.7), at_most=0.02)
    # The start leaves a ripple, which has drifted to x = 0.44.
    behind = np.mean(field[abs(x - 0.6) < 0.05]) / field[-1]
    yield Measure("error in the field behind it", abs(behind / ratio - 1), at_most=0.005)
    yield divergence(outcome)
