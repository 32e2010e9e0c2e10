"""Check the columns that say which item, cluster and stratum a row belongs to."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agreeplot.arrays import Bools, Floats, Ints
from agreeplot.data.counting import group_keys
from agreeplot.data.frames import select
from agreeplot.errors import AgreeplotError, listing


class Keys(NamedTuple):
    """The distinct values of some key columns, in sorted order, and each row's among them."""

    values: pd.DataFrame
    of_row: Ints

    def is_blank(self) -> Bools:
        """Whether each distinct key is empty in all its columns, if it has any."""
        blank = [is_blank(column) for _, column in self.values.items()]
        return np.all(blank, axis=0) if blank else np.zeros(len(self.values), bool)

    def spell(self, row: int) -> str:
        """One row's key, for a message."""
        return listing(self.values.iloc[[self.of_row[row]]].to_dict("records")[0].values())


def is_blank(column: pd.Series) -> Bools:
    blank = column.isna()
    if not pd.api.types.is_numeric_dtype(column):
        blank |= column.astype(str).str.strip() == ""
    return blank.to_numpy(bool)


def read_keys(columns: pd.DataFrame) -> Keys:
    groups = group_keys(columns)
    return Keys(columns.iloc[groups.example].reset_index(drop=True), groups.of_row)


def select_roles(frame: Any, roles: Mapping[str, Sequence[Hashable]]) -> pd.DataFrame:
    """The columns that ``roles`` lists by parameter. Only keys may have more than one role."""
    data = select(frame, [name for names in roles.values() for name in names])
    keys = {"by", "item", "cluster"}
    first_role: dict[Hashable, str] = {}
    for role, names in roles.items():
        for name in names:
            earlier = first_role.get(name)
            if earlier == role or (earlier and not keys.issuperset({earlier, role})):
                where = f"twice in {role}=" if earlier == role else f"in {earlier}= and in {role}="
                raise AgreeplotError(f"Column {name!r} is named {where}. Give it one role.")
            first_role[name] = role
    return data


def check_unique(frame: pd.DataFrame, role: str, key: list[Hashable], by: list[Hashable]) -> None:
    """Refuse a key that has two rows in one stratum. ``role`` is the parameter that names it."""
    named = frame.loc[frame[key].notna().any(axis=1), list(dict.fromkeys(by + key))]
    groups = group_keys(named)
    rows = groups.total(None)
    if repeated := np.flatnonzero(rows > 1).tolist():
        value = read_keys(named[key].iloc[groups.example[repeated[:1]]]).spell(0)
        raise AgreeplotError(
            f"{role.capitalize()} {value} of {listing(key)} has {rows[repeated[0]]:.0f} "
            f"rows. Keep one, or add to {role}= or by= the column that tells them apart."
        )


def check_clusters(clusters: Keys, rated: Floats | Bools) -> None:
    """Refuse rated items whose cluster is not known. ``rated`` counts them in each row."""
    if unknown := rated[clusters.is_blank()[clusters.of_row]].sum():
        raise AgreeplotError(
            f"Cluster column {listing(clusters.values.columns)} is empty for {unknown:,.15g} rated "
            "items. Fill it in, giving an independent item a cluster of its own."
        )
