"""Opens a snapshot in yt, whose own temperature and speed of sound assume one ideal gas."""

from typing import Any

from tumult.snapshot import Snapshot


def open_in_yt(snapshot: Snapshot) -> Any:
    """('gas', 'temperature') is the solver's if the file has `c.c.bulk.temperature`, and
    ('gas', 'sound_speed') if it has `rho` and `bulk_modulus`."""
    from yt.loaders import load

    dataset = load(str(snapshot.path))

    def stored(data: Any, name: str) -> Any:
        return data["parthenon", f"c.c.bulk.{name}"].d

    def temperature(field: Any, data: Any) -> Any:
        return data.ds.arr(stored(data, "temperature"), "K")

    def sound_speed(field: Any, data: Any) -> Any:
        return data.ds.arr((stored(data, "bulk_modulus") / stored(data, "rho")) ** 0.5, "cm/s")

    for function, units, needs in (
        (temperature, "K", ["temperature"]),
        (sound_speed, "cm/s", ["rho", "bulk_modulus"]),
    ):
        if all(name in snapshot for name in needs):
            dataset.add_field(
                ("gas", function.__name__), function, "cell", units=units, force_override=True
            )
    return dataset
