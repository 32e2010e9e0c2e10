"""What every table of results has: the strata first, and notes last."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agreeplot.arrays import Bools, Floats
from agreeplot.data.counts import Counts
from agreeplot.data.frames import side_by_side

NO_ITEMS = "no item has both ratings"
FRACTIONAL = "counts are fractional, and their sum is taken as the number of items"


def by_stratum(data: Counts, columns: Mapping[str, Any]) -> pd.DataFrame:
    """Results that have the same number of rows for each stratum, after the ``by`` columns."""
    results, n_strata = pd.DataFrame(columns), len(data.strata)
    keys = data.strata.iloc[np.arange(n_strata).repeat(len(results) // n_strata)]
    return side_by_side({"by": keys}, results)


def has_fractions(tables: Floats) -> Bools:
    return np.asarray(np.any(tables != np.floor(tables), axis=(1, 2)))


def join_notes(notes: NDArray[np.object_], cautions: Mapping[str, Bools]) -> NDArray[np.object_]:
    """Each note, followed by the cautions that apply to it."""
    joined = notes.copy()
    for text, applies in cautions.items():
        joined[applies & (joined != "")] += "; "
        joined[applies] += text
    return joined
