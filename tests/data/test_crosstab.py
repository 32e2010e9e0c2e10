import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from pandas.testing import assert_frame_equal

import agreeplot as ap
from samples import counts_of, rows_of, two_way_tables

HAIR_EYE = ap.datasets.hair_eye()


def read(frame, **options):
    return ap.Crosstab.from_frame(frame, "eye", "hair", count="count", **options)


def test_each_variable_has_its_own_levels():
    table = read(HAIR_EYE)
    assert table.row_levels == ("Brown", "Blue", "Hazel", "Green")
    assert table.column_levels == ("Black", "Brown", "Red", "Blond")
    assert_frame_equal(table.to_frame(), HAIR_EYE)


def test_undeclared_levels_are_sorted_and_declared_ones_kept():
    plain = HAIR_EYE.astype({"eye": str, "hair": str})
    table = read(plain, column_levels=["red", "Grey", "Blond", "Brown", "Black"])
    assert table.row_levels == ("Blue", "Brown", "Green", "Hazel")
    assert table.column_levels == ("red", "Grey", "Blond", "Brown", "Black")


def test_unused_categories_are_left_out():
    assert read(HAIR_EYE.query("eye in ['Green', 'Blue']")).row_levels == ("Blue", "Green")


@pytest.mark.parametrize(
    "make",
    [
        lambda: ap.Crosstab.from_table([[0, 0], [4, 11]]),
        lambda: ap.Crosstab.from_table(pd.DataFrame([[0, 0], [4, 11]], [1, 2], [1, 2])),
        lambda: ap.Crosstab.from_frame(counts_of([[0, 0], [4, 11]]), "a", "b", count="count"),
    ],
)
def test_a_variable_of_two_levels_keeps_an_empty_one(make):
    again = ap.Crosstab.from_frame(make().to_frame(), *make().variables, count="count")
    assert make().row_levels == again.row_levels == (1, 2)


def test_a_labelled_table_keeps_its_order_and_sheds_its_totals():
    table = pd.crosstab(
        HAIR_EYE["eye"], HAIR_EYE["hair"], HAIR_EYE["count"], aggfunc="sum", margins=True
    )
    with pytest.raises(ap.AgreeplotError, match=r"totals.*row_levels="):
        ap.Crosstab.from_table(table)
    found = ap.Crosstab.from_table(table, missing="All")
    assert found.row_levels == read(HAIR_EYE).row_levels
    assert_frame_equal(ap.independence(found), ap.independence(read(HAIR_EYE)))


@given(two_way_tables())
def test_counts_equal_shuffled_rows_and_the_table(table):
    counts = counts_of(table)
    shapes = [
        ap.Crosstab.from_frame(counts, "a", "b", count="count"),
        ap.Crosstab.from_frame(rows_of(counts).sample(frac=1, random_state=0), "a", "b"),
        ap.Crosstab.from_table(table),
    ]
    for other in shapes[1:]:
        assert_frame_equal(ap.independence(other), ap.independence(shapes[0]))
        assert_frame_equal(
            *(ap.measure(s, "cramers_v", n_resamples=20) for s in (other, shapes[0]))
        )


def test_the_rules_for_labels_apply():
    frame = pd.DataFrame({"a": ["x", "x ", "y", "", "NA"], "b": [1, "1", 2.0, 2, 2]})
    with pytest.raises(ap.AgreeplotError, match=r"'NA'.*row_levels="):
        ap.Crosstab.from_frame(frame, "a", "b")
    result = ap.measure(ap.Crosstab.from_frame(frame, "a", "b", missing="NA"), "cramers_v")
    assert result[["estimate", "n", "dropped"]].to_numpy().tolist() == [[1, 3, 2]]


def test_a_measure_of_agreement_is_refused():
    with pytest.raises(ap.AgreeplotError, match=r"'kappa'.*Ratings.from_wide"):
        ap.measure(ap.Crosstab.from_table(np.eye(2)), "kappa")
