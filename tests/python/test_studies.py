"""`tumult scan` and `tumult converge`."""

import csv
import math

import numpy as np
import pytest
from decks import block
from tolerance import approx

import tumult
from tumult import exact
from tumult.curve import Quantity
from tumult.studies import Convergence, cases

DECK = """
<riot>
problem = region_pgen
<parthenon/time>
tlim = 0.2
<parthenon/mesh>
nx1 = 128
x1min = 0
x1max = 1
ix1_bc = pressure
<drive/ix1>
pressure = 2
<parthenon/output1>
file_type = hdf5
dt = 0.04
variables = c.c.bulk.rho, c.c.bulk.pressure, c.c.bulk.velocity
<material0>
eos_type = IdealGas
Gamma = 1.4
Cv = 2.5
<region0>
mask_type = background
matid = 0
c_m_rho = 1
c_m_pressure = 1
"""
KEY = "drive/ix1/pressure"


def speed(pressure, rho=1):
    return np.sqrt((1.2 * np.array(pressure) + 0.2) / rho)


def test_a_scan_gathers_its_table_and_repeats_nothing(write, tmp_path, capsys):
    deck, folder = write("tube.rin", DECK), tmp_path / "scan"

    def scan(values, **more):
        measures = {"speed": "shock_speed", "end": lambda run: run.final.time}
        found = tumult.scan(deck, {KEY: values}, measures, directory=folder, **more)
        return found, capsys.readouterr().out.count("cycles in")

    result, made = scan([8, 2])
    assert made == 2 and result["speed"] == approx(speed([8, 2]), rel=0.01)
    with result.table_file.open() as file:
        rows = list(csv.DictReader(line for line in file if not line.startswith("#")))
    assert [float(row["speed (cm/s)"]) for row in rows] == list(result["speed"])
    assert [float(row["end"]) for row in rows] == [0.2, 0.2]
    (curve,) = result.curves("speed")
    assert list(curve.x) == [2, 8] and curve.x_is == ("pressure", "erg/cm^3")

    assert scan(np.array([2.0, 4.0, 8.0]))[1] == 1
    assert scan([2], overrides={"region0/c_m_rho": 4})[0]["speed"] == approx(speed(2, 4), rel=0.02)
    deck.write_text(DECK.replace("c_m_rho = 1", "c_m_rho = 2"))
    result, made = scan([2])
    assert made == 1 and result["speed"] == approx(speed(2, 2), rel=0.02)
    assert len(list((result.runs[0].directory / "earlier").iterdir())) == 2


def test_a_stopped_run_is_resumed_and_a_changed_file_is_noticed(write, tmp_path):
    table, folder = write("drive.txt", "0 2\n1 2\n"), tmp_path / "scan"
    deck = write("tube.rin", DECK.replace("pressure = 2", f"table = {table}"))
    checkpoints = {"parthenon/output2/file_type": "rst", "parthenon/output2/dn": 20}

    def scan():
        return tumult.scan(
            deck, {"region0/c_m_rho": [1]}, "shock_speed", directory=folder, overrides=checkpoints
        )

    whole = scan()
    run = whole.runs[0].directory
    for path in run.glob("*.final.*"):
        path.unlink()
    next(run.glob(".case-*")).write_text("")
    assert scan()["shock_speed"] == whole["shock_speed"]
    assert (run / "tumult.log").read_text().count("cycle=0 ") == 1
    table.write_text("0 8\n1 8\n")
    assert scan()["shock_speed"] == approx(speed(8), rel=0.01)


def test_the_command_combines_keys_and_outlives_a_failure(command, write, tmp_path):
    write("tube.rin", DECK)
    over = ("--over", KEY, "0.2Pa", "4", "--over", "region0/c_m_rho", "1", "-1", "4")
    done = command(
        "scan", "tube.rin", *over, "--measure", "shock_speed@0.16", "-o", "a.png", status=3
    )
    assert "2 of 6 runs failed" in done.stderr and "c_m_rho" in done.stderr
    table = np.genfromtxt(
        tmp_path / "scan/scan.csv",
        delimiter=",",
        skip_header=1,
        usecols=(0, 1, 2),
        invalid_raise=False,
    )
    p, rho, found = table[table[:, 1] > 0].T
    assert found == approx(speed(p, rho), rel=0.02) and list(p) == [2, 2, 4, 4]
    assert (tmp_path / "a.png").exists()


def test_the_table_names_the_cause_of_a_failure(write, tmp_path):
    foil = block("region1", mask_type="inside_rectangle", x1=0.02, matid=1)
    foil |= block("region1", c_m_rho=1, c_m_pressure=1)
    foil |= block("material1", eos_type="IdealGas", Gamma=1.4, Cv=2.5)
    values = {"drive/ix1/max_mass_error": [1e-6, 100], "region0/c_m_rho": [1, -1]}
    done = tumult.scan(write("tube.rin", DECK), values, directory=tmp_path, overrides=foil)
    thin, negative, none, _ = done["failure"]
    assert "cells thick" in thin and "c_m_rho" in negative and not none


