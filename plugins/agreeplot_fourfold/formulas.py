"""The odds ratio, on 2 by 2 tables stacked along leading axes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agreeplot.plugin import Floats, free_levels

SIGNS = np.array([[1.0, -1.0], [-1.0, 1.0]])


def correct(table: Floats) -> Floats:
    """Add a half to each cell of a table that has a zero, unless a whole margin is empty."""
    return table + 0.5 * needs_correction(table)[..., None, None]


def odds_ratio(table: Floats) -> Floats:
    """The odds of the first column in the first row, over those in the second row.

    >>> float(odds_ratio(correct(np.array([[9, 5], [3, 0]]))).round(6))
    0.246753
    """
    return table[..., 0, 0] * table[..., 1, 1] / (table[..., 0, 1] * table[..., 1, 0])


def odds_ratio_gradient(table: Floats) -> Floats:
    """By the delta method, this gives Woolf's standard error for the logarithm."""
    gradient: Floats = np.asarray(odds_ratio(table))[..., None, None] * SIGNS / table
    return gradient


def odds_ratio_note(
    table: Floats, rows: Sequence[object], columns: Sequence[object]
) -> NDArray[np.str_]:
    what = comparison(rows, columns)
    return np.select(
        [has_empty_margin(table), is_reversed_by_correction(table), needs_correction(table)],
        [
            f"{what}; undefined, as a row or column is empty",
            f"{what}; 0.5 added to each cell, which reverses the direction: beware",
            f"{what}; 0.5 added to each cell, to correct for a zero",
        ],
        what,
    )


def comparison(rows: Sequence[object], columns: Sequence[object]) -> str:
    return f"odds of {columns[0]!r} to {columns[1]!r}, in {rows[0]!r} over {rows[1]!r}"


def has_empty_margin(table: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.minimum(*free_levels(table)) < 1)


def is_reversed_by_correction(table: Floats) -> NDArray[np.bool_]:
    """Whether half an item is more than a zero cell was expected to hold, as with rare events."""
    before, after = (np.sign(np.linalg.det(each)) for each in (table, correct(table)))
    return np.asarray(needs_correction(table) & (before == -after))


def needs_correction(table: Floats) -> NDArray[np.bool_]:
    return np.asarray(np.any(table == 0, axis=(-2, -1)) & ~has_empty_margin(table))
