"""Layers that should stay at rest, and instabilities against their linear theories."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tumult.exact import Gas, riemann, star_state
from tumult.resample import Array
from tumult.snapshot import Snapshot
from tumult.verify.blasts import asymmetric_values
from tumult.verify.measure import Curve, Measure, run_example


def _growth(snapshots: list[Snapshot], sizes: Sequence[float], theory: Array) -> Curve:
    times = np.array([snapshot.time for snapshot in snapshots])
    return Curve("amplitude (any unit)", times, np.array(sizes), theory, "theory", "time (s)")


def layers_at_rest(directory: Path) -> Iterator[Measure]:
    """Light gas on heavy gas, on three levels, for some four crossings of sound."""
    stable = {"rayleightaylor/amp_v": 0, "gravity/gravity_g": 1.0, "parthenon/time/tlim": 3.0}
    for balanced in (True, False):
        final = run_example(
            "rayleigh_taylor", stable | {"gravity/well_balanced": balanced}, directory
        ).results.final
        speed = float(abs(final["velocity"]).max())
        yield Measure(
            f"highest speed, well_balanced = {balanced}", speed, at_most=1e-12 if balanced else None
        )


def rayleigh_taylor(directory: Path) -> Iterator[Measure]:
    """A flat surface that is set moving rises as sinh(rate t), where the rate is the root of the
    Atwood number times g times the wavenumber."""
    faint = {"rayleightaylor/amp_v": 1e-5, "parthenon/output1/dt": 0.5, "parthenon/time/tlim": 6.0}
    snapshots = run_example("rayleigh_taylor", faint, directory).results.snapshots[1:]
    sizes = [
        abs(np.fft.rfft(s.uniform("c.c.mat.volume_fraction_1").sum(axis=0))[1]) for s in snapshots
    ]
    half = len(snapshots) // 2 - 1
    rate = math.acosh(sizes[-1] / sizes[half] / 2) / snapshots[half].time
    theory = math.sqrt(0.1 * 4 * math.pi / 3)
    law = np.sinh([theory * snapshot.time for snapshot in snapshots])
    curve = _growth(snapshots, sizes, law * sizes[half] / law[half])
    yield Measure("growth rate over the theory's", rate / theory, 0.95, 1.05, curves=[curve])
    snapshots = run_example("rayleigh_taylor", {}, directory).results.snapshots
    count = sum(asymmetric_values(snapshot, axes=1) for snapshot in snapshots)
    yield Measure("values unlike their mirror image", count, at_most=0)


def kelvin_helmholtz(directory: Path) -> Iterator[Measure]:
    """Michalke (J. Fluid Mech. 19, 543, 1964) found the rate 0.1897 without compressibility."""
    summary, results = run_example("kelvin_helmholtz", {"Shear/params/amplitude": 1e-4}, directory)
    chosen = [snapshot for snapshot in results.snapshots if 14 <= snapshot.time <= 31]
    sizes = [abs(np.fft.rfft(s.uniform("velocity_1"))[:, 1].sum()) for s in chosen]
    times = np.array([snapshot.time - chosen[0].time for snapshot in chosen])
    rate = float(np.polyfit(times, np.log(sizes), 1)[0])
    curve = _growth(chosen, sizes, sizes[0] * np.exp(0.1897 * times))
    yield Measure("growth rate over the theory's", rate / 0.1897, 0.95, 1.05, curves=[curve])
    drift = abs(summary.final["scalar_dye"] / summary.initial["scalar_dye"] - 1)
    yield Measure("change of the dye's total", drift, at_most=1e-12)


def richtmyer_meshkov(directory: Path) -> Iterator[Measure]:
    """Richtmyer's impulsive model: the ripples grow at k times their height, the Atwood number and
    the surface's speed, all just after the shock."""
    snapshots = run_example("richtmyer_meshkov", {}, directory).results.snapshots
    x = snapshots[0].uniform_centres("x")
    heights = [
        s.uniform("c.c.mat.volume_fraction_1").sum(axis=2).std() * (x[1] - x[0]) for s in snapshots
    ]
    measured = np.polyfit([s.time for s in snapshots[2:]], heights[2:], 1)[0]

    jump, gas_constant = 1.5, 8.3144621e7
    air, heavy = (
        Gas(1e6 * 28.965 / (300 * gas_constant), 0, 1e6, 1.4),
        Gas(1e6 * 146.05 / (300 * gas_constant), 0, 1e6, 1.094),
    )
    shock, compression = (
        air.sound_speed * math.sqrt((6 * jump + 1) / 7),
        (6 * jump + 1) / (jump + 6),
    )
    driven = Gas(compression * air.rho, shock * (1 - 1 / compression), 1e6 * jump, 1.4)
    speed = star_state(driven, heavy)[1]
    light, dense = riemann(driven, heavy, [0.999 * speed, 1.001 * speed], 1).rho
    theory = (
        2
        * math.pi
        * math.sqrt(2)
        * heights[0]
        * (1 - speed / shock)
        * speed
        * (dense - light)
        / (dense + light)
    )
    law = heights[2] + theory * np.array([s.time - snapshots[2].time for s in snapshots[2:]])
    curves = [_growth(snapshots[2:], heights[2:], law)]
    name = "growth over the impulsive model's"
    yield Measure(name, float(measured / theory), 0.75, 1.15, curves=curves)
