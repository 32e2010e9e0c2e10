"""What the queries for all shapes share."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import narwhals as nw
import pandas as pd

from agreeplot.data.columns import MAX_DISTINCT, MAX_LEVELS, too_many_labels
from agreeplot.data.frames import collect, wrap
from agreeplot.errors import AgreeplotError, listing

MAX_PATTERNS = 5_000_000
MOST_EXAMPLES = 10_000
"""Rows to fetch of a fault, for the message that names it."""

_SPELLINGS = 5 * MAX_LEVELS
"""Spellings may merge, so more are fetched than a scale may have."""

Query = nw.LazyFrame[Any]


class Renamed(NamedTuple):
    """A frame's columns under plain names, which cannot clash with those that a query adds."""

    query: Query
    names: dict[Hashable, str]

    @classmethod
    def of(cls, frame: Any, columns: Sequence[Hashable]) -> "Renamed":
        names = {name: f"c{index}" for index, name in enumerate(dict.fromkeys(columns))}
        query = wrap(frame, list(names))
        return cls(query.select(nw.col(str(old)).alias(new) for old, new in names.items()), names)

    def plain(self, *columns: Hashable) -> list[str]:
        return [self.names[name] for name in dict.fromkeys(columns)]

    def restore(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The user's columns among ``rows``, under their own names."""
        return pd.DataFrame({old: rows[new] for old, new in self.names.items() if new in rows})

    def fetch(self, counts: Query, ratings: Sequence[Hashable]) -> pd.DataFrame:
        """Collect counts, unless one of the ``ratings`` columns has too many labels.

        The engine itself holds the rows back, so that this takes no second scan.
        """
        counts = counts.head(MAX_PATTERNS + 1)
        schema, columns = counts.collect_schema(), self.plain(*ratings)
        limits = {
            name: MAX_DISTINCT if schema[name].is_numeric() else _SPELLINGS
            for name in columns
            if schema[name].is_numeric()
            or schema[name] in (nw.String, nw.Categorical)
            or schema[name].is_temporal()
        }
        if limits:
            past = {
                f"past_{name}": _rank(name, schema) == most + 1 for name, most in limits.items()
            }
            counts = counts.with_columns(
                **{name: each.fill_null(False) for name, each in past.items()}
            )
            is_past = nw.any_horizontal(*past, ignore_nulls=True)
            counts = counts.with_columns(is_past=is_past).with_columns(
                any_past=nw.col("is_past").any()
            )
            # Every row if no label is past a limit, and otherwise only the first that is.
            counts = counts.filter(nw.col("is_past") == nw.col("any_past"))
        rows = collect(counts)
        for own, name in zip(ratings, columns, strict=True):
            if name in limits and rows[f"past_{name}"].any():
                raise too_many_labels(
                    own, MAX_DISTINCT if schema[name].is_numeric() else MAX_LEVELS
                )
        if len(rows) > MAX_PATTERNS:
            raise AgreeplotError(
                f"The columns {listing(self.restore(rows.head(0)).columns)} make over "
                f"{MAX_PATTERNS:,} distinct rows, too many to count in the engine. Read fewer "
                "raters or strata at a time, or collect the frame first."
            )
        return rows


def _rank(name: str, schema: nw.Schema) -> nw.Expr:
    column = nw.col(name).cast(nw.String) if schema[name] == nw.Categorical else nw.col(name)
    return column.rank("dense")


def is_blank(name: str, schema: nw.Schema) -> nw.Expr:
    """As ``keys.is_blank``, in the engine."""
    column = nw.col(name)
    if schema[name] in (nw.String, nw.Categorical, nw.Enum):
        return (column.cast(nw.String).str.strip_chars() == "").fill_null(True)
    return is_null(name, schema)


def is_null(name: str, schema: nw.Schema) -> nw.Expr:
    return (
        nw.col(name).is_nan().fill_null(True) if schema[name].is_float() else nw.col(name).is_null()
    )
