"""Lay tables out as a row for each cell."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

Counts = Sequence[Sequence[int]]


def tidy(
    names: Sequence[str],
    tables: Mapping[str, tuple[Sequence[object], Counts]],
    source: str,
    column_levels: Sequence[object] = (),
) -> pd.DataFrame:
    """Tidy counts from each stratum's row levels and table.

    ``names`` are those of the stratum, if there are several, the row and the column. Columns have
    the rows' levels, unless ``column_levels`` are given.
    """
    cells = [
        (stratum, *cell)[-len(names) :]
        for stratum, (levels, _) in tables.items()
        for cell in product(levels, column_levels or levels)
    ]
    frame = pd.DataFrame(cells, columns=list(names))
    for name in names:
        frame[name] = pd.Categorical(frame[name], frame[name].unique(), ordered=True)
    frame["count"] = np.concatenate([np.ravel(counts) for _, counts in tables.values()])
    frame.attrs["source"] = source
    return frame
