"""A measure of any number of raters' votes."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Self

import numpy as np

from agreeplot.arrays import Floats, Texts, finite
from agreeplot.data.votes import Votes
from agreeplot.inference.estimators import pseudo_items
from agreeplot.inference.estimators.base import Amounts, Estimator, Occupied, Smoothed
from agreeplot.inference.estimators.formulas import Formulas, as_notes

_MOST_DIFFERENCES = 2_000
"""Finite differences estimate once for each pattern, so beyond this it is quicker to resample."""


class PatternEstimator(Estimator):
    """Its cells are the patterns of ``votes``."""

    votes: Votes

    @abstractmethod
    def on(self, votes: Votes) -> Self:
        """The same estimator, for other patterns."""

    def smoothed(self, counts: Floats, amounts: Amounts) -> Iterator[Smoothed]:
        for rows, votes, extra in pseudo_items.for_votes(self.votes, counts, amounts):
            both = np.hstack([counts[rows], np.broadcast_to(extra, (len(rows), len(extra)))])
            yield Smoothed(rows, self.on(self.votes.append(votes)), both)

    def occupied(self, counts: Floats) -> Occupied:
        cells = np.flatnonzero(counts)
        own = self.on(self.votes.take(cells))
        return Occupied(cells, own, own.size)


class VoteEstimator(PatternEstimator):
    def __init__(self, formulas: Formulas, votes: Votes) -> None:
        self._formulas, self._measure, self.votes = formulas, formulas.measure, votes
        affordable = self._measure.smooth and votes.n_patterns <= _MOST_DIFFERENCES
        self.smooth = affordable or self._measure.gradient_ratings is not None
        self.size = len(votes.level) + votes.n_levels * max(votes.n_raters, 1)

    def on(self, votes: Votes) -> Self:
        return type(self)(self._formulas, votes)

    def __call__(self, counts: Floats) -> Floats:
        estimate = self._measure.estimate_ratings
        return finite(self._formulas.call(estimate, self._arguments(counts), (len(counts),)))

    def gradient(self, counts: Floats) -> Floats:
        exact = self._measure.gradient_ratings
        if exact is None:
            return super().gradient(counts)
        if self._measure.vectorized:
            return self._formulas.call(exact, self._arguments(counts), counts.shape)
        gradient = np.zeros_like(counts)
        gradient[counts > 0] = np.concatenate(
            [self._formulas.call(exact, [each], each[1].shape) for each in self._arguments(counts)]
        )
        return gradient

    def notes(self, counts: Floats) -> Texts:
        if (note := self._measure.note_ratings) is None:
            return super().notes(counts)
        return as_notes(self._formulas.call(note, self._arguments(counts), (len(counts),), object))

    def _arguments(self, counts: Floats) -> Iterator[tuple[Votes, Floats]]:
        """A function that is not vectorized sees only the patterns that some item has."""
        if self._measure.vectorized:
            yield self.votes, counts
            return
        for row in counts:
            cells = np.flatnonzero(row)
            votes = self.votes if len(cells) == len(row) else self.votes.take(cells)
            yield votes, row[cells]
