"""A formula is all that a measure needs, whether it is installed or defined on the spot."""

import sys
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from plotnine import aes, facet_wrap, ggplot
from pytest import approx

import agreeplot as ap
from agreeplot.plugin import pair_tables
from figures import layer_data
from samples import of_table, one, pairs, study

TABLE = [[8, 2], [1, 9]]
HAMANN = """
import numpy as np

def hamann(table):
    return 2 * np.trace(table) / table.sum() - 1

@hookimpl
def measure():
    yield Measure(name="hamann", estimate=hamann, bounds=(-1, 1))
"""
QUICK = {"n_resamples": 200}


@pytest.fixture(scope="module")
def frame():
    frame = study(n=400, sites=2)
    return frame.assign(c=frame["b"].where(frame.index % 4 > 0, "mid"))


@pytest.fixture(params=["installed", "unregistered"])
def hamann(request, install):
    if request.param == "installed":
        install("agreeplot_hamann", HAMANN)
        return "hamann"
    return ap.Measure(name="hamann", estimate=lambda t: 2 * t.trace() / t.sum() - 1, bounds=(-1, 1))


def unanimity(votes, counts):
    return np.average(votes.dense.max(axis=1) == votes.sizes, weights=counts)


@pytest.mark.parametrize("cluster", [None, "patient"])
@pytest.mark.parametrize(
    ("function", "raters", "options"),
    [
        (ap.measure, "ab", {}),
        (ap.pool, "ab", {}),
        (ap.by_category, "ab", {}),
        (ap.pairwise, "abc", {}),
        (ap.compare, "abc", {"reference": "a"}),
    ],
)
def test_hamann_is_twice_percent_agreement_less_one(
    frame, hamann, function, raters, options, cluster
):
    ratings = ap.Ratings.from_wide(frame, list(raters), by="site", cluster=cluster)
    own, known = (function(ratings, m, **options, **QUICK) for m in (hamann, "percent_agreement"))
    column, shift = ("difference", 0) if function is ap.compare else ("estimate", 1)
    assert own[column].tolist() == approx((2 * known[column] - shift).tolist())
    # Without clusters, the error is resampled.
    assert own["se"].tolist() == approx((2 * known["se"]).tolist(), rel=1e-6 if cluster else 0.2)
    for limit in ("lower", "upper"):
        assert np.all(abs(own[limit] - (2 * known[limit] - shift)) < own["se"])


def test_plots_show_the_same_numbers(frame, hamann):
    ratings = ap.Ratings.from_wide(frame, ["a", "b"], by="site", cluster="patient")
    expected = ap.measure(ratings, hamann, **QUICK)
    plot = ggplot(frame, aes("b", "a", cluster="patient"))
    labels = layer_data(plot + ap.geom_measure(hamann, **QUICK) + facet_wrap("site"))["label"]
    assert [label.splitlines()[0] for label in labels] == [
        f"hamann = {row.estimate:.2f} ({row.lower:.2f}, {row.upper:.2f})"
        for row in expected.itertuples()
    ]
    rows = layer_data(plot + ap.geom_forest(hamann, aes(stratum="site"), **QUICK))
    columns = ["estimate", "lower", "upper"]
    both = pd.concat([expected, ap.pool(ratings, hamann, **QUICK)])
    assert rows[columns].dropna().to_numpy() == approx(both[columns].to_numpy())


def test_a_many_rater_measure_is_one_line(frame):
    own = ap.Measure(name="unanimity", estimate_ratings=unanimity, bounds=(0, 1), smooth=True)
    share = ((frame["a"] == frame["b"]) & (frame["b"] == frame["c"])).mean()
    result = one(ap.Ratings.from_wide(frame, ["a", "b", "c"]), own)
    assert (result.estimate, result.se) == approx((share, np.sqrt(share * (1 - share) / 400)))
    ratings = ap.Ratings.from_wide(frame, ["a", "b", "c"], by="site", cluster="patient")
    assert ap.pool(ratings, own)["estimate"].item() == approx(share)
    columns = ["difference", "se"]
    found, known = (ap.compare(ratings, m, reference="a") for m in (own, "percent_agreement"))
    assert found[columns].to_numpy() == approx(known[columns].to_numpy())


