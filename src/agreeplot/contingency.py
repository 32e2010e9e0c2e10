"""The arithmetic of a two-way table that tests, measures and displays share."""

import numpy as np

from agreeplot.arrays import Floats


def margins(table: Floats) -> tuple[Floats, Floats]:
    """The totals of rows and of columns. On many small tables, ``sum`` is several times slower."""
    return np.einsum("...ij->...i", table), np.einsum("...ij->...j", table)


def expected_counts(table: Floats) -> Floats:
    """The counts under independence, for tables stacked along leading axes."""
    rows, columns = table.sum(axis=-1, keepdims=True), table.sum(axis=-2, keepdims=True)
    expected: Floats = rows * columns / rows.sum(axis=-2, keepdims=True)
    return expected


def pearson_residuals(table: Floats) -> Floats:
    """Observed less expected, over the root of expected. In an empty row or column they are 0.

    >>> pearson_residuals(np.array([[30, 10], [10, 30]])).round(3).tolist()
    [[2.236, -2.236], [-2.236, 2.236]]
    """
    expected = expected_counts(table)
    excess = table - expected
    # Rounding must not give a sign to a cell that is exactly as expected.
    excess[np.abs(excess) <= 1e-13 * expected] = 0
    return excess / np.sqrt(np.where(expected > 0, expected, 1))


def chi_square(table: Floats) -> Floats:
    """Pearson's statistic, with no continuity correction."""
    return np.asarray(np.square(pearson_residuals(table)).sum(axis=(-2, -1)))


def free_levels(table: Floats) -> tuple[Floats, Floats]:
    """One less than the number of rows that have items, and likewise of columns."""
    rows, columns = (np.count_nonzero(table.sum(axis=axis), axis=-1) for axis in (-1, -2))
    return np.asarray(rows - 1.0), np.asarray(columns - 1.0)


def spans(sizes: Floats, gaps: float) -> tuple[Floats, Floats]:
    """Where shares of 1 start and stop along the last axis, with ``gaps`` in all between them.

    >>> [ends.tolist() for ends in spans(np.array([1, 3]), gaps=0.5)]
    [[0.0, 0.75], [0.25, 1.5]]
    """
    shares = sizes / sizes.sum(axis=-1, keepdims=True)
    k = sizes.shape[-1]
    offsets = np.linspace(0, gaps, k) if k > 1 else gaps / 2
    stops = shares.cumsum(axis=-1) + offsets
    return stops - shares, stops
