"""Sparse counts of rating patterns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agreeplot.arrays import Floats, Ints
from agreeplot.data.counting import group
from agreeplot.data.votes import Votes


@dataclass(frozen=True)
class Patterns:
    """Items that share a stratum, a cluster and all their ratings, sorted in that order."""

    stratum: Ints
    cluster: Ints
    count: Floats
    votes: Votes

    def __len__(self) -> int:
        return len(self.count)


def count_columns(
    stratum: Ints, cluster: Ints, levels: Sequence[Ints], counts: Floats, n_levels: int
) -> tuple[Patterns, Ints]:
    """Collapse rows, given each rater's ``levels``. Also gives each row's pattern, or -1."""
    rows, total, pattern = _collapse([stratum, cluster, *levels], counts)
    votes = Votes.from_columns([codes[rows] for codes in levels], n_levels)
    return Patterns(stratum[rows], cluster[rows], total, votes), pattern


def count_votes(
    stratum: Ints, cluster: Ints, votes: Votes, counts: Floats
) -> tuple[Patterns, Ints]:
    """The same for rows that are the patterns of ``votes``, whose entries may be in any order."""
    votes = votes.tidy()
    rows, total, pattern = _collapse([stratum, cluster, votes.alike().of_row], counts)
    return Patterns(stratum[rows], cluster[rows], total, votes.take(rows)), pattern


def _collapse(columns: Sequence[Ints], counts: Floats) -> tuple[Ints, Floats, Ints]:
    kept = np.flatnonzero(counts)
    alike = group(len(kept), [codes[kept] for codes in columns])
    pattern_of_row = np.full(len(counts), -1, np.intp)
    pattern_of_row[kept] = alike.of_row
    return kept[alike.example], alike.total(counts[kept]), pattern_of_row
