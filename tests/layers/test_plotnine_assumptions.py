"""What we assume of plotnine's internals. When a release breaks one, its test names it."""

import io

import pandas as pd
import pytest
from plotnine import aes, after_stat, facet_grid, facet_wrap, geom_blank, geom_point, ggplot
from plotnine.facets.layout import Layout
from pytest import approx

from agreeplot.layers import internals
from figures import render

FRAME = pd.DataFrame({"a": [1, 2], "b": [3, 4], "site": ["p", "q"]})


def stock(facet=None):
    return ggplot(FRAME, aes("a", "b")) + geom_point() + (facet or facet_grid(cols="site"))


def drawn(plot):
    figure = plot.draw()
    return figure, getattr(plot, "built", plot).facet


def test_the_layout_sees_raw_rows_then_panel_views_then_empty_axes():
    calls = []

    class Spy(Layout):
        def setup(self, layers, plot):
            calls.append(list(layers[0].data))
            super().setup(layers, plot)

        def setup_panel_params(self, coord):
            calls.append("views")
            super().setup_panel_params(coord)

        def __setattr__(self, name, value):
            if name == "axs":
                calls.append([len(ax.collections) for ax in value])
            super().__setattr__(name, value)

    plot = stock()
    plot.layout = Spy()
    plot.draw()
    assert calls == [["a", "b", "site"], "views", [0, 0]]


def test_mappings_tell_starting_aesthetics_from_computed_ones():
    assert internals.starting(aes("a", fill=after_stat("count"))) == {"x": "a"}


@pytest.mark.parametrize("facet", [facet_wrap(["site", "a > 1"]), facet_grid("site", "a > 1")])
def test_facet_expressions_can_be_evaluated_early(facet):
    assert internals.facet_values(FRAME, stock(facet)).to_dict("list") == {
        "site": ["p", "q"],
        "a > 1": [False, True],
    }


def test_a_layer_knows_whether_it_has_its_own_data():
    layers = (stock() + geom_point(data=FRAME)).layers
    assert [internals.uses_plot_data(layer) for layer in layers] == [True, False]


def test_the_layout_engine_asks_the_facet_for_the_aspect_ratio():
    figure, facet = drawn(stock())
    assert internals.chosen_aspect_ratio(facet) is None
    with internals.aspect_ratio(facet, 0.5):
        figure.savefig(io.BytesIO())
    assert figure.axes[0].bbox.height / figure.axes[0].bbox.width == approx(0.5)


def test_the_layout_engine_reads_spacing_through_getp():
    figure, facet = drawn(stock())

    def gap():
        figure.savefig(io.BytesIO())
        return (figure.axes[1].bbox.x0 - figure.axes[0].bbox.x1) / figure.bbox.width

    with internals.extra_room(facet.theme, {"panel_spacing_x": 0.1}):
        wider = gap()
    assert wider - gap() == approx(0.1)


def test_the_layout_engine_measures_tick_labels_by_their_tight_boxes():
    figure = render(stock())
    before = figure.axes[0].bbox.x0
    for label in figure.axes[0].get_yticklabels():
        label.get_tightbbox = lambda renderer, own=label: own.get_window_extent(renderer).padded(10)
    figure.savefig(io.BytesIO())
    assert figure.axes[0].bbox.x0 - before == approx(20)


def test_strips_know_their_panel():
    axes = render(stock()).axes
    assert [[text.get_text() for text in internals.strips(ax)] for ax in axes] == [["p"], ["q"]]


def test_the_theme_knows_the_axis_titles():
    _, facet = drawn(stock())
    assert [internals.axis_title(facet.theme, side).get_text() for side in (0, 1)] == ["a", "b"]


def test_the_last_class_of_a_name_takes_it_in_the_registry():
    first, second = (internals.Register("geom_twice", (geom_blank,), {}) for _ in range(2))
    assert internals.Registry["geom_twice"] is second is not first
