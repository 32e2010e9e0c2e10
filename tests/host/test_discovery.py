"""Plugins installed as real distributions, in a temporary folder."""

import sys

import pytest
from pytest import approx

import agreeplot as ap
from agreeplot.host import discovery, lookup
from samples import of_table

TABLE = [[8, 2], [1, 9]]
HEADER = "from agreeplot.plugin import Display, Measure, hookimpl\n"


def offering(name, value, extra=""):
    return f"""
@hookimpl
def measure():
    yield Measure(name={name!r}, estimate=lambda table: {value}, smooth=True, {extra})
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    def forget():
        discovery.catalogue.cache_clear()
        lookup._layer_classes.cache_clear()

    def add(name, source):
        (tmp_path / f"{name}.py").write_text(HEADER + source)
        info = tmp_path / f"{name}-1.2.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[agreeplot]\nsame_entry = {name}\n")
        monkeypatch.syspath_prepend(tmp_path)
        sys.modules.pop(name, None)
        forget()

    yield add
    forget()


def test_built_ins_come_through_entry_points():
    names = ap.plugins().query("provider == 'agreeplot'")["name"]
    assert {"kappa", "b", "percent_agreement", "expected_agreement", "agreement"} <= set(names)


def test_an_installed_measure_is_listed_and_computed(install):
    install("extra", offering("hamann", "2 * table.trace() / table.sum() - 1"))
    assert ap.plugins().query("name == 'hamann'")[["provider", "version"]].to_numpy().tolist() == [
        ["extra", "1.2"]
    ]
    assert of_table(TABLE, "hamann").estimate == approx(0.7)


def test_a_variant_is_asked_for_after_a_colon(install):
    install(
        "extra",
        offering(
            "cell", "table[0, 0]", "variants=(Measure(name='last', estimate=lambda t: t[1, 1]),)"
        ),
    )
    result = of_table(TABLE, "cell:last", interval=None)
    assert (result.measure, result.estimate) == ("cell:last", 9)


def test_an_installed_display_imports_from_agreeplot(install):
    display = "Display(name='dots', geom='plotnine:geom_point', stat='plotnine:stat_sum')"
    install("extra", f"@hookimpl\ndef display():\n    yield {display}")
    assert (ap.geom_dots.__name__, ap.stat_dots.__name__) == ("geom_point", "stat_sum")


def test_an_unknown_layer_suggests_the_nearest():
    with pytest.raises(AttributeError, match="Did you mean 'geom_agreement'"):
        _ = ap.geom_agrement


@pytest.mark.parametrize(
    "source",
    [
        "import no_such_module",
        offering("x", 1).replace("def measure", "def measures"),
        "@hookimpl\ndef measure():\n    yield 'kappa'",
        "@hookimpl\ndef measure():\n    yield 1 / 0",
        offering("not a name", 1),
    ],
)
def test_a_broken_plugin_warns_once_and_the_rest_work(install, source):
    install("a_broken", source)
    install("z_sound", offering("sound", 5))
    with pytest.warns(ap.AgreeplotWarning, match="a_broken") as caught:
        estimates = [of_table(TABLE, name).estimate for name in ("sound", "kappa")]
    assert (len(caught), estimates) == (1, approx([5, 0.7]))


def test_a_display_that_fails_to_import_leaves_the_rest(install):
    install(
        "extra", "@hookimpl\ndef display():\n    yield Display(name='x', geom='no:g', stat='no:s')"
    )
    with pytest.warns(ap.AgreeplotWarning, match="extra"):
        assert ap.geom_agreement.__name__ == "geom_agreement"


def test_built_ins_keep_their_names(install):
    install("rival", offering("kappa", 5))
    assert [of_table(TABLE, name).estimate for name in ("kappa", "rival/kappa")] == approx([0.7, 5])


def test_a_shared_name_needs_its_provider(install):
    install("first", offering("same", 1))
    install("second", offering("same", 2))
    with pytest.raises(ap.AgreeplotError, match="'first/same', 'second/same'"):
        of_table(TABLE, "same")
    assert of_table(TABLE, "second/same").estimate == 2
