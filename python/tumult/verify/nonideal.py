"""Resistivity, a driven current with vacuum, and the Biermann battery."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tumult.units import eV
from tumult.verify.decks import CYLINDRICAL, Keys, axis, block, periodic, run_deck, until
from tumult.verify.magnetic_decks import (
    FIELDS,
    GAS,
    GAUSS,
    MHD,
    divergence,
    energy_drift,
    magnetic_class,
    patch,
)
from tumult.verify.magnetic_states import spreading_sheet
from tumult.verify.measure import Curve, Measure, order_of_convergence, relative_error, run_example

FIXED: Keys = {"physics/fixed_fluid": True}
HELIUM = block("material0", material="helium", eos_type="IdealGas")
HELIUM |= {"physics/ionization": True, "ionization/fully_ionized": True}
INSULATING = block("ionization", electron_thermal_conduction=False, electron_ion_coupling=False)


def _resistive(diffusivity: float) -> Keys:
    return block("mhd", resistivity="constant", diffusivity=diffusivity)


def _wave_box(dimensions: int, cells: int) -> Keys:
    length = math.sqrt(4 * dimensions - 3)
    keys = axis(1, 0, length, cells, 8) | periodic(dimensions)
    for number in range(2, dimensions + 1):
        keys |= axis(number, 0, length / 2, cells // 2, 8)
    return keys


def diffusion(folder: Path) -> Iterator[Measure]:
    """A sheet of field spreads, and a helical field decays into heat."""

    def sheet(cells: int) -> float:
        keys = (
            axis(1, -6, 6, cells) | until(2, *FIELDS) | block("regions", c_m_rho=1, c_m_pressure=1)
        )
        outcome = run_deck(
            "sheet", folder, MHD, GAS, magnetic_class("Sheet"), _resistive(0.25), keys
        )
        x, field = outcome.results.final.lineout("c.c.bulk.magnetic_field_1", "x")
        return float(abs(field - spreading_sheet(x, 2.5)).mean())

    yield Measure("sheet: order", order_of_convergence(sheet(256), sheet(512), 2), at_least=1.99)

    keys = _wave_box(3, 32) | until(0.1, *FIELDS) | block("regions", c_m_rho=1, c_m_pressure=1)
    keys |= magnetic_class("Helix", size=1, dimensions=3) | _resistive(0.1)
    for name, mesh in (("helix", {}), ("with a patch", patch((1.6, 1.9), (0.8, 1.1), (0.8, 1.1)))):
        outcome = run_deck("helix", folder, MHD, GAS, keys, mesh)
        rate = math.log(outcome.summary.initial["ME"] / outcome.summary.final["ME"]) / 0.2
        yield Measure(f"{name}: error in the rate", abs(rate / (0.4 * math.pi**2) - 1), None, 0.02)
        yield Measure(
            "change in total energy", energy_drift(outcome).value, None, 1e-3 if mesh else 1e-13
        )
        yield divergence(outcome)


def spitzer(folder: Path) -> Iterator[Measure]:
    """A weak helix decays in helium at 100 eV, whose electrons take the heat."""
    wanted = 4 * math.pi**2 * 8.2e5 * 2 * 7 / 100**1.5
    keys = _wave_box(2, 64) | magnetic_class("Helix", size=1e4, dimensions=2)
    keys |= until(1 / wanted, "temperature", "electron_temperature", dt=1 / wanted)
    keys |= block("regions", c_m_rho=1e-5, c_m_temperature=100 * eV)
    keys |= block("mhd", resistivity="spitzer", coulomb_log=7)
    keys["parthenon/time/dt_ceil"] = 0.1 / wanted
    outcome = run_deck("helium", folder, GAUSS, HELIUM, INSULATING, FIXED, keys)
    lost = math.log(outcome.summary.initial["ME"] / outcome.summary.final["ME"])
    yield Measure("error in the rate", abs(lost / 2 - 1), at_most=0.015)
    first, last = outcome.results.snapshots[0], outcome.results.final
    ions, electrons = (
        (last[f"c.c.bulk.{name}"] - first[f"c.c.bulk.{name}"]).mean()
        for name in ("temperature", "electron_temperature")
    )
    capacity = 1.5 * 1.380649e-16 * 2 * 1e-5 / (4.002602 * 1.660539e-24)
    heat = 1e8 / (8 * math.pi) * (1 - math.exp(-2))
    yield Measure("error in the electrons' heat", abs(capacity * electrons / heat - 1), None, 0.015)
    yield Measure("the ions' warming, over theirs", abs(ions / electrons), at_most=1e-6)


def wire(folder: Path) -> Iterator[Measure]:
    """A steady current fills a wire in vacuum evenly, and heats it at I^2 R."""
    keys = axis(1, 0, 2, 64, 8) | axis(2, 0, 0.25, 8) | until(0.9, *FIELDS, "temperature", dt=0.1)
    keys |= _resistive(1) | block("mhd", vacuum_density=1e-3, current=5)
    keys |= block("region0", mask_type="background", matid=0, c_m_rho=1e-6)
    keys |= block("region1", mask_type="inside_rectangle", x1=1, matid=0, c_m_rho=1)
    keys |= {"regions/c_m_temperature": 1} | patch((0.8, 1.2), (0, 0.25))
    results = run_deck("wire", folder, GAUSS, GAS, CYLINDRICAL, FIXED, keys).results
    r, field = results.final.lineout("c.c.bulk.magnetic_field_2", "x", 0.1)
    wanted = np.minimum(r, 1 / r)
    curve = Curve("field (gauss)", r, field, wanted)
    yield Measure("error in the field", abs(field - wanted).max(), at_most=0.01, curves=[curve])
    before, after = (
        each.lineout("c.c.bulk.temperature", "x", 0.1)[1]
        for each in (results.snapshots[8], results.final)
    )
    heating = 1.5 * (after - before) / 0.1
    error = relative_error(heating[r < 1], np.full_like(r[r < 1], 1 / math.pi), r[r < 1])
    yield Measure("error in the Joule heating", error, at_most=0.03)
    yield Measure("heating of the vacuum", abs(heating[r > 1]).max(), at_most=1e-9)


def magnetic_piston(folder: Path) -> Iterator[Measure]:
    """Far from the axis, the field in a vacuum drives a plane shock, however thin the vacuum is."""
    pressure, radius = 1.0, 1000
    current = 5 * radius * math.sqrt(8 * math.pi * pressure)
    keys = axis(1, radius - 1, radius + 0.25, 200) | until(0.7, *FIELDS)
    keys |= block("mhd", vacuum_density=0.02, current=current) | {"regions/c_m_temperature": 1e-4}
    keys |= block("region0", mask_type="background", matid=0)
    keys |= block("region1", mask_type="inside_rectangle", x1=radius, matid=0, c_m_rho=1)
    cycles = []
    for thin in (1e-4, 1e-10):
        outcome = run_deck(
            "piston", folder, GAUSS, GAS, CYLINDRICAL, keys, {"region0/c_m_rho": thin}
        )
        r, rho = outcome.results.final.lineout("c.c.bulk.rho", "x")
        speed = (radius - r[rho > 2.5].min()) / 0.7
        error = abs(speed / math.sqrt(4 / 3 * pressure) - 1)
        yield Measure(f"vacuum of {thin:g}: error in the shock's speed", error, at_most=0.03)
        cycles.append(outcome.summary.cycles)
    yield Measure("ratio of their cycles", cycles[1] / cycles[0], 0.9, 1.1)


def _snowplough(time: float) -> float:
    """The mean radius of 50 micrograms a centimetre from 0.9 to 1.1 cm, swept by I^2 / 100 r."""
    r, momentum, dt = 1.1 - 1e-5, 0.0, time / 20000
    swept = 0.0
    for now in dt * (np.arange(20000) + 0.5):
        swept = min((1.21 - r * r) / 0.4, 1)
        momentum += dt * (1e6 * math.sin(math.pi / 2 * now / 1e-7)) ** 2 / (100 * r)
        r -= dt * momentum / (5e-5 * swept)
    return swept * r + max(r**3 - 0.729, 0) / 0.6


def gas_pinch(folder: Path) -> Iterator[Measure]:
    """The centre of mass of a smooth shell of gas moves as a snowplough, as gamma nears 1."""
    keys = axis(2, 0, 1, 1) | {"Puff/params/ripple": 0, "parthenon/time/tlim": 1.2e-7}
    keys["material0/Gamma"] = 1.05
    outcome = run_example("gas_pinch", keys, folder)
    last = outcome.results.final
    masses = last["c.c.bulk.rho"] * last.volumes
    travel = 1.00333 - np.sum(masses * last.centres[0]) / masses.sum()
    error = abs(travel / (1.00333 - _snowplough(last.time)) - 1)
    yield Measure("error in the distance that it has come", error, at_most=0.03)
    r, field = last.lineout("c.c.bulk.magnetic_field_2", "x")
    current = 1e6 * math.sin(0.6 * math.pi)
    outside = r > 1.3 - travel
    error = abs(5 * r * field / current - 1)[outside].max()
    yield Measure("error in the field of the vacuum", error, at_most=0.02)
    gained = outcome.summary.final["mass"] / outcome.summary.initial["mass"] - 1
    yield Measure("change in mass", abs(gained), at_most=1e-13)


def stagnating_pinch(folder: Path) -> Iterator[Measure]:
    """The rippled shell of `gas_pinch.py` goes on to the axis, where necks of one cell carry the
    current. By Poynting's theorem, the energy inside is that which came through the wall."""
    keys = axis(1, 0, 1.5, 48, 24) | axis(2, 0, 1, 32) | {"parthenon/time/tlim": 1.3e-7}
    keys["diagnostics/packages"] = "energies"
    history = run_example("gas_pinch", keys, folder).results.history
    time, delivered, discarded, held = (
        history[label][1:]
        for label in ("time", "current_energy", "vacuum_heat", "total_material_energy")
    )
    errors = abs((held - history["total_material_energy"][0] + discarded) / delivered - 1)
    flying = time <= 1.1e-7
    yield Measure("error in the energy, during the implosion", errors[flying].max(), at_most=0.02)
    yield Measure("error in the energy, on the axis", errors[~flying].max(), at_most=0.1)
    yield Measure("part of it that vacuum has taken", discarded[-1] / delivered[-1])


