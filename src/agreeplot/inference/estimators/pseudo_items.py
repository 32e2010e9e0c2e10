"""Where to put the fractions of an item that keep a small sample from looking certain.

They go among the levels that a stratum uses, since a far, unused level would swamp them.
"""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from agreeplot.arrays import Bools, Floats, Ints
from agreeplot.contingency import margins
from agreeplot.data.runs import members
from agreeplot.data.votes import ANYONE, Votes
from agreeplot.inference.estimators.base import Amounts

_MOST_LEVELS = 12
_MOST_RATERS = 64


def for_tables(tables: Floats, amounts: Amounts, *, square: bool) -> Floats:
    """The tables with their pseudo-items."""
    agree, disagree = amounts
    rows, columns = (totals > 0 for totals in margins(tables))
    if square:
        rows = columns = _at_least_two(rows | columns)
    m = rows.sum(axis=1, keepdims=True)
    cells = np.maximum(m * m - m, 1) if square else m * columns.sum(axis=1, keepdims=True)
    each = (disagree if square else agree + disagree) / cells
    smoothed: Floats = np.einsum("si,sj->sij", rows * each, columns.astype(float))
    if square:
        np.einsum("sii->si", smoothed)[:] = rows * agree / m
    smoothed += tables
    return smoothed


def for_votes(
    votes: Votes, counts: Floats, amounts: Amounts
) -> Iterator[tuple[Ints, Votes, Floats]]:
    """Rows of ``counts`` that get the same pseudo-items, with their patterns and their counts.

    Each has as many ratings as the stratum's mean item, all alike or all but one.
    """
    used = _at_least_two(counts @ votes.sparse > 0)
    paired = counts * (votes.sizes >= 2)
    sizes = np.fmax(np.rint(paired @ votes.sizes / paired.sum(axis=1)), 2).astype(np.intp)
    panels = _busiest(votes, counts, sizes)
    keys = [row.tobytes() for row in np.column_stack([sizes, np.packbits(np.c_[used, panels], 1)])]
    for rows in members(pd.factorize(np.array(keys, object))[0]):
        alike, apart = _level_pairs(np.flatnonzero(used[rows[0]]))
        panel = np.flatnonzero(panels[rows[0]])
        parts = [_patterns(each, sizes[rows[0]], panel, votes.n_levels) for each in (alike, apart)]
        extra = [
            np.full(part.n_patterns, amount / max(part.n_patterns, 1))
            for part, amount in zip(parts, amounts, strict=True)
        ]
        yield rows, parts[0].append(parts[1]), np.concatenate(extra)


def _at_least_two(used: Bools) -> Bools:
    """Raters who used one level could only have differed on another."""
    alone = np.flatnonzero(used.sum(axis=1) == 1)
    level = used[alone].argmax(axis=1)
    used[alone, np.where(level > 0, level - 1, 1 % used.shape[1])] = True
    return used


def _busiest(votes: Votes, counts: Floats, sizes: Ints) -> Bools:
    """For each row, the ``sizes`` raters with most ratings, and any who tie with them."""
    if not votes.n_raters:
        return np.zeros((len(counts), 0), bool)
    rated = (counts @ votes.by_rater).reshape(len(counts), votes.n_raters, -1).sum(axis=2)
    least = np.sort(rated)[np.arange(len(rated)), -np.minimum(sizes, votes.n_raters)]
    chosen = rated >= least[:, None]
    return np.asarray(chosen & (chosen.cumsum(axis=1) <= _MOST_RATERS))


def _level_pairs(levels: Ints) -> tuple[Ints, Ints]:
    """Rows of the majority's level and the dissenter's: first where they are alike, then not."""
    if len(levels) <= _MOST_LEVELS:
        apart = np.array(list(permutations(levels, 2)), np.intp).reshape(-1, 2)
        return np.c_[levels, levels], apart
    # On a fine scale, every pair would be too many, and a dissenter is likely to be near.
    spaced = np.linspace(0, len(levels) - 2, _MOST_LEVELS // 2).round().astype(np.intp)
    apart = levels[np.r_[np.c_[spaced, spaced + 1], np.c_[spaced + 1, spaced]]]
    return apart[:, [0, 0]], apart


def _patterns(pairs: Ints, size: int, panel: Ints, n_levels: int) -> Votes:
    """A pattern for each pair of levels, and for each rater on the panel who could dissent."""
    if not len(panel):
        pattern, times = np.arange(len(pairs)).repeat(2), np.tile([size - 1, 1], len(pairs))
        anyone = np.full(pairs.size, ANYONE)
        return Votes(pattern, anyone, pairs.ravel(), times, len(pairs), n_levels).tidy()
    levels = pairs[:, np.eye(len(panel), dtype=np.intp)].reshape(-1, len(panel))
    pattern, place = np.indices(levels.shape).reshape(2, -1)
    return Votes(pattern, panel[place], levels.ravel(), np.ones_like(place), len(levels), n_levels)
