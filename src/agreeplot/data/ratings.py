"""Ratings: what raters said of the same items, aligned on one scale."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from agreeplot.data.cells import cells_of_table
from agreeplot.data.counts import Counts
from agreeplot.data.frames import Names, as_list
from agreeplot.data.labels import Label
from agreeplot.data.levels import read_missing
from agreeplot.data.reading import read_rows
from agreeplot.data.strata import Levels, assign_scales
from agreeplot.errors import AgreeplotError, listing


class Ratings(Counts):
    """What two or more raters said of the same items. Make one with a ``from_`` method.

    The shape of the input is always named and never guessed, since counts misread as ratings
    give a plausible wrong number.
    """

    @classmethod
    def from_wide(
        cls,
        frame: Any,
        raters: Sequence[Hashable],
        *,
        count: Hashable | None = None,
        by: Names = None,
        levels: Levels = None,
        item: Names = None,
        cluster: Hashable | None = None,
        missing: Any = None,
    ) -> Ratings:
        """Read a frame with a row for each item and a column for each rater.

        Parameters
        ----------
        frame
            A pandas, polars, pyarrow or other frame that narwhals reads. It is not changed.
        raters
            The columns of ratings. The first gives a table's rows.
        count
            A column that holds the number of items each row stands for.
        by
            One or more columns that divide the items into strata.
        levels
            The scale, from first to last. For strata on different scales, a dict of such lists by
            stratum, or ``"free"`` to give each its own run of the common order.
        item
            One or more columns that name the item, which must then have one row in its stratum.
        cluster
            A column that groups items which are not independent, such as a patient's scans.
        missing
            Labels that mean "no rating", besides blank and null.

        Examples
        --------
        >>> import pandas as pd
        >>> reads = pd.DataFrame({"first": [1, 2, 10], "second": ["1", "2.0", " 2"]})
        >>> Ratings.from_wide(reads, ["first", "second"]).levels
        (1, 2, 10)
        """
        names = as_list(raters)
        if len(names) < 2:
            raise AgreeplotError(f"raters={names!r} needs two or more columns, as in ['a', 'b'].")
        scaler = partial(assign_scales, levels=levels, missing=read_missing(missing))
        keys = {"count": count, "by": by, "item": item, "cluster": cluster}
        return cls(*read_rows(frame, {"raters": names}, scaler, **keys))

    @classmethod
    def from_table(cls, counts: Any, *, levels: Levels = None, missing: Any = None) -> Ratings:
        """Read two raters' table of counts, with the first rater in its rows.

        Parameters
        ----------
        counts
            A square array, whose order is its scale, or a ``pd.crosstab``, aligned by label.
        levels
            The scale, from first to last. It names an array's rows, which are otherwise 1, 2, ...
        missing
            Labels that mean "no rating".

        Examples
        --------
        >>> Ratings.from_table([[8, 2], [1, 9]], levels=["no", "yes"])
        <Ratings of 20 items by 'row', 'column' on the levels 'no', 'yes'>
        """
        cells, (declared, _) = cells_of_table(
            counts, (levels, levels), read_missing(missing), square=True
        )
        raters = list(cells.columns[:2])
        return cls.from_wide(cells, raters, count="count", levels=declared, missing=missing)

    @property
    def raters(self) -> tuple[Hashable, ...]:
        return self.variables

    @property
    def levels(self) -> tuple[Label, ...]:
        """The levels of all strata."""
        return self.scales[0].common.levels

    def __repr__(self) -> str:
        return (
            f"<Ratings of {self._size()} by {listing(self.raters)} "
            f"on the levels {listing(self.levels)}>"
        )
