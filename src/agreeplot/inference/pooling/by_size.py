"""The default: the mean of the strata's estimates, less their bias, weighted by their sizes."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from agreeplot.arrays import Floats
from agreeplot.inference.limits import SIDES, logit_limits
from agreeplot.inference.options import Options
from agreeplot.inference.pooling.equality import equality_test
from agreeplot.inference.pooling.influence import Influence
from agreeplot.inference.pooling.pooled import Pooled
from agreeplot.inference.pooling.strata import Strata, debiased, smoothed
from agreeplot.inference.samples import Sample
from agreeplot.plugin import Measure

_MOST_MARGINS = 3
"""Taking off the bias can leave an estimate next to a bound, where the logit has no limit."""


def by_size(measure: Measure, samples: Sequence[Sample], n_strata: int, options: Options) -> Pooled:
    log, clustered = measure.log_scale, samples[0].clustered
    strata, smooth = (each(samples, n_strata, log=log) for each in (debiased, smoothed))
    plain = np.full(n_strata, np.nan)
    for sample in samples:
        plain[sample.stack.strata] = sample.estimator.statistic(log=log).of(sample.counts)
    least, greatest = np.log(np.fmax(measure.bounds, 0)) if log else measure.bounds
    bounds = min(least, np.nanmin(plain)), max(greatest, np.nanmax(plain))
    estimate = float(np.clip(strata.mean(strata.estimate), *bounds))

    errors = _with_lone_units(strata).of_mean(strata.shares, clustered=clustered)
    df = np.where(strata.df > 1e-9, strata.df, strata.n > 0).sum() - (not strata.df.any())
    if clustered:
        df = min(df, strata.influence.effective_clusters(strata.n) - 1)
    se, t = np.sqrt(errors.variance()) if df > 1e-9 else np.nan, stdtrit(df, options.quantile)
    if options.interval == "bootstrap":
        limits = estimate + errors.percentiles(options)
    elif options.interval == "auto":
        # One pseudo-item in all, of which each stratum has its share.
        w = strata.shares
        centre = estimate + strata.mean(w * (smooth.estimate - plain))
        extra = strata.mean(w**2 * np.fmax(smooth.variance - strata.variance, 0))
        limits = _adjusted_limits(bounds, estimate, centre, t * np.sqrt(se**2 + extra))
    else:
        limits = estimate + SIDES[:, 0] * t * se
    test = equality_test(smooth, clustered=clustered)
    doubtful = not samples[0].estimator.smooth and abs(strata.mean(plain) - estimate) > se / 2
    note = "the measure is not declared smooth, so some bias may remain" if doubtful else ""
    pooled = Pooled(np.flatnonzero(strata.n), estimate, se, limits, test, note)
    return pooled.exponentiated() if log else pooled


def _with_lone_units(strata: Strata) -> Influence:
    """A stratum of one unit cannot be jackknifed, so its distance from the rest is its error."""
    influence, stratum = strata.influence, strata.influence.stratum
    distance = (strata.estimate - strata.mean(strata.estimate)) / np.sqrt(1 - strata.shares)
    lone = (strata.df[stratum] <= 1e-9) & (strata.shares[stratum] < 1)
    value = distance[stratum] / np.sqrt(influence.total(1.0, len(strata.n)))[stratum]
    return influence._replace(value=np.where(lone, value, influence.value))


def _adjusted_limits(
    bounds: tuple[float, float], estimate: float, centre: float, margin: float
) -> Floats:
    limits = logit_limits(bounds, np.array([centre]), np.array([margin]))[:, 0]
    lower, upper = limits.clip(*(centre + _MOST_MARGINS * margin * SIDES[:, 0]))
    return np.array([np.minimum(lower, estimate), np.maximum(upper, estimate)])
