"""Pi, AC, Brennan-Prediger, Fleiss, Conger and alpha against other tools and their definitions."""

import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from pandas.testing import assert_frame_equal
from pytest import approx

import agreeplot as ap
from reference import COEFFICIENTS, PUBLISHED
from samples import many, of_table, one, pairs, panel, panels

MANY = ["percent_agreement", "fleiss_kappa", "conger_kappa", "gwet_ac", "brennan_prediger", "alpha"]
ALPHAS = ["alpha:nominal", "alpha:ordinal", "alpha:interval", "alpha:ratio"]
KRIPPENDORFF = COEFFICIENTS["krippendorff_12x4"]["items"]


@pytest.mark.parametrize("name", PUBLISHED)
def test_tables_match_other_tools(name):
    for measure, (estimate, *se) in COEFFICIENTS[name]["measures"].items():
        result = of_table(PUBLISHED[name]["counts"], measure)
        assert result.estimate == approx(estimate, rel=1e-8), measure
        # The other tools print Scott's standard error for alpha.
        assert [result.se][: len(se)] == approx(se, rel=0.02 if "alpha" in measure else 1e-8)


@pytest.mark.parametrize("name", ["fleiss_diagnoses", "krippendorff_12x4"])
def test_many_raters_match_other_tools(name):
    items = COEFFICIENTS[name]["items"]
    for measure, (estimate, *se) in COEFFICIENTS[name]["measures"].items():
        result = one(many(items), measure)
        assert result.estimate == approx(estimate, rel=1e-8), measure
        if "." not in items:  # irrCAC divides by n - 1.
            found = result.se * np.sqrt(result.n / (result.n - 1))
            assert [found] == approx(se, rel=0.02 if "alpha" in measure else 1e-8), measure


@pytest.mark.parametrize("measure", [*(f"{name}:linear" for name in MANY), *ALPHAS])
def test_standard_errors_with_gaps_match_the_spread_of_samples(measure):
    rng, source = np.random.default_rng(3), panel(KRIPPENDORFF)
    drawn = source.iloc[rng.integers(len(source), size=300 * 600)]
    ratings = ap.Ratings.from_wide(drawn.assign(s=np.arange(600).repeat(300)), list(source), by="s")
    result = ap.measure(ratings, measure, interval="wald")
    assert result["se"].mean() == approx(result["estimate"].std(), rel=0.08)


def alpha_by_definition(items, metric):
    units = [[int(x) for x in word if x != "."] for word in items.split()]
    units = [unit for unit in units if len(unit) > 1]
    values = np.concatenate(units)

    def distance(a, b):
        between = np.sum((values >= min(a, b)) & (values <= max(a, b)))
        ranks = between - (np.sum(values == a) + np.sum(values == b)) / 2
        return {"nominal": a != b, "ordinal": ranks, "interval": a - b, "ratio": (a - b) / (a + b)}[
            metric
        ] ** 2

    seen, chance = (
        sum(distance(*pair) / (len(unit) - 1) for unit in each for pair in permutations(unit, 2))
        for each in (units, [values.tolist()])
    )
    return 1 - seen / chance if chance else np.nan


@given(panels())
def test_alpha_follows_its_definition(items):
    expected = [alpha_by_definition(items, name.partition(":")[2]) for name in ALPHAS]
    found = ap.measure(many(items), ALPHAS)["estimate"].tolist()
    assert found == approx(expected, nan_ok=True, abs=1e-10)


@given(panels())
def test_the_order_of_items_and_raters_changes_nothing(items):
    wide = panel(items)
    shuffled = ap.Ratings.from_wide(wide[::-1], list(wide)[::-1])
    assert_frame_equal(ap.measure(shuffled, MANY), ap.measure(many(items), MANY), atol=1e-9)


@given(panels())
def test_relabelling_changes_no_nominal_estimate(items):
    renamed = many(items.translate(str.maketrans("123", "cab")))
    found, expected = (ap.measure(each, MANY)["estimate"] for each in (renamed, many(items)))
    assert found.tolist() == approx(expected.tolist(), nan_ok=True, abs=1e-10)


@given(panels(raters=2, gaps=False))
def test_with_two_raters_fleiss_is_scott_and_conger_is_cohen(items):
    names = ["fleiss_kappa", "conger_kappa:quadratic"], ["scott_pi", "kappa:quadratic"]
    general, special = (ap.measure(many(items), each)[["estimate", "se"]] for each in names)
    assert_frame_equal(general, special, atol=1e-7)


def test_ratings_are_not_taken_for_counts():
    assert one(many("112 211 121"), "fleiss_kappa").estimate == approx(-0.5)


@pytest.mark.parametrize(("levels", "expected"), [(None, 1 / 3), (list("abc"), 0.5)])
def test_an_unused_level_matters_only_to_some(levels, expected):
    result = ap.measure(
        many("aaa aab bbb abb", levels=levels), ["fleiss_kappa", "brennan_prediger"]
    )
    assert result["estimate"].tolist() == approx([1 / 3, expected])


def test_an_item_with_one_rating_enters_only_chance():
    result = ap.measure(many(KRIPPENDORFF), ["fleiss_kappa", "alpha"])
    assert result[["n", "dropped"]].to_numpy().tolist() == [[12, 0], [11, 1]]


def test_alpha_on_measurements_takes_linear_memory():
    ratings = pairs(np.arange(3000), np.arange(3000) + 0.5)
    tracemalloc.start()
    result = one(ratings, "alpha:interval")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.estimate == approx(0.99999983, abs=1e-8)
    assert peak < 6000**2 / 4


def test_alpha_says_when_the_ratings_barely_vary():
    result = one(pairs([0] * 6, [0] * 5 + [1]), "alpha")
    assert result.estimate == approx(0)
    assert "barely vary" in result.note


@pytest.mark.parametrize("measure", MANY[1:])
def test_flawless_raters_get_an_interval_of_real_width(measure):
    result = one(many("1111 2222 " * 10), measure)
    assert (result.estimate, result.upper) == (1, 1)
    assert 0.4 < result.lower < 0.9


@pytest.mark.parametrize("measure", ["kappa", "b", "scott_pi"])
def test_a_two_rater_measure_points_to_what_takes_more(measure):
    with pytest.raises(ap.AgreeplotError, match=r"there are 3.*'fleiss_kappa'.*pairwise"):
        ap.measure(many("112 211"), measure)


def test_alpha_needs_the_scale_that_its_level_assumes():
    with pytest.raises(ap.AgreeplotError, match="levels="):
        ap.measure(many("abc cba"), "alpha:ordinal")
    with pytest.raises(ap.AgreeplotError, match="alpha:interval"):
        ap.measure(pairs([-1, 1], [1, 1]), "alpha:ratio")
