"""A third party's display gets its name, takes nobody else's, and keeps its faults to itself."""

import sys
from importlib import import_module

import numpy as np
import pandas as pd
import plotnine
import pytest
from plotnine import aes, facet_wrap, geom_rect, geom_text, ggplot

import agreeplot as ap
from agreeplot.layers import ContinuousStat, CountedStat, DisplayGeom, Drawing, Scatter, Ticks
from agreeplot.layers.internals import Registry
from figures import layer_data, panel_text, pixels, render, tick_labels
from samples import laboratories, study

BOX = pd.DataFrame({"xmin": [0], "xmax": 1, "ymin": 0, "ymax": 1})
LAYERS = """
import pandas as pd
from agreeplot.layers import CountedStat, DisplayGeom, Drawing

class stat_NAME(CountedStat):
    def compute_table(self, table):
        return Drawing(rows=pd.DataFrame({"xmin": [0], "xmax": 1, "ymin": 0, "ymax": 0.25}))

class geom_NAME(DisplayGeom):
    DEFAULT_PARAMS = {"stat": stat_NAME}
"""
STOCK_LAYERS = """
import plotnine

class stat_NAME(plotnine.stat_identity): ...
class geom_NAME(plotnine.geom_blank): ...
"""


@pytest.fixture
def offer(install):
    def add(package, name, layers=LAYERS):
        paths = f"geom='{package}.layers:geom_{name}', stat='{package}.layers:stat_{name}'"
        hook = f"@hookimpl\ndef display():\n    yield Display(name={name!r}, {paths})"
        install(package, hook, layers.replace("NAME", name))

    return add


def plot_of(frame=None):
    return ggplot(study(n=60) if frame is None else frame, aes("a", "b"))


def geom_with(*, base=CountedStat, marks=DisplayGeom.marks, **methods):
    methods = {"compute_table": lambda self, table: Drawing(rows=BOX), **methods}
    stat = type(base)("stat_odd", (base,), methods)
    namespace = {"DEFAULT_PARAMS": {"stat": stat}, "marks": marks}
    return type(DisplayGeom)("geom_odd", (DisplayGeom,), namespace)()


def test_an_installed_display_imports_from_agreeplot(offer):
    offer("extra", "slab")
    from agreeplot import geom_slab, stat_slab

    assert layer_data(plot_of() + geom_slab())["ymax"].tolist() == [0.25]
    assert stat_slab.DEFAULT_PARAMS["geom"] is geom_slab


def test_an_unknown_layer_suggests_the_nearest():
    with pytest.raises(AttributeError, match="Did you mean 'geom_agreement'"):
        _ = ap.geom_agrement


@pytest.mark.parametrize(
    "layers", ["import no_such_module", "import sys; sys.exit()", "", "geom_NAME = stat_NAME = 3"]
)
def test_one_broken_display_warns_once_and_hides_no_other(offer, layers):
    offer("a_broken", "cracked", layers)
    offer("z_sound", "slab")
    with pytest.warns(ap.AgreeplotWarning, match="'cracked' of a_broken") as caught:
        names = [ap.geom_slab.__name__, ap.geom_agreement.__name__]
    assert (len(caught), names) == (1, ["geom_slab", "geom_agreement"])
    with pytest.raises(AttributeError, match="'cracked' of a_broken is left out"):
        _ = ap.geom_cracked


@pytest.mark.parametrize("imported_first", [False, True])
def test_a_display_may_build_on_a_built_in_one(offer, imported_first):
    layers = """
from agreeplot import geom_mosaic, stat_mosaic

class stat_NAME(stat_mosaic): ...
class geom_NAME(geom_mosaic):
    DEFAULT_PARAMS = {"stat": stat_NAME}
"""
    offer("extra", "tiles", layers)
    if imported_first:
        import_module("extra.layers")
    assert ap.stat_tiles.DEFAULT_PARAMS["geom"] is ap.geom_tiles
    assert ap.stat_mosaic.DEFAULT_PARAMS["geom"] is ap.geom_mosaic


@pytest.mark.parametrize("name", ["forest", "measure", "agreement"])
@pytest.mark.parametrize("layers", [LAYERS, STOCK_LAYERS], ids=["our bases", "stock bases"])
def test_built_in_layers_keep_their_names(offer, name, layers):
    ours = {f"{kind}_{name}": getattr(ap, f"{kind}_{name}") for kind in ("geom", "stat")}
    offer("rival", name, layers)
    _ = ap.geom_sieve
    assert "rival.layers" in sys.modules
    for key, cls in ours.items():
        assert getattr(ap, key) is Registry[key] is cls


def test_names_are_kept_when_a_plugin_is_imported_directly(offer):
    offer("rival", "measure", LAYERS + LAYERS.replace("NAME", "boxplot"))
    import_module("rival.layers")
    assert Registry["geom_boxplot"] is plotnine.geom_boxplot
    plot = plot_of() + ap.geom_agreement() + geom_text(stat="measure")
    assert "κ = " in panel_text(render(plot).axes[0])


def test_two_displays_of_one_name_are_refused(offer):
    offer("first", "slab")
    offer("second", "slab")
    with pytest.raises(ap.AgreeplotError, match="'first/slab', 'second/slab'"):
        _ = ap.geom_slab


def test_a_fault_names_the_display_and_its_distribution(offer):
    offer("extra", "slab", LAYERS.replace("0.25", "table.counts[9]"))
    with pytest.raises(ap.AgreeplotError, match=r"stat_slab\.compute_table of extra 1\.2 failed"):
        render(plot_of() + ap.geom_slab())


