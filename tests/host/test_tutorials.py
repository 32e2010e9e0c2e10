"""The tutorials quote the example distribution truly, and print what they say once it is there."""

import re
import tomllib
from pathlib import Path

import pytest
from plotnine import ggplot

from figures import assert_legible, render

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = DOCS / "example"
QUOTATION = re.compile(r"```\w+\n# (\S+\.(?:py|toml))\n(.*?)```", re.DOTALL)

each_page = pytest.mark.parametrize(
    "page", [DOCS / "tutorials/measure.md", DOCS / "tutorials/display.md"], ids=lambda p: p.stem
)


@pytest.fixture
def example(register, monkeypatch):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text("utf-8"))["project"]
    monkeypatch.syspath_prepend(EXAMPLE / "src")
    register(project["name"], project["version"], project["entry-points"]["agreeplot"])


@each_page
def test_quotations_are_in_the_example(page):
    quotations = QUOTATION.findall(page.read_text("utf-8"))
    assert quotations
    for path, code in quotations:
        assert code in (EXAMPLE / path).read_text("utf-8"), path


@each_page
@pytest.mark.usefixtures("example")
def test_the_rest_runs_and_prints_what_the_page_says(page, capsys, monkeypatch):
    monkeypatch.setattr(ggplot, "show", lambda plot: assert_legible(render(plot), on_marks=True))
    text = QUOTATION.sub("", page.read_text("utf-8"))
    code, printed = (re.findall(rf"```{kind}\n(.*?)```", text, re.S) for kind in ("python", "text"))
    exec("\n".join(code), {"__name__": "tutorial"})
    assert capsys.readouterr().out.split() == "".join(printed).split()
