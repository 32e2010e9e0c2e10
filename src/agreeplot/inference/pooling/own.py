"""Pool by a measure's own method, such as Mantel and Haenszel's."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.special import chdtrc, stdtrit

from agreeplot.arrays import Floats, finite
from agreeplot.data import Counts
from agreeplot.data.stacks import Entries
from agreeplot.errors import AgreeplotError
from agreeplot.inference.estimators import Formulas
from agreeplot.inference.jackknife import Statistic, omit_clusters, omit_items
from agreeplot.inference.limits import bounded_limits, wald_limits
from agreeplot.inference.options import Options
from agreeplot.inference.pooling.equality import equality_test
from agreeplot.inference.pooling.influence import Errors
from agreeplot.inference.pooling.pooled import UNTESTED, Pooled, Test
from agreeplot.inference.pooling.strata import with_pseudo_item
from agreeplot.inference.requests import Request
from agreeplot.inference.samples import Sample
from agreeplot.plugin import Pooling


def by_own_method(
    data: Counts, request: Request, pooling: Pooling, samples: Sequence[Sample], options: Options
) -> Pooled:
    if any(len(each.distinct) > 1 for each in data.scales):
        raise AgreeplotError(
            f"{pooling.name!r} pools tables on one scale, but the strata have several. Give "
            "levels= one list, or use method='jackknife'."
        )
    measure, (rows, columns) = request.measure, (each.distinct[0] for each in data.scales)
    formulas, counts = Formulas(request, rows), np.vstack([each.counts for each in samples])

    def call(function: Callable[..., Any], counts: Floats, size: int, kind: type = float) -> Any:
        tables = counts.reshape(-1, len(rows), len(columns))
        return formulas.call(function, [(tables,)], (size,), kind)

    def estimates(stack: Floats) -> Floats:
        values = np.array([call(pooling.estimate, each, 2)[0] for each in stack])
        return finite(np.log(values) if measure.log_scale else values)

    (estimate, se), df = finite(call(pooling.estimate, counts, 2)), np.inf
    statistic, flat = Statistic(estimates, counts.size), counts.reshape(1, -1)
    if data.clustered:
        omitted = omit_clusters(statistic, flat, _as_one_row(samples))
        se = np.sqrt(omitted.variance()[0]) * (estimate if measure.log_scale else 1)
        df = omitted.degrees_of_freedom()[0]
    if options.interval == "bootstrap":
        omitted = omitted if data.clustered else omit_items(statistic, flat).defined()
        reach = Errors(omitted.times, omitted.influence()).percentiles(options)
        limits = estimate * np.exp(reach) if measure.log_scale else estimate + reach
    else:
        span = wald_limits if options.interval == "wald" else bounded_limits
        limits = span(measure, np.array([estimate]), se * stdtrit(df, options.quantile))[:, 0]

    q, free = call(pooling.test, counts, 2) if pooling.test else (np.nan, np.nan)
    if data.clustered or np.isnan(free):
        padded = with_pseudo_item(samples, len(data.strata), log=measure.log_scale)
        test = equality_test(padded, clustered=data.clustered)
    else:
        test = Test(q, free, float(chdtrc(free, q))) if free > 0 else UNTESTED
    levels = {} if measure.square else {"rows": rows.levels, "columns": columns.levels}
    note = call(partial(pooling.note, **levels), counts, 1, object)[0] if pooling.note else ""
    strata = np.concatenate([each.stack.strata for each in samples])
    return Pooled(strata, estimate, se, limits, test, note or "")


def _as_one_row(samples: Sequence[Sample]) -> Entries:
    """The clusters' entries, for all strata's cells in one row."""
    starts = np.cumsum([0, *(each.counts.size for each in samples)])
    parts = [
        (own.cluster, start + own.row * each.counts.shape[1] + own.cell, own.count)
        for start, each, own in zip(starts, samples, (s.clusters for s in samples), strict=False)
    ]
    cluster, cell, count = map(np.concatenate, zip(*parts, strict=True))
    return Entries(np.zeros_like(cluster), cluster, cell, count)
