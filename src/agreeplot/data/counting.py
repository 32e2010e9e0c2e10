"""Collapse rows to counts, without a loop over rows or strata."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from agreeplot.arrays import Bools, Floats, Ints
from agreeplot.errors import AgreeplotError

MAX_COUNT = 2.0**53  # Beyond this, floats skip whole numbers.


class Groups(NamedTuple):
    """Rows that are alike, numbered in the sorted order of their codes."""

    of_row: Ints
    example: Ints
    """One row of each group."""

    def total(self, counts: Floats | None) -> Floats:
        groups = self.of_row
        if counts is not None and np.any(counts != np.floor(counts)):
            # A sum of fractions depends on their order, which must not be the rows'.
            order = np.argsort(counts)
            groups, counts = groups[order], counts[order]
        return np.bincount(groups, counts, len(self.example)).astype(float)


def group(n_rows: int, columns: Sequence[Ints]) -> Groups:
    """Group rows by columns of codes from -1 up.

    >>> group(4, [np.array([1, 0, 1, 1]), np.array([0, 0, 0, -1])]).of_row.tolist()
    [2, 0, 2, 1]
    """
    key, span = np.zeros(n_rows, np.intp), 1
    for codes in columns:
        size = int(codes.max(initial=0)) + 2
        if span * size >= np.iinfo(np.intp).max:
            key, span = _rank(key, span)
        key *= size
        key += codes
        key += 1
        span *= size
    key, span = _rank(key, span)
    example = np.empty(span, np.intp)
    example[key] = np.arange(n_rows)
    return Groups(key, example)


def _rank(key: Ints, span: int) -> tuple[Ints, int]:
    if span > 4 * len(key):
        distinct, rank = np.unique(key, return_inverse=True)
        return rank, len(distinct)
    # Few possible keys: a look-up table spares the sort.
    seen = np.zeros(span, bool)
    seen[key] = True
    return (np.cumsum(seen) - 1)[key], int(seen.sum())


def group_keys(keys: pd.DataFrame) -> Groups:
    """Group rows by key columns, as they are spelt. Nulls are one key, which sorts last."""
    return group(len(keys), [factorize(column, sort=True)[0] for _, column in keys.items()])


def factorize(column: pd.Series, *, sort: bool = False) -> tuple[Ints, pd.Index]:
    """A code for each row, and the distinct values. Null is -1, or the last value if sorted."""
    try:
        codes, values = pd.factorize(column, sort=sort, use_na_sentinel=not sort)
    except (TypeError, NotImplementedError) as error:
        raise AgreeplotError(
            f"Column {column.name!r} holds values that cannot be compared ({error}). "
            "Give each cell one piece of text or one number."
        ) from error
    return codes, values


def as_counts(values: pd.Series, where: str, optional: Bools | bool = False) -> Floats:
    """The values as numbers of items. Those that are ``optional`` may be left empty."""
    numbers = values
    if not pd.api.types.is_numeric_dtype(values):
        numbers = pd.to_numeric(values.astype(str), errors="coerce")
    counts = numbers.to_numpy(dtype=float, na_value=np.nan)
    counts = np.where(optional & np.isnan(counts), 0, counts)
    bad = ~((counts >= 0) & (counts <= MAX_COUNT))
    if bad.any():
        raise AgreeplotError(
            f"{where} holds {values[bad].iloc[:1].tolist()[0]!r}, which is not a count. "
            f"Use numbers from 0 to {MAX_COUNT:.0e}, with 0 for an empty cell."
        )
    return counts


def as_whole(counts: Floats) -> Floats | Ints:
    """Counts as integers, unless any is fractional or too large."""
    return counts.astype(np.intp) if np.all((counts % 1 == 0) & (counts < 2.0**63)) else counts
