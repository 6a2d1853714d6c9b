"""Random decks conserve, keep a uniform state, resume exactly, and do not depend on their scale.

A failure gives its seed and the command that runs its deck. The id `seed_17` picks one seed.
"""

import math
from functools import cached_property

import numpy as np
import pytest
from decks import block
from random_decks import SPEED, RandomDeck
from scaled_decks import MICRONS, PARSECS, Scaled, write_deck

import tumult

QUICK_SEEDS, ALL_SEEDS = 12, 500

# A dozen steps of up to five stages each round a cell some hundreds of times, at 1e-16 each.
ROUNDING = 1e-12

# An implicit step stops at a residual of 1e-12 of the norm of all cells' energies. One cell's
# radiation is as little as a thousandth of that norm.
SOLVER_RESIDUAL = 1e-9

# In each stage, a cell may hand 1e-12 of its mass from one material to another.
TRACES = 1e-10

# Powers of two scale arithmetic exactly, but not logarithms and roots, and limiters amplify that
# rounding. The bound leaves room for that, and is a thousandth of the closure's tolerance, so that
# an iteration dropped on account of an absolute constant shows. The loose early passes of
# radiation's solver amplify it further.
TWIN_TOLERANCE, RADIATING_TWIN_TOLERANCE = 1e-9, 1e-8


def outputs(deck):
    names = ["rho", "momentum", "velocity", "total_material_energy", "pressure", "temperature"]
    names += ["electron_temperature"] * deck.ionized
    fields = [f"c.c.bulk.{name}" for name in names] + ["c.c.mat.rho", "c.c.mat.volume_fraction"]
    fields += {"diffusion": ["rmg.Egroup"], "transport": ["c.c.rad.moments"], None: []}[
        deck.radiation
    ]
    keys = {"file_type": "hdf5", "variables": fields + deck.labels, "write_xdmf": False}
    if "physics/tracers" in deck.keys:
        keys |= {"swarms": "dust", "swarm_variables": "particle.sample.c.c.bulk.pressure"}
    return block("parthenon/output1", **keys) | {"diagnostics/packages": ["masses", "energies"]}


class Run:
    """A run of a text deck that stays on disk, in a folder of the same name."""

    def __init__(self, path, deck, keys, scale, restart_file=""):
        self.deck, self.scale, self.folder = deck, scale, path
        file = write_deck(keys | outputs(deck), scale, path.with_suffix(".rin"))
        print(f"tumult run {file} -d {path}", f"-r {restart_file}" if restart_file else "")
        self.summary = tumult.run(file, directory=path, restart_file=restart_file, quiet=True)
        assert self.summary.cycles > 0 and self.last.cycle == deck.steps, f"{path.name} stopped"

    @cached_property
    def snapshots(self):
        return tumult.Results(self.folder).snapshots

    @property
    def first(self):
        return self.snapshots[0]

    @property
    def last(self):
        return self.snapshots[-1]

    @cached_property
    def state(self):
        """The last time, fields and tracers, brought back to the original scale."""
        length, density = self.scale.factor(length=1), self.scale.factor(density=1)
        state = {"time": np.array(self.last.time / length)}
        for name in self.last.fields:
            # A scalar without a material starts at 1 whatever the density.
            unscaled = name.endswith(("velocity", "temperature")) or "volume_fraction" in name
            unscaled |= name in self.deck.labels
            state[name] = self.last[name] / (1 if unscaled else density)
        for swarm in self.last.swarms:
            for name, values in self.last.swarm(swarm).items():
                used = name in [f"swarm.{x}" for x in "xyz"[: self.deck.dimensions]]
                state[name] = values / (density if "pressure" in name else length if used else 1)
        return state


def require_close(errors, tolerance):
    """Each error is relative, and NaN fails."""
    beyond = [f"{name} by {error:.1e}" for name, error in errors.items() if not error <= tolerance]
    assert not beyond, "off: " + ", ".join(beyond)


def difference(name, found, expected):
    """The largest, over the field's own size; for a flow, that of sound."""
    size = np.abs(expected).max(initial=0)
    if name.endswith(("velocity", "momentum")):
        size = max(size, SPEED)
    if "volume_fraction" in name:
        size = 1
    return np.abs(found - expected).max(initial=0) / (size or 1)


def angular_momentum(snapshot):
    return math.fsum((snapshot.centres[0] * snapshot["momentum_2"] * snapshot.volumes).flat)


def check_conservation(run):
    deck, start, end = run.deck, run.summary.initial, run.summary.final
    mass = start["mass"]

    def change(label):
        return end[label] - start[label]

    errors = {"mass": change("mass") / mass}
    for number in range(len(deck.models)):
        lost = end.get(f"material_traces_{number}", 0)
        errors[f"mass {number}"] = (change(f"material_mass_sums_{number}") + lost) / mass
    if deck.gravity_axis is None:
        energy = "total_energy" if deck.radiation else "total_material_energy"
        given = end["floor_energy"] + end.get("source_energy", 0)
        errors["energy"] = (change(energy) - given) / start[energy]
    # The history does not have the momentum that radiation holds.
    for axis in filter(deck.has_no_wall, range(3)):
        if axis != deck.gravity_axis and not deck.radiation_pushes:
            errors[f"momentum {axis}"] = change(f"momentum_{axis}") / (mass * SPEED)
    scalars = [label for label in start if label.startswith("scalar_")]
    assert len(scalars) == len(deck.labels)
    # A material's scalar goes with its traces, of which the history has only the net amounts.
    handed = sum(abs(end[label]) for label in end if label.startswith("material_traces_"))
    for label in scalars:
        tied = label.removeprefix("scalar_") not in deck.labels
        allowed = handed + TRACES * mass if tied and handed else 0
        errors[label] = max(abs(change(label)) - allowed, 0) / max(start[label], mass)
    if deck.coordinates != "cartesian":
        spin = angular_momentum(run.last) - angular_momentum(run.first)
        errors["angular momentum"] = spin / (mass * SPEED * run.first.domain[0, 1])
    require_close({name: abs(error) for name, error in errors.items()}, ROUNDING)


