"""The tables that plugins are tried on, and how to rearrange and shrink one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations_with_replacement, count, islice, takewhile
from typing import Self

import numpy as np

from agreeplot.arrays import Floats, Ints
from agreeplot.data import Crosstab, Ratings
from agreeplot.testing.checking import spell
from agreeplot.testing.rubric import Rubric, fewer

_MOST_ENUMERATED = 300

_AWKWARD = (
    [[1]],
    [[3, 0], [0, 0]],
    [[0, 2], [0, 0]],
    [[2, 0], [0, 2]],
    [[0, 3], [3, 0]],
    [[1, 1], [1, 1]],
    [[3, 1], [0, 0]],
    [[3, 0], [1, 0]],
    [[5, 2], [2, 5]],
    [[0, 0, 4], [0, 0, 0], [0, 0, 0]],
    [[0, 0, 2], [0, 0, 0], [2, 0, 0]],
    [[0, 0, 2], [0, 2, 0], [2, 0, 0]],
    [[0, 2, 0], [0, 0, 2], [2, 0, 0]],
    [[4, 0, 1], [0, 0, 0], [2, 0, 3]],
    [[4, 2, 0], [1, 3, 0], [0, 0, 0]],
    [[4, 2, 1], [2, 6, 3], [1, 3, 5]],
    [[1, 0, 0], [2, 3, 2], [0, 0, 1]],
    [[0, 1, 8], [0, 0, 1], [0, 0, 0]],
    [[0.5, 0.25], [0.125, 1.5]],
    [[7e4, 2e4], [1e4, 5e4]],
)
_OBLONG = ([[2, 1]], [[1], [3]], [[4, 0, 1], [2, 0, 3]], [[3, 1], [0, 0], [2, 5]])


@dataclass(frozen=True, eq=False)
class TableCase:
    table: Floats
    rubric: Rubric
    """The rows' scale, and the columns' too if ``square``."""
    square: bool
    fixed_shape: bool = False

    @property
    def counts(self) -> Floats:
        return self.table.ravel()

    @property
    def is_complete(self) -> bool:
        return True

    def as_data(self) -> Ratings | Crosstab:
        if self.square:
            return Ratings.from_table(self.table, levels=self.rubric.scores)
        return Crosstab.from_table(self.table)

    def recount(self, counts: Floats) -> Self:
        return replace(self, table=counts.reshape(self.table.shape))

    def take(self, levels: Ints) -> Self:
        """With only these levels, in this order. Unless ``square``, those of the rows."""
        table = self.table[np.ix_(levels, levels)] if self.square else self.table[levels]
        return replace(self, table=table, rubric=self.rubric.take(levels))

    def swap_raters(self) -> Self:
        rubric = self.rubric.transposed() if self.square else Rubric.plain(self.table.shape[1])
        return replace(self, table=self.table.T.copy(), rubric=rubric)

    def rater_orders(self) -> Iterator[Self]:
        if not self.fixed_shape or len(set(self.table.shape)) == 1:
            yield self.swap_raters()

    def level_orders(self, *, keep_scores: bool) -> Iterator[Self]:
        yield from map(self.take, self.rubric.orders(keep_scores=keep_scores))
        if not self.square:
            other = self.swap_raters()
            yield from (other.take(o).swap_raters() for o in other.rubric.orders(keep_scores=False))

    def without_unused(self) -> Iterator[Self]:
        """With one level fewer, in each way that loses no item and changes no weight."""
        if self.fixed_shape:
            return
        totals = (self.table + self.table.T if self.square else self.table).sum(axis=1)
        yield from map(self.take, self.rubric.drops(totals == 0))
        if not self.square:
            other = self.swap_raters()
            drops = other.rubric.drops(other.table.sum(axis=1) == 0)
            yield from (other.take(kept).swap_raters() for kept in drops)

    def smaller(self) -> Iterator[Self]:
        """Every small table first, so that the result is the least and not just a dead end."""
        plainer = (replace(self, rubric=rubric) for rubric in self.rubric.simpler())
        cases = chain(plainer, self._enumerated(), self._narrower(), self._lighter())
        return (case for case in cases if case.table.any())

    def _enumerated(self) -> Iterator[Self]:
        def of_size(n_items: int) -> Iterator[Floats]:
            for cells in combinations_with_replacement(range(self.table.size), n_items):
                yield np.bincount(cells, minlength=self.table.size).astype(float)

        sizes = takewhile(lambda n_items: n_items < self.table.sum(), count(1))
        return map(self.recount, islice(chain.from_iterable(map(of_size, sizes)), _MOST_ENUMERATED))

    def _narrower(self) -> Iterator[Self]:
        if not self.fixed_shape:
            yield from map(self.take, self.rubric.drops())
            if not self.square:
                other = self.swap_raters()
                yield from (other.take(kept).swap_raters() for kept in other.rubric.drops())

    def _lighter(self) -> Iterator[Self]:
        return map(self.recount, fewer(self.counts))

    def __str__(self) -> str:
        return "\n".join([f"table = {spell(self.table)}", *self.rubric.lines()])


def table_cases(*, square: bool, shape: tuple[int, int] | None = None) -> list[TableCase]:
    """Degenerate tables, tied ones, then sparse and full ones. The last has no empty cell."""
    rng = np.random.default_rng(0)
    shapes = [(k, k) for k in (2, 3, 4, 5)] if square else [(2, 2), (2, 3), (4, 3), (3, 5)]
    shapes = [shape] * 4 if shape else shapes
    awkward = [np.array(table, float) for table in _AWKWARD + (() if square else _OBLONG)]
    if shape:
        awkward = [_fit(table, shape) for table in awkward]
    sparse = [rng.choice([0.0, 0, 0, 1, 1, 2, 5], each) for each in shapes * 3]
    full = [rng.integers(1, 9, each) + 11 * np.eye(*each) for each in shapes]
    return [
        TableCase(table, Rubric.plain(len(table)), square, fixed_shape=bool(shape))
        for table in [*awkward, *sparse, *full]
        if table.any()
    ]


def _fit(table: Floats, shape: tuple[int, int]) -> Floats:
    padded = np.pad(table, [(0, shape[0]), (0, shape[1])])
    return padded[: shape[0], : shape[1]].copy()
