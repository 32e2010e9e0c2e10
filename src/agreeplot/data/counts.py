"""What Ratings and Crosstab have in common: sparse counts, and views of them."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from agreeplot.arrays import Ints
from agreeplot.data.columns import MAX_LEVELS, too_many_labels
from agreeplot.data.counting import as_whole
from agreeplot.data.frames import side_by_side
from agreeplot.data.patterns import Patterns, count_patterns
from agreeplot.data.strata import Scales
from agreeplot.data.tables import Tables, expand_runs, stack_tables
from agreeplot.errors import AgreeplotError, listing


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Items counted by stratum, cluster and their levels of some categorical variables."""

    variables: tuple[Hashable, ...]
    strata: pd.DataFrame
    """The ``by`` columns, with a row for each stratum."""
    clusters: pd.DataFrame
    """The ``cluster`` column, if any, with a row for each cluster."""
    scales: tuple[Scales, ...]
    """For each variable. In any stratum, all use the same index into their distinct scales."""
    patterns: Patterns
    _item_keys: pd.DataFrame
    _item_patterns: Ints

    @property
    def clustered(self) -> bool:
        return not self.clusters.columns.empty

    def to_frame(self) -> pd.DataFrame:
        """The tidy counts, ready for ``ggplot``: strata, cluster, variables and ``count``.

        The variables are Categoricals, ordered where the order is known, with null for missing.
        """
        return self._describe(np.arange(len(self.patterns)), count=as_whole(self.patterns.count))

    def items(self) -> pd.DataFrame:
        """The source's rows under its index: item key, strata, cluster and aligned ratings."""
        counted = self._item_patterns >= 0
        keys = self._item_keys[counted]
        described = self._describe(self._item_patterns[counted]).set_axis(keys.index)
        return pd.concat([keys.drop(columns=described.columns, errors="ignore"), described], axis=1)

    def tables(self, max_levels: int = MAX_LEVELS) -> Iterator[Tables]:
        """Two variables' tables by stratum, in stacks. Refuses a scale over ``max_levels``."""
        if len(self.variables) != 2:
            raise AgreeplotError(
                f"This compares two raters, but there are {len(self.variables)}: "
                f"{listing(self.variables)}. Name two of them in Ratings.from_wide."
            )
        if (widest := max(len(s) for each in self.scales for s in each.distinct)) > max_levels:
            used = [len(np.unique(self.patterns.levels_of(rater))) for rater in (0, 1)]
            raise too_many_labels(self.variables[np.argmax(used)], widest, max_levels)
        return stack_tables(self.patterns, self.scales)

    def combine(self, strata: Ints, targets: Ints, keys: pd.DataFrame) -> Self:
        """Regroup: stratum ``strata[i]`` joins the new stratum at row ``targets[i]`` of ``keys``.

        A stratum may join several, as it does in a plot's margins. The result lists no items.
        """
        old = self.patterns
        starts = np.searchsorted(old.stratum, np.arange(len(self.strata) + 1))
        link, rows = expand_runs(starts[strata], starts[strata + 1])
        levels = [old.levels_of(rater)[rows] for rater in range(len(self.variables))]
        patterns, _ = count_patterns(targets[link], old.cluster[rows], levels, old.count[rows])
        return replace(
            self,
            strata=keys,
            scales=tuple(each.combine(strata, targets, len(keys)) for each in self.scales),
            patterns=patterns,
            _item_keys=self._item_keys.iloc[:0],
            _item_patterns=self._item_patterns[:0],
        )

    def _describe(self, patterns: Ints, **extra: Any) -> pd.DataFrame:
        ratings = {
            name: self.scales[index].common.categorical(self.patterns.levels_of(index)[patterns])
            for index, name in enumerate(self.variables)
        }
        clusters = self.clusters.drop(columns=self.strata.columns, errors="ignore")
        parts = {
            "by": self.strata.iloc[self.patterns.stratum[patterns]],
            "cluster": clusters.iloc[self.patterns.cluster[patterns]],
            "rater": pd.DataFrame(ratings),
        }
        return side_by_side(parts, pd.DataFrame(extra))

    def _size(self) -> str:
        strata = "" if self.strata.columns.empty else f" in {len(self.strata):,} strata"
        return f"{self.patterns.count.sum():,.15g} items{strata}"


def require_counts(data: object) -> None:
    if not isinstance(data, Counts):
        raise AgreeplotError(
            f"Expected Ratings or a Crosstab, but got {type(data).__name__}. Name the data's shape "
            "with Ratings.from_wide or Crosstab.from_frame, or with either one's from_table."
        )
