"""Measurements: numbers that each source, such as a laboratory, reported."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from agreeplot.arrays import Floats, Ints
from agreeplot.data.frames import Names, as_list, select, side_by_side
from agreeplot.data.keys import check_roles, check_unique, group_keys
from agreeplot.data.labels import as_label, is_null_word
from agreeplot.data.runs import members
from agreeplot.errors import AgreeplotError, listing


@dataclass(frozen=True, eq=False)
class Measurements:
    """Checked numbers, with a row for each of a frame's rows and NaN where one is missing."""

    values: Floats
    _parts: Mapping[str, pd.DataFrame]

    @classmethod
    def from_frame(
        cls, frame: Any, columns: Mapping[str, Hashable], *, key: Mapping[str, Names], by: Names
    ) -> Self:
        """Read ``columns``, and the ``key`` that names a row within its stratum.

        Both are given under the names of the caller's parameters, for use in messages.
        """
        ((role, names),) = key.items()
        keys, strata = as_list(names), as_list(by)
        roles = {name: [column] for name, column in columns.items()} | {role: keys, "by": strata}
        data = select(frame, check_roles(roles))
        if data.empty:
            raise AgreeplotError("The frame has no rows. Check any filter that made it.")
        if keys:
            check_unique(data, role, keys, strata)
        values = np.column_stack([as_numbers(data[name]) for name in columns.values()])
        numbers = pd.DataFrame(values, columns=list(columns.values()))
        return cls(values, {"by": data[strata], role: data[keys], "value": numbers})

    @cached_property
    def strata(self) -> list[Ints]:
        """Each stratum's rows."""
        return members(group_keys(self._parts["by"]).of_row)

    def results(self, parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
        """A frame for each of ``strata``, put back in the rows' order after their keys."""
        order = np.argsort(np.concatenate(self.strata))
        return side_by_side(self._parts, pd.concat(parts).iloc[order].reset_index(drop=True))


def as_numbers(column: pd.Series) -> Floats:
    """A column of results. Blanks and words such as NA are missing, and other text is refused."""
    if pd.api.types.is_any_real_numeric_dtype(column):
        numbers = column.to_numpy(float, na_value=np.nan)
        bad = np.isinf(numbers)
    else:
        labels = [as_label(value) for value in column]
        texts = pd.Series(
            ["" if x is None or is_null_word(x) else str(x) for x in labels], dtype=object
        )
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float, na_value=np.nan)
        bad = ~np.isfinite(numbers) & (texts != "").to_numpy()
    if bad.any():
        raise AgreeplotError(
            f"Column {column.name!r} holds {listing(dict.fromkeys(map(str, column[bad])))}, which "
            "cannot be read as a finite number. Give the value, or leave the cell blank."
        )
    return numbers
