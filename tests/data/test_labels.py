"""The rules for labels, missing values and order."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import agreeplot as ap
from samples import one, pairs


def ordered(words, categories):
    return pd.Categorical(words.split(), categories.split(), ordered=True)


@pytest.mark.parametrize(
    ("a", "b", "kappa", "b_statistic"),
    [("a a a b b b", "b b b c c c", -1 / 3, 0), ("1 1 2 2 3 3", "1 2 2 2 2 2", 0.25, 0.416667)],
    ids=["square but misaligned", "one rater skips a level"],
)
def test_raters_align_by_label(a, b, kappa, b_statistic):
    result = ap.measure(pairs(a, b), ["kappa", "b"])
    assert result["estimate"].tolist() == approx([kappa, b_statistic], abs=1e-6)


@pytest.mark.parametrize(
    "b",
    [
        ["1", "2", "10"],
        [1.0, 2.0, 10.0],
        ["1.0", " 2", "10 "],
        [Decimal(1), 2.0, "10"],
        pd.array([1, 2, 10], "Int8"),
        pd.Categorical(["1", "2", "10"]),
    ],
)
def test_spellings_of_a_number_are_one_label(b):
    ratings = pairs([1, 2, 10], b)
    assert ratings.levels == (1, 2, 10)
    assert one(ratings).estimate == 1


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ([True, False], [1, 0]),
        ([True, False], ["True", "False"]),
        (np.float32([0.1, 0.7]), [0.1, 0.7]),
        (["Tab\u00e1r", "x\u00a0"], ["Taba\u0301r", "x"]),
    ],
)
def test_storage_does_not_split_a_label(a, b):
    assert len(pairs(a, b).levels) == 2


def test_codes_never_merge():
    assert set(pairs("01 250.10 1e3", "1 250.1 1000").levels) == {
        "01",
        1,
        "250.10",
        250.1,
        "1e3",
        1000,
    }


@pytest.mark.parametrize("blank", ["", "  ", None, np.nan, pd.NA])
def test_blanks_are_missing(blank):
    result = one(pairs([*"yynn", *[blank] * 4], [*"ynny", *[blank] * 4]))
    assert (result.estimate, result.n, result.dropped) == (0, 4, 4)


def test_only_complete_pairs_count():
    result = one(pairs([*"yynnynnn"], [*"ynnny", None, None, None]))
    assert (result.estimate, result.n, result.dropped) == (approx(0.615385, abs=1e-6), 5, 3)


@pytest.mark.parametrize("word", ["None", "NA", "n/a", "#N/A", "NaN", "NULL"])
class TestNullWords:
    def test_are_refused_among_text(self, word):
        with pytest.raises(ap.AgreeplotError, match=rf"'{word}' \(1 in 'a'\).*levels=.*missing="):
            pairs(f"x y {word}", "x y y")

    def test_are_missing_among_numbers(self, word):
        assert one(pairs(f"1 2 {word}", "1 2 2")).dropped == 1

    def test_are_missing_where_levels_leave_them_out(self, word):
        assert one(pairs(f"x y {word}", "x y y", levels=["x", "y"])).dropped == 1
        assert one(pairs(f"x y {word}", ordered("x y y", "x y"))).dropped == 1

    def test_are_missing_where_said_to_be(self, word):
        assert one(pairs(f"x y {word}", "x y y", missing=word.swapcase())).dropped == 1

    def test_are_labels_where_levels_list_them(self, word):
        assert one(pairs(f"x y {word}", "x y y", levels=[word, "x", "y"])).n == 3
        assert one(pairs(f"x y {word}", ordered("x y y", f"{word} x y"))).n == 3


def test_case_variants_are_refused_with_both_spellings():
    with pytest.raises(ap.AgreeplotError, match=r"'Yes'.*'yes'.*levels="):
        pairs(["Yes", " Yes", "No"], ["yes", "Yes", "No"])


@pytest.mark.parametrize("slip", ["low.", "\uff4c\uff4f\uff57"])
def test_a_final_period_or_full_width_is_a_slip_like_case(slip):
    with pytest.raises(ap.AgreeplotError, match=f"'low'.*{slip!r}.*levels="):
        pairs([slip, "high"], "low high")
    assert one(pairs([slip, "high"], "low high", levels=["low", "high"])).estimate == 1


def test_case_variants_in_two_categoricals_are_refused():
    with pytest.raises(ap.AgreeplotError, match="only in case"):
        pairs(ordered("no yes", "no yes"), ordered("No Yes", "No Yes"))


def test_a_case_variant_of_a_missing_label_is_not_dropped_unasked():
    with pytest.raises(ap.AgreeplotError, match="only in case"):
        pairs("Aa x", "x x", missing=["aa"])


def test_case_is_matched_to_declared_levels():
    assert one(pairs("Yes yes NO", "YES Yes no", levels=["No", "Yes"])).estimate == 1


def test_declared_levels_may_differ_in_case():
    assert one(pairs("Aa aa", "aa Aa", levels=["Aa", "aa"]), "percent_agreement").estimate == 0
    with pytest.raises(ap.AgreeplotError, match=r"'AA'.*any of 'Aa', 'aa'"):
        pairs("AA aa", "aa Aa", levels=["Aa", "aa"])


def test_a_label_off_the_scale_is_refused_with_its_count():
    with pytest.raises(ap.AgreeplotError, match=r"9 \(2 in 'a', 1 in 'b'\).*missing="):
        pairs("1 9 9 2", "1 2 9 2", levels=[1, 2])
    assert one(pairs("1 9 9 2", "1 2 9 2", levels=[1, 2], missing=[9.0])).dropped == 2


def test_an_infinite_rating_is_refused():
    with pytest.raises(ap.AgreeplotError, match=r"inf \(1 in 'b'\)"):
        pairs([1, 2], [1, np.inf])


@pytest.mark.parametrize("levels", [["x", "y", "x"], [1, "1"], {"x", "y"}, "xy", [], ["x", ""], 3])
def test_bad_levels_are_refused(levels):
    with pytest.raises(ap.AgreeplotError, match="levels="):
        pairs("x y", "x y", levels=levels)


def test_a_level_cannot_also_be_missing():
    with pytest.raises(ap.AgreeplotError, match="both list 'y'"):
        pairs("x y", "x y", levels=["x", "y"], missing="y")


def test_numbers_are_spaced_by_value():
    a, b = "1 1 2 2 5 5 5 2", "1 2 2 5 5 5 2 1"
    for levels in (None, range(1, 6), [5, 2, 1]):
        assert one(pairs(a, b, levels=levels), "kappa:quadratic").estimate == approx(
            0.562842, abs=1e-6
        )


def test_numbers_declared_out_of_order_are_spaced_by_rank():
    a, b = "3 3 1 1 2 2 2 1", "3 1 1 2 2 2 1 3"
    assert one(pairs(a, b, levels=[3, 1, 2]), "kappa:quadratic").estimate == approx(
        0.589744, abs=1e-6
    )


LOW_TO_HIGH = ("low low low mid mid mid high high", "low low mid mid high mid high mid")


def test_weights_use_the_declared_order():
    by_levels = pairs(*LOW_TO_HIGH, levels=["low", "mid", "high"])
    by_dtype = pairs(ordered(LOW_TO_HIGH[0], "low mid high"), LOW_TO_HIGH[1])
    for ratings in (by_levels, by_dtype):
        assert one(ratings, "kappa:quadratic").estimate == approx(2 / 3)


@pytest.mark.parametrize("weights", ["linear", "quadratic", [1, 0.5], np.eye(3)])
@pytest.mark.parametrize("kind", [list, pd.Categorical])
def test_alphabetical_order_is_no_scale(kind, weights):
    ratings = pairs(*(kind(words.split()) for words in LOW_TO_HIGH))
    with pytest.raises(ap.AgreeplotError, match="levels="):
        ap.measure(ratings, "kappa", weights=weights)


def test_two_levels_need_no_declared_order():
    ratings = pairs("y y n n y", "y n n n y")
    assert one(ratings, "kappa:quadratic").estimate == one(ratings).estimate


def test_partial_orders_merge():
    ratings = pairs(ordered("low top", "low mid top"), ordered("high top", "low mid high top"))
    assert ratings.levels == ("low", "mid", "high", "top")
    assert ratings.to_frame()["a"].cat.ordered


@pytest.mark.parametrize("other", ["low high top", "top mid low"], ids=["ambiguous", "opposed"])
def test_orders_that_do_not_merge_are_unknown(other):
    ratings = pairs(ordered("low top", "low mid top"), ordered("low top", other))
    assert one(ratings).estimate == 1
    with pytest.raises(ap.AgreeplotError, match="levels="):
        ap.measure(ratings, "kappa:linear")


def test_opposed_orders_of_numbers_are_not_overruled():
    ratings = pairs(
        pd.Categorical([1, 2, 9], [9, 1, 2], True), pd.Categorical([1, 2, 2], [1, 2, 9], True)
    )
    with pytest.raises(ap.AgreeplotError, match="declared orders do not settle"):
        ap.measure(ratings, "kappa:linear")


def test_rounding_noise_does_not_split_a_label():
    assert one(pairs([0.1 + 0.2, 0.6], [0.3, 0.6], levels=np.arange(0, 1, 0.1))).estimate == 1


def test_a_number_that_one_column_holds_as_padded_text_is_refused():
    with pytest.raises(ap.AgreeplotError, match=r"0.5 \(1 in 'a'\), '0.50' \(1 in 'b'\)"):
        pairs([0.25, 0.5, 0.25], ["0.25", "0.50", "?"], missing="?")
