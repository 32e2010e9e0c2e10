"""The scale and weights of a case, which follow its levels when those are moved or dropped."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from agreeplot.arrays import Bools, Floats, Ints
from agreeplot.data import Scale
from agreeplot.testing.checking import spell


@dataclass(frozen=True, eq=False)
class Rubric:
    scores: tuple[int, ...]
    weights: str | Floats | None = None

    @classmethod
    def plain(cls, n_levels: int) -> Self:
        return cls(tuple(range(1, n_levels + 1)))

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def scale(self) -> Scale:
        return Scale(self.scores, ordered=True, declared=True)

    @property
    def is_custom(self) -> bool:
        return isinstance(self.weights, np.ndarray)

    @property
    def is_symmetric(self) -> bool:
        return np.array_equal(np.asarray(self.weights), np.asarray(self.weights).T)

    def take(self, levels: Ints) -> Self:
        weights = self.weights
        if isinstance(weights, np.ndarray):
            weights = weights[np.ix_(levels, levels)]
        return replace(self, scores=tuple(self.scores[i] for i in levels), weights=weights)

    def transposed(self) -> Self:
        weights = self.weights
        return replace(self, weights=weights.T) if isinstance(weights, np.ndarray) else self

    def orders(self, *, keep_scores: bool) -> Iterator[Ints]:
        """Other orders of the levels. Scores, and the weights they give, survive only reversal."""
        levels = np.arange(len(self))
        yield levels[::-1]
        if len(self) > 2 and not (keep_scores or isinstance(self.weights, str)):
            yield np.roll(levels, 1)
            yield np.r_[1, 0, levels[2:]]

    def drops(self, unused: Bools | None = None) -> Iterator[Ints]:
        """The levels less any one, or less an ``unused`` one that no named weight depends on."""
        levels = np.arange(len(self))
        if unused is None:
            dropped = levels[::-1]
        else:
            dropped = (
                levels[1:-1][unused[1:-1]] if isinstance(self.weights, str) else levels[unused]
            )
        return (np.delete(levels, level) for level in dropped if len(self) > 1)

    def simpler(self) -> Iterator[Self]:
        if self.weights is not None:
            yield replace(self, weights=None)
        if self.scores != (even := self.plain(len(self)).scores):
            yield replace(self, scores=even)

    def lines(self, *, with_levels: bool = False) -> Iterator[str]:
        if with_levels or self.scores != self.plain(len(self)).scores:
            yield f"levels = {list(self.scores)}"
        if self.weights is not None:
            named = isinstance(self.weights, str)
            yield f"weights = {repr(self.weights) if named else spell(self.weights)}"


def fewer(counts: Floats) -> Iterator[Floats]:
    """Counts that are whole where these are not, or that add up to less."""
    if np.any(counts % 1):
        yield np.ceil(counts)
    elif counts.max() > 1:
        yield np.ceil(counts / 2)
    for cell in np.flatnonzero(counts):
        for less in dict.fromkeys([0, counts[cell] // 2, np.ceil(counts[cell] - 1)]):
            if counts[cell] < 100 or less <= counts[cell] / 2:  # Single steps would take for ever.
                yield np.where(np.arange(len(counts)) == cell, less, counts)
