"""What the layers that compute measures have in common."""

import math
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from plotnine import ggplot

from agreeplot.data.frames import as_list
from agreeplot.errors import AgreeplotError
from agreeplot.inference import read_requests
from agreeplot.inference.requests import Request
from agreeplot.layers.internals import Layer
from agreeplot.layers.rated import RatingsStat
from agreeplot.plugin import Measure

_INFERENCE = ("measures", "weights", "interval", "confidence_level", "n_resamples", "rng")


class MeasuringStat(RatingsStat):
    DEFAULT_AES: dict[str, Any] = {"weight": None, "cluster": None}
    SQUARE = False

    def read_mapping(self, layer: Layer, plot: ggplot) -> None:
        super().read_mapping(layer, plot)
        suited = filter(None, (getattr(each.stat, "MEASURES", ()) for each in plot.layers))
        self.params["measures"] = self.params["measures"] or next(suited, ("kappa", "b"))
        self.requests = read_requests(self.params["measures"], self.params["weights"])
        self.options = {name: self.params[name] for name in _INFERENCE}

    def needs_one_scale(self) -> bool:
        return any(request.measure.square for request in self.requests)

    def spell(self, request: Request, result: Mapping[Any, Any]) -> str:
        """An estimate and its interval."""
        if np.isnan(result["estimate"]):
            return "undefined"
        estimate, lower, upper = (
            number(result[column], self.params["digits"], ratio=request.measure.log_scale)
            for column in ("estimate", "lower", "upper")
        )
        return estimate if np.isnan(result["lower"]) else f"{estimate} ({lower}, {upper})"

    def spell_level(self) -> str:
        return f"{100 * self.params['confidence_level']:.10g}% CI"


def read_arguments(
    args: tuple[Any, ...], params: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """Measures may stand among plotnine's own positional arguments, mapping and data."""
    named: list[Any] = [arg for arg in args if isinstance(arg, str | Measure | list | tuple | set)]
    others = [arg for arg in args if not any(arg is each for each in named)]
    measures = [each for arg in named or [params["measures"]] for each in as_list(arg)]
    if measures:
        read_requests(measures, params["weights"])  # Refuse a wrong name where it is written.
    if not (isinstance(digits := params["digits"], Integral) and 0 <= int(digits) <= 15):
        raise AgreeplotError(f"digits={digits!r} must be a whole number from 0 to 15.")
    return others, params | {"measures": measures}


def symbol(request: Request) -> str:
    qualifier = "weighted" if request.qualifier == "custom" else request.qualifier
    return f"{request.measure.symbol or request.stem} {qualifier}".strip()


def number(value: float, digits: int, *, ratio: bool) -> str:
    """A ratio keeps its significant digits, however small or large it is.

    >>> [number(value, 2, ratio=True) for value in (0.00061, 0.25, 12.345, 65435.43)]
    ['0.00061', '0.25', '12.35', '65435']
    """
    if ratio and 0 < value < np.inf:
        power = math.floor(math.log10(value))
        digits = 0 if power >= 3 else digits + max(-power - 1, 0)
    return f"{value:z.{digits}f}"