def laser_slab_fields(folder: Path) -> Iterator[Measure]:
    """Hotter on the axis and denser towards +z, the plume has its field along +phi."""
    keys = GAUSS | {
        "parthenon/mesh/numlevel": 2,
        "parthenon/time/tlim": 4e-11,
        "laser0/ntarget": 256,
    }
    outcome = run_example("laser_slab_fields", keys, folder)
    last = outcome.results.final
    field = 1e-6 * last["c.c.bulk.magnetic_field_2"]
    dense = (last["c.c.bulk.rho"] > 1e-3) & (last["c.c.bulk.electron_temperature"] > 1e5)
    yield Measure("mean field of the dense plume, in megagauss", field[dense].mean(), 0.01, 10)
    yield Measure("strongest field, in megagauss", abs(field).max(), at_most=10)
    before, after = outcome.summary.initial, outcome.summary.final
    gained = after["total_material_energy"] - before["total_material_energy"]
    yield Measure(
        "energy gained, over that absorbed", gained / after["laser_energy_absorbed"], 0.95, 1
    )
    yield Measure("repairs that matter", len(outcome.summary.repairs), at_most=0)
    yield divergence(outcome)


def biermann(folder: Path) -> Iterator[Measure]:
    """Crossed gradients make a field at (c k / e) grad T x grad ln n, and a plane shock none."""
    battery = GAUSS | HELIUM | INSULATING | {"mhd/biermann": True}
    for name, across, mesh in (
        ("plane", 1, periodic(2)),
        ("r-z", 2, CYLINDRICAL),
        ("3D", 2, periodic(3)),
    ):
        keys = axis(1, 0, 1, 64, 32) | axis(2, 0, 1, 4 if name == "3D" else 64)
        keys |= axis(3, 0, 1, 64) if name == "3D" else {}
        keys |= block("parthenon/mesh", ix2_bc="periodic", ox2_bc="periodic") | until(1e-9, *FIELDS)
        keys |= magnetic_class("CrossedGradients", axis=across)
        last = run_deck("gradients", folder, battery, FIXED, keys, mesh).results.final
        x, y = (2 * np.pi * last.centres[n] for n in (0, 2 if name == "3D" else 1))
        rate = 1e8 * 1e6 / eV * (0.2 * np.pi) ** 2 * np.sin(x) * np.sin(y) / (1 + 0.1 * np.cos(x))
        found = last[f"c.c.bulk.magnetic_field_{1 if name == '3D' else 2}"] / 1e-9
        error = relative_error(found, -rate if across == 1 else rate, np.ones_like(x))
        yield Measure(f"{name}: error in the rate", error, at_most=0.01)

    # A hot slab drives shocks at 1e7 cm/s, and its temperature jumps by 250 eV.
    keys = _wave_box(2, 256) | until(2e-8, *FIELDS) | magnetic_class("ObliqueSlab", "region1")
    keys |= block("regions", c_m_rho=1e-3, c_m_temperature=1e5) | {"region1/matid": 0}
    keys |= block("region1", mask_type="python", c_m_temperature=3e6)
    keys["ionization/electron_ion_coupling"] = True
    last = run_deck("shock", folder, battery, keys).results.final
    scale = 1e8 * 250 / (1e7 * math.sqrt(5) / 256)
    field = abs(last["c.c.bulk.magnetic_field_2"]).max()
    yield Measure("oblique shocks: B over c k dT / (e u dx)", field / scale, at_most=1e-3)
