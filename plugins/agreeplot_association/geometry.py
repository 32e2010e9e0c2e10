"""The association plot's bars, in which x is the root of a count and y is a residual."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from agreeplot.plugin import Floats, expected_counts, pearson_residuals

_GAP = 0.15
"""Between columns and between rows, as a share of their mean size."""
_LEAST_REACH = 0.5
"""Of a row above and below its baseline, so that a table near independence looks flat."""


class Grid(NamedTuple):
    """Where the bars stand. All panels share one, and so one scale of residuals."""

    centres: Floats
    baselines: Floats
    width: float
    height: float


def lay_out(tables: Floats) -> Grid:
    """A grid that has room for every table in a stack. The first row is at the top."""
    widths = np.sqrt(expected_counts(tables)).max(axis=(0, 1))
    widths += _GAP * widths.mean()
    residuals = pearson_residuals(tables)
    above, below = (np.max(r, axis=(0, 2), initial=_LEAST_REACH) for r in (residuals, -residuals))
    gap = _GAP * np.mean(above + below)
    depths = np.cumsum(above + below + gap)
    baselines = depths[-1] - depths + below + gap / 2
    return Grid(widths.cumsum() - widths / 2, baselines, widths.sum(), depths[-1])


def bars(table: Floats, grid: Grid) -> pd.DataFrame:
    """A bar for each cell, row by row. Its signed area is observed less expected."""
    half_widths = np.sqrt(expected_counts(table)).ravel() / 2
    residuals = pearson_residuals(table).ravel()
    x, baseline = (each.ravel() for each in np.meshgrid(grid.centres, grid.baselines))
    return pd.DataFrame(
        {
            "xmin": x - half_widths,
            "xmax": x + half_widths,
            "ymin": baseline + residuals.clip(max=0),
            "ymax": baseline + residuals.clip(min=0),
            "x": x,
            "y": baseline + residuals / 2,
        }
    )
