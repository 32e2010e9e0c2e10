"""``measure``: a row of results for each stratum and measure."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agreeplot.arrays import Bools, Floats
from agreeplot.data import Crosstab, Ratings
from agreeplot.data.counting import as_whole
from agreeplot.data.counts import require_counts
from agreeplot.data.tables import Tables
from agreeplot.errors import AgreeplotError, listing
from agreeplot.inference import intervals
from agreeplot.inference.estimator import Estimator
from agreeplot.inference.limits import within_bounds
from agreeplot.inference.options import Interval, Options, read_options
from agreeplot.inference.requests import Measures, read_requests
from agreeplot.inference.results import FRACTIONAL, NO_ITEMS, by_stratum, has_fractions, join_notes
from agreeplot.inference.weights import Weights

_NUMBERS = ("estimate", "se", "lower", "upper", "n", "dropped")
_TEXTS = ("method", "note")


def measure(
    data: Ratings | Crosstab,
    measures: Measures = ("kappa", "b"),
    *,
    weights: Weights = None,
    interval: Interval = "auto",
    confidence_level: float = 0.95,
    n_resamples: int = 2000,
    rng: int | np.random.Generator | None = None,
) -> pd.DataFrame:
    """Estimate measures of agreement in each stratum, with standard errors and intervals.

    Parameters
    ----------
    data
        Two raters' ratings, or a Crosstab for measures that take any two-way table.
    measures
        One or a list: a name, a name with weights such as ``"kappa:quadratic"``, or a ``Measure``.
    weights
        For the measures that name none: ``"linear"``, ``"quadratic"``, a matrix, or a weight for
        each step from exact agreement, such as ``[1, 0.5]``.
    interval
        ``"auto"``, which keeps its coverage in small samples; ``"wald"``, as most tools print;
        ``"bootstrap"``, by percentiles; or None.
    confidence_level
        The coverage that the intervals aim for.
    n_resamples
        The number of draws, where there is resampling.
    rng
        A seed or generator for those draws. The default is a fixed seed.

    Returns
    -------
    The ``by`` columns, then ``measure estimate se lower upper n dropped method note``. ``n`` counts
    the items that both raters rated, and ``dropped`` the rest. An undefined value is NaN, with its
    reason in ``note``.

    Examples
    --------
    >>> result = measure(Ratings.from_table([[8, 2], [1, 9]]), "kappa")
    >>> result[["measure", "estimate", "se", "n"]].round(3)
      measure  estimate     se   n
    0   kappa       0.7  0.159  20
    """
    require_counts(data)
    requests = read_requests(measures, weights)
    if not isinstance(data, Ratings) and (square := [r.name for r in requests if r.measure.square]):
        raise AgreeplotError(
            f"{listing(square)} compares two raters on one scale, which a Crosstab does not have. "
            "Read the data with Ratings.from_wide or Ratings.from_table."
        )
    options = read_options(interval, confidence_level, n_resamples, rng)
    estimator_for = cache(Estimator)

    shape = (len(data.strata), len(requests))
    results: dict[str, NDArray[Any]] = {name: np.full(shape, np.nan) for name in _NUMBERS}
    results |= {name: np.full(shape, "", object) for name in _TEXTS}
    for stack in data.tables():
        n = stack.counts.sum(axis=(1, 2))
        results["n"][stack.strata] = n[:, None]
        results["dropped"][stack.strata] = stack.dropped[:, None]
        results["note"][stack.strata[n == 0]] = NO_ITEMS
        for i, request in enumerate(requests if n.any() else []):
            estimator = estimator_for(request, stack.rows, stack.columns)
            for name, values in _infer(estimator, stack, n > 0, data.clustered, options).items():
                results[name][stack.strata[n > 0], i] = values

    columns = {name: values.ravel() for name, values in results.items()}
    columns |= {name: as_whole(columns[name]) for name in ("n", "dropped")}
    names = [request.name for request in requests] * len(data.strata)
    return by_stratum(data, {"measure": names, **columns})


def _infer(
    estimator: Estimator, stack: Tables, rated: Bools, clustered: bool, options: Options
) -> dict[str, Any]:
    tables = stack.counts[rated]
    estimate = estimator(tables)
    # An undefined estimate, or one on a bound, flows through the arithmetic as NaN.
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        if clustered:
            clusters = [stack.entries(table) for table in np.flatnonzero(rated).tolist()]
            found = intervals.for_clusters(estimator, tables, estimate, clusters, options)
        else:
            found = intervals.for_items(estimator, tables, estimate, options)
    undefined = np.isnan(estimate)
    no_error = np.isnan(found.se) & ~undefined
    blank = undefined | (no_error & clustered)
    lower, upper = np.where(blank, np.nan, within_bounds(estimator.measure, estimate, found.limits))
    se = np.where(blank, np.nan, found.se)

    own = estimator.notes(tables)
    no_width = np.isclose(lower, upper, rtol=1e-12, atol=1e-12)
    cautions = {
        "undefined for this table": undefined & (own == ""),
        "no standard error, as the estimate rests on one cluster": no_error & clustered,
        "the standard error is undefined for this table": no_error & (not clustered),
        FRACTIONAL: has_fractions(tables),
        "the interval has no width, which overstates the precision": no_width,
        "over 1% of resamples had no estimate and were left out": (found.undefined > 0.01) & ~blank,
    }
    if estimator.measure.square:
        cautions["the raters share no label"] = _share_no_label(tables)
    return {
        "estimate": estimate,
        "se": se,
        "lower": lower,
        "upper": upper,
        "method": found.method,
        "note": join_notes(own, cautions),
    }


def _share_no_label(tables: Floats) -> Bools:
    return np.asarray(~np.any(tables.any(axis=1) & tables.any(axis=2), axis=1))
