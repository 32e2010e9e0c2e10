"""The sieve, association plot and mosaic: their areas, lines and shading."""

from itertools import pairwise

import numpy as np
import plotnine as p9
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex
from plotnine import aes, after_stat, facet_wrap, ggplot
from pytest import approx

import agreeplot as ap
from agreeplot import geom_association, geom_mosaic, geom_sieve
from agreeplot_sieve.geometry import mesh
from figures import assert_legible, layer_data, rectangles, render, visible_texts
from reference import TWO_WAY
from samples import counts_of, two_way_tables

GEOMS = [geom_sieve, geom_association, geom_mosaic]
HAIR_EYE = TWO_WAY["association"]["hair_eye"]["counts"]


def plot_of(table, *layers):
    return ggplot(counts_of(table), aes("b", "a", weight="count")) + list(layers)


def areas(rows):
    return ((rows["xmax"] - rows["xmin"]) * (rows["ymax"] - rows["ymin"])).to_numpy()


def all_text(figure):
    return "\n".join(text.get_text() for text in visible_texts(figure))


def piece_areas(segments, left=0, right=1, bottom=0, top=1):
    """The areas into which segments, as rows of x, xend, y, yend, cut a rectangle."""
    level = np.isclose(segments[:, 2], segments[:, 3])
    edges = np.unique([bottom, *segments[level, 2], top])
    found = []
    for low, high in pairwise(edges):
        middle = (low + high) / 2
        cuts = segments[~level & (segments[:, 2] < middle) & (middle < segments[:, 3]), 0]
        found += list(np.diff([left, *np.sort(cuts), right]) * (high - low))
    return found


@pytest.mark.parametrize("geom", GEOMS)
@pytest.mark.parametrize("name", ["hair_eye", "draft_lottery_1970", "vision_women"])
def test_cells_match_other_tools(geom, name):
    expected = TWO_WAY["association"][name]
    rows = layer_data(plot_of(expected["counts"], geom()))
    assert rows["observed"].tolist() == np.ravel(expected["counts"]).tolist()
    assert rows["expected"].to_numpy() == approx(np.ravel(expected["expected_counts"]), rel=1e-8)
    assert rows["residual"].to_numpy() == approx(np.ravel(expected["pearson_residuals"]), rel=1e-8)


@settings(max_examples=15)
@given(two_way_tables())
def test_area_rules(table):
    sieve, bars, mosaic = (layer_data(plot_of(table, geom())) for geom in GEOMS)
    assert areas(sieve) * table.sum() == approx(sieve["expected"])
    assert sieve["squares"].tolist() == sieve["observed"].tolist()
    assert areas(mosaic) * table.sum() == approx(mosaic["observed"])
    assert areas(bars) * np.sign(bars["residual"]).to_numpy() == approx(
        bars["observed"] - bars["expected"]
    )
    assert (bars["xmax"] - bars["xmin"]).to_numpy() == approx(np.sqrt(bars["expected"]))
    for rows in (sieve, bars, mosaic):
        assert rows["observed"].sum() == table.sum()
        low, high = (rows[[f"x{end}", f"y{end}"]].to_numpy() for end in ("min", "max"))
        overlaps = np.all(
            np.minimum(high[:, None], high) - np.maximum(low[:, None], low) > 1e-12, axis=2
        )
        assert not np.triu(overlaps, 1).any()


@given(st.floats(0.01, 1), st.floats(0.01, 1), st.integers(1, 400))
def test_a_mesh_has_exactly_its_number_of_equal_pieces(width, height, squares):
    assert piece_areas(mesh(width, height, squares)) == approx([1 / squares] * squares)


def test_the_sieve_draws_a_square_for_each_item_and_dashes_deficits():
    plot = plot_of(HAIR_EYE, geom_sieve())
    drawn = [c for c in render(plot).axes[0].collections if isinstance(c, LineCollection)]
    drawn = [lines for lines in drawn if lines.get_segments()]
    for cell in layer_data(plot).itertuples():
        (lines,) = [
            c for c in drawn if (c.get_linestyle()[0][1] is not None) == (cell.residual < 0)
        ]
        segments = np.array([segment.T.ravel() for segment in lines.get_segments()])
        x, y = segments[:, :2].mean(axis=1), segments[:, 2:].mean(axis=1)
        inside = (cell.xmin < x) & (x < cell.xmax) & (cell.ymin < y) & (y < cell.ymax)
        assert (
            len(piece_areas(segments[inside], cell.xmin, cell.xmax, cell.ymin, cell.ymax))
            == cell.observed
        )
    assert len({to_hex(c.get_color()[0]) for c in drawn}) == 2


def test_the_expected_sieve_is_even_and_unshaded():
    rows = layer_data(plot_of(HAIR_EYE, geom_sieve(frequency="expected")))
    assert rows["squares"].tolist() == rows["expected"].round().tolist()
    assert rows["fill"].nunique() == 1


