"""Alpha for any metric, on counts of patterns stacked along leading axes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agreeplot.plugin import Floats, Votes
from agreeplot_alpha.metrics import Metric

_FEW_RATINGS, _SMALL_SHARE = 5, 0.1


class Alpha(NamedTuple):
    metric: Metric

    def estimate(self, votes: Votes, counts: Floats, **options: Floats) -> Floats:
        totals = counts @ votes.sparse
        within, between, _ = self.metric(votes, counts, totals, **options)
        seen, chance = (counts * within).sum(axis=-1), (totals * between).sum(axis=-1)
        alpha = 1 - (totals.sum(axis=-1) - 1) * seen / chance
        return np.where(np.count_nonzero(totals, axis=-1) > 1, alpha, np.nan)

    def gradient(self, votes: Votes, counts: Floats, **options: Floats) -> Floats:
        totals = counts @ votes.sparse
        within, between, drift = self.metric(votes, counts, totals, **options)
        n, seen, chance = (
            each.sum(axis=-1, keepdims=True) for each in (totals, counts * within, totals * between)
        )
        seen_drift, chance_drift = drift()
        ratio = seen / chance
        by_total = (n - 1) / chance * (ratio * (2 * between + chance_drift) - seen_drift) - ratio
        return np.asarray(by_total @ votes.sparse.T - (n - 1) / chance * within)

    def note(self, votes: Votes, counts: Floats, **options: Floats) -> NDArray[np.object_]:
        totals = counts @ votes.sparse
        n = totals.sum(axis=-1)
        unusual = n - totals.max(axis=-1)
        reasons = {
            "undefined, as the ratings do not vary": np.count_nonzero(totals, axis=-1) < 2,
            "the ratings barely vary, so alpha rests on very few of them": (
                (unusual < _FEW_RATINGS) & (unusual < _SMALL_SHARE * n)
            ),
        }
        return np.select(list(reasons.values()), np.array(list(reasons), object), "")