def test_pair_tables_are_those_of_pairwise(frame):
    own = ap.Measure(
        name="mean_agreement",
        estimate_ratings=lambda *data: np.mean([t.trace() / t.sum() for t in pair_tables(*data)]),
        named_raters=True,
        smooth=True,
    )
    ratings = ap.Ratings.from_wide(frame.assign(c=frame["c"][100:]), ["a", "b", "c"])
    expected = ap.pairwise(ratings, "percent_agreement")["estimate"].mean()
    assert one(ratings, own).estimate == approx(expected)
    with pytest.raises(ap.AgreeplotError, match="named_raters=True"):
        one(ratings, replace(own, named_raters=False))


@pytest.mark.parametrize(
    "estimate",
    [
        lambda t: sum(t[i][i] for i in range(len(t))),
        lambda t: np.array(t.trace()),
        lambda t: int(t.trace()),
        lambda t: [t.trace()],
        lambda t: Fraction(t.trace()),
        lambda t: Decimal(t.trace()),
    ],
)
def test_any_kind_of_number_serves(estimate):
    result = of_table(TABLE, ap.Measure(name="matches", estimate=estimate), **QUICK)
    assert result.estimate == 17
    assert result.se == approx(np.sqrt(20 * 0.85 * 0.15), rel=0.2)


@pytest.mark.parametrize("value", [np.nan, np.inf, np.ma.masked])
def test_what_is_not_finite_is_undefined(value):
    result = of_table(TABLE, ap.Measure(name="odd", estimate=lambda t: value), **QUICK)
    assert np.isnan(result.estimate)
    assert result.note == "undefined for this table"


def test_division_by_zero_in_a_gradient_is_undefined_too():
    own = ap.Measure(name="odd", estimate=np.trace, gradient=lambda t: 1 / 0)
    assert of_table(TABLE, own).note == "the standard error is undefined for this table"


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"estimate": lambda t: None}, "gave None, and not a number"),
        ({"estimate": lambda t: "0.5"}, "gave '0.5', and not a number"),
        ({"estimate": lambda t: 1j}, "gave 1j, and not a number"),
        ({"estimate": lambda t: (0.5, 0.1)}, r"gave 2 values, of shape \(2,\), and not 1"),
        ({"estimate": lambda t: sys.exit(1)}, "SystemExit"),
        ({"estimate": lambda t: t.sort()}, "must leave its input unchanged"),
        ({"gradient": lambda t: t[0]}, "gave 2 values.* not 4"),
        ({"note": lambda t: 3}, "gave 3 as a note"),
    ],
)
def test_a_wrong_result_is_refused_by_name(facts, message):
    with pytest.raises(ap.AgreeplotError, match=f"Measure 'odd' failed.*{message}"):
        of_table(TABLE, ap.Measure(name="odd", **{"estimate": np.trace, **facts}), **QUICK)


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"gradient": 3}, "needs a function as gradient="),
        ({"gradient_ratings": unanimity}, "no effect without estimate_ratings="),
        ({"depends_on": ["levels_order"]}, "Did you mean 'level_order'"),
        ({"variants": ("ordinal",)}, "tuple of Measures"),
        ({"variants": (ap.Measure(name="same", estimate=np.trace),) * 2}, "name of its own"),
    ],
)
def test_a_wrong_record_is_refused_where_it_is_written(facts, message):
    with pytest.raises(ap.AgreeplotError, match=message):
        ap.Measure(name="odd", estimate=np.trace, **facts)


def test_a_measure_that_depends_on_order_refuses_an_unknown_one():
    above = ap.Measure(
        name="above", estimate=lambda t: np.triu(t, 1).sum(), depends_on="level_order", square=False
    )
    first, second, levels = "low mid low", "mid high high", ["low", "mid", "high"]
    assert one(pairs(first, second, levels=levels), above, **QUICK).estimate == 3
    unordered_columns = pd.DataFrame({"a": [1, 2, 3], "b": levels})
    for data in (pairs(first, second), ap.Crosstab.from_frame(unordered_columns, "a", "b")):
        with pytest.raises(ap.AgreeplotError, match="above needs the order of the levels"):
            one(data, above)


def test_a_write_that_numpy_lets_through_corrupts_nothing():
    def padded(table):
        np.add.at(table, np.diag_indices(len(table)), 0.5)
        return table.trace() / table.sum()

    ratings = ap.Ratings.from_table([[8, 2], [1, 9]])
    try:
        result = ap.measure(ratings, ap.Measure(name="padded", estimate=padded, smooth=True))
    except ap.AgreeplotError as error:  # Some versions of numpy do refuse.
        assert "unchanged" in str(error)  # noqa: PT017
    else:
        assert result[["estimate", "n"]].iloc[0].tolist() == [18 / 21, 20]
