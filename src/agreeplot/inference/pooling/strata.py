"""Each stratum's estimate as pooling needs it: less its bias, or with a pseudo-item."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from agreeplot.arrays import Bools, Floats, Ints
from agreeplot.inference.jackknife import Omissions, Statistic, omit_clusters, omit_items
from agreeplot.inference.pooling.influence import Influence
from agreeplot.inference.results import has_fractions
from agreeplot.inference.samples import Sample

_SMALL_STRATUM, _MOST_CELLS = 30, 10_000
"""Above the first, one round of the jackknife leaves little bias. Above the other, two are slow."""

_MOST_UNDEFINED = 0.02
_LEAST_DF = 4


class _Part(NamedTuple):
    strata: Ints
    estimate: Floats
    omitted: Omissions
    variance: Floats | float = 0.0
    """The least to take for each."""


class Strata(NamedTuple):
    """Arrays by stratum, with NaN and no items where the estimate is undefined."""

    n: Floats
    estimate: Floats
    variance: Floats
    df: Floats
    influence: Influence

    @classmethod
    def gather(cls, parts: Sequence[_Part], n_strata: int) -> Self:
        """A later part replaces an earlier one's strata."""
        columns, owner = np.zeros((4, n_strata)), np.zeros(n_strata, np.intp)
        for index, (strata, estimate, omitted, least) in enumerate(parts):
            variance = np.maximum(omitted.variance(), least)
            n, df = omitted.total(omitted.size), omitted.degrees_of_freedom()
            columns[:, strata], owner[strata] = (n, estimate, variance, df), index
        every = [Influence.of(part.omitted, part.strata) for part in parts]
        kept = [
            Influence._make(column[owner[each.stratum] == index] for column in each)
            for index, each in enumerate(every)
        ]
        n, estimate, variance, df = columns
        return cls(n, np.where(n > 0, estimate, np.nan), variance, df, Influence.join(kept))

    @property
    def shares(self) -> Floats:
        return np.asarray(self.n / self.n.sum())

    def mean(self, values: Floats) -> float:
        return float(np.average(values[self.n > 0], weights=self.n[self.n > 0]))


def debiased(samples: Sequence[Sample], n_strata: int, *, log: bool) -> Strata:
    """Less the jackknife's estimate of their bias, which would not average out over strata."""
    once = [
        _once(sample, omit_items(sample.estimator.statistic(log=log), sample.counts), log)
        for sample in samples
    ]
    twice = [part for sample in samples for part in _twice(sample, log=log)]
    # Where many strata are undefined without two of their items, the rest are a biased selection.
    # The second round then gives only their variances, of which the first would miss a part.
    tried = sum(np.count_nonzero(_is_small(sample)) for sample in samples)
    both = Strata.gather(once + twice, n_strata)
    if sum(len(part.strata) for part in twice) >= (1 - _MOST_UNDEFINED) * tried:
        return both
    return both._replace(estimate=Strata.gather(once, n_strata).estimate)


def by_clusters(samples: Sequence[Sample], by_items: Strata, *, log: bool) -> Strata:
    """The same with clusters as units. The items still show the bias where clusters are too few."""
    parts = []
    for sample in samples:
        statistic = sample.estimator.statistic(log=log)
        parts.append(_once(sample, omit_clusters(statistic, sample.counts, sample.clusters), log))
    strata = Strata.gather(parts, len(by_items.n))
    enough = (strata.df >= _LEAST_DF) & (strata.n > _SMALL_STRATUM)
    return strata._replace(estimate=np.where(enough, strata.estimate, by_items.estimate))


def count_fragile(samples: Sequence[Sample]) -> int:
    """The strata whose estimate needs a correction, or is undefined without one of their items."""
    total = 0
    for estimator, stack, _ in samples:
        corrected = np.any(estimator.corrected(stack.counts) != stack.counts, axis=1)
        undefined = np.isnan(omit_items(estimator.statistic(), stack.counts).bias())
        total += int(np.count_nonzero(corrected | undefined))
    return total


def with_pseudo_item(samples: Sequence[Sample], n_strata: int, *, log: bool) -> Strata:
    """With one pseudo-item each, so that a flawless stratum has a variance."""
    parts = []
    for sample in samples:
        amounts = sample.estimator.pseudo_items[0]
        for rows, estimator, counts in sample.estimator.smoothed(sample.counts, amounts):
            statistic, stack = estimator.statistic(log=log), sample.stack.take(rows)
            estimate = statistic.of(counts)
            if sample.clustered:
                omitted = omit_clusters(statistic, counts, stack.entries)
            else:
                omitted = omit_items(statistic, counts, among=stack.counts)
            if estimator.smooth:
                least = np.square(
                    estimator.standard_error(counts) / (np.exp(estimate) if log else 1)
                )
            else:
                least = omit_items(statistic, counts).defined().variance()
            parts.append(_Part(stack.strata, estimate, omitted.defined(), least))
    return Strata.gather(parts, n_strata)


def _once(sample: Sample, omitted: Omissions, log: bool) -> _Part:
    estimate, omitted = sample.estimator.statistic(log=log).of(sample.counts), omitted.defined()
    return _Part(sample.stack.strata, estimate - omitted.bias(), omitted)


def _twice(sample: Sample, *, log: bool) -> Iterator[_Part]:
    """The jackknife of the jackknife, for the small strata in which it is defined."""
    stack = sample.stack.take(np.flatnonzero(_is_small(sample)))
    if not len(stack.strata):
        return
    plain = sample.estimator.statistic(log=log)
    statistic = Statistic(_less_bias(plain), plain.size)
    omitted, n = omit_items(statistic, stack.counts), stack.counts.sum(axis=1)
    # The jackknife takes a bias to fall as 1 / n, but what is left of it falls as 1 / n(n - 1).
    estimate = statistic.of(stack.counts) - omitted.bias() * (n - 2) / (2 * (n - 1))
    if (defined := ~np.isnan(estimate)).any():
        yield _Part(stack.strata[defined], estimate[defined], omitted.of_rows(defined))


def _less_bias(statistic: Statistic) -> Callable[[Floats], Floats]:
    return lambda counts: statistic.of(counts) - omit_items(statistic, counts).bias()


def _is_small(sample: Sample) -> Bools:
    n, affordable = sample.counts.sum(axis=1), sample.estimator.size <= _MOST_CELLS
    whole = ~has_fractions(sample.counts)
    return np.asarray((n > 3) & (n <= _SMALL_STRATUM) & whole & affordable)
