"""What holds alike for the four displays of two-way tables."""

import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from plotnine import aes, after_stat, facet_grid, facet_wrap, ggplot
from pytest import approx

import agreeplot as ap
from figures import assert_legible, layer_data, panel_text, pixels, render, visible_texts
from samples import counts_of, rows_of

BERKELEY = ap.datasets.berkeley()
BASE = ggplot(BERKELEY, aes("admit", "gender", weight="count"))

pytestmark = pytest.mark.parametrize("name", ["sieve", "association", "mosaic", "fourfold"])


def geom(name, **options):
    return getattr(ap, f"geom_{name}")(**options)


def test_raw_rows_and_the_stat_give_the_same_picture(name):
    rows = ggplot(rows_of(BERKELEY).sample(frac=1, random_state=0), aes("admit", "gender"))
    assert pixels(rows + getattr(ap, f"stat_{name}")()) == pixels(BASE + geom(name))


@pytest.mark.parametrize(
    "extra",
    [
        [facet_wrap("department", scales="free"), p9.theme_bw()],
        [facet_grid(cols="department > 'C'", margins=True), p9.coord_flip()],
        [p9.scale_x_reverse(), p9.theme_minimal()],
    ],
)
def test_it_facets_and_takes_measures_legibly(name, extra):
    plot = BASE + extra + ap.geom_measure() + geom(name) + p9.theme(figure_size=(9, 6))
    figure = render(plot)
    assert_legible(figure, on_marks=name == "fourfold")
    for ax in figure.axes:
        assert ax.bbox.width == approx(ax.bbox.height)
        assert ("OR = " if name == "fourfold" else "V = ") in panel_text(ax)


@pytest.mark.parametrize("measure", ["odds_ratio", "cramers_v"])
def test_its_numbers_are_those_of_measure(name, measure):
    table = ap.Crosstab.from_frame(BERKELEY, "gender", "admit", count="count", by="department")
    expected = [
        f"{r.estimate:.5f} ({r.lower:.5f}, {r.upper:.5f})"
        for r in ap.measure(table, measure).itertuples()
    ]
    labels = layer_data(
        BASE + ap.geom_measure(measure, digits=5) + geom(name) + facet_wrap("department")
    )["label"]
    assert [label.splitlines()[0].split(" = ")[1] for label in labels] == expected


def test_long_and_rare_levels_are_all_shown(name):
    rows, columns = (
        ["Treated with the standard regimen", "Untreated $5_$"],
        ["Recovered within a year", "Did not recover at all"],
    )
    counts = ap.Crosstab.from_table(
        [[960, 10], [20, 10]], row_levels=rows, column_levels=columns
    ).to_frame()
    figure = render(
        ggplot(counts, aes("column", "row", weight="count"))
        + geom(name)
        + p9.theme(figure_size=(4, 3.5))
    )
    assert_legible(figure, on_marks=name == "fourfold")
    assert {*rows, *columns} <= {
        " ".join(text.get_text().split()) for text in visible_texts(figure)
    }


def test_levels_come_from_parameters_or_scales(name):
    by_parameter = BASE + geom(name, row_levels=["Female", "Male"])
    assert layer_data(by_parameter)["row"].tolist() == ["Female", "Female", "Male", "Male"]
    assert pixels(by_parameter) == pixels(BASE + p9.ylim("Female", "Male") + geom(name))


def test_a_stock_geom_draws_the_stat(name):
    text = getattr(ap, f"stat_{name}")(aes(label=after_stat("observed")), geom="text")
    assert panel_text(render(BASE + text).axes[0]).split()[:4] == ["1198", "1493", "557", "1278"]


UNUSED = pd.CategoricalDtype([1, 7, 2, 8], ordered=True)


@pytest.mark.parametrize(
    "frame",
    [
        counts_of([[0, 0], [4, 11]]),
        counts_of([[4, 0], [11, 0]]),
        counts_of([[1, 0], [0, 0]]),
        counts_of([[0.25, 0.5], [0.125, 0.125]]),
        counts_of([[5, 5], [5, 5]]),
        counts_of([[1e12, 3e11], [2e11, 1e12]]),
        counts_of([[3, 1], [2, 4]]).astype({"a": UNUSED, "b": UNUSED}),
    ],
    ids=["empty row", "empty column", "one item", "fractions", "independent", "huge", "unused"],
)
def test_degenerate_tables_beside_an_empty_panel(name, frame):
    both = pd.concat([frame.assign(site="p"), frame.assign(site="q", count=0)])
    plot = (
        ggplot(both, aes("b", "a", weight="count"))
        + geom(name)
        + ap.geom_measure()
        + facet_wrap("site")
    )
    plot += p9.theme(figure_size=(10, 5))
    rows = layer_data(plot)
    assert np.isfinite(rows.filter(regex="^[xy]|radius|ring|residual")).all(axis=None)
    assert rows["observed"].sum() == frame["count"].sum()
    figure = render(plot)
    assert panel_text(figure.axes[1]) == "n = 0"
    assert_legible(figure, on_marks=name == "fourfold")


def test_limits_that_would_drop_marks_are_refused(name):
    with pytest.raises(ap.AgreeplotError, match="distort or cut"):
        render(BASE + geom(name) + p9.xlim(0, 1))
    for roomy in (p9.xlim(-100, 100), p9.xlim(100, -100), p9.xlim(None, 100)):
        assert len(layer_data(BASE + geom(name) + roomy).dropna(subset="x")) == 4
