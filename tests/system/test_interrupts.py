"""A signal is heeded inside a step that would go on for long."""

import signal
import subprocess
import sys

import pytest
from solver import ENVIRONMENT, EXAMPLES, GENERAL_FLOWS, differences, ledger, run, start

LIGHT = (
    EXAMPLES / "sod.rin",
    "parthenon/meshblock/nx1=250",
    "physics/radiation_transport=true",
    "radiation_transport/do_explicit=true",
    "parthenon/output9/file_type=rst",
    "parthenon/time/ncycle_out=1",
)
FINAL = "sod.out9.final.rhdf"


def test_a_step_of_millions_of_substeps_is_refused_with_advice(tmp_path):
    message = run(tmp_path, *LIGHT, "parthenon/time/dt_user=1e-7", status=3).stderr
    assert "substeps" in message and "do_jacobi" in message and "halved" not in message
    advised = message.partition("dt_user = ")[2].split()[0]
    run(tmp_path, *LIGHT, f"parthenon/time/dt_user={advised}", "parthenon/time/nlim=1", "--resume")


def stop(process):
    """The step under way would take minutes. The time limit only turns that into a failure."""
    process.send_signal(signal.SIGUSR1)
    try:
        log = process.communicate(timeout=60)[0]
    finally:
        process.kill()
    assert process.returncode == 0 and "received SIGUSR1" in log


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_step_of_many_substeps_is_dropped_without_a_trace(ranks, tmp_path):
    short, long = "parthenon/time/dt_force=1e-13", "parthenon/time/dt_force=1e-8"
    for name, end in (("unbroken", 4), ("stopped", 2)):
        run(tmp_path / name, *LIGHT, short, f"parthenon/time/nlim={end}")
    folder = tmp_path / "stopped"
    before = ledger(folder / FINAL)["clock/time"]
    stop(start(folder, *LIGHT, long, "parthenon/time/nlim=3", "--resume", ranks=ranks))
    assert ledger(folder / FINAL)["clock/time"] == before
    run(folder, *LIGHT, short, "parthenon/time/nlim=4", "--resume")
    assert differences(folder / FINAL, tmp_path / "unbroken" / FINAL) == []


def test_an_implicit_step_is_dropped_without_a_trace(tmp_path):
    deck = GENERAL_FLOWS["implicit_transport_in_rz"]
    sweeps = "radiation_transport/jacobi/niter_min"
    run(tmp_path / "unbroken", *deck)
    folder = tmp_path / "stopped"
    run(folder, *deck, "parthenon/time/nlim=3")
    stop(start(folder, *deck, f"{sweeps}=1000000", "parthenon/time/ncycle_out=1", "--resume"))
    run(folder, *deck, f"{sweeps}=0", "--resume")
    final = "plasma_box.out9.final.rhdf"
    assert differences(folder / final, tmp_path / "unbroken" / final) == []


SLOW_SET_UP = """
import os, signal, time, riot
riot.input("riot", problem="region_pgen")
riot.input("parthenon/mesh", nx1=64000, x1min=0, x1max=1)
riot.input("parthenon/meshblock", nx1=8)
riot.input("parthenon/time", nlim=1)
riot.input("material0", material="air")
riot.input("region0", name="slow", mask_type="python", matid=0, c_m_rho=1, c_m_pressure=1e6)
class slow:
    def mask(self, pos):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.1)
        return pos[:, 0] > -1
"""


def test_a_long_set_up_is_given_up(tmp_path):
    (tmp_path / "deck.py").write_text(SLOW_SET_UP)
    words = [sys.executable, "-m", "tumult", "run", "deck.py", "-d", "out"]
    log = subprocess.check_output(words, cwd=tmp_path, env=ENVIRONMENT, text=True, timeout=120)
    assert "interrupted during the set-up" in log and not (tmp_path / "out").exists()
