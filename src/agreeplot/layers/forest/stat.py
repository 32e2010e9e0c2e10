"""Compute a forest plot's rows, and the labels beside them."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from mizani.breaks import breaks_log
from plotnine import coord_flip, element_blank, element_line, ggplot, scale_x_log10
from plotnine.scales.scale_discrete import scale_discrete

from agreeplot.arrays import Floats
from agreeplot.data import Crosstab, Label, Levels, Ratings
from agreeplot.data.runs import members
from agreeplot.errors import AgreeplotError
from agreeplot.inference import Interval, Measures, Weights, measure, pool
from agreeplot.inference.requests import Request
from agreeplot.inference.results import common_parts
from agreeplot.layers import positions
from agreeplot.layers.internals import Layer
from agreeplot.layers.layout import DisplayLayout
from agreeplot.layers.measuring import MeasuringStat, read_arguments, symbol
from agreeplot.layers.records import Drawing, Ticks

MAX_ROWS = 10_000
_LEAST_ROW_HEIGHT = 8.0
"""In points of the figure, of which the panels have most but not all."""

_MARKS, _CAPTION_WIDTH = "*†‡§", 80
_NUMBERS = ["estimate", "lower", "upper", "n"]
_POOLED, _TEST = "Pooled", "Heterogeneity"


class _Line(NamedTuple):
    """A line of the plot. Without ``row``, it has text alone."""

    name: str
    value: str = ""
    row: dict[str, Any] | None = None

    @property
    def is_stratum(self) -> bool:
        return self.row is not None and not self.row["pooled"]


class ForestArguments:
    """The constructor that the geom and the stat share."""

    def __init__(
        self,
        *args: Any,
        measures: Measures | None = None,
        pooled: bool = True,
        values: bool = True,
        method: str = "auto",
        weights: Weights = None,
        interval: Interval = "auto",
        confidence_level: float = 0.95,
        n_resamples: int = 2000,
        rng: int | np.random.Generator | None = None,
        digits: int = 2,
        levels: Levels = None,
        missing: Any = None,
        **kwargs: Any,
    ) -> None:
        given, names = locals(), ForestArguments.__init__.__kwdefaults__ or {}
        others, params = read_arguments(args, kwargs | {name: given[name] for name in names})
        super().__init__(*others, **params)


class stat_forest(ForestArguments, MeasuringStat):
    """Compute measures in each ``stratum``, and pool them. Takes the parameters of ``geom_forest``.

    Computed variables, with a row for each stratum and measure and one for each pooled value:
    ``measure stratum estimate lower upper n pooled note``, and the positions ``x xmin xmax y``.
    """

    DEFAULT_AES: dict[str, Any] = MeasuringStat.DEFAULT_AES | {"stratum": None}
    DEFAULT_PARAMS = dict(ForestArguments.__init__.__kwdefaults__ or {})
    CREATES = {"measure", "stratum", "estimate", "lower", "upper", "n", "pooled", "note"}
    MEASURES = ("kappa",)

    def look(self) -> Mapping[str, Any]:
        return {"axis_ticks_major_y": element_blank(), "axis_line_x": element_line(size=0.6)}

    def before_facets(self, layer: Layer, plot: ggplot, layout: DisplayLayout) -> None:
        if "stratum" not in self.roles:
            raise AgreeplotError("A forest plot needs strata. Map their column with aes(stratum=).")
        if isinstance(plot.scales.get_scales("x"), scale_discrete) or positions.declared_limits(
            plot, "y"
        ):
            raise AgreeplotError(
                "A forest plot's axes do not show the ratings. Declare their levels with levels=, "
                "and order the strata by making their column a Categorical."
            )
        super().before_facets(layer, plot, layout)
        positions.take_over_axes(plot, "y")
        # plotnine would take an interval's ends for a box plot's hinges, which are heights.
        rows: Any = plot.scales.get_scales("y")
        rows.aesthetics = [name for name in rows.aesthetics if name not in _NUMBERS]
        ratios = {each.measure.log_scale for each in self.requests}
        if len(ratios) > 1:
            raise AgreeplotError(
                "A ratio needs a logarithmic axis, which the other measures cannot share. Give it "
                "a forest plot of its own."
            )
        if ratios.pop() and not plot.scales.get_scales("x"):
            # The stock five breaks often leave one side of 1 without a tick.
            breaks: Any = breaks_log(6)
            plot.scales.append(scale_x_log10(breaks=breaks, labels=lambda x: [f"{v:g}" for v in x]))
        title = "Estimate" if self.requests[1:] else symbol(self.requests[0])
        title += f" ({self.spell_level()})" if self.params["interval"] else ""
        layout.titles |= {"x": (self.roles["x"], title), "y": (self.roles["y"], "")}

    def compute_panels(
        self, counts: Ratings | Crosstab, layer: Layer, plot: ggplot, layout: DisplayLayout
    ) -> Mapping[int, pd.DataFrame]:
        if (n_rows := len(counts.strata) * len(self.requests)) > MAX_ROWS:
            raise AgreeplotError(
                f"aes(stratum=) would make {n_rows:,} rows, over the limit of {MAX_ROWS:,}. "
                "Plot some of the strata, or tabulate them all with agreeplot.measure."
            )
        names = _names(counts.strata["stratum"], plot)
        flipped = isinstance(plot.coordinates, coord_flip)
        self._has_room_for_n = layout.layout["COL"].max() == 1 and not flipped
        self._notes: dict[str, str] = {}
        panels = {}
        for own in members(counts.strata["panel"].to_numpy()):
            keys = counts.strata.iloc[own].reset_index(drop=True)
            part = counts.combine(own, np.arange(len(own)), keys[["stratum"]])
            panels[int(keys["panel"][0])] = list(self._lines(part, [names[i] for i in own]))
        n_lines = max(map(len, panels.values()))
        height = 72 * plot.theme.getp("figure_size")[1] / layout.layout["ROW"].max()
        crowded = n_lines * _LEAST_ROW_HEIGHT > height
        for note, mark in self._notes.items() if self.params["values"] else ():
            layout.captions |= dict.fromkeys(textwrap.wrap(f"{mark} {note}", _CAPTION_WIDTH))
        layout.note_text(self._notes)
        if crowded:
            layout.captions["The strata are too many to label at this figure size."] = None
        drawings = {panel: _draw(lines, n_lines, crowded) for panel, lines in panels.items()}
        if not self.params["values"]:
            drawings = {
                panel: replace(each, y_far_ticks=Ticks()) for panel, each in drawings.items()
            }
        layout.drawings = drawings | layout.drawings
        layout.rows = 0 if flipped else max(layout.rows, n_lines)
        labels = (line.name for lines in panels.values() for line in lines)
        layout.level_names.setdefault("y", {}).update({name: name for name in labels})
        layout.note_text(layout.level_names["y"])
        return {panel: drawing.rows for panel, drawing in drawings.items()}

    def _lines(self, counts: Ratings | Crosstab, names: list[str]) -> Iterator[_Line]:
        """A block for each measure."""
        each, k = measure(counts, **self.options).to_dict("records"), len(self.requests)
        pooled = []
        if self.params["pooled"] and len(names) > 1:
            pooled = pool(counts, **self.options, method=self.params["method"]).to_dict("records")
        for index, request in enumerate(self.requests):
            if k > 1:
                yield from [_Line("")] * (index > 0)
                yield _Line(symbol(request))
            results = [*each[index::k], *pooled[index : index + 1]]
            # What holds for every row, such as which way round a ratio is, needs no mark.
            common = common_parts(result["note"] for result in results)
            for name, result in zip([*names, _POOLED], results, strict=False):
                yield self._line(name, request, result, self._mark(result["note"], common))
            p_value = pooled[index]["p_value"] if pooled else np.nan
            if self.params["values"] and not np.isnan(p_value):
                yield _Line(_TEST, "p < 0.001" if p_value < 0.001 else f"p = {p_value:#.2g}")

    def _mark(self, note: str, common: list[str]) -> str:
        """A sign that leads from a row to its note in the caption, for the first few notes."""
        own = "; ".join(part for part in note.split("; ") if part not in common)
        if own and own not in self._notes and len(self._notes) < len(_MARKS):
            self._notes[own] = _MARKS[len(self._notes)]
        return f" {self._notes[own]}" if own in self._notes else ""

    def _line(self, name: str, request: Request, result: Mapping[Any, Any], mark: str) -> _Line:
        row = {"measure": request.name, "stratum": result.get("stratum", _POOLED)}
        row |= {column: result[column] for column in (*_NUMBERS, "note")} | {
            "pooled": "stratum" not in result
        }
        # As a position, so that the axis reaches a ratio of 1.
        row["xintercept"] = 1.0 if request.measure.log_scale else np.nan
        size = f"   n = {result['n']:,.12g}" if self._has_room_for_n else ""
        return _Line(name, self.spell(request, result) + size + mark, row)


def _names(strata: pd.Series, plot: ggplot) -> list[str]:
    """What to print for each stratum, by the labels of any discrete y scale."""
    spelt = strata.astype(str).where(strata.notna(), "(missing)").tolist()
    levels: list[Label] = list(dict.fromkeys(spelt))
    names = positions.level_names(positions.discrete_scale(plot, "y"), levels, key=str)
    return [names.get(each, "") for each in spelt]


def _draw(lines: list[_Line], n_lines: int, crowded: bool) -> Drawing:
    """Lines count down from the top, so that all panels start level and are spaced alike."""
    y: Floats = -np.arange(len(lines), dtype=float)
    if crowded:  # The few lines that keep their text need room for it.
        y = -np.cumsum([1 if line.is_stratum else max(n_lines / 25, 1) for line in lines]) + 0.0
    marked = np.array([line.row is not None for line in lines])
    rows = pd.DataFrame([line.row for line in lines if line.row])
    rows = rows.assign(x=rows["estimate"], xmin=rows["lower"], xmax=rows["upper"], y=y[marked])
    rows["measure"] = pd.Categorical(rows["measure"], rows["measure"].unique())
    rows["stratum"] = pd.Categorical(rows["stratum"], rows["stratum"].dropna().unique())
    shown = [i for i, line in enumerate(lines) if not (crowded and line.is_stratum)]
    named, valued = [i for i in shown if lines[i].name], [i for i in shown if lines[i].value]
    margin = 0.7 * max(np.abs(np.diff(y)).max(initial=1), 1)
    return Drawing(
        rows=rows.assign(group=np.arange(1, len(rows) + 1), reach=0.42 * margin),
        y_ticks=Ticks(
            y[named].tolist(),
            [lines[i].name for i in named],
            headings={line.name for line in lines if not line.value},
        ),
        y_far_ticks=Ticks(y[valued], [lines[i].value for i in valued], plain=True),
        extent=(np.nan, np.nan, y[-1] - margin, margin),
    )
