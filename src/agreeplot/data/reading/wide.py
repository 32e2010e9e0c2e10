"""Read a frame with a row for each item or cell, and a column for each rater or variable."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from agreeplot.data.columns import read_column
from agreeplot.data.counting import as_counts, group
from agreeplot.data.counts import Source
from agreeplot.data.frames import Names, as_list
from agreeplot.data.keys import Keys, check_clusters, check_unique, read_keys, select_roles
from agreeplot.data.patterns import count_columns
from agreeplot.data.reading.common import Reading, Scaler, require_pairs


def read_wide(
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
    keys = {"by": as_list(by), "item": as_list(item), "cluster": as_list(cluster)}
    data = select_roles(frame, variables | {"count": [] if count is None else [count]} | keys)
    columns = [read_column(data[name]) for name in names]
    weights = None
    if count is not None:
        empty_rows = np.logical_and.reduce([column.is_blank() for column in columns])
        weights = as_counts(data[count], f"Column {count!r}", optional=empty_rows)
    if keys["item"]:
        check_unique(data, "item", keys["item"], keys["by"])
    strata, clusters = read_keys(data[keys["by"]]), read_keys(data[keys["cluster"]])

    # The rules for labels then cost no more for a million rows than for their distinct ones.
    alike = group(len(data), [strata.of_row, clusters.of_row, *(c.codes for c in columns)])
    counts = alike.total(weights)
    stratum, in_cluster = strata.of_row[alike.example], clusters.of_row[alike.example]
    scales, codes = scaler([c.take(alike.example) for c in columns], counts, stratum, strata.values)

    n_levels = max(len(each.common) for each in scales)
    patterns, merged = count_columns(stratum, in_cluster, codes, counts, n_levels)
    advice = "Check that they describe the same items, and that missing= and count= leave some."
    require_pairs(patterns, names, advice)
    rated = patterns.count * (patterns.votes.sizes > 0)
    check_clusters(Keys(clusters.values, patterns.cluster), rated)
    source = Source(data[keys["item"]].copy(), merged[alike.of_row], weights)
    return Reading(tuple(names), strata.values, clusters.values, scales, patterns, source)
