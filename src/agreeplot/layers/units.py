"""Set continuous axes' ranges so that a display's units are equally long, and its circles round.

``coord_fixed`` cannot: plotnine ignores it under free scales.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from agreeplot.arrays import Floats

Units = Mapping[int, tuple[float, float]]


def equalize(layout: Any, coord: Any, units: Units, ratio: float) -> float:
    """Change the limits of a layout's trained scales. ``ratio`` is the y axis's length over x's.

    Limits that the user set are kept. Gives the ratio, which differs if they set both.
    """
    scales = (layout.panel_scales_x, layout.panel_scales_y)
    indices = layout.layout[["SCALE_X", "SCALE_Y"]].to_numpy(int)[list(units)] - 1
    spans = [np.ones(len(each)) for each in scales]
    for panel, own in zip(units, indices, strict=True):
        for view in (layout.panel_params[panel].x, layout.panel_params[panel].y):
            axis = "xy".index(view.aesthetics[0])
            spans[axis][own[axis]] = np.ptp(view.range)
    slopes = np.array([y / x for x, y in units.values()])
    if any(len(set(column)) < len(column) for column in indices.T):
        # Panels that share a scale can only share a compromise.
        slopes[:] = np.exp(np.log(slopes).mean())

    chosen = [
        each[0].limits is not None or getattr(coord.limits, axis) is not None
        for axis, each in zip("xy", scales, strict=True)
    ]
    x, y = indices.T
    if all(chosen):
        return float(spans[1][y[0]] / spans[0][x[0]] / slopes[0])
    wanted = [each.copy() for each in spans]
    if chosen[0]:
        wanted[1][y] = spans[0][x] * slopes * ratio
    elif chosen[1]:
        wanted[0][x] = spans[1][y] / slopes / ratio
    else:
        for _ in range(3):  # Widening a shared scale can widen another panel's other one.
            np.maximum.at(wanted[0], x, wanted[1][y] / slopes / ratio)
            np.maximum.at(wanted[1], y, wanted[0][x] * slopes * ratio)
    for each, factors, is_chosen in zip(scales, map(np.divide, wanted, spans), chosen, strict=True):
        for scale, factor in zip(each, factors, strict=True):
            if not is_chosen:
                scale.limits = _widened(np.array(scale.final_limits, float), factor)
    return ratio


def _widened(limits: Floats, factor: float) -> tuple[float, float]:
    low, high = limits.mean() + (limits - limits.mean()) * factor
    return low, high
