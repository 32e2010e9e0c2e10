"""Kappa and B against their definitions, written out the slow way."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from pytest import approx

import agreeplot as ap
import agreeplot_b
import agreeplot_kappa
from samples import counts_of, of_table, one, pairs, tables

BUILT_IN = [*agreeplot_kappa.measure(), *agreeplot_b.measure()]


def b_by_steps(table, weights):
    k, areas = len(table), [0]
    for step in range(len(weights)):
        near = [slice(max(i - step, 0), i + step + 1) for i in range(k)]
        areas.append(sum(table[near[i], i].sum() * table[i, near[i]].sum() for i in range(k)))
    return np.dot(weights, np.diff(areas)) / np.dot(table.sum(0), table.sum(1))


@given(tables())
def test_weighted_b_is_the_weighted_area(table):
    assume(np.dot(table.sum(0), table.sum(1)))
    weights = [1, 0.7, 0.7, 0.1]
    assert of_table(table, "b", weights=weights).estimate == approx(b_by_steps(table, weights))


@given(tables(min_levels=3, max_levels=3))
def test_b_fills_out_whole_numbers(table):
    assume(np.dot(table.sum(0), table.sum(1)))
    counts = counts_of(table).replace({"a": {3: 5}, "b": {3: 5}})
    ratings = ap.Ratings.from_wide(counts, ["a", "b"], count="count", levels=[1, 2, 5])
    filled = np.zeros((5, 5))
    filled[np.ix_([0, 1, 4], [0, 1, 4])] = table
    assert one(ratings, "b:quadratic").estimate == approx(
        b_by_steps(filled, 1 - np.arange(5) ** 2 / 16)
    )
    assert one(ratings, "b", weights=[1, 0.5]).estimate == approx(b_by_steps(filled, [1, 0.5]))


@pytest.mark.parametrize("measure", BUILT_IN, ids=lambda measure: measure.name)
@given(tables())
def test_exact_gradients_match_finite_differences(measure, table):
    numeric = replace(measure, gradient=None, smooth=True, vectorized=False, note=None)
    exact, found = (of_table(table, m, weights="quadratic") for m in (measure, numeric))
    assert found[2:6] == approx(exact[2:6], abs=1e-6, nan_ok=True)


@given(tables())
def test_swapping_the_raters_changes_nothing(table):
    for measure in ("kappa", "b", "kappa:linear", "b:quadratic", "expected_agreement"):
        assert of_table(table.T, measure)[2:6] == approx(of_table(table, measure)[2:6], nan_ok=True)


def test_asymmetric_weights_follow_fleiss_cohen_and_everitt():
    table = np.array([[20, 5, 1], [9, 14, 3], [2, 8, 11]])
    w = np.array([[1, 0.8, 0.1], [0.3, 1, 0.6], [0, 0.2, 1]])
    p = table / table.sum()
    rows, columns = p.sum(1), p.sum(0)
    chance = rows @ w @ columns
    kappa = ((w * p).sum() - chance) / (1 - chance)
    terms = w - np.add.outer(w @ columns, rows @ w) * (1 - kappa)
    variance = ((p * terms**2).sum() - (kappa - chance * (1 - kappa)) ** 2) / (1 - chance) ** 2
    result = of_table(table, weights=w)
    assert (result.estimate, result.se) == approx((kappa, np.sqrt(variance / table.sum())))


def test_one_label_throughout():
    result = ap.measure(pairs(["ok"] * 4, ["ok"] * 4), ["kappa", "percent_agreement", "b"])
    assert result["estimate"].tolist() == approx([np.nan, 1, 1], nan_ok=True)
    assert "do not vary" in result["note"][0]


def test_raters_who_share_no_label_are_told_so():
    kappa, b = ap.measure(pairs("yes no", "Y N"), ["kappa", "b"]).itertuples()
    assert (kappa.estimate, np.isnan(b.estimate)) == (0, True)
    assert "share no label" in kappa.note
    assert "undefined" in b.note
