"""The agreement chart's stat and geom."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from mizani.breaks import breaks_extended
from plotnine import aes, geom_rect, geom_segment, scale_fill_manual

from agreeplot.layers import (
    CountedStat,
    Default,
    DisplayGeom,
    Drawing,
    Levels,
    Marks,
    Table,
    Ticks,
    count_label,
)
from agreeplot.plugin import AgreeplotError, Floats, as_whole
from agreeplot_agreement import geometry, shades

MAX_STEPS = 99

_MOST_KEYS = 10
_MARGIN = "Margin"
_BOX = ["xmin", "xmax", "ymin", "ymax"]


class stat_agreement(CountedStat):
    """Compute the agreement chart's rectangles, in the unit square.

    Takes the parameters of ``geom_agreement``, and ``parts``: one or a list of ``"margin"``,
    ``"partial"`` and ``"exact"``, to keep only those rectangles, as a text layer may want.

    Computed variables, with a row for each rectangle:

    ``xmin, xmax, ymin, ymax, x, y``
        Its sides and centre.
    ``category``
        Its level.
    ``part``
        ``margin``, ``partial`` or ``exact``.
    ``step``
        0 for exact agreement, the number of steps for partial agreement, and NaN for a margin.
    ``agreement``
        The step in words, or "Margin". It is the default fill.
    ``observed, row_total, column_total``
        The items given that level by both raters, by ``y``, and by ``x``.
    ``label``
        The level's name for a margin rectangle, and otherwise empty.
    """

    DEFAULT_PARAMS: dict[str, Any] = {
        "steps": None,
        "totals": False,
        "count_axis": False,
        "parts": geometry.PARTS,
    }
    ONE_SCALE = True
    MEASURES = ("kappa", "b")
    LEGEND_POSITION = "bottom"
    SHARED_PARAMS = ("steps", "totals", "count_axis")
    CREATES = {"category", "part", "step", "agreement", "observed", "row_total", "column_total"}

    def __init__(
        self,
        mapping: aes | None = None,
        data: Any = None,
        *,
        steps: int | None = None,
        totals: bool = False,
        count_axis: bool = False,
        parts: str | Sequence[str] = geometry.PARTS,
        levels: Levels = None,
        missing: Any = None,
        **kwargs: Any,
    ) -> None:
        if not (steps is None or (isinstance(steps, Integral) and 0 <= steps <= MAX_STEPS)):
            raise AgreeplotError(f"steps={steps!r} must be a whole number from 0 to {MAX_STEPS}.")
        parts = tuple(np.ravel(parts).tolist())
        if not parts or not set(parts) <= set(geometry.PARTS):
            raise AgreeplotError(f"parts={parts!r} must be among {geometry.PARTS}.")
        options = {"steps": steps, "totals": totals, "count_axis": count_axis, "parts": parts}
        super().__init__(mapping, data, levels=levels, missing=missing, **options, **kwargs)

    def setup_tables(self, tables: Sequence[Table]) -> None:
        if self.params["totals"] and self.params["count_axis"]:
            raise AgreeplotError("totals= and count_axis= would label the same sides. Choose one.")
        self._deepest = max(map(self._steps, tables))

    def compute_table(self, table: Table) -> Drawing:
        counts, levels, steps = table.counts, table.rows.levels, self._steps(table)
        positions = table.rows.require_steps("steps=") if steps else np.arange(len(levels))
        rows = geometry.rectangles(counts, positions, steps)
        level = rows.pop("level").to_numpy()
        is_margin = rows["part"] == "margin"
        margins = rows[is_margin]
        x, y = margins["x"].to_numpy(), margins["y"].to_numpy()
        step_codes = rows["step"].fillna(self._deepest + 1).to_numpy(int)
        rows = rows.assign(
            category=table.rows.categorical(level),
            agreement=pd.Categorical.from_codes(step_codes, pd.Index(_step_names(self._deepest))),
            observed=as_whole(counts.diagonal())[level],
            row_total=as_whole(counts.sum(axis=1))[level],
            column_total=as_whole(counts.sum(axis=0))[level],
            label=np.where(is_margin, np.array(list(map(str, levels)))[level], ""),
        )
        return Drawing(
            rows=rows[rows["part"].isin(self.params["parts"])],
            x_ticks=Ticks(x, levels),
            y_ticks=Ticks(y, levels),
            x_far_ticks=self._far_ticks(x, counts.sum(axis=0)),
            y_far_ticks=self._far_ticks(y, counts.sum(axis=1)),
            occupied=np.vstack([margins[_BOX], geometry.diagonal_cover()]),
        )

    def default_aesthetics(self) -> Mapping[str, Default]:
        steps = self._deepest
        names = _step_names(steps)
        scale = scale_fill_manual(
            dict(zip(names, shades.default_shades(steps), strict=True)),
            breaks=names[:: math.ceil(len(names) / _MOST_KEYS)],
            guide="legend" if steps else None,
        )
        return {
            "fill": Default(
                variable="agreement", alternative="step", title="Agreement", scale=scale
            )
        }

    def _steps(self, table: Table) -> int:
        scale, asked = table.rows, self.params["steps"]
        if asked is None:
            return int(len(scale) > 2 and scale.steps is not None)
        return int(asked and min(asked, scale.require_steps(f"steps={asked}")[-1]))

    def _far_ticks(self, centres: Floats, totals: Floats) -> Ticks:
        if self.params["totals"]:
            return Ticks(centres, list(map(count_label, totals)))
        if self.params["count_axis"]:
            n = totals.sum()
            breaks = [
                b for b in breaks_extended(4)((0, n)) if b < 0.85 * n and (b % 1 == 0 or n % 1)
            ]
            return Ticks(np.append(breaks, n) / n, list(map(count_label, [*breaks, n])))
        return Ticks()


class geom_agreement(DisplayGeom):
    """Draw Bangdiwala's agreement chart of two raters, ``x`` and ``y``, with ``weight`` for counts.

    Each level has a rectangle whose sides are the two raters' totals, and in it a dark square whose
    side is the number of items they both put there. The dark share of the rectangles' area is B.
    Where the rectangles leave the diagonal, one rater favours the earlier levels.

    Parameters
    ----------
    steps
        How many steps of partial agreement to shade. The default is one where the order is known
        and there are over two levels, and otherwise none.
    totals
        Whether to print each rater's totals, along the top and the right.
    count_axis
        Whether to mark the number of items there instead.
    diagonal
        Whether to draw the line of no bias.
    diagonal_color
        That line's colour.
    levels, missing
        As for ``Ratings.from_wide``, with facets as strata. They hold for all the plot's layers.
    **kwargs
        ``fill`` and ``alpha``; ``color``, ``size`` and ``linetype`` for the outlines; and
        plotnine's layer parameters. A fill that does not tell the parts apart is lightened for
        partial agreement and left off the margins.
    """

    DEFAULT_AES = {
        "alpha": 1,
        "color": "#262626",
        "fill": shades.default_shades(0)[0],
        "linetype": "solid",
        "size": 0.35,
    }
    DEFAULT_PARAMS: dict[str, Any] = {
        "stat": stat_agreement,
        "diagonal": True,
        "diagonal_color": "#E0701A",
    }

    def __init__(
        self,
        mapping: aes | None = None,
        data: Any = None,
        *,
        steps: int | None = None,
        totals: bool = False,
        count_axis: bool = False,
        diagonal: bool = True,
        diagonal_color: str = DEFAULT_PARAMS["diagonal_color"],
        levels: Levels = None,
        missing: Any = None,
        **kwargs: Any,
    ) -> None:
        options = {"steps": steps, "totals": totals, "count_axis": count_axis}
        line = {"diagonal": diagonal, "diagonal_color": diagonal_color}
        super().__init__(mapping, data, levels=levels, missing=missing, **options, **line, **kwargs)

    def setup_data(self, data: pd.DataFrame) -> pd.DataFrame:
        # Margins are outlines, not a step: they take no key in the legend, nor a user's colour.
        is_margin = data["part"] == "margin"
        for name in data.columns.intersection(list(self.DEFAULT_AES)):
            unstepped = is_margin & (data[name].isna() | data[name].isin([_MARGIN]))
            if unstepped.any() and not unstepped.all():
                data[name] = data[name].mask(unstepped, data[name][~unstepped].iloc[-1])
                if data[name].dtype == "category":
                    data[name] = data[name].cat.remove_unused_categories()
        return data

    def marks(self, data: pd.DataFrame) -> Marks:
        margins = data[data["part"] == "margin"]
        yield geom_rect, data.assign(fill=_distinct_fills(data), color=None)
        if margins.empty:
            return
        yield geom_rect, margins.assign(fill="none")
        # From the data, so that the frame and the diagonal follow a reversed scale.
        first, last = margins.iloc[:1], margins.iloc[-1]
        frame = first.assign(
            xmax=last["xmax"], ymax=last["ymax"], fill="none", color=self._frame_color(margins)
        )
        yield geom_rect, frame
        if self.params["diagonal"]:
            line = frame[_BOX].set_axis(["x", "xend", "y", "yend"], axis=1)
            yield geom_segment, line.assign(color=self.params["diagonal_color"], size=0.45)

    def _frame_color(self, margins: pd.DataFrame) -> Any:
        colors = margins["color"].unique()
        return colors[0] if len(colors) == 1 else self.DEFAULT_AES["color"]


def _distinct_fills(data: pd.DataFrame) -> list[Any]:
    """The fills, changed where a rectangle would otherwise pass for exact agreement."""
    exact = data[data["part"] == "exact"]
    exact_fill = dict(zip(exact["category"], exact["fill"], strict=True))
    steps = data["step"].max()
    fills = []
    for category, step, fill in zip(data["category"], data["step"], data["fill"], strict=True):
        if step != 0 and isinstance(fill, str) and fill == exact_fill.get(category, fill):
            fill = shades.MARGIN if np.isnan(step) else shades.tint(fill, step, steps)
        fills.append(fill)
    return fills


def _step_names(steps: int) -> list[str]:
    return ["Exact", *(f"±{b} step{'s' * (b > 1)}" for b in range(1, steps + 1)), _MARGIN]
