"""Call a plugin's functions on stacks of tables, whatever it declared."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agreeplot.arrays import Floats
from agreeplot.data import Scale
from agreeplot.data.tables import batches
from agreeplot.errors import AgreeplotError, listing
from agreeplot.inference.requests import Request
from agreeplot.inference.weights import weight_matrix

_RELATIVE_STEP = 1e-6
_ROUNDING_ERROR = 1e-15


class Estimator:
    """A requested measure on one pair of scales. Each method takes a stack of non-empty tables."""

    def __init__(self, request: Request, rows: Scale, columns: Scale) -> None:
        self.name = request.name
        self.measure = measure = request.measure
        if measure.estimate is None:
            raise AgreeplotError(
                f"{self.name!r} has no form for a table. Give its Measure an estimate= function."
            )
        if measure.shape not in (None, (len(rows), len(columns))):
            raise AgreeplotError(
                f"{self.name!r} needs a table of shape {measure.shape}, but the levels are "
                f"{listing(rows.levels)} by {listing(columns.levels)}. Merge levels, or drop some "
                "with missing=."
            )
        self._levels = {} if measure.square else {"rows": rows.levels, "columns": columns.levels}
        self._estimate = measure.estimate
        self.smooth = measure.smooth or measure.gradient is not None
        self._options = {}
        if measure.weights:
            by_steps = measure.weights == "steps"
            matrix = weight_matrix(request.weights, rows, self.name, by_steps=by_steps)
            self._options["weights"] = _read_only(matrix)
        if measure.scores:
            rows.require_order(self.name)
            self._options["scores"] = _read_only(rows.scores)

    def __call__(self, tables: Floats) -> Floats:
        """The estimates, with NaN for any that is not finite."""
        values = self._apply(self._estimate, self.corrected(tables), tables.shape[:1], float)
        return np.where(np.isfinite(values), values, np.nan)

    def notes(self, tables: Floats) -> NDArray[np.object_]:
        if self.measure.note is None:
            return np.full(len(tables), "", object)
        notes = self._apply(
            partial(self.measure.note, **self._levels), tables, tables.shape[:1], object
        )
        return np.where(pd.isna(notes), "", notes)

    def standard_error(self, tables: Floats) -> Floats:
        """The delta method's, for independent items, with divisor n."""
        tables = self.corrected(tables)
        if self.measure.gradient is None:
            gradient = self._differences(tables)
        else:
            gradient = self._apply(self.measure.gradient, tables, tables.shape, float)
        gradient = np.where(tables > 0, gradient, 0)
        mean = np.einsum("sij,sij->s", tables, gradient) / tables.sum(axis=(1, 2))
        gradient -= mean[:, None, None]
        error = np.sqrt(np.einsum("sij,sij,sij->s", tables, gradient, gradient))
        return np.where(error < _ROUNDING_ERROR, 0, error)

    def own_limits(self, tables: Floats, confidence_level: float) -> list[Floats]:
        """The measure's own lower and upper limits, if it has any."""
        if self.measure.limits is None:
            return []
        limits = partial(self.measure.limits, confidence_level=confidence_level)
        return [self._apply(limits, tables, (len(tables), 2), float).T]

    def corrected(self, tables: Floats) -> Floats:
        """The tables that estimates are made from."""
        if self.measure.correction is None:
            return tables
        return self._apply(self.measure.correction, tables, tables.shape, float)

    def _differences(self, tables: Floats) -> Floats:
        """The gradient at the occupied cells, by finite differences that keep counts positive."""
        gradient = np.zeros_like(tables)
        totals, estimates = tables.sum(axis=(1, 2)), self(tables)
        occupied = np.argwhere(tables > 0)
        for part in batches(len(occupied), tables[0].size):
            table, row, column = occupied[part].T
            # The geometric mean suits both a measure of the whole table and one of a small cell.
            step = _RELATIVE_STEP * np.sqrt(totals[table] * tables[table, row, column])
            moved, changes = tables[table], []
            for _ in range(2):
                moved[np.arange(len(moved)), row, column] += step
                changes.append(self(moved) - estimates[table])
            gradient[table, row, column] = (4 * changes[0] - changes[1]) / (2 * step)
        return gradient

    def _apply(
        self, function: Callable[..., Any], tables: Floats, shape: tuple[int, ...], dtype: type
    ) -> NDArray[Any]:
        tables = _read_only(tables)
        try:
            # Division by zero is how most formulas say "undefined".
            with np.errstate(divide="ignore", invalid="ignore"):
                if self.measure.vectorized:
                    result = function(tables, **self._options)
                else:
                    result = [self._apply_once(function, table) for table in tables]
            return np.asarray(result, dtype).reshape(shape)
        except AgreeplotError:
            raise
        except Exception as error:
            raise AgreeplotError(
                f"Measure {self.name!r} failed ({type(error).__name__}: {error}). Its functions "
                "must give one result for each table and leave the table unchanged. Correct "
                "them, or tell the plugin's author."
            ) from error

    def _apply_once(self, function: Callable[..., Any], table: Floats) -> Any:
        try:
            return function(table, **self._options)
        except ZeroDivisionError:
            return np.nan


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.flags.writeable = False
    return view
