"""Exact solutions of ideal MHD for a gas with gamma = 5/3. The field's energy is B^2 / 2."""

import math
from collections.abc import Callable

import numpy as np

from tumult.resample import Array

GAMMA = 5 / 3
_ROOT_2, _ROOT_5 = math.sqrt(2), math.sqrt(5)

# In a gas of density 1 and pressure 0.6, with this field along and across the waves: each one's
# speed, and the eigenvector in (rho, three momenta, energy, two transverse fields) of the one that
# runs backwards (Gardiner and Stone 2008). The entropy wave is in a flow of 1.
WAVE_FIELD = (1, _ROOT_2, 0.5)
WAVES: dict[str, tuple[float, Array]] = {
    "fast": (2, np.array([6, -12, 4 * _ROOT_2, 2, 27, 8 * _ROOT_2, 4]) / (6 * _ROOT_5)),
    "Alfven": (1, np.array([0, 0, -1, 2 * _ROOT_2, 0, -1, 2 * _ROOT_2]) / 3),
    "slow": (0.5, np.array([12, -6, -8 * _ROOT_2, -4, 9, -4 * _ROOT_2, -2]) / (6 * _ROOT_5)),
    "entropy": (1, np.array([1, 1, 0, 0, 0.5, 0, 0])),
}

# Tube 2a of Ryu and Jones (1995), as Dai and Woodward (1994) solved it: the speeds of its seven
# waves, and the states (rho, three velocities, pressure, two transverse fields) between them.
TUBE_FIELD = 0.564189583548
TUBE_SPEEDS = np.array(
    [-0.95783981, 0.14372847, 0.25969106, 0.57538332, 0.90212398, 1.02745243, 2.26378754]
)
TUBE_STATES = np.array(
    [
        [1.08, 1.2, 0.01, 0.5, 0.95, 1.01554125, 0.56418958],
        [1.49033700, 0.60587833, 0.11235074, 0.55686152, 1.65576976, 1.43831584, 0.79906435],
        [1.49033700, 0.60587833, 0.22156708, 0.30124975, 1.65576976, 1.57164644, 0.48701513],
        [1.63429950, 0.57538332, 0.04760061, 0.24734175, 1.93167156, 1.41255894, 0.43771777],
        [1.47345316, 0.57538332, 0.04760061, 0.24734175, 1.93167156, 1.41255894, 0.43771777],
        [1.30895071, 0.53432016, -0.18410687, 0.17554122, 1.58436605, 1.61028072, 0.49898696],
        [1.30895071, 0.53432016, -0.09457165, -0.04728582, 1.58436605, 1.50784402, 0.75392201],
        [1, 0, 0, 0, 1, 1.12837917, 0.56418958],
    ]
)

# The magnetised Noh problem of Velikovich and others (2012): rho / r^2, the radial velocity and
# B / r in gauss at the start, for which the shock runs at this speed.
NOH_DENSITY, NOH_VELOCITY, NOH_GAUSS, NOH_SHOCK = 3.1831e-5, -3.24101e7, 6.35584e5, 1e7


def behind_shock(rho: float, inflow: float, p: float, field: float) -> Array:
    """Density, speed, pressure and field behind a standing shock, along which the field lies."""
    ram, magnetic = rho * inflow**2, field**2
    b = 2 * GAMMA * p + (GAMMA - 1) * ram + GAMMA * magnetic
    c = (GAMMA + 1) * ram
    ratio = 2 * c / (b + math.sqrt(b * b + 4 * (2 - GAMMA) * magnetic * c))
    pressure = p + ram * (1 - 1 / ratio) + magnetic * (1 - ratio**2) / 2
    return np.array([rho * ratio, inflow / ratio, pressure, field * ratio])


def _integrate(slope: Callable[[float, Array], Array], points: Array, first: Array) -> Array:
    states = [first]
    for x, step in zip(points, np.diff(points), strict=False):
        y = states[-1]
        a = slope(x, y)
        b = slope(x + step / 2, y + step / 2 * a)
        c = slope(x + step / 2, y + step / 2 * b)
        states.append(y + step / 6 * (a + 2 * b + 2 * c + slope(x + step, y + step * c)))
    return np.array(states)


def magnetised_noh_density(r: Array, time: float) -> Array:
    """The flow is self-similar in x = r / t, with rho / t^2, v, p / t^2 and B / t."""

    def slope(x: float, y: Array) -> Array:
        rho, v, p, field = y
        drift = v - x
        push = p * (2 + GAMMA * v / x) + field**2 * (1 - drift / x)
        dv = push / (rho * drift**2 - GAMMA * p - field**2)
        spreading = dv + v / x
        losses = (rho * (2 + spreading), -dv * drift, p * (2 + GAMMA * spreading), field * (1 + dv))
        return np.asarray(-np.array(losses) / drift)

    outside, inside = np.geomspace(1e7, 1, 2000) * NOH_SHOCK, np.geomspace(1, 0.05, 400) * NOH_SHOCK
    far = outside[0]
    start = [NOH_DENSITY * far**2, NOH_VELOCITY, 0, NOH_GAUSS * far / math.sqrt(4 * math.pi)]
    ahead = _integrate(slope, outside, np.array(start))
    rho, v, p, field = ahead[-1]
    shocked = behind_shock(rho, v - NOH_SHOCK, p, field) + np.array([0, NOH_SHOCK, 0, 0])
    behind = _integrate(slope, inside, shocked)
    x = r / time
    near_axis = np.minimum(x / inside[-1], 1) ** 2
    within = near_axis * np.interp(x, inside[::-1], behind[::-1, 0])
    return time**2 * np.where(x < NOH_SHOCK, within, np.interp(x, outside[::-1], ahead[::-1, 0]))
