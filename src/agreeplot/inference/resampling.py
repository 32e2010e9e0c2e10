"""Estimates on resampled counts. The cost follows the cells and clusters, never the items."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from agreeplot.arrays import Floats
from agreeplot.data.runs import batches
from agreeplot.data.stacks import Entries
from agreeplot.inference.estimators.base import Estimator, Occupied
from agreeplot.inference.options import Options


class Summary(NamedTuple):
    """What each row's resamples show."""

    se: Floats
    limits: Floats
    """A row of lower percentiles and a row of upper ones."""
    p_value: Floats
    """Twice the share on the smaller side of 0."""
    undefined: Floats
    """The share that had no estimate."""


def bootstrap(estimator: Estimator, counts: Floats, options: Options) -> Summary:
    """Draw each row's items with replacement."""

    def draws(row: Floats) -> Floats:
        rng, own = np.random.default_rng(options.seed), estimator.occupied(row)
        n_items, shares = max(round(row.sum()), 1), row[own.cells] / row.sum()
        return _resample(own, partial(rng.multinomial, n_items, shares), options)

    return summarize(map(draws, estimator.corrected(counts)), options)


def standard_error(estimator: Estimator, counts: Floats, options: Options) -> Floats:
    """The delta method's where it applies, and otherwise the bootstrap's."""
    if estimator.smooth:
        return estimator.standard_error(counts)
    return bootstrap(estimator, counts, options).se


def dirichlet(estimator: Estimator, counts: Floats, options: Options) -> Summary:
    """Draw each row's shares from a Dirichlet, which unlike the bootstrap suits fractions."""

    def draws(row: Floats) -> Floats:
        rng, own = np.random.default_rng(options.seed), estimator.occupied(row)
        return _resample(own, lambda n: rng.dirichlet(row[own.cells], n) * row.sum(), options)

    return summarize(map(draws, counts), options)


def cluster_bootstrap(
    estimator: Estimator, counts: Floats, clusters: Entries, options: Options
) -> Summary:
    """Draw each row's clusters with replacement."""

    def draws(row: Floats, entries: Entries) -> Floats:
        rng, own = np.random.default_rng(options.seed), estimator.occupied(row)
        distinct, cluster = np.unique(entries.cluster, return_inverse=True)
        place = np.argsort(own.cells)[np.unique(entries.cell, return_inverse=True)[1]]

        def draw_one() -> Any:
            chosen = rng.integers(len(distinct), size=len(distinct))
            times = np.bincount(chosen, minlength=len(distinct))
            return np.bincount(place, entries.count * times[cluster])

        return _resample(own, lambda n: [draw_one() for _ in range(n)], options)

    by_row = (clusters.of_rows(np.array([row])) for row in range(len(counts)))
    return summarize(map(draws, counts, by_row), options)


def summarize(draws: Iterable[Floats], options: Options) -> Summary:
    se, lower, upper, p_value, undefined = np.transpose(list(_summaries(draws, options)))
    return Summary(se, np.array([lower, upper]), p_value, undefined)


def _summaries(draws: Iterable[Floats], options: Options) -> Iterator[list[Any]]:
    for estimates in draws:
        defined = estimates[~np.isnan(estimates)]
        undefined = 1 - len(defined) / len(estimates)
        if len(defined) < 2:
            yield [np.nan] * 4 + [undefined]
            continue
        limits = np.quantile(defined, [1 - options.quantile, options.quantile])
        beyond = (min(np.sum(defined <= 0), np.sum(defined >= 0)) + 1) / (len(defined) + 1)
        yield [defined.std(ddof=1), *limits, min(2 * beyond, 1), undefined]


def _resample(own: Occupied, draw: Callable[[int], Any], options: Options) -> Floats:
    """Estimates on the counts that ``draw`` gives for a number of resamples."""
    parts = batches(options.n_resamples, own.size)
    draws = (np.asarray(draw(part.stop - part.start), float) for part in parts)
    return np.concatenate([own.estimate(each) for each in draws])
