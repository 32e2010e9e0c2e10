"""The many-rater ratings that measures are tried on, and how to rearrange and shrink them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd

from agreeplot.arrays import Bools, Floats, Ints
from agreeplot.data import Ratings
from agreeplot.data.votes import Votes
from agreeplot.testing.checking import spell
from agreeplot.testing.rubric import Rubric, fewer
from agreeplot.testing.tables import TableCase

_MISSING = -1

# The patterns, as each rater's level or "-" for none; their counts; the number of levels.
_AWKWARD = (
    ("00", [1], 1),
    ("000", [2], 2),
    ("01", [1], 2),
    ("01 10", [2, 2], 2),
    ("02 20", [1, 1], 3),
    ("000 111", [2, 2], 2),
    ("012", [3], 3),
    ("001 011 000 111", [1, 1, 1, 1], 2),
    ("000 002 222", [3, 1, 2], 3),
    ("001 111 100", [2, 3, 1], 3),
    ("01 0- -0", [1, 4, 4], 2),
    ("0-0 1-1 0-1", [2, 2, 1], 2),
    ("00-- --11 --01", [2, 2, 1], 2),
    ("000 011 111", [0.5, 0.25, 1.5], 2),
    ("000 011 111", [7e4, 2e4, 5e4], 2),
)


@dataclass(frozen=True, eq=False)
class VoteCase:
    ratings: Ints
    """A row for each pattern and a column for each rater."""
    counts: Floats
    rubric: Rubric
    min_ratings: int

    @classmethod
    def from_table(cls, case: TableCase) -> Self:
        return cls(np.argwhere(case.table > 0), case.table[case.table > 0], case.rubric, 1)

    @property
    def sizes(self) -> Ints:
        return np.asarray(np.count_nonzero(self.ratings != _MISSING, axis=1))

    @property
    def is_complete(self) -> bool:
        return _MISSING not in self.ratings

    @cached_property
    def named(self) -> Votes:
        return Votes.from_columns(list(self.ratings.T), len(self.rubric))

    @cached_property
    def anonymous(self) -> Votes:
        return self.named.anonymous()

    def as_data(self) -> Ratings:
        frame = pd.DataFrame(self._labels())
        raters, levels = list(frame.columns), self.rubric.scores
        return Ratings.from_wide(frame.assign(n=self.counts), raters, count="n", levels=levels)

    def recount(self, counts: Floats) -> Self:
        return replace(self, counts=counts)._usable()

    def take(self, levels: Ints) -> Self:
        """With only these levels, in this order. Ratings at any other move to the first."""
        positions = np.append(np.zeros(len(self.rubric), np.intp), _MISSING)
        positions[levels] = np.arange(len(levels))
        return replace(self, ratings=positions[self.ratings], rubric=self.rubric.take(levels))

    def split(self) -> Self:
        """The same items, with the patterns reversed and then the first one in two parts."""
        ratings, counts = self.ratings[::-1], self.counts[::-1]
        part = counts[0] // 2 or counts[0] / 2
        counts = np.r_[counts[0] - part, counts[1:], part]
        return replace(self, ratings=np.vstack([ratings, ratings[0]]), counts=counts)

    def rater_orders(self) -> Iterator[Self]:
        yield replace(self, ratings=self.ratings[:, ::-1], rubric=self.rubric.transposed())
        if self.ratings.shape[1] > 2 and self.rubric.is_symmetric:
            yield replace(self, ratings=np.roll(self.ratings, 1, axis=1))

    def level_orders(self, *, keep_scores: bool) -> Iterator[Self]:
        return map(self.take, self.rubric.orders(keep_scores=keep_scores))

    def without_unused(self) -> Iterator[Self]:
        unused = ~np.isin(np.arange(len(self.rubric)), self.ratings)
        return map(self.take, self.rubric.drops(unused))

    def smaller(self) -> Iterator[Self]:
        plainer = (replace(self, rubric=rubric) for rubric in self.rubric.simpler())
        raters = range(self.ratings.shape[1] if self.ratings.shape[1] > 2 else 0)
        narrower = (replace(self, ratings=np.delete(self.ratings, r, axis=1)) for r in raters)
        shorter, lighter = (
            map(self.take, self.rubric.drops()),
            map(self.recount, fewer(self.counts)),
        )
        cases = (case._usable() for case in chain(plainer, lighter, narrower, shorter))
        return (case for case in cases if len(case.counts))

    def _usable(self) -> Self:
        kept: Bools = (self.counts > 0) & (self.sizes >= self.min_ratings)
        return replace(self, ratings=self.ratings[kept], counts=self.counts[kept])

    def _labels(self) -> list[list[int | None]]:
        labels = [*self.rubric.scores, None]
        return [[labels[level] for level in pattern] for pattern in self.ratings]

    def __str__(self) -> str:
        lines = [f"ratings = {self._labels()}", f"counts = {spell(self.counts)}"]
        return "\n".join([*lines, *self.rubric.lines(with_levels=True)])


def vote_cases(min_ratings: int) -> list[VoteCase]:
    """Degenerate ratings, then some with gaps, then complete ones, as the last is."""
    rng = np.random.default_rng(0)
    found = [(_read(patterns), np.array(counts, float), k) for patterns, counts, k in _AWKWARD]
    for missing in (0.35, 0):
        for k, n_raters in ((2, 3), (3, 4), (4, 3), (3, 5)):
            shape = (10, max(n_raters, min_ratings + 1))
            truth = np.arange(shape[0])[:, None] % k
            ratings = np.where(rng.random(shape) < 0.6, truth, rng.integers(k, size=shape))
            ratings[rng.random(shape) < missing] = _MISSING
            found.append((ratings, rng.integers(1, 6, shape[0]).astype(float), k))
    cases = (VoteCase(r, c, Rubric.plain(k), min_ratings).recount(c) for r, c, k in found)
    return [case for case in cases if len(case.counts)]


def _read(patterns: str) -> Ints:
    return np.array([[_MISSING if c == "-" else int(c) for c in each] for each in patterns.split()])
