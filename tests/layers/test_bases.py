"""A third party's displays, on the public base classes."""

import numpy as np
import pandas as pd
from plotnine import aes, facet_grid, facet_wrap, ggplot
from pytest import approx

from agreeplot import geom_measure
from agreeplot.layers import ContinuousStat, CountedStat, DisplayGeom, Drawing, Scatter, Ticks
from figures import assert_legible, layer_data, rectangles, render, tick_labels
from samples import study


class stat_columns(CountedStat):
    CREATES = {"family"}

    def setup_tables(self, tables):
        self.family = sum(not table.is_margin for table in tables)

    def compute_table(self, table):
        edges = np.append(0, table.counts.sum(axis=0).cumsum()) / table.counts.sum()
        rows = pd.DataFrame({"xmin": edges[:-1], "xmax": edges[1:], "ymin": 0, "ymax": 1})
        ticks = Ticks((edges[:-1] + edges[1:]) / 2, table.columns.levels)
        return Drawing(rows=rows.assign(family=self.family), x_ticks=ticks)


class geom_columns(DisplayGeom):
    DEFAULT_PARAMS = {"stat": stat_columns}


class stat_centred(ContinuousStat):
    def compute_points(self, x, y):
        return Scatter(rows=pd.DataFrame({"from_centre": x - np.median(x)}), units=(1, 10))


def test_geometry_is_all_that_a_counted_display_writes():
    plot = ggplot(study(), aes("a", "b")) + geom_columns() + facet_grid(cols="sex", margins=True)
    assert set(layer_data(plot)["family"]) == {2}
    for ax in render(plot).axes:
        assert tick_labels(ax, "x") == ["low", "mid", "high"]
        assert rectangles(ax)["area"].sum() == approx(ax.bbox.width**2)


def test_a_display_that_fills_its_panel_gets_a_band_for_measures():
    figure = render(ggplot(study(), aes("a", "b")) + stat_columns() + geom_measure())
    (ax,) = figure.axes
    assert_legible(figure)
    assert ax.bbox.count_contains(ax.texts[0].get_window_extent().corners()) == 4


def test_a_continuous_display_keeps_its_units_under_free_scales():
    frame = pd.DataFrame({"x": [1, 2, 900, 950], "y": [1, 3, 800, 990], "analyte": [*"ppqq"]})
    plot = ggplot(frame, aes("x", "y")) + stat_centred(geom="point")
    plot += facet_wrap("analyte", scales="free")
    assert layer_data(plot)["from_centre"].tolist() == [-0.5, 0.5, -25, 25]
    for ax, centre in zip(render(plot).axes, [1.5, 925], strict=True):
        assert ax.bbox.width == approx(ax.bbox.height)
        assert np.mean(ax.get_xlim()) == approx(centre)
        assert np.ptp(ax.get_ylim()) == approx(10 * np.ptp(ax.get_xlim()))
