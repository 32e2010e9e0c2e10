"""The pairs of numbers that continuous displays are tried on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from agreeplot.arrays import Floats
from agreeplot.testing.checking import spell

_AWKWARD = (
    [[1, 2]],
    [[1, 2], [2, 1]],
    [[3, 3]] * 6,
    [[i, 2 * i] for i in range(6)],
    [[i, 4] for i in range(6)],
    [[1, np.nan], [np.nan, 2]],
)


@dataclass(frozen=True, eq=False)
class PointCase:
    points: Floats
    """A row for each point: its ``x`` and ``y``."""

    def smaller(self) -> Iterator[Self]:
        n = len(self.points)
        if n > 1:
            for dropped in [slice(n // 2, n), slice(n // 2), *range(n)]:
                yield replace(self, points=np.delete(self.points, dropped, axis=0))

    def __str__(self) -> str:
        return f"x = {spell(self.points[:, 0])}\ny = {spell(self.points[:, 1])}"


def point_cases() -> list[PointCase]:
    """Degenerate points, some with a gap or an outlier, then ordinary ones."""
    rng = np.random.default_rng(0)
    first, second = (10 + rng.normal(size=(n, 1)) + rng.normal(size=(n, 2)) / 2 for n in (12, 20))
    spoilt = [np.vstack([first, extra]) for extra in ([np.nan, 10], [1000, 9])]
    found = [*_AWKWARD, *spoilt, first.round(2), second.round(2)]
    return [PointCase(np.array(points, float).round(2)) for points in found]
