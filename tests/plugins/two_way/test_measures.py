"""The odds ratio, Cramér's V and the two-way data sets."""

import numpy as np
import pytest
from hypothesis import assume, given
from pytest import approx

import agreeplot as ap
from reference import TWO_WAY
from samples import one, pairs, two_way_tables


def of_table(table, measure, **options):
    return one(ap.Crosstab.from_table(table), measure, **options)


@pytest.mark.parametrize("name", TWO_WAY["odds_ratio"])
def test_odds_ratio_matches_other_tools(name):
    result = of_table(TWO_WAY["odds_ratio"][name]["counts"], "odds_ratio")
    found = [result.estimate, result.se / result.estimate, result.lower, result.upper]
    assert found == approx(TWO_WAY["odds_ratio"][name]["values"], rel=1e-8)


@pytest.mark.parametrize("name", TWO_WAY["association"])
def test_cramers_v_matches_other_tools(name):
    result = of_table(TWO_WAY["association"][name]["counts"], "cramers_v")
    assert result.estimate == approx(TWO_WAY["association"][name]["cramers_v"], rel=1e-8)
    assert 0 <= result.lower < result.estimate < result.upper <= 1


def test_a_zero_cell_is_corrected_and_noted():
    result = of_table([[9, 5], [3, 0]], "odds_ratio")
    assert (result.estimate, result.lower) == approx((0.246753, 0.010640), abs=1e-6)
    assert result.upper == approx(5.722486, abs=1e-6)
    assert "0.5 added" in result.note


def test_an_empty_margin_has_no_odds_ratio():
    result = of_table([[0, 0], [4, 11]], "odds_ratio")
    assert np.isnan(result[2:6]).all()
    assert "empty" in result.note


def test_the_note_names_the_comparison():
    admissions = ap.Crosstab.from_frame(ap.datasets.berkeley(), "gender", "admit", count="count")
    assert (
        one(admissions, "odds_ratio").note
        == "odds of 'Admitted' to 'Rejected', in 'Male' over 'Female'"
    )


def test_the_odds_ratio_takes_two_raters_on_two_levels_only():
    assert one(pairs("n n n y y y", "n n y n y y"), "odds_ratio").estimate == 4
    with pytest.raises(ap.AgreeplotError, match="levels are 1, 2, 3 by 1, 2"):
        of_table(np.ones((3, 2)), "odds_ratio")


@given(two_way_tables())
def test_cramers_v_ignores_orientation_and_empty_levels(table):
    plain = of_table(table, "cramers_v", n_resamples=20)
    assume(not np.isnan(plain.estimate))
    assert of_table(np.pad(table.T, 1), "cramers_v", n_resamples=20)[2:6] == approx(
        plain[2:6], abs=1e-7
    )


def test_cramers_v_can_reach_zero_and_takes_a_billion_items():
    assert of_table([[11, 9, 12], [9, 12, 10], [10, 10, 8]], "cramers_v").lower == 0
    large = of_table(np.multiply([[30, 10], [10, 30]], 10**8), "cramers_v")
    assert (large.lower, large.upper) == approx((0.5, 0.5), abs=1e-4)
    assert "one level" in of_table([[3, 4]], "cramers_v").note


@pytest.mark.parametrize(
    ("frame", "name"),
    [
        (ap.datasets.hair_eye(), "hair_eye"),
        (ap.datasets.vision().query("sex == 'Women'"), "vision_women"),
        (ap.datasets.vision().query("sex == 'Men'"), "vision_men"),
        (ap.datasets.draft_lottery(), "draft_lottery_1970"),
        (ap.datasets.sexual_fun(), "sexual_fun"),
        *(
            (rows, f"berkeley_{d}")
            for d, rows in ap.datasets.berkeley().groupby("department", observed=True)
        ),
    ],
)
def test_data_sets_are_the_published_tables(frame, name):
    *_, row, column, _ = frame.columns
    (stack,) = ap.Crosstab.from_frame(frame, row, column, count="count").tables()
    assert (
        stack.tables[0].tolist() == (TWO_WAY["odds_ratio"] | TWO_WAY["association"])[name]["counts"]
    )
    assert frame.attrs["source"]


def test_the_bootstrap_lets_a_zero_cell_vary():
    result = of_table([[5, 0], [0, 5]], "odds_ratio", interval="bootstrap")
    assert result.lower < result.estimate / 10
