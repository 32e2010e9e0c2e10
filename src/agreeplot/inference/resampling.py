"""Estimates on resampled tables. The cost follows the cells and clusters, never the items."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from agreeplot.arrays import Floats, Ints
from agreeplot.data.tables import Entries, batches
from agreeplot.inference.estimator import Estimator
from agreeplot.inference.options import Options


def bootstrap(estimator: Estimator, table: Floats, options: Options) -> Floats:
    """Estimates on items drawn with replacement."""
    rng, cells = np.random.default_rng(options.seed), _occupied(table)
    n_items, shares = max(round(table.sum()), 1), table.flat[cells] / table.sum()
    return _resample(estimator, table, cells, partial(rng.multinomial, n_items, shares), options)


def dirichlet(estimator: Estimator, table: Floats, options: Options) -> Floats:
    """Estimates on Dirichlet draws, which unlike the bootstrap's suit fractional counts."""
    rng, cells = np.random.default_rng(options.seed), _occupied(table)

    def draw(size: int) -> Floats:
        return rng.dirichlet(table.flat[cells], size) * float(table.sum())

    return _resample(estimator, table, cells, draw, options)


def cluster_bootstrap(
    estimator: Estimator, table: Floats, entries: Entries, options: Options
) -> Floats:
    """Estimates on clusters drawn with replacement."""
    rng, n_clusters = np.random.default_rng(options.seed), entries.cluster[-1] + 1
    cells, cell = np.unique(entries.cell, return_inverse=True)

    def draw_one() -> Any:
        times = np.bincount(rng.integers(n_clusters, size=n_clusters), minlength=n_clusters)
        return np.bincount(cell, entries.count * times[entries.cluster])

    return _resample(estimator, table, cells, lambda n: [draw_one() for _ in range(n)], options)


def _resample(
    estimator: Estimator, table: Floats, cells: Ints, draw: Callable[[int], Any], options: Options
) -> Floats:
    """Estimates on tables whose ``cells`` hold what ``draw`` gives for a number of resamples."""
    estimates = np.empty(options.n_resamples)
    for part in batches(options.n_resamples, table.size):
        draws = np.zeros((part.stop - part.start, table.size))
        draws[:, cells] = draw(len(draws))
        estimates[part] = estimator(draws.reshape(-1, *table.shape))
    return estimates


def _occupied(table: Floats) -> Ints:
    """The cells that have items, in an order that gives swapped raters the same draws."""
    cells = np.arange(table.size).reshape(table.shape)
    return cells.T[table.T > 0] if _rank(table.T) < _rank(table) else cells[table > 0]


def _rank(table: Floats) -> tuple[Any, ...]:
    """An arbitrary order of tables, in which empty levels only break ties."""
    used = table[np.ix_(table.sum(axis=1) > 0, table.sum(axis=0) > 0)]
    return used.shape, used.tobytes(), table.tobytes()


def jackknife_error(estimator: Estimator, table: Floats, entries: Entries) -> float:
    """The standard error from leaving out each cluster in turn, or NaN if one cannot be spared."""
    n_clusters = entries.cluster[-1] + 1
    if n_clusters == 1:
        return np.nan
    estimates = np.empty(n_clusters)
    for part in batches(n_clusters, table.size):
        own = slice(*np.searchsorted(entries.cluster, [part.start, part.stop]))
        rest = np.tile(table.ravel(), (part.stop - part.start, 1))
        np.subtract.at(
            rest, (entries.cluster[own] - part.start, entries.cell[own]), entries.count[own]
        )
        estimates[part] = estimator(rest.reshape(-1, *table.shape))
    return float(np.sqrt((n_clusters - 1) * estimates.var()))
