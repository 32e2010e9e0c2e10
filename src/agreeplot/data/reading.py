"""From a frame with a row for each item or cell, to checked counts of patterns."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agreeplot.arrays import Floats, Ints
from agreeplot.data.columns import Column, read_column
from agreeplot.data.counting import as_counts, group, group_keys
from agreeplot.data.frames import Names, as_list, select
from agreeplot.data.keys import check_clusters, check_roles, check_unique
from agreeplot.data.patterns import Patterns, count_patterns
from agreeplot.data.strata import Scales
from agreeplot.errors import AgreeplotError, listing

Scaler = Callable[
    [Sequence[Column], Floats, Ints, pd.DataFrame], tuple[Sequence[Scales], Sequence[Ints]]
]
"""From columns, counts, each row's stratum and the strata, to each column's scales and codes."""


class Reading(NamedTuple):
    variables: tuple[Hashable, ...]
    strata: pd.DataFrame
    clusters: pd.DataFrame
    scales: tuple[Scales, ...]
    patterns: Patterns
    item_keys: pd.DataFrame
    item_patterns: Ints


def read_rows(
    frame: Any,
    variables: dict[str, list[Hashable]],
    scaler: Scaler,
    *,
    count: Hashable | None,
    by: Names,
    item: Names,
    cluster: Hashable | None,
) -> Reading:
    """Count a frame. ``variables`` names its rated columns, under their parameters' names."""
    names = [name for group_of_names in variables.values() for name in group_of_names]
    strata_names, item_names, cluster_names = map(as_list, (by, item, cluster))
    keys = {"by": strata_names, "item": item_names, "cluster": cluster_names}
    roles = variables | {"count": [] if count is None else [count]} | keys
    data = select(frame, [name for role in roles.values() for name in role])
    check_roles(roles)
    columns = [read_column(data[name]) for name in names]
    weights = None
    if count is not None:
        empty_rows = np.logical_and.reduce([column.is_blank() for column in columns])
        weights = as_counts(data[count], f"Column {count!r}", optional=empty_rows)
    if item_names:
        check_unique(data, "item", item_names, strata_names)
    strata, clusters = group_keys(data[strata_names]), group_keys(data[cluster_names])
    stratum_keys = data[strata_names].iloc[strata.example].reset_index(drop=True)
    cluster_keys = data[cluster_names].iloc[clusters.example].reset_index(drop=True)

    # The rules for labels then cost no more for a million rows than for their distinct ones.
    alike = group(len(data), [strata.of_row, clusters.of_row, *(c.codes for c in columns)])
    counts = alike.total(weights)
    stratum, in_cluster = strata.of_row[alike.example], clusters.of_row[alike.example]
    scales, codes = scaler([c.take(alike.example) for c in columns], counts, stratum, stratum_keys)

    n_ratings = np.sum(np.array(codes) >= 0, axis=0) * (counts > 0)
    if not np.any(n_ratings >= 2):
        raise AgreeplotError(
            f"No item has two ratings in {listing(names)}. Check that these columns describe "
            "the same items, and that missing= and count= leave some."
        )
    check_clusters(cluster_keys, np.bincount(in_cluster, counts * (n_ratings > 0)))
    patterns, merged = count_patterns(stratum, in_cluster, codes, counts)
    items = data[item_names].copy(), merged[alike.of_row]
    return Reading(tuple(names), stratum_keys, cluster_keys, tuple(scales), patterns, *items)
