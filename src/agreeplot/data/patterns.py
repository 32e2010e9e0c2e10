"""Sparse counts of rating patterns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agreeplot.arrays import Floats, Ints
from agreeplot.data.counting import group


@dataclass(frozen=True)
class Patterns:
    """Items that share a stratum, a cluster and all their ratings, sorted in that order.

    Only the ratings given are stored, so memory does not grow with raters who skip an item.
    """

    # One entry for each pattern.
    stratum: Ints
    cluster: Ints
    count: Floats
    # One entry for each rating in a pattern.
    pattern: Ints
    rater: Ints
    level: Ints

    def __len__(self) -> int:
        return len(self.count)

    def levels_of(self, rater: int) -> Ints:
        """The level that one rater gave in each pattern, or -1."""
        levels = np.full(len(self), -1, np.intp)
        own = self.rater == rater
        levels[self.pattern[own]] = self.level[own]
        return levels


def count_patterns(
    stratum: Ints, cluster: Ints, levels: Sequence[Ints], counts: Floats
) -> tuple[Patterns, Ints]:
    """Collapse rows, given each rater's ``levels``. Also gives each row's pattern, or -1."""
    kept = np.flatnonzero(counts)
    alike = group(len(kept), [codes[kept] for codes in (stratum, cluster, *levels)])
    rows = kept[alike.example]
    given = np.column_stack([codes[rows] for codes in levels])
    pattern, rater = np.nonzero(given >= 0)
    pattern_of_row = np.full(len(counts), -1, np.intp)
    pattern_of_row[kept] = alike.of_row
    total = alike.total(counts[kept])
    patterns = Patterns(stratum[rows], cluster[rows], total, pattern, rater, given[pattern, rater])
    return patterns, pattern_of_row
