"""Read a frame with a row for each item or cell, and a column for each rater or variable."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from agreeplot.arrays import Codes, Floats
from agreeplot.data import engines
from agreeplot.data.coding import Coded
from agreeplot.data.columns import encode_ratings, read_column
from agreeplot.data.counting import Groups, group, look_up
from agreeplot.data.counts import Source
from agreeplot.data.frames import Names, as_list, is_lazy, select
from agreeplot.data.keys import (
    Keys,
    check_clusters,
    check_roles,
    check_unique,
    distinct_keys,
    encode_keys,
)
from agreeplot.data.numbers import as_counts
from agreeplot.data.patterns import count_columns
from agreeplot.data.reading.common import Kind, Scaler, require_pairs


def read_wide(
    kind: type[Kind],
    frame: Any,
    variables: dict[str, list[Hashable]],
    scaler: Scaler,
    *,
    count: Hashable | None,
    by: Names,
    item: Names,
    cluster: Hashable | None,
) -> Kind:
    """Count a frame. ``variables`` names its rated columns, under their parameters' names."""
    names = [name for group_of_names in variables.values() for name in group_of_names]
    keys = {"by": as_list(by), "item": as_list(item), "cluster": as_list(cluster)}
    used = check_roles(variables | {"count": [] if count is None else [count]} | keys)
    if is_lazy(frame):
        data, times = engines.count_wide(frame, names, count, **keys)
    else:
        data, times = select(frame, used), None
    rated = [encode_ratings(data[name]) for name in names]
    weights = times
    if count is not None:
        weights = _read_counts(data[count], rated) * (1 if times is None else times)
    if keys["item"] and times is None:
        check_unique(data, "item", keys["item"], keys["by"])

    # The one pass over the rows. What follows costs only as much as the distinct ones.
    coded = [*encode_keys(data, [*keys["by"], *keys["cluster"]]), *rated]
    alike = group(len(data), [each.codes for each in coded])
    coded, counts = list(map(Coded.on, coded, alike.columns)), alike.total(weights)
    del rated
    strata = distinct_keys(len(alike), coded[: len(keys["by"])])
    clusters = distinct_keys(len(alike), coded[len(keys["by"]) : -len(names)])
    columns = list(map(read_column, coded[-len(names) :]))
    scales, levels = scaler(columns, counts, strata.of_row, strata.values)

    n_levels = max(len(each.common) for each in scales)
    patterns, merged = count_columns(strata.of_row, clusters.of_row, levels, counts, n_levels)
    advice = "Check that they describe the same items, and that missing= and count= leave some."
    require_pairs(patterns, names, advice)
    if keys["cluster"]:
        rated_items = patterns.count * (patterns.ratings.sizes > 0)
        check_clusters(Keys(clusters.values, patterns.cluster), rated_items)
    source = None
    if times is None:
        source = Source(data[keys["item"]].copy(), partial(_patterns, merged, alike), weights)
    return kind(tuple(names), strata.values, clusters.values, scales, patterns, source)


def _read_counts(column: pd.Series, rated: list[Coded]) -> Floats:
    """A row with no rating needs no count, as it is an empty line."""
    empty = np.logical_and.reduce([read_column(each).is_blank() for each in rated])
    return as_counts(column, f"Column {column.name!r}", optional=empty)


def _patterns(merged: Codes, alike: Groups) -> Codes:
    return look_up(merged, alike.codes)
