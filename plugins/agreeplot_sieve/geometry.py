"""The sieve's cells, and the lines that cut each into squares."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from agreeplot.plugin import Floats, expected_counts, spans

GAPS = 0.04

# For a figure of one or two panels: how many squares a panel may hold, and how many it would if
# it were all as dense as its densest cell.
_MOST_SQUARES, _MOST_DENSITY = 2_500, 12_000


def cells(table: Floats) -> pd.DataFrame:
    """A rectangle for each cell, row by row from the top, whose area is its expected share."""
    left, right = spans(table.sum(axis=0), GAPS)
    bottom, top = (ends[::-1] for ends in spans(table.sum(axis=1)[::-1], GAPS))
    xmin, ymin = (each.ravel() for each in np.meshgrid(left, bottom))
    xmax, ymax = (each.ravel() for each in np.meshgrid(right, top))
    centres = {"x": (xmin + xmax) / 2, "y": (ymin + ymax) / 2}
    return pd.DataFrame({"xmin": xmin, "xmax": xmax, "ymin": ymin, "ymax": ymax, **centres})


def choose_unit(tables: Sequence[Floats], least: float) -> float:
    """The least count per square, of the form 1, 2 or 5 times a power of ten, that stays legible.

    >>> [choose_unit([np.full((2, 2), n / 4)], least=1) for n in (1000, 10**9)]
    [1.0, 500000.0]
    """
    crowding = min(max(len(tables) / 2, 1), 6)
    needed = max(max(table.sum() / _MOST_SQUARES, _density(table)) for table in tables)
    least = max(needed * crowding, least)
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least)


def _density(table: Floats) -> float:
    """The unit that the densest cell needs. A cell may always show a few squares."""
    expected = expected_counts(table)
    density = table.sum() * table / np.where(expected > 0, expected, 1)
    return float(np.minimum(density / _MOST_DENSITY, table / 4).max())


def mesh(width: float, height: float, squares: int) -> Floats:
    """Segments, as rows of ``x, xend, y, yend`` in shares of a cell, that cut it into equal parts.

    No one grid has a prime number of squares, so the upper rows hold one more than the lower.

    >>> mesh(1, 1, 5).round(2).tolist()
    [[0.0, 1.0, 0.4, 0.4], [0.5, 0.5, 0.0, 0.4], [0.33, 0.33, 0.4, 1.0], [0.67, 0.67, 0.4, 1.0]]
    """
    if squares < 2:
        return np.empty((0, 4))
    n_rows = min(max(round(math.sqrt(squares * abs(height / width))), 1), squares)
    across, fuller = divmod(squares, n_rows)
    in_row = np.repeat([across, across + 1], [n_rows - fuller, fuller])
    tops = in_row.cumsum() / squares
    segments = [[0, 1, y, y] for y in tops[:-1]]
    split = tops[n_rows - fuller - 1]
    for count, bottom, top in ((across, 0, split), (across + 1 if fuller else 1, split, 1)):
        segments += [[x, x, bottom, top] for x in np.arange(1, count) / count]
    return np.array(segments)
