"""Chooses between a wheel's two solvers, as cmake/Wheel.cmake describes."""

import os

_PORTABLE = os.path.join(os.path.dirname(__file__), "portable")


def solver_folders() -> list[str]:
    """Where to look for the solver before the package's own folder."""
    if not os.path.isdir(_PORTABLE):
        return []
    import ctypes

    probe = ctypes.CDLL(os.path.join(_PORTABLE, "libprocessor_level.so"))
    return [] if probe.runs_tuned_solver() else [_PORTABLE]
