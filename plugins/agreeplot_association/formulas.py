"""Cramér's V, on tables stacked along leading axes. Empty rows and columns do not count."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtr, chndtrinc, ndtri

from agreeplot.plugin import Floats, chi_square, free_levels

_LARGE = 1e5
"""Above this, the root of a noncentral chi-square is normal, and inverting it is slow."""


def cramers_v(table: Floats) -> Floats:
    """The root of chi-square over the most that it could be.

    >>> float(cramers_v(np.array([[30, 10], [10, 30]])).round(6))
    0.5
    """
    return np.sqrt(np.minimum(chi_square(table) / _most(table), 1))


def cramers_v_limits(table: Floats, confidence_level: float) -> Floats:
    """Limits from the noncentral chi-square. V is biased upwards, so resampling never reaches 0."""
    tails = np.array([1 + confidence_level, 1 - confidence_level]) / 2
    statistic = chi_square(table)[..., None]
    df = np.multiply(*free_levels(table))[..., None].clip(1)
    exact = chndtrinc(np.minimum(statistic, _LARGE), df, tails)
    normal = (np.sqrt(np.maximum(statistic - df, 0)) - ndtri(tails)) ** 2
    within_chance = chdtr(df, statistic) <= tails
    noncentrality = np.select([within_chance, statistic < _LARGE], [0, exact], normal)
    return np.asarray(np.sqrt(noncentrality / _most(table)[..., None]))


def cramers_v_note(table: Floats, **levels: object) -> NDArray[np.str_]:
    return np.where(_most(table) == 0, "undefined, as a variable has only one level", "")


def _most(table: Floats) -> Floats:
    return np.asarray(table.sum(axis=(-2, -1)) * np.minimum(*free_levels(table)))
