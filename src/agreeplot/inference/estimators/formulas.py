"""Call a plugin's functions, whatever it declared and however they fail."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agreeplot.arrays import Texts, read_only
from agreeplot.data import Scale
from agreeplot.errors import AgreeplotError
from agreeplot.inference.requests import Request
from agreeplot.inference.weights import weight_matrix


class Formulas:
    """A requested measure's functions, with the weights and scores of one scale."""

    def __init__(self, request: Request, scale: Scale) -> None:
        self.name, self.measure = request.name, request.measure
        self._options = {}
        if self.measure.weights:
            by_steps = self.measure.weights == "steps"
            matrix = weight_matrix(request.weights, scale, self.name, by_steps=by_steps)
            self._options["weights"] = read_only(matrix)
        if self.measure.scores:
            scale.require_order(self.name)
            self._options["scores"] = read_only(scale.scores)

    def call(
        self,
        function: Callable[..., Any] | None,
        arguments: Iterable[tuple[Any, ...]],
        shape: tuple[int, ...],
        dtype: type = float,
    ) -> NDArray[Any]:
        """The results for each tuple of ``arguments``, in one array."""
        assert function is not None
        try:
            # Division by zero is how most formulas say "undefined".
            with np.errstate(divide="ignore", invalid="ignore"):
                results = [self._call_once(function, each) for each in arguments]
            return np.asarray(results[0] if len(results) == 1 else results, dtype).reshape(shape)
        except AgreeplotError:
            raise
        except Exception as error:
            raise AgreeplotError(
                f"Measure {self.name!r} failed ({type(error).__name__}: {error}). Its functions "
                "must give one result for each table and leave the table unchanged. Correct "
                "them, or tell the plugin's author."
            ) from error

    def _call_once(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        try:
            return function(*arguments, **self._options)
        except ZeroDivisionError:
            if self.measure.vectorized:
                raise
            return np.nan


def as_notes(notes: Texts) -> Texts:
    return np.where(pd.isna(notes), "", notes)
