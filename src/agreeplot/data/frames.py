"""Take named columns out of a user's frame, whichever library made it."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import narwhals as nw
import pandas as pd

from agreeplot.errors import AgreeplotError, suggestion

Names = Hashable | Sequence[Hashable] | None


def as_list(values: Any) -> list[Any]:
    """None, one value or several, as a list."""
    if values is None:
        return []
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def select(frame: object, names: Sequence[Hashable]) -> pd.DataFrame:
    """The named columns, in a new pandas frame."""
    names = list(dict.fromkeys(_as_name(name) for name in names))
    if isinstance(frame, pd.DataFrame):
        _check_present(names, list(frame.columns))
        return frame[names]
    wrapped: Any = nw.from_native(frame, pass_through=True)
    if not isinstance(wrapped, nw.DataFrame | nw.LazyFrame):
        raise AgreeplotError(
            f"Expected a data frame, but got {type(frame).__name__}. Wrap columns of ratings "
            "in pd.DataFrame(...), or give a table of counts to Ratings.from_table."
        )
    _check_present(names, wrapped.collect_schema().names())
    chosen = wrapped.select(list(map(str, names)))
    eager = chosen.collect() if isinstance(chosen, nw.LazyFrame) else chosen
    return pd.DataFrame({column.name: _to_pandas(column) for column in eager.iter_columns()})


def _as_name(name: object) -> Hashable:
    if not pd.api.types.is_hashable(name):
        raise AgreeplotError(
            f"Expected the name of a column, but got {type(name).__name__}. "
            "Put the values in the frame, and give their column's name."
        )
    return name


def _check_present(names: Sequence[Hashable], columns: Sequence[Hashable]) -> None:
    times = Counter(columns)
    for name in names:
        if not times[name]:
            raise AgreeplotError(f"The frame has no column {name!r}. {suggestion(name, columns)}")
        if times[name] > 1:
            raise AgreeplotError(f"The frame has {times[name]} columns {name!r}. Rename them.")


def _to_pandas(column: nw.Series[Any]) -> Any:
    # Not narwhals' to_pandas: it needs pyarrow, and rounds long integer keys that have nulls.
    if column.dtype.is_integer() and column.null_count():
        return pd.arrays.IntegerArray(column.fill_null(0).to_numpy(), column.is_null().to_numpy())
    if isinstance(column.dtype, nw.Enum):
        labels = column.cast(nw.String).to_numpy()
        return pd.Categorical(labels, list(column.dtype.categories), ordered=True)
    if column.dtype == nw.Categorical and column.implementation.is_pyarrow():
        return column.to_native().to_pandas()  # narwhals would lose the categories' order.
    return column.to_numpy()


def side_by_side(keys: Mapping[str, pd.DataFrame], results: pd.DataFrame) -> pd.DataFrame:
    """A user's columns, then ours. One named like a later one gets its role in ``keys`` added."""
    taken = {name for part in (*keys.values(), results) for name in part.columns}
    parts, later = [results], set(results.columns)
    for role, part in reversed(list(keys.items())):
        renamed = {}
        for name in later.intersection(part.columns):
            renamed[name] = f"{name}_{role}"
            while renamed[name] in taken:
                renamed[name] += f"_{role}"
        parts.insert(0, part.rename(columns=renamed).reset_index(drop=True))
        later.update(part.columns)
    return pd.concat(parts, axis=1)
