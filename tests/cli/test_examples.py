"""The commands in the help and in the manual run, and print what the manual says."""

import re
from pathlib import Path

import pytest

from agreeplot.cli import main
from saved import run

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/command-line.md").read_text("utf-8")
HELP = [command.help for command in [main, *main.commands.values()]]
PAGES = [MANUAL, (ROOT / "README.md").read_text("utf-8"), *HELP]
EXAMPLES = {line for page in PAGES for line in re.findall(r"^ *agreeplot (\S+ .*-.*)", page, re.M)}


@pytest.mark.parametrize("line", sorted(x for x in EXAMPLES if " -" in x))
def test_examples_run(line, folder):
    before = set(folder.iterdir())
    result = run(line)
    assert result.stdout or set(folder.iterdir()) > before
    assert not result.stderr


def test_the_manual_shows_what_is_printed(folder):
    (text,) = re.findall(r"```csv\n(.*?)```", MANUAL, re.DOTALL)
    (folder / "scans.csv").write_text(text)
    ((line, printed),) = re.findall(r"```console\n\$ agreeplot (.*?)\n(.*?)```", MANUAL, re.DOTALL)
    assert run(line).stdout == printed


@pytest.mark.parametrize("name", main.commands)
def test_every_command_has_an_example_and_is_in_the_manual(name):
    assert f"  agreeplot {name} " in run(f"{name} --help").stdout
    assert f"`{name}`" in MANUAL
    options = [flag for param in main.commands[name].params for flag in param.opts]
    assert [flag for flag in options if flag.startswith("--") and flag not in MANUAL] == []
