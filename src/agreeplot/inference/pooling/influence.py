"""What each sampling unit adds to the errors of the strata's estimates."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from agreeplot.arrays import Floats, Ints
from agreeplot.data.runs import batches
from agreeplot.inference import resampling
from agreeplot.inference.jackknife import MOST_OMISSIONS, Omissions
from agreeplot.inference.options import Options


class Influence(NamedTuple):
    """An entry for each unit of a stratum, or for several items alike."""

    stratum: Ints
    unit: Ints
    times: Floats
    size: Floats
    value: Floats

    @classmethod
    def of(cls, omitted: Omissions, strata: Ints) -> Self:
        return cls(
            strata[omitted.row], omitted.unit, omitted.times, omitted.size, omitted.influence()
        )

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def total(self, values: Floats | float, n_strata: int) -> Floats:
        """The sum over each stratum's units."""
        return np.asarray(np.bincount(self.stratum, self.times * values, n_strata), float)

    def by_cluster(self, n_strata: int) -> csr_array:
        """A row for each stratum. Many clusters are dealt into groups, which stay independent."""
        entries = self.value, (self.stratum, self.unit % MOST_OMISSIONS)
        return csr_array(entries, shape=(n_strata, MOST_OMISSIONS))

    def of_mean(self, shares: Floats, *, clustered: bool) -> "Errors":
        """The errors of the strata's weighted mean. A cluster may have items in several strata."""
        values = shares[self.stratum] * self.value
        if not clustered:
            return Errors(self.times, values)
        _, cluster = np.unique(self.unit % MOST_OMISSIONS, return_inverse=True)
        sums = np.asarray(np.bincount(cluster, values), float)
        return Errors(np.ones(len(sums)), sums)

    def effective_clusters(self, shares: Floats) -> float:
        """The number of equal clusters that those of the pooled strata are worth."""
        sizes = np.bincount(self.unit, self.size * (shares[self.stratum] > 0))
        return float(sizes.sum() ** 2 / np.square(sizes).sum())


class Errors(NamedTuple):
    """Independent terms that sum to one estimate's error."""

    times: Floats
    value: Floats

    def variance(self) -> float:
        return float(self.times @ np.square(self.value))

    def percentiles(self, options: Options) -> Floats:
        """Of the error, by a Poisson bootstrap of the terms."""
        rng, order = np.random.default_rng(options.seed), np.lexsort([self.times, self.value])
        times, value = self.times[order], self.value[order]
        draws = [
            (rng.poisson(times, (part.stop - part.start, len(times))) - times) @ value
            for part in batches(options.n_resamples, len(times))
        ]
        return resampling.summarize([np.concatenate(draws)], options).limits[:, 0]
