"""The rectangles that stat_agreement computes."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from plotnine import aes, facet_wrap, ggplot
from pytest import approx

import agreeplot as ap
from agreeplot import geom_agreement, stat_agreement
from agreeplot_agreement.geometry import rectangles
from figures import layer_data
from reference import PUBLISHED
from samples import counts_of, of_table, study, tables


def chart(frame, *layers):
    return layer_data(
        ggplot(frame, aes("b", "a", weight="count" if "count" in frame else None)) + list(layers)
    )


def areas(rows):
    return (rows["xmax"] - rows["xmin"]) * (rows["ymax"] - rows["ymin"])


@pytest.mark.parametrize("name", [name for name in PUBLISHED if "rectangles" in PUBLISHED[name]])
def test_rectangles_match_vcd(name):
    table, expected = PUBLISHED[name]["counts"], PUBLISHED[name]["rectangles"]
    rows = chart(counts_of(table), geom_agreement(steps=len(expected[0]) - 2))
    rows = rows.sort_values(["category", "step"])
    boxes = [rows["xmin"], rows["ymin"], rows["xmax"] - rows["xmin"], rows["ymax"] - rows["ymin"]]
    assert np.transpose(boxes) * np.sum(table) == approx(np.reshape(expected, (-1, 4)), abs=1e-8)


@given(tables())
def test_areas_give_b_and_weighted_b(table):
    assume(np.dot(table.sum(0), table.sum(1)))
    rows = rectangles(table, np.arange(len(table)), steps=1)
    exact, partial, margin = (
        areas(rows[rows["part"] == p]).sum() for p in ("exact", "partial", "margin")
    )
    assert exact / margin == approx(of_table(table, "b").estimate)
    assert (exact + partial) / 2 / margin == approx(of_table(table, "b", weights=[1, 0.5]).estimate)


@given(tables())
def test_rectangles_nest_and_span_the_unit_square(table):
    k = len(table)
    rows = rectangles(table, np.arange(k), steps=2)
    lows, highs = (
        rows[[f"x{end}", f"y{end}"]].to_numpy().reshape(-1, k, 2) for end in ("min", "max")
    )
    assert np.all(np.diff(lows, axis=0) >= 0)
    assert np.all(np.diff(highs, axis=0) <= 0)
    assert np.array_equal(np.vstack([lows[0], [1, 1]]), np.vstack([[0, 0], highs[0]]))


@settings(max_examples=10)
@given(tables())
def test_the_layer_draws_the_table_that_measure_sees(table):
    assume(np.dot(table.sum(0), table.sum(1)))
    rows = chart(counts_of(table), geom_agreement())
    by_part = areas(rows).groupby(rows["part"], observed=True).sum()
    assert by_part["exact"] / by_part["margin"] == approx(of_table(table, "b").estimate)


def test_computed_variables():
    rows = chart(counts_of([[5, 1], [3, 2]]), stat_agreement(parts="exact", levels=[2, 1]))
    found = rows[["category", "step", "observed", "row_total", "column_total"]]
    assert found.to_numpy().tolist() == [[2, 0, 2, 5, 3], [1, 0, 5, 6, 8]]


@pytest.mark.parametrize(
    ("frame", "steps"),
    [
        (study(), 1),
        (study().astype(str), 0),
        (study(["no", "yes"]), 0),
        (study([1, 2, 3]).astype({"a": int, "b": int}), 1),
        (study([0.5, 1, 2.5]), 0),
    ],
    ids=["ordered", "no order", "two levels", "numbers", "uneven"],
)
def test_default_steps(frame, steps):
    assert chart(frame, geom_agreement())["step"].max() == steps


def test_a_step_is_a_point_on_the_scale_even_if_unused():
    counts = counts_of(np.ones((3, 3))).replace({"a": {3: 5}, "b": {3: 5}})
    rows = chart(counts, geom_agreement())
    assert (areas(rows[rows["part"] == "partial"]) * 81).tolist() == approx([4, 4, 1])


def test_steps_need_an_order():
    with pytest.raises(ap.AgreeplotError, match=r"steps=1 needs the order.*levels="):
        chart(study().astype(str), geom_agreement(steps=1))


def test_a_panel_equals_its_own_plot():
    frame, box = study(), ["xmin", "xmax", "ymin", "ymax"]
    faceted = chart(frame, geom_agreement(), facet_wrap("sex"))
    alone = chart(frame[frame["sex"] == "M"], geom_agreement())
    assert np.array_equal(faceted.loc[faceted["PANEL"] == 2, box], alone[box])


@pytest.mark.parametrize(
    "options",
    [{"steps": -1}, {"steps": 1.5}, {"parts": "all"}, {"totals": True, "count_axis": True}],
)
def test_bad_options_are_refused_by_name(options):
    with pytest.raises(ap.AgreeplotError, match=f"{next(iter(options))}="):
        chart(study(), stat_agreement(**options))
