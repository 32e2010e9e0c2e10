"""The common odds ratio of a stack of 2 by 2 tables. No zero cell needs a correction."""

from collections.abc import Sequence

import numpy as np

from agreeplot.plugin import Floats
from agreeplot_fourfold.formulas import comparison, has_empty_margin

_FEW_STRATA = 10


def mantel_haenszel(tables: Floats) -> tuple[float, float]:
    """The estimate, and its standard error by Robins, Breslow and Greenland (1986)."""
    a, b, c, d = tables.reshape(-1, 4).T
    n = np.fmax(a + b + c + d, np.finfo(float).tiny)
    r, s, p, q = a * d / n, b * c / n, (a + d) / n, (b + c) / n
    variance = (p / r.sum() + q / s.sum()) @ (r / r.sum() + s / s.sum()) / 2
    ratio = r.sum() / s.sum()
    return ratio, ratio * np.sqrt(variance)


def breslow_day(tables: Floats) -> tuple[float, float]:
    """How far each first cell is from what its margins and the common ratio would give."""
    ratio, _ = mantel_haenszel(tables)
    a, b, c, d = tables[~has_empty_margin(tables)].reshape(-1, 4).T
    row, column, gap = a + b, a + c, d - a
    # The root of x (gap + x) = ratio (row - x) (column - x), in a form that holds at a ratio of 1.
    linear, constant = gap + ratio * (row + column), ratio * row * column
    fitted = 2 * constant / (linear + np.sqrt(linear**2 + 4 * (1 - ratio) * constant))
    cells = np.array([fitted, row - fitted, column - fitted, gap + fitted])
    if len(a) > _FEW_STRATA and np.mean(cells < 5) > 0.2:
        return np.nan, np.nan  # Over many sparse tables, the statistic runs high.
    return float(np.square(a - fitted) @ (1 / cells).sum(axis=0)), (len(a) - 1) * (
        0 < ratio < np.inf
    )


def note(tables: Floats, rows: Sequence[object], columns: Sequence[object]) -> str:
    ratio, _ = mantel_haenszel(tables)
    empty = "" if 0 < ratio < np.inf else "; a diagonal has a zero in every stratum"
    return comparison(rows, columns) + empty
