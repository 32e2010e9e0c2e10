"""Ideas of chance. Each gives the expected loss, and its derivative by each level's share.

``shares`` are the levels' prevalences, stacked along leading axes, and ``loss`` is 1 - weights.
"""

from collections.abc import Callable

import numpy as np

from agreeplot.plugin import Floats

Chance = Callable[[Floats, Floats], tuple[Floats, Floats]]


def pooled(shares: Floats, loss: Floats) -> tuple[Floats, Floats]:
    """All raters draw from the same prevalences: Scott's and Fleiss'."""
    slope = shares @ (loss + loss.T)
    return (slope * shares).sum(axis=-1) / 2, slope


def gwet(shares: Floats, loss: Floats) -> tuple[Floats, Floats]:
    """Raters guess evenly, and the more often the nearer the prevalences are to even."""
    k = len(loss)
    scale = (1 - loss).sum() / (k * (k - 1))
    return 1 - scale * (shares * (1 - shares)).sum(axis=-1), scale * (2 * shares - 1)


def uniform(shares: Floats, loss: Floats) -> tuple[Floats, Floats]:
    """Every level is equally likely: Brennan and Prediger's."""
    return np.full(shares.shape[:-1], loss.mean()), np.zeros_like(shares)
