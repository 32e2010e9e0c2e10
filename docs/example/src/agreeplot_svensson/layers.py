"""One rater's cumulative shares against the other's."""

import numpy as np
import pandas as pd
from plotnine import geom_path, geom_point, geom_polygon

from agreeplot.layers import CountedStat, DisplayGeom, Drawing, Marks, Table, Ticks


class stat_roc(CountedStat):
    """Compute each rater's share of items at or below each level, as ``x`` and ``y``."""

    ONE_SCALE = True
    MEASURES = ("relative_position", "relative_concentration")
    CREATES = {"category"}
    FRAMED = True

    def compute_table(self, table: Table) -> Drawing:
        table.rows.require_order("geom_roc")
        shares, levels = table.counts / table.counts.sum(), table.rows.levels
        x, y = shares.sum(axis=0).cumsum(), shares.sum(axis=1).cumsum()
        x0, y0 = np.append(0, x[:-1]), np.append(0, y[:-1])
        category = table.rows.categorical(np.arange(len(levels)))
        return Drawing(
            rows=pd.DataFrame({"x": x, "y": y, "category": category}),
            x_ticks=Ticks(x, levels),
            y_ticks=Ticks(y, levels),
            occupied=np.column_stack([x0, x, np.minimum(x0, y0), np.maximum(x, y)]),
        )


class geom_roc(DisplayGeom):
    """Draw the curve, and shade what lies between it and the line of equal margins."""

    DEFAULT_AES = {"color": "#1F4E79", "fill": "#D3E3F3", "size": 0.8}
    DEFAULT_PARAMS = {"stat": stat_roc}
    REQUIRED_AES = {"x", "y"}

    def marks(self, data: pd.DataFrame) -> Marks:
        curve = pd.concat([data.head(1).assign(x=0.0, y=0.0), data])
        yield geom_polygon, curve.assign(color=None)
        yield geom_path, curve.iloc[[0, -1]].assign(color="#8C8C8C", size=0.4)
        yield geom_path, curve
        yield geom_point, data.assign(fill=data["color"], size=2 * data["size"])
