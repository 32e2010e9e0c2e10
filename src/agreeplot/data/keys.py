"""Check the columns that say which item, cluster and stratum a row belongs to."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from agreeplot.arrays import Floats, Ints
from agreeplot.data.counting import group_keys
from agreeplot.errors import AgreeplotError, listing


def check_roles(roles: Mapping[str, Sequence[Hashable]]) -> None:
    """Refuse a column that is named twice, unless both times as a key."""
    keys = {"by", "item", "cluster"}
    first_role: dict[Hashable, str] = {}
    for role, names in roles.items():
        for name in names:
            earlier = first_role.get(name)
            if earlier == role or (earlier and not keys.issuperset({earlier, role})):
                where = f"twice in {role}=" if earlier == role else f"in {earlier}= and in {role}="
                raise AgreeplotError(f"Column {name!r} is named {where}. Give it one role.")
            first_role[name] = role


def check_unique(frame: pd.DataFrame, role: str, key: list[Hashable], by: list[Hashable]) -> None:
    """Refuse a key that has two rows in one stratum. ``role`` is the parameter that names it."""
    keys = frame.loc[frame[key].notna().any(axis=1), list(dict.fromkeys(by + key))]
    groups = group_keys(keys)
    rows = groups.total(None)
    if repeated := np.flatnonzero(rows > 1).tolist():
        values = keys[key].iloc[groups.example[repeated[:1]]].to_dict("records")[0].values()
        raise AgreeplotError(
            f"{role.capitalize()} {listing(values)} of {listing(key)} has {rows[repeated[0]]:.0f} "
            f"rows. Keep one, or add to {role}= or by= the column that tells them apart."
        )


def check_clusters(clusters: pd.DataFrame, n_rated: Floats | Ints) -> None:
    """Refuse rated items whose cluster is not known. ``clusters`` has a row for each."""
    for name, column in clusters.items():
        blank = column.isna() | (column.astype(str).str.strip() == "")
        if unknown := n_rated[blank.to_numpy(bool)].sum():
            raise AgreeplotError(
                f"Cluster column {name!r} is empty for {unknown:,.15g} rated items. Fill it in, "
                "giving an independent item a cluster of its own."
            )
