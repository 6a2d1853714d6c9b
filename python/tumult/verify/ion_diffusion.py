"""The diffusion of ions."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from tumult.exact_mixing import Ion, interdiffusion
from tumult.resample import Array
from tumult.verify.decks import COORDINATES, Keys, axis, block, run_deck, until
from tumult.verify.measure import Curve, Measure, order_of_convergence

BOLTZMANN, AMU = 1.3807e-16, 1.66054e-24
DIFFUSING: Keys = {"physics/ionization": True} | block(
    "ionization", fully_ionized=True, plasma_diffusion=True
)
TEMPERATURES = ("temperature", "electron_temperature")


def erf(x: Array) -> Array:
    return np.array([math.erf(each) for each in x])


def diffused_body(power: int, r: Array, radius: float, reach: float) -> Array:
    """What is left of a slab or a ball that was 1, where reach^2 = 4 D t."""
    inner, outer = (radius - r) / reach, (radius + r) / reach
    curved = reach / (2 * r * math.sqrt(math.pi)) * (np.exp(-(inner**2)) - np.exp(-(outer**2)))
    return np.asarray((erf(inner) + erf(outer)) / 2 - (power == 2) * curved)


def diffusing_step(directory: Path) -> Iterator[Measure]:
    """A gas three times as dense as that around it, at one pressure and temperature.

    Where sound is fast, the gases exchange equal volumes, and each one's volume fraction obeys the
    plain equation of diffusion. The sudden start leaves the box ringing, so temperatures are
    brought back to the first pressure along an isentrope.
    """
    diffusivity, time = 0.01, 0.4
    keys = (
        DIFFUSING
        | until(time, "c.c.mat.volume_fraction", "pressure", *TEMPERATURES)
        | block("regions", c_m_temperature=1)
    )
    keys |= block(
        "ionization", ion_diffusion_model="constant", ion_diffusion_coefficient=diffusivity
    )
    for number, rho in enumerate((1, 3)):
        keys |= block(
            f"material{number}", eos_type="IdealGas", Gamma=5 / 3, Cv=2.4e5 / rho, zsplit=True
        )
        keys |= block(f"region{number}", matid=number, c_m_rho=rho)
    keys |= block("region0", mask_type="background")
    keys |= block("region1", mask_type="inside_sphere", radius=0.5)
    for power in (0, 2):
        name, errors = COORDINATES[power], []
        walls = block("parthenon/mesh", ix1_bc="reflecting", ox1_bc="reflecting", coordinates=name)
        for cells in (48, 96):
            summary, results = run_deck("step", directory, keys, walls, axis(1, 0, 1, cells))
            final = results.final
            r, found = final.uniform_centres("x"), final.uniform("c.c.mat.volume_fraction_1")
            exact = diffused_body(power, r, 0.5, math.sqrt(4 * diffusivity * time))
            errors.append(float(abs(found - exact).max()))
        curves = [Curve(f"dense gas, {name}", r, found, exact)]
        yield Measure(f"{name}: largest error on 48 cells", errors[0], at_most=0.005)
        # A step is unresolved at first, which leaves an error of dx^2 log(dx).
        order = order_of_convergence(errors[0], errors[1], 2)
        yield Measure(f"{name}: order", order, at_least=1.7, curves=curves)
        squeezed = (final["pressure"] / 1.6e5) ** 0.4
        change = max(float(abs(final[field] / squeezed - 1).max()) for field in TEMPERATURES)
        yield Measure(f"{name}: change of either temperature", change, at_most=0.005)
        totals = ("material_mass_sums_0", "material_mass_sums_1", "total_material_energy")
        drift = max(abs(summary.final[total] / summary.initial[total] - 1) for total in totals)
        yield Measure(f"{name}: change of the masses and energy", drift, at_most=1e-12)


def element(number: int, ion: Ion) -> Keys:
    gas = {"eos_type": "IdealGas", "Gamma": 5 / 3, "Cv": 1.5 * BOLTZMANN / (ion.mass * AMU)}
    return block(
        f"material{number}", **gas, mean_atomic_mass=ion.mass, mean_atomic_number=ion.charge
    )


def colliding_ions(directory: Path) -> Iterator[Measure]:
    """A small step in the shares of two ions spreads with the diffusivity of kinetic theory.

    The last mixture is the first again, with its carbon declared as two materials.
    """
    hydrogen, carbon = Ion(1, 1), Ion(12, 6)
    mixtures = {
        "hydrogen and carbon": (hydrogen, carbon),
        "deuterium and tritium": (Ion(2, 1), Ion(3, 1)),
        "hydrogen and two carbons": (hydrogen, carbon, carbon),
    }
    particles, temperature, cells = 1e22, 1e7, 48  # the first counts ions and electrons in 1 cm^3
    for name, kinds in mixtures.items():
        first, second = (particles / (2 + 2 * ion.charge) for ion in kinds[:2])
        ions = first + second
        diffusivity = interdiffusion(kinds[0], kinds[1], first / ions, ions, temperature)
        size = 400 * diffusivity / math.sqrt(BOLTZMANN * temperature / AMU)
        time = (0.15 * size) ** 2 / (4 * diffusivity)
        keys = (
            DIFFUSING | until(time, "c.c.mat.volume_fraction") | axis(1, -size / 2, size / 2, cells)
        )
        keys |= block("parthenon/mesh", ix1_bc="reflecting", ox1_bc="reflecting")
        keys |= block(
            "ionization", electron_ion_coupling=True, electron_ion_coupling_model="constant"
        )
        keys |= block("region0", mask_type="background")
        keys |= block("region1", mask_type="inside_rectangle", x0=0)
        for n, ion in enumerate(kinds):
            keys |= element(n, ion) | {f"regions/c_m_temperature_{n}": temperature}
            keys |= {f"regions/c_m_pressure_{n}": particles * BOLTZMANN * temperature}
            for region, share in enumerate((0.49, 0.51)):
                own = share if n == 0 else (1 - share) / (len(kinds) - 1)
                keys |= {f"region{region}/c_c_mat_volume_fraction_{n}": own}
                keys |= {f"region{region}/matid": tuple(range(len(kinds)))}
        final = run_deck("ions", directory, keys).results.final
        x, step = (
            final.uniform_centres("x"),
            (final.uniform("c.c.mat.volume_fraction_0") - 0.5) / 0.01,
        )
        # For an error function, the integral of |x| (1 - |erf|) is 2 D t.
        found = float(np.mean(abs(x) * (1 - np.sign(x) * step)) * size / (2 * time))
        curves = [Curve(name, x, step, erf(x / (0.15 * size)))]
        yield Measure(f"{name}: D over theory's", found / diffusivity, 0.98, 1.02, curves=curves)


CHECKS: dict[str, Callable[[Path], Iterator[Measure]]] = {
    "diffusing_step": diffusing_step,
    "colliding_ions": colliding_ions,
}
