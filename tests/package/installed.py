"""What an installed agreeplot must do. ``check.sh`` runs this in a clean environment."""

import re
import shlex
import subprocess
import sys
from importlib.metadata import distribution, entry_points
from importlib.resources import files
from pathlib import Path

import pytest
from mypy import api
from plotnine import ggplot

import agreeplot as ap

README = Path("README.md").read_text("utf-8")


def test_the_readmes_example_prints_what_it_says(capsys, monkeypatch):
    monkeypatch.setattr(ggplot, "show", lambda plot: plot.save("example.png", verbose=False))
    exec(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], {})
    assert capsys.readouterr().out.split() == re.search(r"```text(.*?)```", README, re.S)[1].split()
    assert Path("example.png").read_bytes().startswith(b"\x89PNG")


def test_the_readmes_command_draws_a_chart():
    reads = ap.datasets.simulated_judges().rename(columns={"careful": "first", "noisy": "second"})
    reads.assign(site=reads["prompt"] % 2).to_excel("reads.xlsx", index=False)
    subprocess.run(shlex.split(re.search(r"^agreeplot plot .*", README, re.M)[0]), check=True)
    assert Path("chart.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("name", ap.datasets.__all__)
def test_the_data_sets_are_there(name):
    assert getattr(ap.datasets, name)().attrs["source"]


def test_every_package_is_installed_with_its_types():
    packages = [entry.module for entry in entry_points(group="agreeplot")]
    assert {"kappa", "alpha", "agreement", "youden"} <= set(ap.plugins()["name"])
    for package in ["agreeplot", *packages]:
        assert Path(str(files(package))).is_relative_to(sys.prefix)
        assert files(package).joinpath("py.typed").is_file()
    assert "MIT" in distribution("agreeplot").metadata["License-Expression"]


def test_a_type_checker_knows_the_geoms_and_their_options():
    program = (
        "import agreeplot as ap\nap.geom_agreement(steps=1)\nap.geom_sieve(counts='x')\nap.geom_x"
    )
    errors = re.findall(r":(\d): error: .*\[(.*)\]", api.run(["-c", program])[0])
    assert errors == [("3", "arg-type"), ("4", "attr-defined")]
