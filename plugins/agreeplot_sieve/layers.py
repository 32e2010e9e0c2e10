"""The sieve diagram's stat and geom."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from plotnine import aes, geom_point, geom_rect, geom_segment

from agreeplot.layers import (
    CellStat,
    Default,
    DisplayGeom,
    Drawing,
    Marks,
    Table,
    Ticks,
    cell_counts,
    empty_cells,
)
from agreeplot.plugin import AgreeplotError, expected_counts
from agreeplot_sieve import geometry

MAX_SQUARES = 1_000_000
_FEWEST_ITEMS = 10

_LUMA = (0.299, 0.587, 0.114)
_MORE, _FEWER = "#0B3D6B", "#8A1C1C"


class stat_sieve(CellStat):
    """Compute the sieve diagram's cells. Takes the parameters of ``geom_sieve``.

    Computed variables, with a row for each cell: ``xmin xmax ymin ymax x y row column observed
    expected residual sign``, the number of ``squares``, and the ``unit`` that each stands for.
    A cell's area is its expected share of the panel's items.
    """

    DEFAULT_PARAMS: dict[str, Any] = {"frequency": "observed", "unit": None}
    SHARED_PARAMS = ("unit",)
    MEASURES = ("cramers_v",)
    SHADES = ("#F0A591", "#86BADC")  # Paler than usual, so that the mesh carries the weight.
    CREATES = CellStat.CREATES | {"frequency", "squares", "unit"}

    def setup_tables(self, tables: Sequence[Table]) -> None:
        super().setup_tables(tables)
        frequency, unit = self.params["frequency"], self.params["unit"]
        if frequency not in ("observed", "expected"):
            raise AgreeplotError(f"frequency={frequency!r} must be 'observed' or 'expected'.")
        self._observed = frequency == "observed"
        shown = [t.counts if self._observed else expected_counts(t.counts) for t in tables]
        if unit is None:
            whole = all(np.all(table.counts % 1 == 0) for table in tables)
            # Only a table of shares, or the like, is too small for a square to be an item.
            items = whole or max(map(np.sum, shown)) >= _FEWEST_ITEMS
            unit = geometry.choose_unit(shown, least=1 if items else 0)
        elif not (isinstance(unit, Real) and 0 < float(unit) < np.inf):
            raise AgreeplotError(f"unit={unit!r} must be a positive number of items per square.")
        elif max(map(np.sum, shown)) > MAX_SQUARES * float(unit):
            raise AgreeplotError(
                f"unit={unit!r} would draw over {MAX_SQUARES:,} squares in a panel. Raise it, or "
                "leave it out to have one chosen."
            )
        self._unit = float(unit)
        self._has_dots = any(np.any((each > 0) & (each < self._unit / 2)) for each in shown)

    def compute_table(self, table: Table) -> Drawing:
        table = table.used()
        rows = table.cells().join(geometry.cells(table.counts))
        frequency = rows[self.params["frequency"]]
        squares = np.floor(frequency / self._unit + 0.5).astype(int)
        return Drawing(
            rows=rows.assign(frequency=frequency, squares=squares, unit=self._unit),
            x_ticks=Ticks(rows["x"].to_numpy()[: len(table.columns)], table.columns.levels),
            y_ticks=Ticks(rows["y"].to_numpy()[:: len(table.columns)], table.rows.levels),
            extent=(0, 1 + geometry.GAPS, 0, 1 + geometry.GAPS),
        )

    def default_aesthetics(self) -> Mapping[str, Default]:
        return super().default_aesthetics() if self._observed else {}

    def caption(self) -> str:
        items = f"{self._unit:,.15g} observation{'s' * (self._unit != 1)}"
        lines = [f"One square is {items}{'' if self._observed else ', as expected by chance'}."]
        if self._has_dots:
            lines.append("A dot is less than half a square.")
        if self._observed:
            lines.append("Dashed cells have fewer than expected.")
        return "\n".join(lines)


class geom_sieve(DisplayGeom):
    """Draw the sieve diagram of two variables, ``x`` and ``y``, with ``weight`` for counts.

    A cell's area is its expected count and its number of squares the observed count, so density
    shows the departure from independence. Lines are solid blue where there are more items than
    expected, and dashed red where there are fewer.

    Parameters
    ----------
    frequency
        What the squares count: ``"observed"``, or ``"expected"`` for an even mesh to compare with.
    unit
        The number of items per square, in all panels. By default it is the least that stays
        legible. The plot's caption states it.
    counts
        Whether to print each cell's count.
    row_levels, column_levels, missing
        As for ``Crosstab.from_frame``, where ``y`` is the row. They hold for all the plot's layers.
    **kwargs
        ``fill``, ``alpha``, ``color``, ``size`` and ``linetype``, and plotnine's layer parameters.
    """

    DEFAULT_AES = {"alpha": 1, "color": None, "fill": "#F7F7F7", "linetype": None, "size": 0.22}
    DEFAULT_PARAMS: dict[str, Any] = {"stat": stat_sieve, "counts": False}

    def __init__(
        self,
        mapping: aes | None = None,
        data: Any = None,
        *,
        frequency: Literal["observed", "expected"] = "observed",
        unit: float | None = None,
        counts: bool = False,
        row_levels: Iterable[Any] | None = None,
        column_levels: Iterable[Any] | None = None,
        missing: Any = None,
        **kwargs: Any,
    ) -> None:
        levels = {"row_levels": row_levels, "column_levels": column_levels, "missing": missing}
        options = {"frequency": frequency, "unit": unit, "counts": counts}
        super().__init__(mapping, data, **options, **levels, **kwargs)

    def marks(self, data: pd.DataFrame) -> Marks:
        fewer = (data["residual"] < 0) & (data["frequency"] != data["expected"])
        if data["linetype"].isna().all():
            data = data.assign(linetype=np.where(fewer, "dashed", "solid"))
        if data["color"].isna().all():
            dark = [_is_dark(fill) for fill in data["fill"]]
            data = data.assign(color=np.select([dark, fewer], ["white", _FEWER], _MORE))
        yield geom_rect, data.assign(size=1.6 * data["size"])
        for _, alike in data.groupby("linetype"):
            yield geom_segment, _meshes(alike, self.aspect_ratio)
        shown = data.assign(observed=data["frequency"])
        if self.params["counts"]:
            yield from cell_counts(shown)
        else:
            yield from empty_cells(shown)
            slight = data[(data["squares"] == 0) & (data["frequency"] > 0)]
            yield geom_point, slight[["x", "y", "color"]].assign(size=0.8, stroke=0)


def _is_dark(fill: Any) -> bool:
    return fill not in (None, "none") and bool(np.dot(to_rgb(fill), _LUMA) < 0.45)


def _meshes(cells: pd.DataFrame, aspect_ratio: float) -> pd.DataFrame:
    """Every cell's lines, with its style."""
    left, right, bottom, top = cells[["xmin", "xmax", "ymin", "ymax"]].to_numpy().T
    meshes = list(map(geometry.mesh, right - left, (top - bottom) * aspect_ratio, cells["squares"]))
    cell = np.repeat(np.arange(len(cells)), [len(mesh) for mesh in meshes])
    starts, stops = np.array([left, left, bottom, bottom]), np.array([right, right, top, top])
    ends = (starts.T[cell] + np.vstack(meshes) * (stops - starts).T[cell]).T
    lines = cells[["color", "size", "linetype"]].iloc[cell]
    return lines.assign(x=ends[0], xend=ends[1], y=ends[2], yend=ends[3])
