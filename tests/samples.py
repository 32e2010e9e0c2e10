"""Ratings for tests to work on. All are simulated or made up."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import agreeplot as ap


def pairs(a, b, **options):
    """Two raters' ratings, each given as a sequence or as words in a string."""
    columns = [each.split() if isinstance(each, str) else each for each in (a, b)]
    frame = pd.DataFrame(dict(zip("ab", columns, strict=True)))
    return ap.Ratings.from_wide(frame, ["a", "b"], **options)


def one(ratings, measure="kappa", **options):
    """The single row of results."""
    (row,) = ap.measure(ratings, measure, **options).itertuples()
    return row


def of_table(table, measure="kappa", **options):
    return one(ap.Ratings.from_table(table), measure, **options)


def tables(min_levels=2, max_levels=5):
    """Square tables with many empty cells and at least one item."""
    cells = st.sampled_from([0, 0, 1, 2, 3, 7, 30])
    sizes = st.integers(min_levels, max_levels)
    return sizes.flatmap(lambda k: arrays(int, (k, k), elements=cells)).filter(np.any)


def two_way_tables():
    """Tables of any shape, with many empty cells and at least one item."""
    shapes = st.tuples(st.integers(1, 4), st.integers(1, 4))
    return arrays(int, shapes, elements=st.sampled_from([0, 0, 1, 2, 3, 7, 30])).filter(np.any)


def counts_of(table):
    """A row for each cell: ``a`` is the table's row and ``b`` its column, numbered from 1."""
    a, b = np.indices(np.shape(table)) + 1
    return pd.DataFrame({"a": a.ravel(), "b": b.ravel(), "count": np.ravel(table)})


def rows_of(counts):
    """A row for each item."""
    rows = counts.loc[counts.index.repeat(counts["count"])]
    return rows.drop(columns="count").reset_index(drop=True)


def study(levels=("low", "mid", "high"), shares=None, n=1200, sites=4):
    """Raters ``a`` and ``b`` on an ordered scale, with a ``site``, a ``sex`` and a ``patient``."""
    rng = np.random.default_rng(1)
    a = rng.choice(len(levels), n, p=shares)
    b = np.clip(a + rng.choice([-1, 0, 1, 2], n, p=[0.15, 0.6, 0.2, 0.05]), 0, len(levels) - 1)
    return pd.DataFrame(
        {
            "a": pd.Categorical.from_codes(a, levels, ordered=True),
            "b": pd.Categorical.from_codes(b, levels, ordered=True),
            "site": [f"Site {site:02}" for site in rng.integers(sites, size=n)],
            "sex": rng.choice(["F", "M"], n),
            "patient": rng.integers(40, size=n),
        }
    )


def laboratories(n):
    """Results ``a`` and ``b``, near 10 and 10.5 with a 3% spread, by ``lab`` and ``method``."""
    rng = np.random.default_rng(2)
    errors = rng.normal(0, 0.027, (n, 1)) + rng.normal(0, 0.013, (n, 2))
    frame = pd.DataFrame((1 + errors) * [10, 10.5], columns=["a", "b"])
    return frame.assign(lab=[f"L{i:03}" for i in range(n)], method=np.resize(["p", "q"], n))


def panel(items):
    """A column for each rater, from a word for each item. A dot is a missing rating."""
    rows = [[None if x == "." else x for x in word] for word in items.split()]
    return pd.DataFrame(rows, columns=[f"r{i}" for i in range(len(rows[0]))], dtype=object)


def many(items, **options):
    frame = panel(items)
    return ap.Ratings.from_wide(frame, list(frame), **options)


def long_form(wide):
    return wide.rename_axis("id").reset_index().melt("id", var_name="coder", value_name="label")


def panels(raters=4, gaps=True):
    """Words for ``panel``, the first of which has no gap."""
    word = st.text("1123." if gaps else "1123", min_size=raters, max_size=raters)
    full = st.text("123", min_size=raters, max_size=raters)
    return st.builds(
        lambda first, rest: " ".join([first, *rest]), full, st.lists(word, max_size=12)
    )
