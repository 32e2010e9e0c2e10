"""Plugins installed as real distributions, in a temporary folder."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
from pytest import approx

import agreeplot as ap
from samples import of_table

TABLE = [[8, 2], [1, 9]]


def offering(name, value, extra=""):
    return f"""
@hookimpl
def measure():
    yield Measure(name={name!r}, estimate=lambda table: {value}, smooth=True, {extra})
"""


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


@pytest.mark.parametrize(
    "source",
    [
        "import no_such_module",
        offering("x", 1).replace("def measure", "def measures"),
        "@hookimpl\ndef measure():\n    yield 'kappa'",
        "@hookimpl\ndef measure():\n    yield 1 / 0",
        offering("not a name", 1),
        "import sys\nsys.exit(2)",
        offering("x", 1).replace("@hookimpl", ""),
        offering("x", 1).replace("yield ", ""),
        offering("x", 1).replace("measure()", "measure(table)"),
        "@hookimpl\ndef measure():\n    return [Measure(name='x', estimate=sum)] * 2",
        "@hookimpl\ndef display():\n    yield Display(name='x', geom=dict, stat=dict)",
    ],
)
def test_a_broken_plugin_warns_once_and_the_rest_work(install, source):
    install("a_broken", source)
    install("z_sound", offering("sound", 5))
    with pytest.warns(ap.AgreeplotWarning, match="a_broken") as caught:
        estimates = [of_table(TABLE, name).estimate for name in ("sound", "kappa")]
    assert (len(caught), estimates) == (1, approx([5, 0.7]))


def test_built_ins_keep_their_names(install):
    install("rival", offering("kappa", 5))
    assert [of_table(TABLE, name).estimate for name in ("kappa", "rival/kappa")] == approx([0.7, 5])


def test_a_shared_name_needs_its_provider(install):
    install("first", offering("same", 1))
    install("second", offering("same", 2))
    with pytest.raises(ap.AgreeplotError, match="'first/same', 'second/same'"):
        of_table(TABLE, "same")
    assert of_table(TABLE, "second/same").estimate == 2


def test_a_hook_may_return_one_record(install):
    install("extra", offering("single", 3).replace("yield", "return"))
    assert of_table(TABLE, "single").estimate == 3


def test_an_unknown_name_offers_the_nearest_and_recalls_what_failed_to_load(install):
    install("broken", "import no_such_module")
    install("extra", offering("hamann", 1))
    with (
        pytest.warns(ap.AgreeplotWarning),
        pytest.raises(ap.AgreeplotError, match=r"mean 'hamann'.* of broken .*no_such_module"),
    ):
        of_table(TABLE, "haman")


def test_warnings_as_errors_raise_once_for_each_and_lose_no_plugin(install):
    install("a_broken", "1 / 0")
    install("b_broken", "1 / 0")
    install("c_curious", "import agreeplot\nagreeplot.plugins()" + offering("curious", 4))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for name in ("a_broken", "b_broken"):
            with pytest.raises(ap.AgreeplotWarning, match=name):
                ap.plugins()
        assert of_table(TABLE, "curious").estimate == 4


@pytest.mark.parametrize("imported_first", [False, True])
def test_a_plugin_may_measure_while_it_loads(install, imported_first):
    source = """
import agreeplot as ap
LOADS = []
BOTH = ap.measure(ap.Ratings.from_table([[8, 2], [1, 9]]), ["kappa", "later"])["estimate"].sum()
"""
    install("a_eager", source + offering("eager", "BOTH") + "    LOADS.append(1)")
    install("z_later", offering("later", 2))
    if imported_first:
        import_module("a_eager")
    assert of_table(TABLE, "eager").estimate == approx(2.7)
    assert import_module("a_eager").LOADS == [1]


def test_threads_wait_for_a_whole_catalogue(install):
    install("slow", "import time\ntime.sleep(0.05)" + offering("slow", 6))
    with ThreadPoolExecutor(4) as threads:
        results = threads.map(lambda _: of_table(TABLE, "slow").estimate, range(4))
    assert list(results) == [6] * 4


def test_an_interrupted_load_is_tried_again(install, monkeypatch):
    monkeypatch.setenv("INTERRUPT", "yes")
    source = "import os\nif os.environ.pop('INTERRUPT', None):\n    raise KeyboardInterrupt"
    install("extra", source + offering("patient", 7))
    with pytest.raises(KeyboardInterrupt):
        ap.plugins()
    assert of_table(TABLE, "patient").estimate == 7


@pytest.mark.parametrize("name", ["faulty", "faulty:too", "extra/faulty"])
def test_a_fault_names_the_measure_and_its_distribution(install, name):
    variant = "variants=(Measure(name='too', estimate=lambda t: t[9]),)"
    install("extra", offering("faulty", "table[9]", variant))
    with pytest.raises(ap.AgreeplotError, match=f"'{name}' of extra 1.2 failed .IndexError"):
        of_table(TABLE, name)


def test_a_plugins_own_refusal_keeps_its_words_and_gains_its_source(install):
    refuse = "def refuse():\n    raise AgreeplotError('Needs five levels.')"
    install("extra", refuse + offering("picky", "refuse()"))
    with pytest.raises(ap.AgreeplotError) as caught:
        of_table(TABLE, "picky")
    assert str(caught.value) == "Needs five levels."
    assert caught.value.__notes__ == ["Raised in: Measure 'picky' of extra 1.2"]
