"""The linear theory of a shocked ripple has its known limits, and agrees with a Taylor series."""

import math
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tumult.exact import Gas, riemann
from tumult.exact_ripples import RippledContact, Shock

LIGHT, HEAVY = Gas(1, 0, 1, 1.4), Gas(5, 0, 1, 1.1)
CONTACT = RippledContact(LIGHT, HEAVY, 3.0, 2.0)


def sound_time(contact):
    """1 / (k c) in the shocked light gas."""
    return 1 / (contact.wavenumber * contact.shocks[0].behind.sound_speed)


def late_rate(contact):
    times = np.linspace(30, 70, 100) * sound_time(contact)
    return np.polyfit(times, contact.amplitude(times), 1)[0]


def taylor_series(contact, degree):
    """The amplitude's coefficients in t, from the wave equation for the pressure alone.

    In each gas, p is the sum of P[m, n] x^m t^n. The wave equation gives the columns m >= 2 from
    the first two, which hold the contact's pressure and acceleration. At each odd degree, the two
    shocks then give two linear equations for the contact's two new coefficients.
    """
    k, gases = contact.wavenumber, [shock.behind for shock in contact.shocks]
    tables, ripples = np.zeros((2, degree + 1, degree + 1)), list(contact.shock_ripples)
    amplitude = np.zeros(degree + 3)
    amplitude[0] = contact.compression

    def residuals(d, pressure, acceleration):
        errors, next_ripples = [], []
        for p, gas, shock, s, sign in zip(
            tables, gases, contact.shocks, ripples, (-1, 1), strict=True
        ):
            c, w, (dp, du) = gas.sound_speed, shock.speed - shock.kick, shock.slopes
            p[0, d], p[1, d - 1] = pressure, -sign * gas.rho * acceleration
            for m in range(2, d + 1):
                n = d - m
                p_tt = (n + 2) * (n + 1) * p[m - 2, n + 2]
                p[m, n] = (p_tt / c**2 + k**2 * p[m - 2, n]) / (m * (m - 1))
            m = np.arange(d + 1)
            terms = p[m, d - m] * w**m
            p_t, p_x = terms @ (d - m), terms @ m / w
            # Along the shock, du/dt + W du/dx is dU/dD times the shock's acceleration.
            u_x = -p_t / (gas.rho * c**2) - k**2 * shock.kick * s
            errors.append(-p_x / gas.rho + w * u_x - du * d * terms.sum() / dp)
            next_ripples.append(terms.sum() / (dp * (d + 1)))
        return np.array(errors), next_ripples

    for d in range(1, degree + 1, 2):
        size = max(map(abs, ripples))
        base, *others = (residuals(d, *q)[0] for q in ((0, 0), (size, 0), (0, size)))
        pressure, acceleration = size * np.linalg.solve((others - base).T, -base)
        ripples = residuals(d, pressure, acceleration)[1]
        amplitude[d + 1] = acceleration / (d * (d + 1))
    return amplitude


@pytest.mark.parametrize("pressure_jump", [1.5, 3, 100])
def test_collocation_agrees_with_the_taylor_series(pressure_jump):
    contact = replace(CONTACT, pressure_jump=pressure_jump)
    times = np.linspace(0, 8, 9) * sound_time(contact)
    series = np.polynomial.polynomial.polyval(times, taylor_series(contact, 41))
    assert series[-1] > 1.2 * series[0]
    assert_allclose(contact.amplitude(times), series, rtol=1e-6)


def test_a_weak_shock_tends_to_the_impulsive_model():
    contacts = [replace(CONTACT, pressure_jump=1 + strength) for strength in (0.3, 0.03, 0.003)]
    errors = [abs(late_rate(contact) / contact.impulsive_rate - 1) for contact in contacts]
    assert errors[0] > errors[1] > errors[2] and errors[2] < 2e-3


@pytest.mark.parametrize("pressure_jump", [1.1, 3, 100])
def test_identical_gases_only_compress_the_ripple(pressure_jump):
    contact = RippledContact(LIGHT, LIGHT, pressure_jump, 2.0)
    compression = LIGHT.rho / contact.incident.behind.rho
    assert_allclose(contact.amplitude([0, 1, 10 * sound_time(contact)]), compression, rtol=1e-10)


def test_the_amplitude_converges_with_the_points():
    time = 30 * sound_time(CONTACT)
    finest = CONTACT.amplitude(time, 48)
    errors = [abs(CONTACT.amplitude(time, points) / finest - 1) for points in (8, 16, None)]
    assert errors[0] > errors[1] > errors[2] and errors[2] < 1e-6


def test_the_shocks_are_those_of_the_riemann_problem():
    reflected, transmitted = CONTACT.shocks
    places = np.outer([-reflected.ahead.velocity - reflected.speed, transmitted.speed], [1, 1])
    flow = riemann(CONTACT.incident.behind, HEAVY, places + np.array([-1e-9, 1e-9]), 1)
    gases = reflected.ahead, reflected.behind, transmitted.behind, HEAVY
    assert_allclose(flow.rho.ravel(), [gas.rho for gas in gases])


def test_the_slopes_are_those_of_the_hugoniot():
    low, middle, high = (Shock(HEAVY, 3 + step) for step in (-1e-5, 0, 1e-5))
    changes = np.array([high.pressure - low.pressure, high.kick - low.kick])
    assert_allclose(middle.slopes, changes / (high.speed - low.speed), rtol=1e-7)


def test_times_may_come_in_any_order():
    assert_allclose(CONTACT.amplitude([2, 0, 1])[[1, 2, 0]], CONTACT.amplitude([0, 1, 2]))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"left": HEAVY, "right": LIGHT}, "rarefaction"),
        ({"right": replace(HEAVY, pressure=2)}, "one pressure"),
        ({"right": replace(HEAVY, velocity=1)}, "at rest"),
        ({"right": replace(HEAVY, p_inf=1)}, "ideal"),
        ({"pressure_jump": 1}, "exceed 1"),
        ({"wavenumber": 0}, "positive"),
    ],
)
def test_a_problem_outside_the_theory_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        replace(CONTACT, **changes)


@pytest.mark.parametrize("time", [-1, math.nan, math.inf])
def test_a_bad_time_is_refused(time):
    with pytest.raises(ValueError, match="times"):
        CONTACT.amplitude(time)
