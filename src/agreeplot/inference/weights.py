"""Turn a user's choice of weights into a matrix of credit for partial agreement."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from agreeplot.arrays import Floats
from agreeplot.data import Scale
from agreeplot.data.labels import as_label
from agreeplot.errors import AgreeplotError, listing

Weights = Literal["linear", "quadratic", "unweighted"] | ArrayLike | pd.DataFrame | None

POWERS = {"linear": 1, "quadratic": 2}


def weight_matrix(weights: Weights, scale: Scale, name: str, *, by_steps: bool) -> Floats:
    """The weights on ``scale``, for the measure called ``name``.

    >>> weight_matrix("linear", Scale((1, 2, 5), ordered=True), "kappa", by_steps=False)[0].tolist()
    [1.0, 0.75, 0.0]
    """
    if weights is None:
        return np.eye(len(scale))
    if by_steps:
        scale.require_steps(name)
    if isinstance(weights, str):
        scale.require_order(name)
        distance = np.abs(np.subtract.outer(scale.scores, scale.scores))
        matrix: Floats = 1 - (distance / (distance.max() or 1)) ** POWERS[weights]
        return matrix
    if isinstance(weights, pd.DataFrame):
        matrix = _aligned(weights, scale)
    elif (values := _as_numbers(weights)).ndim == 1:
        return _from_steps(values, scale, name)
    else:
        scale.require_order(name)
        matrix = values
    _check_matrix(matrix, scale)
    if by_steps:
        _check_steps(matrix, name)
    return matrix


def _as_numbers(weights: ArrayLike) -> Floats:
    advice = "Use 'linear', 'quadratic', a matrix, or a weight for each step such as [1, 0.5]."
    try:
        values = np.array(weights, dtype=float)
    except (TypeError, ValueError) as error:
        raise AgreeplotError(f"weights= is not an array of numbers. {advice}") from error
    if values.ndim not in (1, 2) or not values.size:
        raise AgreeplotError(f"weights= has shape {values.shape}. {advice}")
    if not np.all((values >= 0) & (values <= 1)):
        raise AgreeplotError(
            "weights= must lie between 0, for no credit, and 1, for full agreement. "
            "Convert disagreement weights d to 1 - d / d.max()."
        )
    return values


def _aligned(weights: pd.DataFrame, scale: Scale) -> Floats:
    sides = [{as_label(label): i for i, label in enumerate(axis)} for axis in weights.axes]
    if absent := [level for level in scale.levels if any(level not in side for side in sides)]:
        raise AgreeplotError(
            f"weights= has no row or no column for {listing(absent)}. "
            "Label its rows and columns with the levels."
        )
    rows, columns = ([side[level] for level in scale.levels] for side in sides)
    return _as_numbers(weights.to_numpy())[np.ix_(rows, columns)]


def _from_steps(values: Floats, scale: Scale, name: str) -> Floats:
    if values[0] != 1 or np.any(np.diff(values) > 0):
        raise AgreeplotError(
            f"weights={values.tolist()} must start with 1, for exact agreement, and never rise. "
            "Give a weight for each step, such as [1, 0.5]."
        )
    steps = scale.require_steps(name)
    step = abs(scale.scores[-1] - scale.scores[0]) / max(steps[-1], 1)
    if not scale.declared and step > 1 and np.all(scale.scores % 1 == 0):
        raise AgreeplotError(
            f"The ratings are {listing(scale.levels)}, so a step of weights= could be 1 or "
            f"{step:g}. List every point of the scale in levels=, used or not."
        )
    distance = np.abs(np.subtract.outer(steps, steps))
    return np.append(values, 0)[np.minimum(distance, len(values))]


def _check_matrix(matrix: Floats, scale: Scale) -> None:
    k = len(scale)
    if matrix.shape != (k, k):
        raise AgreeplotError(
            f"weights= has shape {matrix.shape}, but there are {k} levels: "
            f"{listing(scale.levels)}. Give a {k} by {k} matrix, or declare the scale in levels=."
        )
    if not np.all(matrix.diagonal() == 1):
        raise AgreeplotError(
            "weights= must have 1 on its diagonal, for exact agreement. "
            "Convert disagreement weights d to 1 - d / d.max()."
        )


def _check_steps(matrix: Floats, name: str) -> None:
    ranks = np.arange(len(matrix))
    by_step = matrix[0][np.abs(np.subtract.outer(ranks, ranks))]
    if not np.allclose(matrix, by_step, rtol=0, atol=1e-12) or np.any(np.diff(matrix[0]) > 0):
        raise AgreeplotError(
            f"{name} gives one weight to each step, but weights= varies along a diagonal, is "
            "asymmetric or rises with distance. Give a weight for each step, such as [1, 0.5]."
        )
