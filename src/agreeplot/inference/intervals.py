"""The standard error and interval for each table in a stack."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from agreeplot.arrays import Floats
from agreeplot.data.tables import Entries
from agreeplot.inference import resampling
from agreeplot.inference.estimator import Estimator
from agreeplot.inference.limits import bounded_limits, wald_limits
from agreeplot.inference.options import Options

# Pseudo-items that agree, and that disagree. The first pair lets a flawless small sample admit
# errors; the second lets one that saw no agreement on a rare level admit some.
_PSEUDO_ITEMS = ((0.5, 0.5), (1.0, 0.25))


class Uncertainty(NamedTuple):
    se: Floats
    limits: Floats
    """A row of lower limits and a row of upper ones."""
    method: str
    undefined: Floats | float = 0.0
    """The share of each table's resamples that had no estimate."""


def for_items(
    estimator: Estimator, tables: Floats, estimate: Floats, options: Options
) -> Uncertainty:
    """The uncertainty of estimates from independent items."""
    measure = estimator.measure
    if options.interval == "bootstrap" or not estimator.smooth:
        draws = (
            resampling.bootstrap(estimator, table, options) for table in estimator.corrected(tables)
        )
        resampled = _summarize(draws, "bootstrap", options)
    se = estimator.standard_error(tables) if estimator.smooth else resampled.se
    match options.interval:
        case "auto" if _is_adjusted(estimator):
            method = "adjusted logit" if estimator.smooth else "bayesian bootstrap"
            return Uncertainty(se, _adjusted_limits(estimator, tables, estimate, options), method)
        case "auto" | "wald":
            margin = ndtri(options.quantile) * se
            return Uncertainty(se, wald_limits(measure, estimate, margin), "wald")
        case "bootstrap":
            return resampled._replace(se=se)
        case None:
            return _no_interval(se)


def for_clusters(
    estimator: Estimator,
    tables: Floats,
    estimate: Floats,
    clusters: Sequence[Entries],
    options: Options,
) -> Uncertainty:
    """The uncertainty of estimates whose sampling unit is the cluster."""
    strata = list(zip(tables, clusters, strict=True))
    se = np.array([resampling.jackknife_error(estimator, *stratum) for stratum in strata])
    margin = se * stdtrit([_degrees_of_freedom(each) for each in clusters], options.quantile)
    match options.interval:
        case "auto":
            # Never narrower than for independent items: flawless clusters have no spread.
            by_item = (
                _adjusted_limits(estimator, tables, estimate, options)
                if _is_adjusted(estimator)
                else for_items(estimator, tables, estimate, options).limits
            )
            limits = _envelope(bounded_limits(estimator.measure, estimate, margin), by_item)
            return Uncertainty(se, limits, "cluster jackknife")
        case "wald":
            return Uncertainty(se, wald_limits(estimator.measure, estimate, margin), "cluster wald")
        case "bootstrap":
            draws = (resampling.cluster_bootstrap(estimator, *s, options) for s in strata)
            return _summarize(draws, "cluster bootstrap", options)._replace(se=se)
        case None:
            return _no_interval(se)


def _is_adjusted(estimator: Estimator) -> bool:
    """Whether the default smooths the table. A logarithm already does what that would."""
    return not (estimator.smooth and estimator.measure.log_scale)


def _adjusted_limits(
    estimator: Estimator, tables: Floats, estimate: Floats, options: Options
) -> Floats:
    """The span of the estimate and of the intervals on each smoothed version of the tables."""
    spans = [
        np.array([estimate, estimate]),
        *estimator.own_limits(tables, options.confidence_level),
    ]
    for smoothed in _smoothed(tables, square=estimator.measure.square):
        if estimator.smooth:
            margin = ndtri(options.quantile) * estimator.standard_error(smoothed)
            spans.append(bounded_limits(estimator.measure, estimator(smoothed), margin))
        else:
            draws = (resampling.dirichlet(estimator, table, options) for table in smoothed)
            spans.append(_summarize(draws, "", options).limits)
    return _envelope(*spans)


def _smoothed(tables: Floats, *, square: bool) -> Iterator[Floats]:
    """The tables with pseudo-items among the levels used. A far, unused level would swamp them."""
    rows, columns = tables.sum(axis=2) > 0, tables.sum(axis=1) > 0
    if not square:
        cells = rows[:, :, None] & columns[:, None, :]
        yield tables + cells / cells.sum(axis=(1, 2), keepdims=True)
        return
    used, k = rows | columns, tables.shape[-1]
    # Raters who used one level could only have differed on another.
    alone = np.flatnonzero(used.sum(axis=1) == 1)
    level = used[alone].argmax(axis=1)
    used[alone, np.where(level > 0, level - 1, 1 % k)] = True
    m = used.sum(axis=1)[:, None, None]
    cells = used[:, :, None] & used[:, None, :]
    for agree, disagree in _PSEUDO_ITEMS:
        each = np.where(np.eye(k, dtype=bool), agree / m, disagree / np.maximum(m * m - m, 1))
        yield tables + cells * each


def _envelope(*spans: Floats) -> Floats:
    lower, upper = np.stack(spans, axis=1)
    return np.array([lower.min(axis=0), upper.max(axis=0)])


def _summarize(draws: Iterable[Floats], method: str, options: Options) -> Uncertainty:
    rows = []
    for estimates in draws:
        defined = estimates[~np.isnan(estimates)]
        undefined = 1 - len(defined) / len(estimates)
        if len(defined) < 2:
            rows.append([np.nan, np.nan, np.nan, undefined])
        else:
            limits = np.quantile(defined, [1 - options.quantile, options.quantile])
            rows.append([defined.std(ddof=1), *limits, undefined])
    columns = np.transpose(rows)
    return Uncertainty(columns[0], columns[1:3], method, columns[3])


def _degrees_of_freedom(clusters: Entries) -> float:
    """One less than the number of equal clusters that these are worth."""
    sizes = np.bincount(clusters.cluster, clusters.count)
    return float(sizes.sum() ** 2 / np.square(sizes).sum() - 1)


def _no_interval(se: Floats) -> Uncertainty:
    return Uncertainty(se, np.full((2, len(se)), np.nan), "")
