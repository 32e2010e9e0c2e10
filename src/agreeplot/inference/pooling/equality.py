"""A test that strata are equal, which holds its size when they are small or flawless."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import fdtrc

from agreeplot.arrays import Floats
from agreeplot.errors import number_of
from agreeplot.inference.pooling.pooled import UNTESTED, Test
from agreeplot.inference.pooling.strata import Strata


def equality_test(strata: Strata, *, clustered: bool) -> Test:
    """Refer the spread of the estimates, over its expectation, to F.

    The weights are sizes, since inverse variances are themselves too noisy. The degrees of freedom
    match two moments, as in Brown and Forsythe's test with Mehrotra's correction.

    With shares w, A = diag(w) - ww' and covariance V, the spread e'Ae has expectation tr(AV), and
    ``df`` is its square over tr(AVAV). Both traces are found here without forming V.
    """
    tested = np.flatnonzero((strata.df > 1e-9) & np.isfinite(strata.estimate + strata.variance))
    if len(tested) < 2:
        return UNTESTED
    estimate, variance, df = (a[tested] for a in (strata.estimate, strata.variance, strata.df))
    w = strata.n[tested] / strata.n[tested].sum()
    # The covariance is shared @ shared.T, plus what each stratum has of its own.
    shared = (
        strata.influence.by_cluster(len(strata.n))[tested] if clustered else csr_array((len(w), 1))
    )
    in_shared: Floats = shared.power(2).sum(axis=1)
    own = np.fmax(variance - in_shared, 0)
    with_mean = shared @ (shared.T @ w) + own * w
    expected = w @ (in_shared + own) - w @ with_mean
    if not expected > 1e-9 * (w @ variance):
        return UNTESTED
    squares = (shared.T @ diags_array(w) @ shared).power(2).sum() + w**2 @ (
        own * (2 * in_shared + own)
    )
    df1 = expected**2 / (squares - 2 * w @ with_mean**2 + (w @ with_mean) ** 2)
    terms = w * (1 - w) * variance
    df2 = terms.sum() ** 2 / np.sum(terms**2 / df)
    if clustered:
        df2 = min(df2, df1 * (strata.influence.effective_clusters(strata.n) - 1))
    statistic = w @ np.square(estimate - w @ estimate) / expected
    untested = np.count_nonzero(strata.n) - len(tested)
    unit = "cluster" if clustered else "item"
    which = number_of(int(untested), "stratum", "strata")
    note = f"the test leaves out {which} of one {unit}" if untested else ""
    return Test(statistic, df1, float(fdtrc(df1, df2, statistic)), note)
