"""The fourfold display's quadrants and rings, in a frame from -1 to 1."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr

from agreeplot.plugin import Floats
from agreeplot_fourfold import formulas

Equate = Literal["both", "rows", "columns", None]


def quadrants(table: Floats, equate: Equate, z: float) -> pd.DataFrame:
    """Radii and the test of each quadrant, row by row, with rings ``z`` standard errors out.

    A table with an empty margin has no estimate, and radii of 0.
    """
    radii, ratio, statistic = np.zeros((3, 2, 2)), np.nan, np.nan
    # A cell with no items is no excess, whatever the correction makes of it.
    trusted = not formulas.is_reversed_by_correction(table)
    if not formulas.has_empty_margin(table):
        table = formulas.correct(table)
        ratio, error = float(formulas.odds_ratio(table)), np.sqrt(np.sum(1 / table))
        limits = [_with_odds_ratio(table, ratio * np.exp(side * z * error)) for side in (-1, 1)]
        radii = np.sqrt(_standardize(np.array([table, *limits]), equate))
        statistic = np.log(ratio) / error
    columns = dict(zip(("radius", "ring_lower", "ring_upper"), radii.reshape(3, 4), strict=True))
    excess = formulas.SIGNS.ravel() * np.sign(statistic) * (trusted and abs(statistic) > z)
    return pd.DataFrame(columns).assign(
        odds_ratio=ratio, p_value=2 * ndtr(-abs(statistic)), direction=np.nan_to_num(excess)
    )


def arc(radius: float, x_side: float, y_side: float) -> pd.DataFrame:
    """Points on the quarter circle towards a corner."""
    angles = np.linspace(0, np.pi / 2, 46)
    return pd.DataFrame(
        {"x": x_side * radius * np.cos(angles), "y": y_side * radius * np.sin(angles)}
    )


def _standardize(tables: Floats, equate: Equate) -> Floats:
    """Tables whose cells are the squares of the radii."""
    match equate:
        case "both":
            roots = np.sqrt(formulas.odds_ratio(tables))[:, None, None] ** formulas.SIGNS
            return np.asarray(roots / (1 + roots))
        case "rows":
            return np.asarray(tables / tables.sum(axis=2, keepdims=True))
        case "columns":
            return np.asarray(tables / tables.sum(axis=1, keepdims=True))
        case None:
            return np.asarray(tables / tables.max(axis=(1, 2), keepdims=True))


def _with_odds_ratio(table: Floats, ratio: float) -> Floats:
    """The table that has the same margins and this odds ratio.

    >>> _with_odds_ratio(np.array([[3.0, 1], [1, 3]]), 1).tolist()
    [[2.0, 2.0], [2.0, 2.0]]
    """
    (a, b), (c, d) = table
    # Moving t items onto the diagonal must give (a + t)(d + t) = ratio (b - t)(c - t).
    linear, constant = a + d + ratio * (b + c), a * d - ratio * b * c
    root = np.sqrt(max(linear**2 - 4 * (1 - ratio) * constant, 0))
    moved: Floats = table - formulas.SIGNS * 2 * constant / (linear + root)
    return moved.clip(table.min() * 1e-12)