def check_uniform(run):
    errors = {}
    for name in run.last.fields:
        first_cell = run.first[name][:1, ..., :1, :1, :1]
        errors[name] = difference(name, run.last[name], first_cell)
    require_close(errors, SOLVER_RESIDUAL if run.deck.radiation else ROUNDING)


def check_same_state(run, other, tolerance):
    """Both have taken the deck's number of steps, so the same time means steps of one length."""
    assert np.array_equal(other.last.levels, run.last.levels), "other blocks"
    assert np.array_equal(other.last.locations, run.last.locations), "other blocks"
    assert other.state.keys() == run.state.keys(), "other fields"
    errors = {name: difference(name, other.state[name], run.state[name]) for name in run.state}
    require_close(errors, tolerance)


def check_restart(run, resumed):
    check_same_state(run, resumed, tolerance=0)
    assert resumed.summary.final == run.summary.final, "other totals or counters"


class Trial:
    """The runs of one seed, each made when a check first needs it."""

    def __init__(self, seed, folder):
        self.deck, self.folder = RandomDeck(seed), folder

    def run(self, name, keys, scale=None, restart_file=""):
        return Run(self.folder / name, self.deck, keys, scale or self.deck.scale, restart_file)

    @property
    def checkpoints(self):
        return block(
            "parthenon/output2", file_type="rst", dn=self.deck.steps // 2, write_xdmf=False
        )

    @cached_property
    def original(self):
        return self.run("original", self.deck.keys | self.checkpoints)

    def conservation(self):
        check_conservation(self.original)

    def uniform(self, changes=None):
        check_uniform(self.run("uniform", self.deck.uniform_keys | (changes or {})))

    def restart(self, changes=None):
        [half_way] = self.original.folder.glob("*.00001.rhdf")
        keys = self.deck.keys | self.checkpoints | (changes or {})
        check_restart(self.original, self.run("resumed", keys, restart_file=half_way))

    def twin(self, scale, changes=None):
        twin = self.run(scale.name, self.deck.keys | (changes or {}), scale)
        tolerance = RADIATING_TWIN_TOLERANCE if self.deck.radiation else TWIN_TOLERANCE
        check_same_state(self.original, twin, tolerance)

    def faults(self):
        checks = {"conservation": self.conservation, "uniform": self.uniform}
        checks["restart"] = self.restart
        if self.deck.scalable:
            checks |= {s.name: lambda s=s: self.twin(s) for s in (MICRONS, PARSECS)}
        faults = {}
        for name, check in checks.items():
            try:
                check()
            except AssertionError as error:
                faults[name] = str(error).partition("\n")[0]
            except (tumult.InputError, tumult.RunError) as error:
                faults[name] = str(error)
        return faults


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(
            seed, id=f"seed_{seed}", marks=[pytest.mark.exhaustive] * (seed >= QUICK_SEEDS)
        )
        for seed in range(ALL_SEEDS)
    ],
)
def test_a_random_deck(seed, tmp_path):
    if faults := Trial(seed, tmp_path).faults():
        print((tmp_path / "original.rin").read_text())
        lines = [f"{name}: {fault}" for name, fault in faults.items()]
        pytest.fail(
            "\n".join([f"Seed {seed}, with its decks in {tmp_path}", *lines]), pytrace=False
        )


@pytest.fixture
def plain_trial(tmp_path):
    """The first seed with ideal gases on a line between walls, and no package."""
    for seed in range(ALL_SEEDS):
        trial = Trial(seed, tmp_path)
        deck = trial.deck
        line = deck.coordinates == "cartesian" and deck.periodic == [False]
        packages = deck.radiation or deck.ionized or deck.gravity_axis is not None
        if line and not packages and set(deck.models) == {"IdealGas"}:
            return trial
    pytest.fail("no seed is that plain")


def faint_gravity(part):
    """An acceleration that changes the flow by about this part in a crossing of the box."""
    pull = Scaled(part * SPEED**2, length=-1)
    return {"physics/gravity": True} | block("gravity", gravity_dim=0, gravity_g=pull)


def test_a_little_work_is_not_conserved(plain_trial):
    plain_trial.conservation()
    with pytest.raises(AssertionError, match="energy by"):
        check_conservation(plain_trial.run("pulled", plain_trial.deck.keys | faint_gravity(1e-9)))


def test_a_faint_force_is_not_uniform(plain_trial):
    with pytest.raises(AssertionError, match="velocity by"):
        plain_trial.uniform(faint_gravity(1e-9))


def test_a_faint_force_is_not_the_same_restart(plain_trial):
    with pytest.raises(AssertionError, match="velocity by"):
        plain_trial.restart(faint_gravity(1e-13))


@pytest.mark.parametrize("scale", [MICRONS, PARSECS], ids=lambda scale: scale.name)
def test_a_faint_force_is_not_a_twin(plain_trial, scale):
    with pytest.raises(AssertionError, match=r"velocity by .*e-0[6-9]"):
        plain_trial.twin(scale, faint_gravity(1e-6))
