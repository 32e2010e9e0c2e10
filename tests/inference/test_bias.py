"""Tests that two raters use the scale alike."""

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

import agreeplot as ap
from reference import COEFFICIENTS, PUBLISHED
from samples import many, pairs, study, tables


def bias(table):
    return ap.bias(ap.Ratings.from_table(table)).set_index("test")


@pytest.mark.parametrize("name", PUBLISHED)
def test_tests_match_other_tools(name):
    result = bias(PUBLISHED[name]["counts"])
    for test, expected in COEFFICIENTS[name]["bias"].items():
        assert result.loc[test, ["statistic", "df", "p_value"]].tolist() == approx(
            expected, rel=1e-8
        )


def test_the_mean_score_matches_friendlys_listing():
    result = bias(PUBLISHED["ms_new_orleans"]["counts"]).loc["mean_score"]
    assert (result["statistic"], result["df"]) == approx((7.97, 1), abs=0.005)


def test_the_estimate_is_the_first_raters_mean_less_the_seconds():
    assert ap.bias(pairs([1, 5, 5], [1, 2, 5]))["estimate"].iloc[-1] == approx(1)


@given(tables())
def test_swapping_the_raters_changes_only_the_sign(table):
    first, second = bias(table), bias(table.T)
    assert np.allclose(first["statistic"], second["statistic"], equal_nan=True)
    assert np.allclose(first["estimate"], -second["estimate"], equal_nan=True)


def test_separate_groups_of_levels_each_lose_a_degree_of_freedom():
    result = bias([[5, 4, 0, 0], [1, 5, 0, 0], [0, 0, 5, 6], [0, 0, 2, 5]]).loc["stuart_maxwell"]
    assert (result["statistic"], result["df"]) == approx((9 / 5 + 16 / 8, 2))


def test_what_is_undefined_has_its_reason():
    flawless = bias([[5, 0], [0, 5]])
    assert flawless["p_value"].isna().all()
    assert flawless["note"].str.contains("never disagree").all()
    unordered = ap.bias(pairs("a b c a", "b c c a")).set_index("test")
    assert unordered["statistic"].isna().tolist() == [False, False, False, True]
    assert "levels=" in unordered.loc["mean_score", "note"]


def test_clusters_and_more_raters_are_refused():
    with pytest.raises(ap.AgreeplotError, match="clusters of 'patient'"):
        ap.bias(ap.Ratings.from_wide(study(), ["a", "b"], cluster="patient"))
    with pytest.raises(ap.AgreeplotError, match="there are 3"):
        ap.bias(many("112 211"))
