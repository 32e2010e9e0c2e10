"""What every way of pooling gives."""

from typing import NamedTuple

import numpy as np

from agreeplot.arrays import Floats, Ints


class Test(NamedTuple):
    statistic: float = np.nan
    df: float = np.nan
    p_value: float = np.nan
    note: str = ""


UNTESTED = Test(note="no test, as it needs two strata that have a variance")


class Pooled(NamedTuple):
    strata: Ints
    """Those that went into the estimate."""
    estimate: float = np.nan
    se: float = np.nan
    limits: Floats = np.full(2, np.nan)
    test: Test = Test()
    note: str = ""

    def exponentiated(self) -> "Pooled":
        """A ratio's result, from that of its logarithm."""
        ratio = float(np.exp(self.estimate))
        return self._replace(estimate=ratio, se=ratio * self.se, limits=np.exp(self.limits))
