"""Kappa, B and the data sets against the papers and other tools."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import agreeplot as ap
from reference import PUBLISHED
from samples import of_table


@pytest.mark.parametrize("name", PUBLISHED)
def test_measures_match_other_tools(name):
    expected = PUBLISHED[name]["measures"]
    ratings = ap.Ratings.from_table(PUBLISHED[name]["counts"])
    result = ap.measure(ratings, list(expected), interval="wald").set_index("measure")
    for measure, values in expected.items():
        found = result.loc[measure, ["estimate", "se", "lower", "upper"]].tolist()
        assert found[: len(values)] == approx(values, rel=1e-8), measure


@pytest.mark.parametrize("name", PUBLISHED)
def test_one_step_gives_vcds_weighted_b(name):
    table = PUBLISHED[name]["counts"]
    result = of_table(table, "b", weights=[1, 1 - 1 / (len(table) - 1) ** 2])
    assert [result.estimate, result.se] == approx(PUBLISHED[name]["b_one_step"], rel=1e-8)


def test_expected_agreement_matches_friendlys_listing():
    ratings = ap.Ratings.from_table(PUBLISHED["sexual_fun"]["counts"])
    result = ap.measure(ratings, ["expected_agreement", "expected_agreement:quadratic"])
    assert result["estimate"].tolist() == approx([0.268, 0.722], abs=5e-4)


@pytest.mark.parametrize(
    ("load", "names"),
    [
        (ap.datasets.multiple_sclerosis, ["ms_winnipeg", "ms_new_orleans"]),
        (ap.datasets.cause_of_death, ["lrc_elderly", "lrc_non_elderly"]),
        (
            ap.datasets.mammography,
            [f"mammography_{s}" for s in ("wolfe", "tabar", "birads", "boyd")],
        ),
    ],
)
def test_data_sets_are_the_published_tables(load, names):
    frame = load()
    stratum, row, column, _ = frame.columns
    assert frame[row].cat.ordered
    assert frame[column].dtype == frame[row].dtype
    for name, (_, cells) in zip(names, frame.groupby(stratum, observed=True), strict=True):
        table = pd.crosstab(
            cells[row].astype(str), cells[column].astype(str), cells["count"], aggfunc="sum"
        )
        levels = PUBLISHED[name]["levels"]
        assert list(cells[row].unique()) == levels
        assert np.array_equal(table.loc[levels, levels], PUBLISHED[name]["counts"])
        assert PUBLISHED[name]["source"][:20] in frame.attrs["source"]
