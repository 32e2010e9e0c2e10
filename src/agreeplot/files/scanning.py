"""Leave a large Parquet file on disk, for an engine to count."""

import glob
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import narwhals as nw

LEAST_ROWS = 1_000_000

_ENGINES = ("duckdb", "polars")


def scan(path: Path) -> Any | None:
    """A lazy frame, if the file is large Parquet and an engine is installed."""
    if not path.is_file() or not _ends_as_parquet(path):
        return None
    from pyarrow import ArrowException, parquet  # Slow to load, and no other format needs it.

    try:
        file = parquet.ParquetFile(path)
        engine: Any = next(filter(find_spec, _ENGINES), None)
        if engine is None or file.metadata.num_rows < LEAST_ROWS:
            return None
        orders = _declared_orders(file)
    except (ArrowException, OSError):
        return None  # Reading it says what is wrong.
    # Either engine would take * in a name for a pattern, and site=a in a folder's for a column.
    frame = nw.scan_parquet(
        glob.escape(str(path.resolve())), backend=engine, hive_partitioning=False
    )
    for name, levels in orders.items():
        frame = frame.with_columns(nw.col(name).cast(nw.String).cast(nw.Enum(levels)))
    return frame.to_native()


def _ends_as_parquet(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            stream.seek(-4, 2)
            return stream.read() == b"PAR1"
    except OSError:
        return False


def _declared_orders(file: Any) -> dict[str, list[str]]:
    """The levels of each ordered Categorical, which an engine would read as plain text."""
    names = [each.name for each in file.schema_arrow if getattr(each.type, "ordered", False)]
    first = next(file.iter_batches(1, columns=names)) if names else {}
    return {name: first[name].dictionary.to_pylist() for name in names}