def drawing(**fields):
    return {"compute_table": lambda self, table: Drawing(**{"rows": BOX, **fields})}


FAULTS = [
    ({"compute_table": lambda self, table: {}["k"]}, "compute_table failed .KeyError"),
    ({"compute_table": lambda self, table: BOX}, "gave DataFrame, not Drawing"),
    ({"compute_table": lambda self, table: table.counts.fill(0)}, "input unchanged"),
    ({"compute_table": CountedStat.compute_table}, "must write this method"),
    ({"setup_tables": lambda self, tables: sys.exit()}, "setup_tables failed .SystemExit"),
    ({"setup_tables": lambda self, tables: tables[0].counts.fill(0)}, "input unchanged"),
    (drawing(rows={"xmin": [0]}), "gave dict as rows"),
    (drawing(rows=BOX.drop(columns="ymax")), "lack 'ymax', which geom_odd needs"),
    (drawing(rows=BOX.assign(xmin="left")), "'xmin' is a position"),
    (drawing(rows=pd.concat([BOX, BOX["xmin"]], axis=1)), "repeat 'xmin'"),
    (drawing(x_ticks=[0.5]), "gave list as x_ticks"),
    (drawing(y_ticks=Ticks([0.5], ["low", "mid"])), "y_ticks needs one position for each label"),
    (drawing(extent=(0, 1)), "is not xmin, xmax, ymin, ymax"),
    (drawing(occupied=np.ones((2, 3))), "occupied needs rows"),
    ({"caption": lambda self: None}, "caption failed .*gave NoneType, not str"),
    ({"default_aesthetics": lambda self: ["fill"]}, "gave list, not a dict"),
    ({"default_aesthetics": lambda self: {"fill": "red"}}, "gave str for fill, not Default"),
    ({"marks": lambda self, data: data["k"]}, "marks failed .KeyError"),
    ({"marks": lambda self, data: None}, "marks failed .TypeError"),
    ({"marks": lambda self, data: (geom_rect, data)}, "a geom's class and a DataFrame"),
    ({"marks": lambda self, data: [(geom_text, data)]}, "which geom_text needs"),
    ({"marks": lambda self, data: [(geom_rect, data.assign(fill="puce?"))]}, "puce"),
]


@pytest.mark.parametrize(("methods", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_a_faulty_display_is_named(methods, message):
    with pytest.raises(ap.AgreeplotError, match=r"^(stat|geom)_odd\.") as caught:
        render(plot_of() + geom_with(**methods))
    assert caught.match(message)


@pytest.mark.parametrize(
    ("compute_points", "message"),
    [
        (lambda self, x, y: x.sort(), "input unchanged"),
        (lambda self, x, y: BOX, "gave DataFrame, not Scatter"),
        (lambda self, x, y: Scatter(rows=BOX), "1 rows for 9 points"),
        (lambda self, x, y: Scatter(rows=pd.DataFrame({"z": x}), units=(0, 1)), "two positive"),
    ],
)
def test_a_faulty_continuous_display_is_named(compute_points, message):
    frame = laboratories(9)
    with pytest.raises(ap.AgreeplotError, match=f"stat_odd.compute_points failed.*{message}"):
        render(plot_of(frame) + geom_with(base=ContinuousStat, compute_points=compute_points))
    assert frame.equals(laboratories(9))


def test_a_failed_plot_leaves_the_frame_and_later_plots_alone():
    frame = study(n=60)
    sound = plot_of(frame) + ap.geom_agreement() + ap.geom_measure()
    before = pixels(sound)
    for methods in (FAULTS[2][0], FAULTS[-1][0]):
        with pytest.raises(ap.AgreeplotError):
            (sound + geom_with(**methods)).draw()
    assert frame.equals(study(n=60))
    assert pixels(sound) == before


def test_what_a_display_can_write_into_is_its_own():
    def compute_table(self, table):
        table.rows.scores[:] = [1, 2, 90]
        return Drawing(rows=BOX.assign(ymax=0.1))

    def marks(self, data):
        data.loc[:, "ymax"] = 0.05
        yield geom_rect, data

    text = ap.geom_measure("kappa:quadratic")
    plot = plot_of() + geom_with(compute_table=compute_table, marks=marks) + text
    assert layer_data(plot, 1)["label"].equals(layer_data(plot_of() + text)["label"])
    assert layer_data(plot)["ymax"].tolist() == [0.1]


def test_a_display_may_reuse_its_frame_between_panels():
    rows = BOX.astype(float)

    def compute_table(self, table):
        rows.loc[0, "ymax"] = table.counts.sum() / 60
        return Drawing(rows=rows)

    plot = plot_of() + geom_with(compute_table=compute_table) + facet_wrap("sex")
    shares = study(n=60).groupby("sex").size() / 60
    assert layer_data(plot)["ymax"].tolist() == shares.tolist() != [0.5, 0.5]


def test_ticks_that_are_not_levels_are_printed_as_given():
    ticks = {"x_ticks": Ticks([0.5], ["mid"]), "y_ticks": Ticks([0, 1], ["0%", "100%"])}
    plot = plot_of() + geom_with(**drawing(**ticks))
    plot += plotnine.scale_x_discrete(labels={"mid": "Middle"})
    (ax,) = render(plot).axes
    assert (tick_labels(ax, "x"), tick_labels(ax, "y")) == (["Middle"], ["0%", "100%"])
