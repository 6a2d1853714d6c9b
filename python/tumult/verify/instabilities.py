"""Layers that should stay at rest, and instabilities against their linear theories."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from tumult.exact import Gas
from tumult.exact_ripples import RippledContact
from tumult.resample import Array
from tumult.snapshot import Snapshot
from tumult.verify.blasts import asymmetric_values
from tumult.verify.measure import Curve, Measure, run_example
from tumult.verify.shock_tubes import convergence_series

# The gases, shock and wavelength of examples/richtmyer_meshkov.rin, at 300 K.
RT = 300 * 8.3144621e7
AIR_ON_SF6 = RippledContact(
    Gas(1e6 * 28.965 / RT, 0, 1e6, 1.4), Gas(1e6 * 146.05 / RT, 0, 1e6, 1.094), 1.5, 2 * math.pi
)
SHOCK_ARRIVES = 0.25 / AIR_ON_SF6.incident.speed
# That example in 2D, where its one mode has k a = 0.043 at first and 0.13 at the end. No wave comes
# back from the ends of the tube in this time.
COARSEST_CELLS = 32  # in a wavelength
PLANE_RIPPLE = {
    "rm/nfine": 128,
    "parthenon/mesh/x1min": -2.0,
    "parthenon/mesh/x1max": 2.0,
    "parthenon/mesh/nx1": 4 * COARSEST_CELLS,
    "parthenon/mesh/nx2": COARSEST_CELLS,
    "parthenon/mesh/nx3": 1,
    "parthenon/meshblock/nx2": COARSEST_CELLS,
    "parthenon/meshblock/nx3": 1,
    "parthenon/time/tlim": 100e-6,
    "parthenon/output1/dt": 5e-6,
    "parthenon/output1/variables": "c.c.mat.volume_fraction",
}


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


def _ripple_amplitude(snapshot: Snapshot) -> float:
    """Of the longest mode in the depth of SF6, in an arbitrary unit."""
    depths = snapshot.uniform("c.c.mat.volume_fraction_1").mean(axis=1)
    return float(abs(np.fft.rfft(depths)[1])) / len(depths)


def _ripple_growth(overrides: Mapping[str, object], directory: Path) -> tuple[float, Curve]:
    """The growth rate over the theory's. Each is the slope of a line through the amplitudes from
    30 microseconds after the shock, by when the ripple has gathered its speed."""
    keys = {**PLANE_RIPPLE, **overrides}
    snapshots = run_example("richtmyer_meshkov", keys, directory).results.snapshots
    shocked = [snapshot for snapshot in snapshots if snapshot.time > SHOCK_ARRIVES]
    times = np.array([snapshot.time for snapshot in shocked]) - SHOCK_ARRIVES
    found = np.array([_ripple_amplitude(s) for s in shocked]) / _ripple_amplitude(snapshots[0])
    theory = AIR_ON_SF6.amplitude(times)
    late = times > 30e-6
    rate, exact_rate = (np.polyfit(times[late], sizes[late], 1)[0] for sizes in (found, theory))
    label = "amplitude over that before the shock"
    return float(rate / exact_rate), Curve(label, times, found, theory, "theory", "time (s)")


def richtmyer_meshkov(directory: Path) -> Iterator[Measure]:
    """One small ripple against the compressible linear theory, on 32 to 128 cells a wavelength.

    A smeared interface grows more slowly, in proportion to its width. A second-order scheme's
    contact has a width that falls as cells^(-2/3), so the rate is extrapolated at that order.
    """
    rates = {
        COARSEST_CELLS << n: _ripple_growth({"parthenon/mesh/numlevel": n + 1}, directory)[0]
        for n in range(3)
    }
    errors = {cells: abs(rate - 1) for cells, rate in rates.items()}
    yield from convergence_series("error in the growth rate", errors)
    *_, coarse, fine = rates.values()
    limit = fine + (fine - coarse) / (2 ** (2 / 3) - 1)
    yield Measure("growth rate over the theory's, extrapolated", limit, 0.97, 1.03)
    rate, curve = _ripple_growth({"parthenon/mesh/numlevel": 3, "physics/thinc": True}, directory)
    yield Measure(
        "growth rate over the theory's, THINC, 128 cells", rate, 0.95, 1.05, curves=[curve]
    )
