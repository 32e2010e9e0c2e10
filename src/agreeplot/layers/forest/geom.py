"""Draw a forest plot's rows."""

from typing import Any

import numpy as np
import pandas as pd
from plotnine import geom_point, geom_polygon, geom_segment

from agreeplot.layers.forest.stat import ForestArguments, stat_forest
from agreeplot.layers.geom import DisplayGeom, Marks

_SMALLEST_SQUARE = 0.3
_ROOMY_ROWS = 20


class geom_forest(ForestArguments, DisplayGeom):
    """Draw each stratum's measure with its interval, and the pooled value as a diamond.

    Map ``x`` and ``y`` to the raters, ``stratum`` to what divides the items, ``weight`` to counts,
    and ``cluster`` to the sampling unit if items are not independent. A square's area follows its
    stratum's number of items. Each facet is pooled by itself, and ratios get a logarithmic axis.

    Parameters
    ----------
    measures, weights, interval, confidence_level, n_resamples, rng, method
        As for ``agreeplot.measure`` and ``agreeplot.pool``, whose numbers these are. ``measures``
        may be given first, without its name, and is kappa by default.
    pooled
        Whether to show the pooled value, with the test that strata are equal.
    values
        Whether to print the numbers and that test, in a column on the right.
    digits
        Decimal places.
    levels, missing
        As for ``Ratings.from_wide``.
    **kwargs
        ``color``, ``alpha`` and ``size``, which is the largest square's, and plotnine's layer
        parameters.
    """

    DEFAULT_AES = {"alpha": 1, "color": "#1F3A5F", "size": 3.5}
    REQUIRED_AES = {"y"}
    DEFAULT_PARAMS: dict[str, Any] = {"stat": stat_forest}
    CLIP = True

    @staticmethod
    def draw_legend(data: "pd.Series[Any]", da: Any, lyr: Any) -> Any:
        key = {"shape": "s", "stroke": 0, "fill": data["color"], **data.to_dict()}
        return geom_point.draw_legend(pd.Series(key), da, lyr)

    def setup_data(self, data: pd.DataFrame) -> pd.DataFrame:
        return data.assign(share=data["n"] / data["n"].where(~data["pooled"]).max())

    def marks(self, data: pd.DataFrame) -> Marks:
        left, right, bottom, top = self.view
        # A scale's limits blank the ends beyond them. Such an interval runs to the edge.
        data = data.assign(
            xmin=data["xmin"].mask(data["xmin"].isna() & data["lower"].notna(), left),
            xmax=data["xmax"].mask(data["xmax"].isna() & data["upper"].notna(), right),
        )
        strata, pooled = data[~data["pooled"]], data[data["pooled"]].dropna(subset="x")
        thinning = min(np.sqrt(_ROOMY_ROWS / (top - bottom)), 1)
        yield from _guides(data)
        lines = strata.dropna(subset=["xmin", "xmax"]).assign(group=1)
        yield (
            geom_segment,
            lines.assign(x=lines["xmin"], xend=lines["xmax"], yend=lines["y"], size=0.6 * thinning),
        )
        size = strata["size"] * thinning * np.sqrt(strata["share"]).clip(_SMALLEST_SQUARE)
        squares = strata.assign(group=1, size=size, shape="s", stroke=0, fill=strata["color"])
        yield geom_point, squares.dropna(subset="x")
        yield geom_polygon, _diamonds(pooled)


def _guides(data: pd.DataFrame) -> Marks:
    """Down each measure's block: a line at a ratio of 1, and a dashed one at the pooled value."""
    tops = data.groupby("measure", observed=True)["y"].transform("max") + data["reach"]
    last = data.assign(yend=tops, color="#8C8C8C", size=0.35).drop_duplicates(
        "measure", keep="last"
    )
    null = last.assign(x=last["xintercept"], y=last["y"] - last["reach"])
    for lines in (null, last[last["pooled"]].assign(linetype="dashed")):
        yield geom_segment, lines.assign(xend=lines["x"]).dropna(subset="x")


def _diamonds(rows: pd.DataFrame) -> pd.DataFrame:
    ends = [rows[end].fillna(rows["x"]) for end in ("xmin", "xmax")]
    corners = [
        rows.assign(x=x, y=rows["y"] + rise * rows["reach"])
        for x, rise in zip([ends[0], rows["x"], ends[1], rows["x"]], [0, 1, 0, -1], strict=True)
    ]
    return pd.concat(corners, ignore_index=True).assign(fill=lambda d: d["color"], size=0.3)
