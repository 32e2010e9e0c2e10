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
    names = list(dict.fromkeys(names))
    if isinstance(frame, pd.DataFrame):
        _check_present(names, list(frame.columns))
        return pd.DataFrame({name: frame[name] for name in names}, frame.index, copy=False)
    wrapped = wrap(frame, names)
    return collect(wrapped) if isinstance(wrapped, nw.LazyFrame) else _to_pandas(wrapped)


def is_lazy(frame: object) -> bool:
    """Whether the frame is a query, whose rows stay in its own engine."""
    if isinstance(frame, pd.DataFrame):
        return False
    return isinstance(nw.from_native(frame, pass_through=True), nw.LazyFrame)


def wrap(frame: object, names: Sequence[Hashable]) -> Any:
    """The named columns, as a narwhals frame."""
    wrapped: Any = nw.from_native(frame, pass_through=True)
    if not isinstance(wrapped, nw.DataFrame | nw.LazyFrame):
        raise AgreeplotError(
            f"Expected a data frame, but got {type(frame).__name__}. Wrap columns of ratings "
            "in pd.DataFrame(...), or give a table of counts to Ratings.from_table."
        )
    _check_present(names, wrapped.collect_schema().names())
    return wrapped.select(list(map(str, names)))


def collect(query: nw.LazyFrame[Any]) -> pd.DataFrame:
    """Run a query. Its own schema says which columns are enums, as Arrow has no such type."""
    try:
        rows = query.collect()
    except Exception as error:  # Each engine has errors of its own.
        raise AgreeplotError(
            f"The data's engine failed ({type(error).__name__}: {error}). Check that the query "
            "runs by itself, and that its files are whole."
        ) from error
    return _to_pandas(rows, query.collect_schema())


def as_name(name: object) -> Hashable:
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


def _to_pandas(frame: nw.DataFrame[Any], schema: nw.Schema | None = None) -> pd.DataFrame:
    columns = {
        name: _to_array(frame[name], kind) for name, kind in (schema or frame.schema).items()
    }
    return pd.DataFrame(columns, copy=False)


def _to_array(column: nw.Series[Any], kind: object) -> Any:
    # Not narwhals' to_pandas, which rounds long integer keys that have nulls.
    if column.dtype.is_integer() and column.null_count():
        return pd.arrays.IntegerArray(column.fill_null(0).to_numpy(), column.is_null().to_numpy())
    if isinstance(kind, nw.Enum):
        return pd.Categorical(_to_array(column, nw.String), list(kind.categories), ordered=True)
    if kind == nw.Categorical and column.implementation.is_pyarrow():
        return column.to_native().to_pandas()  # narwhals would lose the categories' order.
    if kind in (nw.String, nw.Categorical):
        return column.cast(nw.String).to_arrow().to_pandas()
    if column.dtype.is_temporal():  # numpy has no dates without a time, and no time zones.
        return column.to_arrow().to_pandas()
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