@pytest.mark.parametrize("scale", [1e-3, 10, 2_000_000])
def test_the_unit_is_common_to_the_panels_and_stated(scale):
    vision = ap.datasets.vision().assign(count=lambda frame: frame["count"] * scale)
    plot = (
        ggplot(vision, aes("left_eye", "right_eye", weight="count"))
        + geom_sieve()
        + facet_wrap("sex")
    )
    rows = layer_data(plot)
    (unit,) = rows["unit"].unique()
    assert 500 < rows["squares"].sum() < 5000
    assert rows["squares"].to_numpy() == approx(rows["observed"] / unit, abs=0.5 + 1e-9)
    shown = all_text(render(plot + p9.labs(caption="Stuart (1953)")))
    assert f"Stuart (1953)\nOne square is {unit:,.15g} obs" in shown


@pytest.mark.parametrize("options", [{"unit": 0}, {"unit": 1e-9}, {"frequency": "both"}])
def test_bad_sieve_options_are_refused_by_name(options):
    with pytest.raises(ap.AgreeplotError, match=f"{next(iter(options))}="):
        render(plot_of(HAIR_EYE, geom_sieve(**options)))


def test_association_panels_share_one_scale_even_if_facets_are_free():
    plot = (
        ggplot(ap.datasets.vision(), aes("left_eye", "right_eye", weight="count"))
        + geom_association()
    )
    plot += facet_wrap("sex", scales="free")
    heights = [box.height for ax in render(plot).axes for box in rectangles(ax)["box"]]
    per_residual = heights / layer_data(plot)["residual"].abs()
    assert per_residual.to_numpy() == approx(per_residual[0])


@pytest.mark.parametrize("geom", [geom_sieve, geom_mosaic])
def test_empty_cells_stay_visible(geom):
    (ax,) = render(plot_of([[5, 0, 2], [0, 4, 3]], geom())).axes
    assert [len(c.get_offsets()) for c in ax.collections if isinstance(c, PathCollection)] == [2]


@pytest.mark.parametrize("geom", [geom_sieve, geom_mosaic])
def test_counts_on_request_stay_inside_their_cells(geom):
    table = [[900, 40, 35], [45, 60, 30]]
    figure = render(plot_of(table, geom(counts=True), p9.coord_flip()))
    (ax,) = figure.axes
    assert [int(text.get_text()) for text in ax.texts] == np.ravel(table).tolist()
    for text, box in zip(ax.texts, rectangles(ax)["box"], strict=True):
        assert box.count_contains(text.get_window_extent().corners()) == 4
    assert_legible(figure, on_marks=True)


@pytest.mark.parametrize("geom", GEOMS)
class TestShading:
    TABLE = [[30, 10], [10, 30]]

    def test_diverges_by_default_with_a_legend(self, geom):
        figure = render(plot_of(self.TABLE, geom()))
        redness = [red - blue for red, _, blue, _ in rectangles(figure.axes[0])["fill"]]
        assert np.sign(redness).tolist() == [-1, 1, 1, -1]
        assert "Pearson\nresidual" in all_text(figure)

    @pytest.mark.parametrize("mapping", [None, aes(fill=after_stat("residual"))])
    def test_takes_a_users_scale(self, geom, mapping):
        rows = layer_data(
            plot_of(self.TABLE, geom(mapping), p9.scale_fill_gradient("black", "white"))
        )
        assert rows["residual"].tolist() == approx([2.236068, -2.236068, -2.236068, 2.236068])
        assert list(map(to_hex, rows["fill"][:2])) == ["#ffffff", "#000000"]

    def test_gives_a_discrete_scale_the_sign(self, geom):
        rows = layer_data(plot_of(self.TABLE, geom(), p9.scale_fill_manual(["green", "pink"])))
        assert rows["fill"].tolist() == ["green", "pink", "pink", "green"]


@pytest.mark.parametrize("geom", [geom_sieve, geom_mosaic])
def test_counts_of_thin_cells_stay_readable(geom):
    figure = render(plot_of([[9000, 200], [30, 150]], geom(counts=True)))
    assert min(text.get_fontsize() for text in figure.axes[0].texts) >= 6
    assert_legible(figure, on_marks=True)


def test_a_cell_below_half_a_square_gets_a_dot():
    figure = render(plot_of([[900, 4], [300, 0]], geom_sieve(unit=10)))
    points = [c for c in figure.axes[0].collections if isinstance(c, PathCollection)]
    assert [len(each.get_offsets()) for each in points] == [1, 1]
    assert "A dot is" in all_text(figure)


def test_a_few_fractions_do_not_split_the_item():
    assert set(layer_data(plot_of([[5, 3.5], [2, 8]], geom_sieve()))["unit"]) == {1}


@pytest.mark.parametrize("geom", GEOMS)
def test_fill_may_follow_a_variable(geom):
    rows = layer_data(plot_of(HAIR_EYE, geom(aes(fill="a"))))
    assert rows.groupby("row", observed=True)["fill"].nunique().tolist() == [1] * 4
    assert rows["fill"].nunique() == 4


@pytest.mark.parametrize("fill", [None, "none"])
def test_an_unfilled_sieve_keeps_its_dark_lines(fill):
    (ax,) = render(plot_of(HAIR_EYE, geom_sieve(fill=fill))).axes
    meshes = [c for c in ax.collections if isinstance(c, LineCollection) and c.get_segments()]
    assert [max(mesh.get_color()[0][:3]) < 0.6 for mesh in meshes] == [True, True]
