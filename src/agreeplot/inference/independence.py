"""``independence``: chi-square tests that two variables are unrelated."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, rel_entr

from agreeplot.arrays import Bools, Floats
from agreeplot.contingency import chi_square, expected_counts, free_levels
from agreeplot.data import Crosstab, Ratings
from agreeplot.data.counts import require_counts
from agreeplot.errors import AgreeplotError, listing
from agreeplot.inference.results import FRACTIONAL, NO_ITEMS, by_stratum, has_fractions, join_notes

_TESTS = ["chi2", "g2"]


def independence(data: Crosstab | Ratings) -> pd.DataFrame:
    """Test in each stratum that a table's rows and columns are independent.

    Gives the ``by`` columns, then ``test statistic df p_value note``. The tests are Pearson's
    (``chi2``, with no continuity correction) and the likelihood ratio (``g2``). Empty rows and
    columns add nothing to either, or to ``df``.

    >>> independence(Crosstab.from_table([[30, 10], [10, 30]])).iloc[:, :3].round(2)
       test  statistic  df
    0  chi2      20.00   1
    1    g2      20.93   1
    """
    require_counts(data)
    if data.clustered:
        raise AgreeplotError(
            f"These tests take items as independent, but they are clustered by "
            f"{listing(data.clusters.columns)}. Use measure() with 'cramers_v' or 'odds_ratio', "
            "whose intervals honour clusters."
        )
    n_strata = len(data.strata)
    statistic, df = np.full((n_strata, len(_TESTS)), np.nan), np.zeros(n_strata, np.intp)
    notes = np.full(n_strata, NO_ITEMS, object)
    for stack in data.tables():
        rated = stack.counts.sum(axis=(1, 2)) > 0
        tables, strata, dropped = stack.counts[rated], stack.strata[rated], stack.dropped[rated]
        expected = expected_counts(tables)
        g2 = 2 * rel_entr(tables, expected).sum(axis=(1, 2))
        statistic[strata] = np.column_stack([chi_square(tables), g2.clip(0)])
        df[strata] = np.multiply(*free_levels(tables))
        left_out = [
            f"{n:,.15g} items with a missing value are left out" if n else "" for n in dropped
        ]
        notes[strata] = join_notes(
            np.array(left_out, object),
            {
                "undefined, as a variable has only one level": df[strata] == 0,
                "expected counts are small, so the p-value is rough": _sparse(expected)
                & (df[strata] > 0),
                FRACTIONAL: has_fractions(tables),
            },
        )
    statistic[df == 0] = np.nan
    columns = {
        "test": _TESTS * n_strata,
        "statistic": statistic.ravel(),
        "df": df.repeat(len(_TESTS)),
        "p_value": chdtrc(df[:, None], statistic).ravel(),
        "note": notes.repeat(len(_TESTS)),
    }
    return by_stratum(data, columns)


def _sparse(expected: Floats) -> Bools:
    """Cochran's rule: any expected count under 1, or over a fifth of them under 5."""
    cells, under_1, under_5 = (
        np.sum((expected > 0) & (expected < limit), axis=(1, 2)) for limit in (np.inf, 1, 5)
    )
    return np.asarray((under_1 > 0) | (5 * under_5 > cells))
