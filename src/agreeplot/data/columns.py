"""Read one rater's column as codes and labels."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from agreeplot.arrays import Bools, Floats, Ints
from agreeplot.data.counting import factorize
from agreeplot.data.labels import Label, as_label
from agreeplot.errors import AgreeplotError

MAX_LEVELS = 2_000
MAX_DISTINCT = 1_000_000


@dataclass(frozen=True)
class Column:
    """A rater's ratings. Code -1 and label None are both missing."""

    name: Hashable
    codes: Ints
    labels: list[Label | None]
    order: list[Label]
    """The categories of a Categorical, or else nothing."""
    ordered: bool
    numeric: bool = False
    """Whether the column is stored as numbers."""

    def take(self, rows: Ints) -> "Column":
        return replace(self, codes=self.codes[rows])

    def is_blank(self) -> Bools:
        return np.array([label is None for label in (*self.labels, None)])[self.codes]

    def tally(self, counts: Floats) -> dict[Label, float]:
        """The number of items that got each label, for the labels used."""
        totals = np.bincount(self.codes + 1, counts, len(self.labels) + 1)[1:]
        tally: dict[Label, float] = {}
        for label, total in zip(self.labels, totals.tolist(), strict=True):
            if total and label is not None:
                tally[label] = tally.get(label, 0) + total
        return tally

    def recode(self, positions: dict[Label, int]) -> Ints:
        """Each row's position on a scale, or -1."""
        lookup = [-1 if label is None else positions.get(label, -1) for label in self.labels]
        return np.array([*lookup, -1], np.intp)[self.codes]


def read_column(column: pd.Series) -> Column:
    if isinstance(column.dtype, pd.CategoricalDtype):
        if not column.cat.ordered and len(column.cat.categories) > MAX_LEVELS:
            column = column.cat.remove_unused_categories()
        labels = _read_labels(column.name, column.cat.categories)
        order = list(dict.fromkeys(label for label in labels if label is not None))
        codes = np.asarray(column.cat.codes, np.intp)
        return Column(column.name, codes, labels, order, bool(column.cat.ordered))
    codes, values = factorize(column)
    numeric = pd.api.types.is_numeric_dtype(column)
    return Column(column.name, codes, _read_labels(column.name, values), [], False, numeric)


def _read_labels(name: Hashable, values: pd.Index) -> list[Label | None]:
    if len(values) > MAX_DISTINCT:
        raise too_many_labels(name, len(values), MAX_DISTINCT)
    # Iterating over an index would widen 32-bit floats, and so change their spelling.
    each: Iterable[Any] = values.to_numpy() if values.dtype.kind == "f" else values
    labels: list[Label | None] = []
    texts = set()
    for label in map(as_label, each):
        labels.append(label)
        if isinstance(label, str):
            texts.add(label)
            if len(texts) > MAX_LEVELS:
                raise too_many_labels(name, len(values), MAX_LEVELS)
    return labels


def too_many_labels(name: Hashable, found: int, limit: int) -> AgreeplotError:
    return AgreeplotError(
        f"Column {name!r} brings the scale to {found:,} distinct labels, over the limit of "
        f"{limit:,}. If it is an id column, name a column of ratings instead; if it holds "
        "measurements, bin them first, as pd.cut does."
    )
