import numpy as np
import pandas as pd
import pytest
from pytest import approx

import agreeplot as ap
from samples import of_table, one, pairs

TABLE = [[20, 5, 1], [9, 14, 3], [2, 8, 11]]
LINEAR = [[1, 0.5, 0], [0.5, 1, 0.5], [0, 0.5, 1]]


@pytest.mark.parametrize("measure", ["kappa", "b"])
@pytest.mark.parametrize("weights", ["linear", LINEAR, [1, 0.5], (1, 0.5, 0, 0)])
def test_ways_to_give_the_same_weights(measure, weights):
    assert of_table(TABLE, measure, weights=weights)[2:6] == approx(
        of_table(TABLE, f"{measure}:linear")[2:6]
    )


def test_the_result_names_the_weights_used():
    plain = ap.Measure(name="trace", estimate=np.trace)
    asked = ["kappa", "b:linear", "kappa:unweighted", plain]
    names = ap.measure(ap.Ratings.from_table(TABLE), asked, weights=[1, 0.2], interval=None)[
        "measure"
    ]
    assert names.tolist() == ["kappa:custom", "b:linear", "kappa", "trace"]


def test_labelled_weights_align_by_label_and_need_no_order():
    weights = pd.DataFrame(LINEAR, ["low", "mid", "high"], ["low", "mid", "high"]).iloc[[2, 0, 1]]
    a, b = "low low mid high high", "low mid high high low"
    expected = one(pairs(a, b, levels=weights.columns), "kappa:linear").estimate
    assert one(pairs(a, b), weights=weights).estimate == approx(expected)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ("quadradic", "Did you mean 'quadratic'"),
        (np.eye(4), r"\(4, 4\), but there are 3 levels"),
        (1 - np.eye(3), "1 on its diagonal"),
        ([[0, 1, 4], [1, 0, 1], [4, 1, 0]], "between 0"),
        ([1, np.nan], "between 0"),
        ([0.5, 0.2], "start with 1"),
        ([1, 0, 0.5], "never rise"),
        (0.5, "shape"),
        (["a"], "not an array of numbers"),
        (pd.DataFrame(LINEAR), "no row or no column for 3"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(ap.AgreeplotError, match=message):
        of_table(TABLE, weights=weights)


def test_b_refuses_a_matrix_that_varies_along_a_diagonal():
    weights = [[1, 0.9, 0], [0.9, 1, 0.5], [0, 0.5, 1]]
    assert np.isfinite(of_table(TABLE, "kappa", weights=weights).estimate)
    with pytest.raises(ap.AgreeplotError, match="varies along a diagonal"):
        of_table(TABLE, "b", weights=weights)


def test_b_refuses_uneven_fractions_but_not_even_ones():
    with pytest.raises(ap.AgreeplotError, match="unevenly spaced"):
        one(ap.Ratings.from_table(TABLE, levels=[0.5, 1, 2.5]), "b:linear")
    even = ap.Ratings.from_table(TABLE, levels=[0.1, 0.2, 0.3])
    assert one(even, "b:linear").estimate == approx(of_table(TABLE, "b:linear").estimate)


def test_a_step_is_not_guessed_where_every_other_score_is_unused():
    a, b = "1 3 5 5", "3 3 5 1"
    with pytest.raises(ap.AgreeplotError, match="could be 1 or 2"):
        one(pairs(a, b), weights=[1, 0.5])
    assert (
        one(pairs(a, b, levels=[1, 3, 5]), "percent_agreement", weights=[1, 0.5]).estimate == 0.625
    )
    assert (
        one(pairs(a, b, levels=range(1, 6)), "percent_agreement", weights=[1, 0.5]).estimate == 0.5
    )


def test_nor_where_the_scale_runs_in_tens_with_a_gap():
    with pytest.raises(ap.AgreeplotError, match="could be 1 or 10"):
        one(pairs("10 20 40 50", "20 20 50 40"), weights=[1, 0.5])
