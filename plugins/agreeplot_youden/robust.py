"""Estimates of a round's centre and spread that a few gross errors do not move."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agreeplot.plugin import Floats

ROUNDING = 1e-12
"""Differences below this share of the numbers' size are floating-point noise."""

_MOST_ITERATIONS = 1000
_BREAKDOWN = 5
"""Algorithm A has been overwhelmed if it ends this many times above its starting spread."""


class Robust(NamedTuple):
    mean: float
    spread: float
    caution: str = ""


def algorithm_a(values: Floats, *, least: float = 0, noise: float = 0) -> Robust:
    """The robust mean and standard deviation of ISO 13528, the latter no less than ``least``.

    Values within ``noise`` of each other are ties.

    >>> round_of_six = [9.8, 9.9, 10, 10, 10.1, 10.2]
    >>> np.allclose(*(algorithm_a(np.array([*round_of_six, gross]))[:2] for gross in (20, 2000)))
    True
    """
    values = np.sort(values)  # So that the rows' order cannot change a rounding.
    median = float(np.median(values))
    if not np.ptp(values) > noise:
        return Robust(median, np.nan, "the results have no spread")
    start = max(1.483 * float(np.median(np.abs(values - median))), least)
    mean, spread = median, start if start > noise else float(values.std(ddof=1))
    for _ in range(_MOST_ITERATIONS):
        pulled_in, last = values.clip(mean - 1.5 * spread, mean + 1.5 * spread), (mean, spread)
        mean, spread = float(pulled_in.mean()), max(1.134 * float(pulled_in.std(ddof=1)), least)
        if start > noise and spread > _BREAKDOWN * start:
            return Robust(
                median, start, "many results are gross errors, so z uses the median and MAD"
            )
        if spread <= noise:
            break
        if max(abs(mean - last[0]), abs(spread - last[1])) <= 1e-11 * spread:
            coarse = "results are coarsely rounded, so z takes half a last digit as the spread"
            return Robust(mean, spread, coarse if spread == least else "")
    if start > noise:
        return Robust(mean, spread)
    return Robust(median, np.nan, "most results are tied, so they have no robust spread")


def resolution(values: Floats) -> float:
    """The last decimal place that the values were reported to, or 0 if they were not rounded.

    >>> resolution(np.array([4.0, 4.1, 3.9]))
    0.1
    """
    noise = 10 * np.finfo(float).eps * np.abs(values)
    for decimals in range(13):
        if np.all(np.abs(values.round(decimals) - values) <= noise):
            return float(10.0**-decimals)
    return 0


def is_far_out(results: Floats, resolutions: Floats) -> NDArray[np.bool_]:
    """Whether a row has a result beyond 3 interquartile ranges from its column's quartiles."""
    lower, upper = np.quantile(results, [0.25, 0.75], axis=0)
    # Tied quartiles would put everything else far out, however near.
    reach = 3 * np.maximum(upper - lower, resolutions)
    # A result exactly on a fence is inside it, whichever way the arithmetic rounds.
    reach += ROUNDING * np.maximum(np.abs(lower), np.abs(upper))
    return np.asarray(np.any((results < lower - reach) | (results > upper + reach), axis=1))


def sd(values: Floats, *, noise: float) -> float:
    """The standard deviation, or NaN if it is only noise."""
    spread = float(np.sort(values).std(ddof=1))
    return spread if spread > noise else np.nan
