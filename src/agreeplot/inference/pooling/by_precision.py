"""Inverse-variance weights and Cochran's Q, as most tools pool. They need large strata."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, ndtri

from agreeplot.errors import number_of
from agreeplot.inference import resampling
from agreeplot.inference.limits import SIDES
from agreeplot.inference.options import Options
from agreeplot.inference.pooling.pooled import UNTESTED, Pooled, Test
from agreeplot.inference.samples import Sample
from agreeplot.plugin import Measure


def by_precision(measure: Measure, samples: Sequence[Sample], options: Options) -> Pooled:
    strata = np.concatenate([sample.stack.strata for sample in samples])
    estimate = np.concatenate([sample.estimator(sample.counts) for sample in samples])
    se = np.concatenate(
        [resampling.standard_error(sample.estimator, sample.counts, options) for sample in samples]
    )
    if measure.log_scale:
        estimate, se = np.log(estimate), se / estimate
    if flat := np.count_nonzero(~(se > 1e-12)):
        which = number_of(int(flat), "stratum has", "strata have")
        reason = f"undefined, as {which} no variance: use method='jackknife'"
        return Pooled(strata, note=reason)
    precision = se**-2
    mean, error = np.average(estimate, weights=precision), precision.sum() ** -0.5
    q, df = precision @ np.square(estimate - mean), len(strata) - 1
    test = Test(q, df, float(chdtrc(df, q))) if df else UNTESTED
    pooled = Pooled(strata, mean, error, mean + SIDES[:, 0] * ndtri(options.quantile) * error, test)
    return pooled.exponentiated() if measure.log_scale else pooled
