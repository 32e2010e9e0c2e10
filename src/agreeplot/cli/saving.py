"""Save a plot as a figure."""

import math
import re
import warnings
from pathlib import Path

import matplotlib
from plotnine import ggplot, labs, theme

from agreeplot.cli import output
from agreeplot.cli.given import Given
from agreeplot.errors import AgreeplotError, AgreeplotWarning

MAX_PIXELS = 200_000_000

_NO_GLYPH = re.compile(r"Glyph \d+ .* missing from")
_NOT_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def save(plot: ggplot, path: Path, given: Given) -> None:
    width, height = _size(plot, given)
    is_png = path.suffix.lower() == ".png"
    dpi = given.pop("dpi", 200) if is_png else 200
    if math.isnan(width + height):
        raise AgreeplotError("width= and height= take a number of inches.")
    if is_png and width * height * dpi**2 > MAX_PIXELS:
        raise AgreeplotError(
            f"The PNG would have over {MAX_PIXELS:,} pixels. Lower dpi=, or save a PDF."
        )
    plot += theme(figure_size=(width, height), dpi=dpi)
    plot += labs(**given.take("title"))
    given.refuse_unused("on this figure")
    matplotlib.use("Agg")
    no_mathtext = matplotlib.rc_context({"text.parse_math": False})
    with no_mathtext, warnings.catch_warnings(record=True) as caught:
        output.write(path, lambda draft: _draw(plot, draft))
    _pass_on(caught)


def _draw(plot: ggplot, path: Path) -> None:
    plot.save(path, limitsize=False, verbose=False)
    if path.suffix == ".svg":  # matplotlib copies each label into a comment.
        path.write_bytes(_NOT_XML.sub(b"", path.read_bytes()))


def _size(plot: ggplot, given: Given) -> tuple[float, float]:
    """The size that suits the panels, or the user's. One side alone keeps the proportions."""
    width, height = plot.theme.getp("figure_size")
    scale = given.peek("width", 0) / width or given.peek("height", 0) / height or 1
    return given.pop("width", scale * width), given.pop("height", scale * height)


def _pass_on(caught: list[warnings.WarningMessage]) -> None:
    """matplotlib warns of each character that its font lacks, where once is enough."""
    for each in caught:
        message = each.message
        if _NO_GLYPH.match(str(message)):
            message = AgreeplotWarning("The font lacks some characters, which are drawn as boxes.")
        warnings.warn(message, stacklevel=1)
