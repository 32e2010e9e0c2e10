"""The default: the mean of the strata's estimates, less their bias, weighted by their sizes."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from agreeplot.arrays import Bools, Floats
from agreeplot.inference.limits import SIDES, logit_limits
from agreeplot.inference.options import Options
from agreeplot.inference.pooling.equality import equality_test
from agreeplot.inference.pooling.influence import Errors
from agreeplot.inference.pooling.pooled import Pooled
from agreeplot.inference.pooling.strata import Strata, by_clusters, debiased, with_pseudo_item
from agreeplot.inference.samples import Sample
from agreeplot.plugin import Measure

_MOST_MARGINS = 3
"""Taking off the bias can leave an estimate next to a bound, where the logit has no limit."""


def by_size(measure: Measure, samples: Sequence[Sample], n_strata: int, options: Options) -> Pooled:
    log, clustered = measure.log_scale, samples[0].clustered
    plain = np.full(n_strata, np.nan)
    for sample in samples:
        plain[sample.stack.strata] = sample.estimator.statistic(log=log).of(sample.counts)
    by_items, padded = (each(samples, n_strata, log=log) for each in (debiased, with_pseudo_item))
    strata = by_clusters(samples, by_items, log=log) if clustered else by_items
    least, greatest = np.log(np.fmax(measure.bounds, 0)) if log else measure.bounds
    bounds = min(least, np.nanmin(plain)), max(greatest, np.nanmax(plain))
    estimate = float(np.clip(strata.mean(strata.estimate), *bounds))

    errors, df = _errors(strata, clustered=clustered)
    se, t = np.sqrt(errors.variance()) if df > 1e-9 else np.nan, stdtrit(df, options.quantile)
    if options.interval == "bootstrap":
        limits = estimate + errors.percentiles(options)
    elif options.interval == "auto":
        # One pseudo-item in all, of which each stratum has its share.
        w = strata.shares
        centre = estimate + strata.mean(w * (padded.estimate - plain))
        extra = strata.mean(w**2 * np.fmax(padded.variance - strata.variance, 0))
        # With clusters, never narrower than for independent items.
        variance = np.maximum(se**2, by_items.mean(w * by_items.variance))
        limits = _adjusted_limits(bounds, estimate, centre, t * np.sqrt(variance + extra))
    else:
        limits = estimate + SIDES[:, 0] * t * se
    doubtful = not samples[0].estimator.smooth and abs(strata.mean(plain) - estimate) > se / 2
    note = "the measure is not declared smooth, so some bias may remain" if doubtful else ""
    test = equality_test(padded, clustered=clustered)
    pooled = Pooled(np.flatnonzero(strata.n), estimate, se, limits, test, note)
    return pooled.exponentiated() if log else pooled


def _errors(strata: Strata, *, clustered: bool) -> tuple[Errors, float]:
    """The terms of the mean's error, and their degrees of freedom.

    A stratum of one cluster or two items is too small to jackknife, so its distance from the mean
    stands for its error. It has one degree of freedom, and such strata alone lose one to that mean.
    """
    lone: Bools = (strata.n > 0) & (strata.df <= (1e-9 if clustered else 1))
    influence, stratum = strata.influence, strata.influence.stratum
    distance = (strata.estimate - strata.mean(strata.estimate)) / np.sqrt(1 - strata.shares)
    each = (distance / np.sqrt(influence.total(1.0, len(lone))))[stratum]
    influence = influence._replace(value=np.where(lone[stratum], each, influence.value))
    df = np.where(lone, 1, strata.df).sum() - np.all(lone[strata.n > 0])
    if clustered:
        df = min(df, influence.effective_clusters(strata.n) - 1)
    return influence.of_mean(strata.shares, clustered=clustered), df


def _adjusted_limits(
    bounds: tuple[float, float], estimate: float, centre: float, margin: float
) -> Floats:
    limits = logit_limits(bounds, np.array([centre]), np.array([margin]))[:, 0]
    lower, upper = limits.clip(*(centre + _MOST_MARGINS * margin * SIDES[:, 0]))
    return np.array([np.minimum(lower, estimate), np.maximum(upper, estimate)])
