"""Lazy frames are counted in their own engines, with the results and refusals of pandas."""

import os
from datetime import date

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal
from plotnine import aes, facet_wrap, ggplot

import agreeplot as ap
from agreeplot.data.engines import long as long_engine
from agreeplot.data.engines import queries
from figures import layer_data
from samples import long_form, panel, study

ROLES = {"item": "id", "rater": "coder", "rating": "label"}
WIDE = study(n=300).astype({"a": str, "b": str})
WIDE.loc[::7, "a"] = None
WIDE.loc[::11, ["b", "site"]] = " ", None
LONG = long_form(panel("1112 12.3 .... 2222 1112 3.?3 ?... 21.1")).assign(
    site=lambda rows: rows["id"] % 2, ward=lambda rows: "w" + (rows["id"] // 2).astype(str)
)


@pytest.fixture(scope="module")
def spark():
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.codegen.wholeStage": False,
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    yield session
    session.stop()


@pytest.fixture(params=["polars", "duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def lazy(request):
    def convert(frame):
        table = pa.Table.from_pandas(frame, preserve_index=False)
        if request.param == "spark":
            return request.getfixturevalue("spark").createDataFrame(table)
        return pl.LazyFrame(table) if request.param == "polars" else duckdb.from_arrow(table)

    return convert


@pytest.fixture
def fetched(monkeypatch):
    """The number of rows that each query gave."""
    sizes, collect = [], queries.collect

    def spy(query):
        rows = collect(query)
        sizes.append(len(rows))
        return rows

    monkeypatch.setattr(queries, "collect", spy)
    return sizes


def outcome(read, frame, measure):
    try:
        counts = read(frame)
    except ap.AgreeplotError as error:
        return str(error)
    return counts.variables, counts.to_frame(), ap.measure(counts, measure)


def assert_alike(read, frame, lazy, measure="alpha", refusal=None):
    found, expected = outcome(read, lazy(frame), measure), outcome(read, frame, measure)
    if refusal:
        assert refusal in expected
        assert found == expected
        return
    assert found[0] == expected[0]
    for one, other in zip(found[1:], expected[1:], strict=True):
        assert_frame_equal(one, other, check_dtype=False)


@pytest.mark.parametrize(
    ("frame", "options", "refusal"),
    [
        (WIDE, {"by": ["site", "sex"], "cluster": "patient"}, None),
        (WIDE.assign(n=np.arange(300) % 4 / 2, id=range(300)), {"count": "n", "item": "id"}, None),
        (WIDE.assign(n="2"), {"count": "n"}, None),
        (pd.DataFrame({"a": [1, 2, 2], "b": [1.0, np.nan, 2.0]}), {}, None),
        (WIDE, {"levels": ["low", "mid"]}, "Not among the declared"),
        (WIDE.assign(n=[5] * 299 + [-1]), {"count": "n"}, "holds -1"),
        (WIDE, {"item": "patient", "by": "sex"}, "Item 0 of 'patient' has"),
        (WIDE, {"cluster": "site"}, "is empty for"),
        (WIDE, {"by": "Site"}, "Did you mean 'site'"),
        (WIDE.head(0), {}, "No item has two"),
    ],
)
def test_wide_frames_are_read_as_pandas_reads_them(lazy, frame, options, refusal):
    assert_alike(
        lambda f: ap.Ratings.from_wide(f, ["a", "b"], **options), frame, lazy, "kappa", refusal
    )


def test_crosstabs_are_too(lazy):
    assert_alike(
        lambda f: ap.Crosstab.from_frame(f, "a", "sex", by="site"), WIDE, lazy, "cramers_v"
    )


@pytest.mark.parametrize(
    ("frame", "options", "refusal"),
    [
        (LONG, {"by": "site", "cluster": "ward"}, None),
        (LONG, {"rater": None, "item": ["ward", "site"], "cluster": "ward"}, None),
        (
            LONG.assign(label=pd.to_numeric(LONG["label"], errors="coerce"), coder=LONG.index // 8),
            {},
            None,
        ),
        (pd.concat([LONG, LONG.assign(label="?"), LONG.assign(label="?", coder="idle")]), {}, None),
        (pd.concat([LONG, LONG.iloc[[3]]]), {}, "Item 3 is rated 2 times by rater 'r0'"),
        (LONG.assign(ward=range(32)), {"cluster": "ward"}, "more than one cluster"),
        (LONG.assign(id=LONG["id"].where(LONG["id"] > 1)), {}, "is empty for 7 ratings"),
        (LONG, {"levels": [1, 2]}, "3 (3 in 'label')"),
        (LONG.assign(label="?"), {}, "No item has two"),
        (LONG.head(0), {}, "No item has two"),
    ],
)
def test_long_frames_are_read_as_pandas_reads_them(lazy, frame, options, refusal):
    options = ROLES | {"missing": "?"} | options
    assert_alike(lambda f: ap.Ratings.from_long(f, **options), frame, lazy, refusal=refusal)


def test_a_crowd_of_raters_is_fetched_as_ratings(lazy, monkeypatch):
    monkeypatch.setattr(long_engine, "MOST_COLUMNS", 3)
    assert_alike(lambda f: ap.Ratings.from_long(f, **ROLES, missing="?"), LONG, lazy)
    monkeypatch.setattr(long_engine, "MAX_ROWS", 10)
    with pytest.raises(ap.AgreeplotError, match="Leave out rater="):
        ap.Ratings.from_long(lazy(LONG), **ROLES, missing="?")


def test_only_counts_come_back(lazy, fetched):
    wide = pd.DataFrame(np.random.default_rng(0).integers(2, size=(2000, 3)), columns=list("abc"))
    ap.Ratings.from_wide(lazy(wide), list(wide))
    ratings = ap.Ratings.from_long(lazy(long_form(wide)), **ROLES)
    assert fetched == [8, 6, 8]
    with pytest.raises(ap.AgreeplotError, match="collect it"):
        ap.disagreements(ratings)


def test_an_id_column_is_refused_before_it_is_collected(lazy, fetched):
    frame = pd.DataFrame({"a": "x", "b": [f"id{i}" for i in range(30_000)]})
    assert_alike(lambda f: ap.Ratings.from_wide(f, ["a", "b"]), frame, lazy, refusal="Column 'b'")
    assert fetched == [1]


def test_a_source_that_can_be_read_only_once_is_enough():
    stream = pa.Table.from_pandas(WIDE).to_reader()
    ratings = ap.Ratings.from_wide(duckdb.from_arrow(stream), ["a", "b"])
    assert ratings.to_frame()["count"].sum() == len(WIDE)


def test_enums_declare_the_order():
    levels = ["low", "mid", "high"]
    frame = pl.from_pandas(WIDE[["a", "sex"]].dropna()).with_columns(b=pl.col("a").reverse())
    kind = "enum('low', 'mid', 'high')"
    for query in (
        frame.lazy().cast(dict.fromkeys("ab", pl.Enum(levels))),
        duckdb.from_arrow(frame.to_arrow()).select(f"a::{kind} as a, b::{kind} as b, sex"),
    ):
        ratings = ap.Ratings.from_wide(query, ["a", "b"], by="sex")
        assert ratings.levels == tuple(levels)
        plot = ggplot(ratings.to_frame(), aes("b", "a", weight="count")) + facet_wrap("sex")
        assert "partial" in set(layer_data(plot + ap.geom_agreement())["part"])


@pytest.mark.parametrize("kind", [pl.Categorical, pl.Enum(["1", "2", "3", "?"])])
def test_long_polars_frames_may_be_categorical(kind):
    kinds = {"label": kind, "coder": pl.Categorical, "ward": pl.Categorical}
    frame, options = pl.from_pandas(LONG).cast(kinds), {"missing": "?", "cluster": "ward"}
    assert_alike(lambda f: ap.Ratings.from_long(f, **ROLES, **options), frame, pl.DataFrame.lazy)


def test_too_many_distinct_rows_are_refused(monkeypatch):
    monkeypatch.setattr(queries, "MAX_PATTERNS", 100)
    with pytest.raises(ap.AgreeplotError, match=r"'patient' make over 100 distinct rows"):
        ap.Ratings.from_wide(pl.from_pandas(WIDE).lazy(), ["a", "b"], cluster="patient")


def test_a_query_that_fails_is_refused_with_the_engines_reason():
    query = duckdb.sql("select 1 as a, error('no such disk')::int as b")
    with pytest.raises(ap.AgreeplotError, match="no such disk"):
        ap.Ratings.from_wide(query, ["a", "b"])


@pytest.mark.parametrize("engine", [pl.LazyFrame, duckdb.from_arrow])
def test_dates_keep_their_spelling_and_nan_is_null(engine):
    days = [date(2020, 1, 1)] * 3 + [date(2020, 1, 2), date(9999, 12, 31), date(2020, 1, 2)]
    columns = {"id": [1, 1, 2, 2, 3, 3], "coder": list("ababab"), "label": days}
    table = pa.table(columns | {"site": [np.nan, None, 1, 1, 1, 1]})
    ratings = ap.Ratings.from_long(engine(table), **ROLES, by="site", missing=date(9999, 12, 31))
    assert ratings.levels == ("2020-01-01", "2020-01-02")
    assert ap.measure(ratings, "b")[["n", "dropped"]].to_numpy().tolist() == [[1, 1], [1, 0]]
