"""`riot.EOS`: a block's equation of state, under the method names of singularity-eos."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from tumult.deck import input

_RESULTS = {
    "Pressure": "pressure",
    "Temperature": "temperature",
    "InternalEnergy": "energy",
    "SpecificHeat": "specific_heat",
    "BulkModulus": "bulk_modulus",
    "GruneisenParam": "gruneisen",
}


class EOS:
    """Has `PressureFromDensityInternalEnergy(rho, sie, out)` and the like.

    The first word is one of `_RESULTS`, and the last `Temperature` or `InternalEnergy`. Each
    returns its result, and also writes it into `out` if that is given.
    """

    def __init__(self, block: str) -> None:
        from tumult import _core
        from tumult.matter import Eos, deck_keys

        def keys_of(name: str) -> Mapping[str, object]:
            return input.running_materials.get(name) or input[name]

        keys = keys_of(block)
        if "eos" in keys:
            keys = keys_of(str(keys["eos"]))
        self._eos = Eos(_core.read_eos(deck_keys(keys), 0, True)[0])

    def __getattr__(self, name: str) -> Callable[..., Any]:
        match = re.fullmatch(r"(\w+)FromDensity(Temperature|InternalEnergy)", name)
        if not match or match[1] not in _RESULTS:
            raise AttributeError(f"riot.EOS has no method {name!r}")
        state_at = self._eos.at if match[2] == "Temperature" else self._eos.at_energy
        quantity = _RESULTS[match[1]]

        def method(rho: Any, second: Any, out: Any = None) -> Any:
            result = getattr(state_at(rho, second), quantity)
            if out is not None:
                out[...] = result
            return result

        return method

    def DensityEnergyFromPressureTemperature(
        self, pressure: Any, temperature: Any, rho: Any = None, sie: Any = None
    ) -> tuple[Any, Any]:
        state = self._eos.at_pressure(pressure, temperature)
        for out, result in ((rho, state.density), (sie, state.energy)):
            if out is not None:
                out[...] = result
        return state.density, state.energy
