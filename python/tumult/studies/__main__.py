"""One run of a study, in a process of its own. `cases.py` starts it."""

import json
import sys
from pathlib import Path

from tumult import _core
from tumult.runner import run
from tumult.studies import files_read
from tumult.text import legible


def main() -> int:
    request = json.load(sys.stdin)
    report = request.pop("report", "")
    if report:
        files_read.record(Path(request["directory"]), Path(request["deck"]))
    try:
        summary = run(**request, communicator="self")
    except (_core.InputError, _core.RunError, RuntimeError, OSError) as error:
        print(legible(f"error: {error}" if report else str(error)), file=sys.stderr)
        return 2 if isinstance(error, _core.InputError) else 3
    if not report:
        print(json.dumps(_core.build_info()))
    elif summary.stop_reason.startswith("reached"):
        facts = {"cycles": summary.cycles, "time": summary.time, "seconds": summary.wall_seconds}
        Path(report).write_text(json.dumps(facts))
    else:
        print(f"it stopped early: {summary.stop_reason.partition(';')[0]}", file=sys.stderr)
        return 3
    return 0


sys.exit(main())
