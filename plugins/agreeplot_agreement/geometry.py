"""The agreement chart's rectangles. Rows of the table run along y and columns along x."""

import numpy as np
import pandas as pd

from agreeplot.plugin import Floats, Ints

PARTS = ("margin", "partial", "exact")


def rectangles(table: Floats, positions: Ints, steps: int) -> pd.DataFrame:
    """Each level's nested rectangles in the unit square, outermost first.

    ``positions`` gives each level's place on the scale, in steps. The ``level`` column is an
    index into the table. A margin rectangle has no ``step``.

    >>> chart = rectangles(np.array([[2, 1], [0, 1]]), np.arange(2), steps=0)
    >>> chart[["level", "part", "xmin", "xmax", "ymin", "ymax"]]
       level    part  xmin  xmax  ymin  ymax
    0      0  margin  0.00   0.5  0.00  0.75
    1      1  margin  0.50   1.0  0.75  1.00
    2      0   exact  0.00   0.5  0.00  0.50
    3      1   exact  0.75   1.0  0.75  1.00
    """
    k = len(table)
    reach = np.array([np.inf, *range(steps, -1, -1)])[:, None]
    first = np.searchsorted(positions, positions - reach, side="left")
    last = np.searchsorted(positions, positions + reach, side="right")
    xmin, xmax = _span(table.T, first, last)
    ymin, ymax = _span(table, first, last)
    parts = ["margin", *["partial"] * steps, "exact"]
    return pd.DataFrame(
        {
            "level": np.tile(np.arange(k), len(reach)),
            "part": pd.Categorical(np.repeat(parts, k), PARTS[::-1]),
            "step": np.where(np.isinf(reach), np.nan, reach).repeat(k),
            "xmin": xmin,
            "xmax": xmax,
            "ymin": ymin,
            "ymax": ymax,
            "x": (xmin + xmax) / 2,
            "y": (ymin + ymax) / 2,
        }
    )


def diagonal_cover(pieces: int = 64) -> Floats:
    """Small squares that cover the diagonal, as rows of ``xmin, xmax, ymin, ymax``."""
    edges = np.linspace(0, 1, pieces + 1)
    return np.column_stack([edges[:-1], edges[1:]] * 2)


def _span(table: Floats, first: Ints, last: Ints) -> tuple[Floats, Floats]:
    """Lay all cells end to end, row by row. Find where each row's run of cells starts and stops."""
    edges = np.append(0.0, table.cumsum())
    edges /= edges[-1]
    row_starts = len(table) * np.arange(len(table))
    return edges[row_starts + first].ravel(), edges[row_starts + last].ravel()
