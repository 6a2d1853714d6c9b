"""`tumult bench`: the speed and memory of the ordinary solver on the benchmark example."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tumult import _core
from tumult.runner import example_path, run

WARM_UP_CYCLES = 2


@dataclass(frozen=True)
class Workload:
    cells: int  # along each side of the cube
    block: int
    cycles: int

    def run(self, absent_gases: int = 0) -> _core.Summary:
        overrides: dict[str, object] = {
            "parthenon/time/nlim": WARM_UP_CYCLES + self.cycles,
            "parthenon/time/perf_cycle_offset": WARM_UP_CYCLES,
        }
        for axis in (1, 2, 3):
            overrides[f"parthenon/mesh/nx{axis}"] = self.cells
            overrides[f"parthenon/meshblock/nx{axis}"] = self.block
        for gas in range(1, absent_gases + 1):
            overrides[f"material{gas}/eos_type"] = "IdealGas"
            overrides[f"material{gas}/Gamma"] = 1 + 0.6 / gas
            overrides[f"material{gas}/Cv"] = gas
        with TemporaryDirectory() as directory:
            summary = run(example_path("benchmark"), overrides, directory=directory, quiet=True)
        if summary.cycles != WARM_UP_CYCLES + self.cycles:
            raise _core.RunError(f"the benchmark stopped early: {summary.stop_reason}")
        return summary

    def run_yardstick(self, program: Path) -> float:
        """Zone-cycles a second of the fastest variant that `program` reports."""
        command = [str(program.absolute()), str(self.cells // self.block), str(self.cycles)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        speeds = re.findall(r"(\d+\.?\d*) M zone-cycles/s", result.stdout)
        if result.returncode != 0 or not speeds:
            raise _core.RunError(
                f"{program} exited with status {result.returncode} and reported "
                f"{len(speeds)} speeds in M zone-cycles/s\n{result.stdout}{result.stderr}".rstrip()
            )
        return 1e6 * max(map(float, speeds))


def bench(workload: Workload, absent_gases: int, yardstick: Path | None, repeats: int) -> None:
    """Prints medians over `repeats` rounds. Contenders take turns, so drift affects all alike."""
    if yardstick and not yardstick.is_file():
        raise _core.InputError(f"{yardstick}: no such program")
    if yardstick and _core.ranks() > 1:
        raise _core.InputError("a yardstick is compared on one rank only")
    plain, crowded, marks = [], [], []
    for _ in range(repeats):
        plain.append(workload.run())
        if absent_gases:
            crowded.append(workload.run(absent_gases).zone_cycles_per_second)
        if yardstick:
            marks.append(workload.run_yardstick(yardstick))

    info = _core.build_info()
    speeds = [summary.zone_cycles_per_second for summary in plain]
    rows = {
        "Hardware": f"{info['device']}; threads: {info['threads']}, ranks: {_core.ranks()}",
        "Build": f"{info['backend']} back end, {info['precision']} precision",
        "Workload": f"one gas, {workload.cells}^3 cells in {workload.block}^3 blocks, "
        f"{workload.cycles} cycles, median of {repeats}",
        "Speed": _speed(speeds),
        "Memory": f"{plain[0].peak_bytes / plain[0].cells:.0f} bytes a cell",
    }
    if crowded:
        cost = median(speeds) / median(crowded) - 1
        rows[f"{absent_gases} absent gases"] = f"{_speed(crowded)}: {cost:+.1%} in run time"
    if marks:
        ratio = median(speeds) / median(marks)
        rows["Yardstick"] = f"{_speed(marks)}: Tumult runs at {ratio:.2f} of it"
    if _core.rank() == 0:
        for label, text in rows.items():
            print(f"{label:<16}{text}")


def _speed(samples: list[float]) -> str:
    spread = f" ({min(samples) / 1e6:.2f} to {max(samples) / 1e6:.2f})" if samples[1:] else ""
    return f"{median(samples) / 1e6:.2f} M zone-cycles/s{spread}"
