"""Kappa and its parts, on tables stacked along leading axes.

``observed`` and ``expected`` are mean weights. Given ``1 - weights``, they are disagreements.
"""

import numpy as np
from numpy.typing import NDArray

from agreeplot.plugin import Floats, Votes


def observed(table: Floats, weights: Floats) -> Floats:
    """The mean weight of the items."""
    total: Floats = np.einsum("...ij,ij->...", table, weights)
    return total / _size(table)


def expected(table: Floats, weights: Floats) -> Floats:
    """The mean weight that independent raters with the same margins would get."""
    rows, columns = _margins(table)
    mean: Floats = (rows @ weights * columns).sum(axis=-1)
    return mean


def kappa(table: Floats, weights: Floats) -> Floats:
    """The share of chance disagreement that the raters avoid.

    >>> float(kappa(np.array([[8, 2], [1, 9]]), np.eye(2)))
    0.7
    """
    # As disagreements, so that "no disagreement is possible" is an exact zero.
    return 1 - observed(table, 1 - weights) / expected(table, 1 - weights)


def observed_gradient(table: Floats, weights: Floats) -> Floats:
    return (weights - _per_cell(observed(table, weights))) / _per_cell(_size(table))


def expected_gradient(table: Floats, weights: Floats) -> Floats:
    rows, columns = _margins(table)
    by_row, by_column = columns @ weights.T, rows @ weights
    change: Floats = by_row[..., :, None] + by_column[..., None, :]
    return (change - 2 * _per_cell(expected(table, weights))) / _per_cell(_size(table))


def kappa_gradient(table: Floats, weights: Floats) -> Floats:
    """By the delta method, this gives the standard error of Fleiss, Cohen and Everitt (1969)."""
    loss = 1 - weights
    seen, chance = _per_cell(observed(table, loss)), _per_cell(expected(table, loss))
    return (
        seen / chance * expected_gradient(table, loss) - observed_gradient(table, loss)
    ) / chance


def kappa_note(table: Floats, weights: Floats) -> NDArray[np.object_]:
    rows_used, columns_used = (np.count_nonzero(margin, axis=-1) for margin in _margins(table))
    reasons = {
        "undefined, as chance agreement is 1: the ratings do not vary": (
            expected(table, 1 - weights) == 0
        ),
        "one rater used a single level, so kappa is 0 whatever the other did": (
            np.minimum(rows_used, columns_used) == 1
        ),
    }
    return np.select(list(reasons.values()), np.array(list(reasons), object), "")


def observed_in_votes(votes: Votes, counts: Floats, weights: Floats) -> Floats:
    """The mean over items of the mean weight of their pairs of ratings."""
    return np.asarray(1 - counts @ votes.disagreement(1 - weights) / counts.sum(axis=-1))


def observed_in_votes_gradient(votes: Votes, counts: Floats, weights: Floats) -> Floats:
    lost, n = votes.disagreement(1 - weights), counts.sum(axis=-1, keepdims=True)
    return np.asarray(((counts @ lost)[..., None] / n - lost) / n)


def _size(table: Floats) -> Floats:
    return np.asarray(table.sum(axis=(-2, -1)))


def _margins(table: Floats) -> tuple[Floats, Floats]:
    n = _size(table)[..., None]
    return table.sum(axis=-1) / n, table.sum(axis=-2) / n


def _per_cell(values: Floats) -> Floats:
    return np.asarray(values)[..., None, None]
