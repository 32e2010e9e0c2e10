"""Read a frame with a row for each rating."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from agreeplot.arrays import Bools, Ints
from agreeplot.data.columns import read_column
from agreeplot.data.counting import Groups, group
from agreeplot.data.counts import Source
from agreeplot.data.frames import Names, as_list
from agreeplot.data.keys import Keys, read_keys, select_roles
from agreeplot.data.patterns import count_votes
from agreeplot.data.reading.common import Reading, Scaler, require_pairs, scale_ratings
from agreeplot.data.votes import ANYONE, Votes
from agreeplot.errors import AgreeplotError, listing


def read_long(
    frame: Any,
    scaler: Scaler,
    *,
    item: Names,
    rater: Hashable | None,
    rating: Hashable,
    by: Names,
    cluster: Hashable | None,
) -> Reading:
    roles = {
        "item": as_list(item),
        "rater": [] if rater is None else [rater],
        "by": as_list(by),
        "cluster": as_list(cluster),
    }
    if not roles["item"]:
        raise AgreeplotError("item= names no column. Name the one that says what was rated.")
    data = select_roles(frame, roles | {"rating": [rating]})
    ratings, named = read_column(data[rating]), read_keys(data[roles["item"]])
    # A row with neither an item nor a rating is an empty line, which must not make a stratum.
    kept = np.flatnonzero(~(ratings.is_blank() & named.is_blank()[named.of_row]))
    named = Keys(named.values, named.of_row[kept])
    raters, strata, clusters = (
        read_keys(data[roles[role]].iloc[kept]) for role in ("rater", "by", "cluster")
    )
    scales, level = scale_ratings(scaler, ratings.take(kept), None, strata)
    rated = level >= 0
    for role, keys in {"item": named, "rater": raters, "cluster": clusters}.items():
        _require_key(role, keys, rated)

    items = group(len(kept), [strata.of_row, named.of_row])
    names, who = _name_raters(raters)
    if names:
        _refuse_repeats(items, named, raters, np.flatnonzero(rated))
    once = np.ones(rated.sum(), np.intp)
    n_items, n_levels = len(items.example), len(scales[0].common)
    votes = Votes(items.of_row[rated], who[rated], level[rated], once, n_items, n_levels)
    in_cluster = _cluster_of_items(items, named, clusters, rated)
    patterns, pattern = count_votes(
        strata.of_row[items.example], in_cluster, votes, np.ones(n_items)
    )
    advice = "Check that item= is the same for all of an item's ratings, and that by= is too."
    require_pairs(patterns, [rating], advice)
    source = Source(named.values.iloc[named.of_row[items.example]].reset_index(drop=True), pattern)
    return Reading(names, strata.values, clusters.values, scales, patterns, source)


def _require_key(role: str, keys: Keys, rated: Bools) -> None:
    if unknown := np.count_nonzero(keys.is_blank()[keys.of_row] & rated):
        raise AgreeplotError(
            f"{role.capitalize()} column {listing(keys.values.columns)} is empty for {unknown:,} "
            "ratings. Fill it in on every row."
        )


def _name_raters(raters: Keys) -> tuple[tuple[Hashable, ...], Ints]:
    """The raters' names, and each row's place among them."""
    if raters.values.columns.empty:
        return (), np.full(len(raters.of_row), ANYONE)
    real = ~raters.is_blank()
    return tuple(raters.values.iloc[real, 0].tolist()), (np.cumsum(real) - 1)[raters.of_row]


def _refuse_repeats(items: Groups, named: Keys, raters: Keys, rows: Ints) -> None:
    alike = group(len(rows), [items.of_row[rows], raters.of_row[rows]])
    times = alike.total(None)
    if len(repeated := np.flatnonzero(times > 1)):
        row = rows[alike.example[repeated[0]]]
        others = f", as {len(repeated) - 1:,} more are by some rater" if len(repeated) > 1 else ""
        raise AgreeplotError(
            f"Item {named.spell(row)} is rated {times[repeated[0]]:.0f} times by rater "
            f"{raters.spell(row)}{others}. Keep one rating, or add to item= or by= the column "
            "that tells them apart."
        )


def _cluster_of_items(items: Groups, named: Keys, clusters: Keys, rated: Bools) -> Ints:
    cluster = clusters.of_row[items.example]
    cluster[items.of_row[rated]] = clusters.of_row[rated]
    if len(split := np.flatnonzero(rated & (cluster[items.of_row] != clusters.of_row))):
        raise AgreeplotError(
            f"Item {named.spell(split[0])} is in more than one cluster of "
            f"{listing(clusters.values.columns)}. Correct that, or add the column to item= if "
            "items are numbered within clusters."
        )
    return cluster
