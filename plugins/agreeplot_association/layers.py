"""The association plot's stat and geom."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes, geom_rect, geom_segment

from agreeplot.layers import CellStat, DisplayGeom, Drawing, Marks, Table, Ticks
from agreeplot.plugin import AgreeplotError
from agreeplot_association import geometry


class stat_association(CellStat):
    """Compute the association plot's bars. Takes the parameters of ``geom_association``.

    Computed variables, with a row for each cell: ``xmin xmax ymin ymax x y row column observed
    expected residual sign``. A unit of ``y`` is a residual of 1.
    """

    MEASURES = ("cramers_v",)

    def setup_tables(self, tables: Sequence[Table]) -> None:
        super().setup_tables(tables)
        if len({(table.rows, table.columns) for table in tables}) > 1:
            raise AgreeplotError(
                "An association plot's panels share one grid, but levels= gives them different "
                "scales. Leave it out, or draw each stratum by itself."
            )
        stack = np.array([table.counts for table in tables])
        self._used = stack.sum(axis=(0, 2)) > 0, stack.sum(axis=(0, 1)) > 0
        self._grid = geometry.lay_out(stack[:, self._used[0]][:, :, self._used[1]])

    def compute_table(self, table: Table) -> Drawing:
        table, grid = table.subset(*self._used), self._grid
        return Drawing(
            rows=table.cells().join(geometry.bars(table.counts, grid)),
            x_ticks=Ticks(grid.centres, table.columns.levels),
            y_ticks=Ticks(grid.baselines, table.rows.levels),
            extent=(0, grid.width, 0, grid.height),
        )


class geom_association(DisplayGeom):
    """Draw the association plot of two variables, ``x`` and ``y``, with ``weight`` for counts.

    Each row has a baseline, which stands for independence. A bar's height is its cell's Pearson
    residual and its width the root of the expected count, so its area is observed less expected.
    All panels share one scale.

    Parameters
    ----------
    row_levels, column_levels, missing
        As for ``Crosstab.from_frame``, where ``y`` is the row. They hold for all the plot's layers.
    **kwargs
        ``fill``, ``alpha``, ``color``, ``size`` and ``linetype``, and plotnine's layer parameters.
    """

    DEFAULT_AES = DisplayGeom.DEFAULT_AES | {"color": "#262626", "size": 0.3}
    DEFAULT_PARAMS: dict[str, Any] = {"stat": stat_association}

    def __init__(
        self,
        mapping: aes | None = None,
        data: Any = None,
        *,
        row_levels: Iterable[Any] | None = None,
        column_levels: Iterable[Any] | None = None,
        missing: Any = None,
        **kwargs: Any,
    ) -> None:
        levels = {"row_levels": row_levels, "column_levels": column_levels, "missing": missing}
        super().__init__(mapping, data, **levels, **kwargs)

    def marks(self, data: pd.DataFrame) -> Marks:
        baselines = np.where(data["residual"] < 0, data["ymax"], data["ymin"])
        rows = pd.DataFrame({"y": baselines, "yend": baselines}).drop_duplicates()
        rows = rows.assign(x=-np.inf, xend=np.inf)
        yield geom_segment, rows.assign(color="#595959", size=0.3, linetype="dotted")
        yield geom_rect, data[data["expected"] > 0]
