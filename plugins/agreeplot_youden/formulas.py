"""One analyte's centre, spread, error components and verdicts."""

from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agreeplot.plugin import AgreeplotError, Floats
from agreeplot_youden import robust

Mask = NDArray[np.bool_]

FEWEST_LABS = 4
VERDICTS = ("satisfactory", "warning", "action")
COLUMNS = [
    *("center_x", "center_y", "radius", "systematic", "random", "outside", "far_out"),
    *("z_x", "z_y", "z_random", "verdict", "note"),
]

_MISSING = "a result is missing"


def read_coverage(coverage: Any) -> list[float]:
    """The circles' coverages, smallest first."""
    return read_numbers("coverage", coverage, below=1, example="0.95 or [0.9, 0.99]")


def read_numbers(name: str, value: Any, *, below: float, example: str) -> list[float]:
    """None, one positive number or several, as a sorted list."""
    numbers = [] if value is None else list(value) if np.iterable(value) else [value]
    if not all(isinstance(number, Real) and 0 < float(number) < below for number in numbers):
        raise AgreeplotError(f"{name}={value!r} must lie between 0 and {below:g}, as in {example}.")
    return sorted(set(map(float, numbers)))


def radius(sigma: float, coverage: float) -> float:
    """Of the circle that holds this share of a round normal distribution.

    >>> round(radius(1, 0.95), 3)
    2.448
    """
    return float(sigma * np.sqrt(-2 * np.log1p(-coverage)))


class Reference(NamedTuple):
    """What a round's errors are measured against. Each is a pair, for x and y."""

    center: Floats
    sd: Floats
    unit: Floats
    """In which distances are measured."""
    along: Floats
    """The reference line's direction, in those units."""


def assess(
    results: Floats, *, similar: bool, coverage: list[float], exclude_outliers: bool
) -> pd.DataFrame:
    """A row for each laboratory's pair of results.

    Besides ``COLUMNS``, it has what the plot needs: each sample's ``sd_x`` and ``sd_y``; ``unit_x``
    and ``unit_y``, in which distances are measured; ``sigma``; and the reference line's ``slope``.
    """
    for name, value in (("similar", similar), ("exclude_outliers", exclude_outliers)):
        if value not in (True, False):
            raise AgreeplotError(f"{name}={value!r} must be True or False.")
    complete = np.isfinite(results.sum(axis=1))
    resolutions = np.array([robust.resolution(sample) for sample in results[complete].T])
    if similar:
        resolutions[:] = resolutions.min()
    far_out, central, cautions = _screen(results, complete, resolutions)
    kept = central if exclude_outliers or not central.any() else complete

    center, sd, unit, along = _reference(results[central], results[kept], similar=similar)
    offsets = (results - center) / unit
    systematic, random = offsets @ along, offsets @ [-along[1], along[0]]

    components = np.column_stack([results, random])
    sigma, z = np.nan, np.full(components.shape, np.nan)
    if central.any():
        noises = robust.ROUNDING * np.append(np.abs(center), np.abs(center / unit).max())
        floors = np.append(resolutions, np.max(resolutions / unit)) / 2
        fits = [
            robust.algorithm_a(values[complete], least=least, noise=noise)
            for values, least, noise in zip(components.T, floors, noises, strict=True)
        ]
        z = (components - [fit.mean for fit in fits]) / [fit.spread for fit in fits]
        sigma = robust.sd(random[kept], noise=noises[2])
        if np.isnan(sigma):
            cautions.append("there is no spread across the line, so no circle")
        cautions += dict.fromkeys(fit.caution for fit in fits if fit.caution)
    reach = radius(sigma, coverage[-1]) if coverage else np.nan
    return pd.DataFrame(
        {
            **dict(zip(("center_x", "center_y"), center, strict=True)),
            "radius": reach,
            "systematic": systematic,
            "random": random,
            "outside": np.hypot(systematic, random) > reach,
            "far_out": far_out,
            **dict(zip(("z_x", "z_y", "z_random"), z.T, strict=True)),
            "verdict": np.where(complete, _verdicts(z), np.array(None)),
            "note": np.where(complete, "; ".join(cautions), "; ".join([_MISSING, *cautions])),
            **dict(zip(("sd_x", "sd_y", "unit_x", "unit_y"), (*sd, *unit), strict=True)),
            "sigma": sigma,
            "slope": along[1] * unit[1] / (along[0] * unit[0]),
        }
    )


def _screen(results: Floats, complete: Mask, resolutions: Floats) -> tuple[Mask, Mask, list[str]]:
    """The laboratories that are far out, those that set the centre, and any caution."""
    far_out = np.zeros(len(results), bool)
    if complete.sum() < FEWEST_LABS:
        return far_out, far_out, [f"fewer than {FEWEST_LABS} laboratories have usable results"]
    far_out[complete] = robust.is_far_out(results[complete], resolutions)
    if np.sum(complete & ~far_out) < FEWEST_LABS - 1:
        return far_out, complete, ["too few are left without the far-out, so all are used"]
    return far_out, complete & ~far_out, []


def _reference(central: Floats, kept: Floats, *, similar: bool) -> Reference:
    """From the results that set the centre, and those that set the spread."""
    center, sd = np.full((2, 2), np.nan)
    if len(central):
        center = np.median(central, axis=0)
        sd[:] = [robust.sd(kept[:, i], noise=robust.ROUNDING * abs(center[i])) for i in (0, 1)]
    unit = np.ones(2) if similar else sd
    direction = np.ones(2) if similar or np.any(center <= 0) else center / unit
    return Reference(center, sd, unit, direction / np.hypot(*direction))


def _verdicts(z: Floats) -> Any:
    """By the largest score. An undefined one could be larger still, and so leaves only action."""
    # Rounded, so that a score which is exactly on a limit does not turn on floating-point noise.
    worst = np.fmax.reduce(np.abs(z), axis=1).round(9)
    grade = np.select([worst >= 3, np.isnan(z).any(axis=1), worst > 2], [2, 3, 1], 0)
    return np.array([*VERDICTS, None])[grade]
