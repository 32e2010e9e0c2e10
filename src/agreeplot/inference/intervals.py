"""The standard error and interval for each stratum of a sample."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from agreeplot.arrays import Floats
from agreeplot.inference import resampling
from agreeplot.inference.jackknife import omit_clusters
from agreeplot.inference.limits import bounded_limits, envelope, wald_limits
from agreeplot.inference.options import Options
from agreeplot.inference.samples import Sample
from agreeplot.plugin import Measure


class Uncertainty(NamedTuple):
    se: Floats
    limits: Floats
    """A row of lower limits and a row of upper ones."""
    method: str
    undefined: Floats | float = 0.0
    """The share of each stratum's resamples that had no estimate."""


def for_items(measure: Measure, sample: Sample, estimate: Floats, options: Options) -> Uncertainty:
    """The uncertainty of estimates from independent items."""
    estimator = sample.estimator
    if options.interval == "bootstrap" or not estimator.smooth:
        resampled = resampling.bootstrap(estimator, sample.counts, options)
    se = estimator.standard_error(sample.counts) if estimator.smooth else resampled.se
    match options.interval:
        case "auto" if _is_adjusted(measure, sample):
            method = "adjusted logit" if estimator.smooth else "bayesian bootstrap"
            return Uncertainty(se, _adjusted_limits(measure, sample, estimate, options), method)
        case "auto" | "wald":
            margin = ndtri(options.quantile) * se
            return Uncertainty(se, wald_limits(measure, estimate, margin), "wald")
        case "bootstrap":
            return Uncertainty(se, resampled.limits, "bootstrap", resampled.undefined)
        case None:
            return _no_interval(se)


def for_clusters(
    measure: Measure, sample: Sample, estimate: Floats, options: Options
) -> Uncertainty:
    """The uncertainty of estimates whose sampling unit is the cluster."""
    omitted = omit_clusters(sample.estimator.statistic(), sample.counts, sample.clusters)
    se = np.sqrt(omitted.variance())
    margin = np.asarray(se * stdtrit(omitted.degrees_of_freedom(), options.quantile), float)
    match options.interval:
        case "auto":
            # Never narrower than for independent items: flawless clusters have no spread.
            by_item = (
                _adjusted_limits(measure, sample, estimate, options)
                if _is_adjusted(measure, sample)
                else for_items(measure, sample, estimate, options).limits
            )
            limits = envelope(bounded_limits(measure, estimate, margin), by_item)
            return Uncertainty(se, limits, "cluster jackknife")
        case "wald":
            return Uncertainty(se, wald_limits(measure, estimate, margin), "cluster wald")
        case "bootstrap":
            resampled = resampling.cluster_bootstrap(
                sample.estimator, sample.counts, sample.clusters, options
            )
            return Uncertainty(se, resampled.limits, "cluster bootstrap", resampled.undefined)
        case None:
            return _no_interval(se)


def _is_adjusted(measure: Measure, sample: Sample) -> bool:
    """Whether the default adds pseudo-items. A logarithm already does what they would."""
    return not (sample.estimator.smooth and measure.log_scale)


def _adjusted_limits(
    measure: Measure, sample: Sample, estimate: Floats, options: Options
) -> Floats:
    """The span of the estimate and of the intervals on each smoothed version of the counts."""
    own = sample.estimator.own_limits(sample.counts, options.confidence_level)
    limits = envelope(np.array([estimate, estimate]), *own)
    for amounts in sample.estimator.pseudo_items:
        for rows, estimator, counts in sample.estimator.smoothed(sample.counts, amounts):
            if sample.estimator.smooth:
                margin = ndtri(options.quantile) * estimator.standard_error(counts)
                span = bounded_limits(measure, estimator(counts), margin)
            else:
                span = resampling.dirichlet(estimator, counts, options).limits
            limits[:, rows] = envelope(limits[:, rows], span)
    return limits


def _no_interval(se: Floats) -> Uncertainty:
    return Uncertainty(se, np.full((2, len(se)), np.nan), "")
