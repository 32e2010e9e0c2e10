"""The Youden plot's stat and geom."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotnine import (
    aes,
    geom_path,
    geom_point,
    geom_segment,
    scale_color_manual,
    scale_shape_manual,
)

from agreeplot.layers import ContinuousStat, Default, DisplayGeom, Marks, PinnedText, Scatter
from agreeplot.plugin import AgreeplotError, Floats
from agreeplot_youden import formulas, geometry

MAX_LABELS = 300

_STATUSES = [*formulas.VERDICTS, "no verdict"]
_COLORS = dict(zip(_STATUSES, ["#4F7CAC", "#E69F00", "#B2182B", "#8C8C8C"], strict=True))
_SHAPES = dict(zip(_STATUSES, "osDx", strict=True))
_GUIDE = "#404040"
_BOX = ["xmin", "xmax", "ymin", "ymax"]


class stat_youden(ContinuousStat):
    """Assess each panel's laboratories. Takes the parameters of ``geom_youden``.

    It gives a row for each laboratory. The computed variables are the columns of
    ``agreeplot.youden``, and ``status``, which is the verdict or else "no verdict".
    """

    DEFAULT_PARAMS: dict[str, Any] = {
        "similar": True,
        "coverage": 0.95,
        "rectangles": None,
        "exclude_outliers": True,
    }
    SHARED_PARAMS = ("similar", "coverage", "exclude_outliers")
    CREATES = {*formulas.COLUMNS, "status"}

    def compute_points(self, x: Floats, y: Floats) -> Scatter:
        results = np.column_stack([x, y])
        coverage = formulas.read_coverage(self.params["coverage"])
        multiples = formulas.read_numbers(
            "rectangles", self.params["rectangles"], below=100, example="[1, 2, 3]"
        )
        labs = formulas.assess(
            results,
            similar=self.params["similar"],
            coverage=coverage,
            exclude_outliers=self.params["exclude_outliers"],
        )
        labs[_BOX] = geometry.window(results, labs, multiples)
        first = labs.iloc[0]
        guides = geometry.circles(first, coverage) + geometry.boxes(first, multiples)
        drawn = [guide for guide in guides if not np.isnan(guide[1]).any()]
        labs["guides"] = pd.Series([drawn] * len(labs))
        labs["status"] = labs["verdict"].fillna(_STATUSES[-1])
        labs["largest_z"] = labs[["z_x", "z_y", "z_random"]].abs().max(axis=1)
        self._statuses = {*getattr(self, "_statuses", ()), *labs["status"][~np.isnan(x + y)]}
        units = (first["unit_x"], first["unit_y"])
        return Scatter(rows=labs, units=None if np.isnan(units).any() else units)

    def default_aesthetics(self) -> Mapping[str, Default]:
        keys = [status for status in _STATUSES if status in self._statuses]
        scales = {
            "color": scale_color_manual(_COLORS, breaks=keys),
            "shape": scale_shape_manual(_SHAPES, breaks=keys),
        }
        return {
            name: Default(variable="status", alternative="largest_z", title="Verdict", scale=scale)
            for name, scale in scales.items()
        }


class geom_youden(DisplayGeom):
    """Draw the Youden plot of laboratories' results for two samples, ``x`` and ``y``.

    Lines cross at the medians. A laboratory far along the reference line has a systematic error,
    and one far from that line a random error. Colour and shape show the verdict, unless you map
    them to subgroups. ``aes(label=)`` names the laboratories that are flagged or far out. One that
    lies beyond the panel is an arrowhead at its edge, labelled with its results.

    Parameters
    ----------
    similar, exclude_outliers
        As for ``agreeplot.youden``, whose numbers these are.
    coverage
        The share of unbiased laboratories that a circle holds: one, several, or None.
    rectangles
        Multiples of each sample's standard deviation at which to draw one, such as ``[1, 2, 3]``.
    diagonal
        Whether to draw the reference line.
    label_all
        Whether to name every laboratory.
    **kwargs
        The aesthetics of ``geom_point``, and plotnine's layer parameters.
    """

    DEFAULT_AES = geom_point.DEFAULT_AES | {"size": 1.6, "stroke": 0.3, "label": None}
    REQUIRED_AES: set[str] = set()
    CLIP = True
    DEFAULT_PARAMS: dict[str, Any] = {"stat": stat_youden, "diagonal": True, "label_all": False}

    draw_legend = staticmethod(geom_point.draw_legend)
    legend_key_size = staticmethod(geom_point.legend_key_size)

    def __init__(
        self,
        mapping: aes | None = None,
        data: Any = None,
        *,
        similar: bool = True,
        coverage: float | Sequence[float] | None = 0.95,
        rectangles: float | Sequence[float] | None = None,
        exclude_outliers: bool = True,
        diagonal: bool = True,
        label_all: bool = False,
        **kwargs: Any,
    ) -> None:
        options = {"similar": similar, "coverage": coverage, "exclude_outliers": exclude_outliers}
        marks = {"rectangles": rectangles, "diagonal": diagonal, "label_all": label_all}
        super().__init__(mapping, data, **options, **marks, **kwargs)

    def setup_data(self, data: pd.DataFrame) -> pd.DataFrame:
        if "shape" in data and data["shape"].isna().any():
            # plotnine has no shape for a null, such as a method that was not reported.
            shapes = data["shape"].astype("category").cat.add_categories(["(missing)"])
            data = data.assign(shape=shapes.fillna("(missing)"))
        # The window trains the scales. The results must neither stretch them nor be cut by them.
        return data.dropna(subset=["x", "y"]).rename(columns={"x": "result_x", "y": "result_y"})

    def marks(self, data: pd.DataFrame) -> Marks:
        first = data.iloc[0]
        yield geom_segment, self._lines(first)
        for _, outline, _ in first["guides"]:
            yield (
                geom_path,
                pd.DataFrame(outline, columns=["x", "y"]).assign(color=_GUIDE, size=0.4),
            )

        points, arrows = geometry.pull_inside(data[["result_x", "result_y"]].to_numpy(), self.view)
        labs = data[[*self.DEFAULT_AES, "result_x", "result_y", "far_out", "status"]]
        labs = labs.assign(x=points[:, 0], y=points[:, 1], arrow=arrows)
        off = labs["arrow"] != ""
        yield geom_point, labs[~off]
        yield geom_point, labs[off].assign(shape=labs["arrow"][off], size=1.5 * labs["size"][off])
        yield PinnedText, self._guide_names(first)
        yield PinnedText, self._names(labs, off)

    def _lines(self, lab: "pd.Series[Any]") -> pd.DataFrame:
        """The median lines and the reference line, across the whole panel."""
        left, right, bottom, top = self.view
        x, y = lab["center_x"], lab["center_y"]
        lines = [[left, y, right, y], [x, bottom, x, top]]
        if self.params["diagonal"]:
            lines.append(
                [left, y + lab["slope"] * (left - x), right, y + lab["slope"] * (right - x)]
            )
        frame = pd.DataFrame(lines, columns=["x", "y", "xend", "yend"])
        return frame.dropna().assign(color="#8C8C8C", size=0.3)

    def _guide_names(self, lab: "pd.Series[Any]") -> pd.DataFrame:
        rows = [(name, *place) for name, _, place in lab["guides"]]
        left, right, bottom, top = self.view
        if not rows and np.isnan(lab["sigma"]):
            rows = [
                ("Too few laboratories" if np.isnan(lab["center_x"]) else "No spread", left, top)
            ]
        names = pd.DataFrame(rows, columns=["label", "x", "y"])
        in_view = names["x"].between(left, right) & names["y"].between(bottom, top)
        return names[in_view].assign(on_line=True, halo="#FFFFFFD9", color=_GUIDE)

    def _names(self, labs: pd.DataFrame, off: "pd.Series[bool]") -> pd.DataFrame:
        flagged = labs["status"].isin(formulas.VERDICTS[1:]) | labs["far_out"]
        named = labs["label"].notna() & (flagged | off | self.params["label_all"])
        names = labs["label"].astype(object).map(_name).where(named, "")
        values = [
            f"({x:.10g}, {y:.10g})" for x, y in zip(labs["result_x"], labs["result_y"], strict=True)
        ]
        labels = [
            f"{n} {v}".strip() if o else n for n, v, o in zip(names, values, off, strict=True)
        ]
        shown: pd.DataFrame = labs[["x", "y"]].assign(label=labels)[named | off]
        if len(shown) > MAX_LABELS:
            raise AgreeplotError(
                f"A panel would have {len(shown):,} labels, over the limit of {MAX_LABELS}. Leave "
                "out aes(label=), or widen the limits, and list them with agreeplot.youden."
            )
        # The longest first, while there is most room.
        return shown.sort_values(
            "label", key=lambda label: -label.astype(str).str.len(), kind="stable"
        )


def _name(label: object) -> str:
    """One blank among whole-number codes makes them floats, which must not print as 6.0."""
    return f"{label:.15g}" if isinstance(label, float) else str(label)