@pytest.mark.parametrize(
    "words, message",
    [
        (("--over", "drive/ix2/pressure", "1", "2"), "has no effect"),
        (("--over", "drive/ix1/presure", "1", "2"), "pressure"),
        (("--over", KEY, "1km"), "cannot be converted"),
        (("--over", KEY, "2", "2.0"), "twice"),
        (("--over", KEY), "from 1 to"),
        (("--over", KEY, "1", "--measure", "sped"), "is no quantity"),
        (("--over", KEY, "1", "2", "--over", "region0/c_m_rho", "1", "--together"), "equally many"),
    ],
)
def test_a_bad_scan_makes_no_run(words, message, command, write, tmp_path):
    assert message in command("scan", write("tube.rin", DECK), *words, status=2).stderr
    assert not (tmp_path / "scan").exists()


def test_a_table_of_the_users_is_kept(command, write):
    mine = write("scan/scan.csv", "mine\n")
    command("scan", write("tube.rin", DECK), "--over", KEY, "3", status=2)
    assert mine.read_text() == "mine\n"


def test_runs_share_the_cores_or_take_a_gpu_each(monkeypatch):
    monkeypatch.setattr(cases.os, "sched_getaffinity", lambda _: range(8))
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    assert cases.environments(3, None, on_gpus=False) == [{"OMP_NUM_THREADS": "2"}] * 3
    assert cases.environments(20, None, on_gpus=False) == [{"OMP_NUM_THREADS": "1"}] * 8
    places = cases.environments(20, None, on_gpus=True)
    assert [place["CUDA_VISIBLE_DEVICES"] for place in places] == ["2", "5"]


@pytest.mark.parametrize("order", [0.5, 1, 2, 4])
def test_richardsons_extrapolation_is_exact_for_a_power_law(order):
    cells = np.array([10, 20, 40, 80])
    result = Convergence(Quantity("f"), cells, 3 - 50.0 * cells ** -float(order))
    assert (result.order, result.extrapolated) == approx((order, 3))
    assert result.uncertainty > abs(result.values[-1] - 3)


@pytest.mark.parametrize("values", [[1, 2, 1.5], [1, 2, 4], [1, math.nan, 2]])
def test_values_without_a_limit_have_no_order(values):
    result = Convergence(Quantity("f"), np.array([10, 20, 40]), np.array(values, float))
    assert (
        math.isnan(result.order) and math.isnan(result.extrapolated) and "no order" in str(result)
    )


def test_converge_finds_the_kinetic_energy_of_sods_tube(command, tmp_path):
    deck, quantity = tumult.example_path("sod"), "integral:kinetic_energy"
    keys = ["parthenon/mesh/nx1=200", "parthenon/output1/variables=c.c.bulk.kinetic_energy"]
    assert (
        "The order is"
        in command("converge", deck, *keys, "--measure", quantity, "-o", "a.png").stdout
    )
    result = tumult.converge(
        deck, quantity, meshes=4, directory=tmp_path / "converge", overrides=keys
    )
    x = (np.arange(1e6) + 0.5) / 1e6 - 0.5
    flow = exact.riemann(exact.Gas(1, 0, 1, 1.4), exact.Gas(0.125, 0, 0.1, 1.4), x, 0.2)
    energy = np.mean(flow.rho * flow.velocity**2) / 2
    error = abs(result.values[-1] - energy)
    assert list(result.cells) == [200, 400, 800, 1600] and result.order == approx(1, abs=0.2)
    assert abs(result.extrapolated - energy) < error / 3 and error < result.uncertainty

    short = command(
        "converge", deck, *keys, "parthenon/time/nlim=5", "--measure", quantity, status=2
    )
    assert "different times" in short.stderr


def test_a_changed_module_of_classes_is_noticed(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    deck = write("tube.rin", DECK)
    keys = {"region0/name": "Gas", "region0/file": "shapes", "region0/prefer_python_init": True}
    for rho in (1, 2):
        write("shapes.py", f"class Gas:\n    def c_m_rho(self, pos, out): out[:] = {rho}\n")
        found = tumult.scan(
            deck, {KEY: [2]}, "max:rho@0", directory=tmp_path / "scan", overrides=keys
        )
        assert found["max:rho@0"] == approx([rho])


SHAPES = """
import numpy as np
import factors

class Gas:
    def c_m_rho(self, pos, out): out[:] = factors.FACTOR * np.loadtxt("density.txt")
"""


def test_what_a_class_imports_or_reads_is_noticed(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    deck = write("tube.rin", DECK)
    write("shapes.py", SHAPES)
    keys = {"region0/name": "Gas", "region0/file": "shapes", "region0/prefer_python_init": True}
    for factor, density, runs in ((1, 1, 1), (1, 1, 1), (1, 3, 2), (1.5, 3, 3), (0.25, 3, 4)):
        write("factors.py", f"FACTOR = {factor}\n")
        write("density.txt", f"{density}\n")
        found = tumult.scan(
            deck, {KEY: [2]}, "max:rho@0", directory=tmp_path / "scan", overrides=keys
        )
        assert found["max:rho@0"] == approx([factor * density])
        assert (found.runs[0].directory / "tumult.log").read_text().count("cycle=0 ") == runs


def test_the_pulse_of_a_file_of_beams_counts_as_named(write):
    beams = write("beams/all.rin", "<first>\npulse_file = pulse.txt  # measured\n")
    pulse = write("beams/pulse.txt", "0 1\n")
    assert list(cases._named_files(f"<laser0>\nlaser_file = {beams}\n")) == [beams, pulse]
