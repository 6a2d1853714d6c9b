"""Pieces of decks with ionization."""

from decks import BACKGROUND, block, mesh, simulate, until

EV, BOLTZMANN, AMU = 11604.518, 1.3807e-16, 1.66054e-24
ELECTRON_MASS, CHARGE, HBAR = 9.10938e-28, 4.8e-10, 1.05457266e-27
IONIZED = {"physics/ionization": True}
FIXED = {"physics/fixed_fluid": True}
TEMPERATURES = ("temperature", "electron_temperature")

# Ions and electrons each have a specific heat of 1.5, and a pressure of density times temperature.
SPLIT_GAS = IONIZED | block("material0", eos_type="IdealGas", Gamma=5 / 3, Cv=3, zsplit=True)
SPLIT_GAS |= {"ionization/fully_ionized": True}
HYDROGEN = SPLIT_GAS | BACKGROUND


def element(mass, charge, number=0, **keys):
    """Ideal ions and ideal electrons."""
    return IONIZED | block(
        f"material{number}",
        eos_type="IdealGas",
        Gamma=5 / 3,
        Cv=1.5 * BOLTZMANN / (mass * AMU),
        mean_atomic_mass=mass,
        mean_atomic_number=charge,
        **keys,
    )


def state(rho, ions, electrons, region=0):
    return block(
        f"region{region}",
        c_m_rho=rho,
        c_m_temperature=ions,
        c_c_bulk_electron_temperature=electrons,
    )


def conducting(conductivity, kind="electron"):
    keys = {
        "thermal_conduction": True,
        "conductivity_model": "constant",
        "conductivity": conductivity,
    }
    return {f"ionization/{kind}_{key}": value for key, value in keys.items()}


def scripted(write, **methods):
    """Region 0 from formulas in x, y and z, each of which sets `out`."""
    text = "import numpy as np\nclass Start:\n"
    for name, line in methods.items():
        text += f"    def {name}(self, pos, out):\n        x, y, z = pos.T\n        {line}\n"
    return block("region0", name="Start", file=write("start.py", text), prefer_python_init=True)


def probe(folder, keys, *fields):
    """The fields of a uniform initial state."""
    rest = BACKGROUND | mesh(8) | until(1, *fields) | {"parthenon/time/nlim": 0}
    final = simulate(folder, rest, keys).results.final
    return [float(final[field].flat[0]) for field in fields]
