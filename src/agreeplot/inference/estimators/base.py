"""What inference may ask of an estimator."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from agreeplot.arrays import Floats, Ints, Texts, finite
from agreeplot.data.runs import batches
from agreeplot.inference.jackknife import Statistic

_RELATIVE_STEP = 1e-6
_ROUNDING_ERROR = 1e-15

Amounts = tuple[float, float]
"""How many pseudo-items agree, and how many disagree."""


class Smoothed(NamedTuple):
    """Some rows of a stack with pseudo-items added. Any new cells come after the old ones."""

    rows: Ints
    estimator: "Estimator"
    counts: Floats


class Occupied(NamedTuple):
    """One stratum's cells that have items, and the estimator for counts in those alone."""

    cells: Ints
    estimate: Callable[[Floats], Floats]
    size: int


class Estimator(ABC):
    """A function of the counts in fixed cells. Methods take a stack of rows, none of them empty."""

    smooth: bool
    """Whether the delta method applies."""

    size: int
    """About how many numbers it takes to estimate from one row."""

    # The first lets a flawless small sample admit errors; the second lets one that saw no
    # agreement on a rare level admit some.
    pseudo_items: tuple[Amounts, ...] = ((0.5, 0.5), (1.0, 0.25))

    @abstractmethod
    def __call__(self, counts: Floats) -> Floats:
        """The estimates, with NaN for any that is not finite."""

    @abstractmethod
    def smoothed(self, counts: Floats, amounts: Amounts) -> Iterator[Smoothed]:
        """Every row with pseudo-items, in parts."""

    @abstractmethod
    def occupied(self, counts: Floats) -> Occupied:
        """One row's cells, in an order that does not depend on the other rows."""

    def statistic(self, *, log: bool = False) -> Statistic:
        """The estimate, or its logarithm, for the jackknife."""
        return Statistic((lambda counts: finite(np.log(self(counts)))) if log else self, self.size)

    def corrected(self, counts: Floats) -> Floats:
        """The counts that estimates are made from."""
        return counts

    def notes(self, counts: Floats) -> Texts:
        """The measure's own notes."""
        return np.full(len(counts), "", object)

    def own_limits(self, counts: Floats, confidence_level: float) -> list[Floats]:
        """The measure's own lower and upper limits, if it has any."""
        return []

    def gradient(self, counts: Floats) -> Floats:
        """The derivative at the occupied cells, by finite differences that keep counts positive."""
        gradient = np.zeros_like(counts)
        totals, estimates = counts.sum(axis=1), self(counts)
        occupied = np.argwhere(counts > 0)
        for part in batches(len(occupied), self.size):
            row, cell = occupied[part].T
            # The geometric mean suits both a measure of all the cells and one of a small cell.
            step = _RELATIVE_STEP * np.sqrt(totals[row] * counts[row, cell])
            moved, changes = counts[row], []
            for _ in range(2):
                moved[np.arange(len(moved)), cell] += step
                changes.append(self(moved) - estimates[row])
            gradient[row, cell] = (4 * changes[0] - changes[1]) / (2 * step)
        return gradient

    def standard_error(self, counts: Floats) -> Floats:
        """The delta method's, for independent items, with divisor n."""
        counts = self.corrected(counts)
        gradient = self.gradient(counts)
        if not np.isfinite(gradient.sum()):  # At an empty cell, it need not be.
            gradient = np.where(counts > 0, gradient, 0)
        mean = np.einsum("sc,sc->s", counts, gradient) ** 2 / np.einsum("sc->s", counts)
        squares = np.einsum("sc,sc,sc->s", counts, gradient, gradient)
        error = np.sqrt(np.where(squares - mean < _ROUNDING_ERROR * squares, 0, squares - mean))
        return np.where(error < _ROUNDING_ERROR, 0, error)
