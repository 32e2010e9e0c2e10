"""Confidence limits from an estimate and its standard error."""

import numpy as np
from scipy.special import expit, logit

from agreeplot.arrays import Floats
from agreeplot.plugin import Measure

SIDES = np.array([[-1.0], [1.0]])


def wald_limits(measure: Measure, estimate: Floats, margin: Floats) -> Floats:
    """Lower and upper limits a ``margin`` from the estimate, or from its logarithm."""
    reach: Floats = SIDES * margin
    return estimate * np.exp(reach / estimate) if measure.log_scale else estimate + reach


def bounded_limits(measure: Measure, estimate: Floats, margin: Floats) -> Floats:
    """Wald limits taken on the logarithm or logit that suits the measure."""
    if measure.log_scale:
        return wald_limits(measure, estimate, margin)
    return logit_limits(measure.bounds, estimate, margin)


def logit_limits(bounds: tuple[float, float], estimate: Floats, margin: Floats) -> Floats:
    """Wald limits taken on the logit of a range, where it is finite and holds the estimate."""
    least, greatest = bounds
    width = greatest - least
    share = (estimate - least) / width
    spread = margin / (width * share * (1 - share))
    limits = least + width * expit(logit(share) + SIDES * spread)
    return np.asarray(np.where((share > 0) & (share < 1), limits, estimate + SIDES * margin))


def within_bounds(measure: Measure, estimate: Floats, limits: Floats) -> Floats:
    """Limits cut at the bounds. Unusual weights can take kappa below -1; that bound then goes."""
    least, greatest = measure.bounds
    floor = np.where(estimate < least - 1e-9, -np.inf, least)
    ceiling = np.where(estimate > greatest + 1e-9, np.inf, greatest)
    return np.clip(limits, floor, ceiling)


def envelope(*spans: Floats) -> Floats:
    """The limits that hold all of several intervals."""
    lower, upper = np.stack(spans, axis=1)
    return np.array([lower.min(axis=0), upper.max(axis=0)])
