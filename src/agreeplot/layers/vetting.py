"""Say what is wrong with what a display's methods give, before plotnine trips over it."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from plotnine.geoms.geom import geom

from agreeplot.errors import listing
from agreeplot.layers.records import Default, Drawing, Scatter, Ticks

POSITIONS = {axis: [axis, f"{axis}min", f"{axis}max", f"{axis}end"] for axis in "xy"}

_Kind = TypeVar("_Kind")


def vet_drawing(given: object) -> Drawing:
    drawing = require(given, Drawing)
    _vet_rows(drawing.rows)
    for side, ticks in drawing.ticks.items():
        require(ticks, Ticks, f" as {side}")
        if np.shape(np.asarray(ticks.positions, float)) != (len(ticks.labels),):
            raise ValueError(f"{side} needs one position for each label")
    if np.shape(np.asarray(drawing.extent, float)) != (4,):
        raise ValueError(f"extent={drawing.extent!r} is not xmin, xmax, ymin, ymax")
    boxes = np.asarray([] if drawing.occupied is None else drawing.occupied, float)
    if boxes.size and boxes.shape[-1:] != (4,):
        raise ValueError("occupied needs rows of xmin, xmax, ymin, ymax")
    return drawing


def vet_scatter(given: object, n_points: int) -> Scatter:
    scatter = require(given, Scatter)
    _vet_rows(scatter.rows)
    if len(scatter.rows) != n_points:
        raise ValueError(f"it gave {len(scatter.rows)} rows for {n_points} points")
    units = np.asarray((1, 1) if scatter.units is None else scatter.units, float)
    if units.shape != (2,) or not np.all(np.isfinite(units) & (units > 0)):
        raise ValueError(f"units={scatter.units!r} is neither two positive numbers nor None")
    return scatter


def vet_defaults(given: object) -> dict[str, Default]:
    if not isinstance(given, Mapping):
        raise TypeError(f"it gave {type(given).__name__}, not a dict from aesthetic to Default")
    return {name: require(default, Default, f" for {name}") for name, default in given.items()}


def vet_mark(given: Any) -> tuple[type[geom], pd.DataFrame]:
    kind, rows = given if isinstance(given, tuple | list) and len(given) == 2 else (None, None)
    if not (isinstance(kind, type) and issubclass(kind, geom) and isinstance(rows, pd.DataFrame)):
        raise TypeError("each mark must be a geom's class and a DataFrame, as in (geom_rect, data)")
    if not rows.empty:
        require_columns(rows, kind.REQUIRED_AES, kind.__name__)
    return kind, rows


def require(given: object, kind: type[_Kind], where: str = "") -> _Kind:
    if not isinstance(given, kind):
        raise TypeError(f"it gave {type(given).__name__}{where}, not {kind.__name__}")
    return given


def require_columns(rows: pd.DataFrame, names: Collection[str], user: str) -> None:
    if absent := sorted(set(names) - set(rows.columns)):
        raise ValueError(f"its rows lack {listing(absent)}, which {user} needs")


def _vet_rows(given: object) -> None:
    rows = require(given, pd.DataFrame, " as rows")
    if not rows.columns.is_unique:
        raise ValueError(f"its rows repeat {listing(rows.columns[rows.columns.duplicated()])}")
    for name in rows.columns.intersection([*POSITIONS["x"], *POSITIONS["y"]]):
        if len(rows) and not is_numeric_dtype(rows[name]):
            raise TypeError(f"{name!r} is a position, so it must hold numbers")
