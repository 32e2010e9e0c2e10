"""``youden``: a proficiency round's results as a table."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from agreeplot.plugin import Measurements
from agreeplot_youden import formulas


def youden(
    frame: Any,
    x: Hashable,
    y: Hashable,
    *,
    lab: Hashable | Sequence[Hashable] | None = None,
    by: Hashable | Sequence[Hashable] | None = None,
    similar: bool = True,
    coverage: float | Sequence[float] | None = 0.95,
    exclude_outliers: bool = True,
) -> pd.DataFrame:
    """Split each laboratory's error into systematic and random parts, and give it a verdict.

    Parameters
    ----------
    frame
        A row for each laboratory, in any frame that narwhals reads.
    x, y
        The columns of results for the two samples.
    lab
        One or more columns that name the laboratory, which must have one row in its stratum.
    by
        One or more columns, such as the analyte, whose strata are assessed separately.
    similar
        Whether the samples are alike in size and spread. If not, distances are in standard
        deviations, and the reference line is the constant ratio through the medians.
    coverage
        The share of unbiased laboratories that the circle holds. Of several, the largest is used.
    exclude_outliers
        Whether far-out laboratories are left out of the spread. The centre never includes them.

    Returns
    -------
    DataFrame
        The frame's rows in order: ``by``, ``lab``, ``x`` and ``y``, then ``center_x center_y radius
        systematic random outside far_out z_x z_y z_random verdict note``. The verdict is
        ``"action"`` if any robust z-score is 3 or more in size, ``"warning"`` if any is over 2, and
        otherwise ``"satisfactory"``. Being ``outside`` the circle is no fault.
    """
    circles = formulas.read_coverage(coverage)
    data = Measurements.from_frame(frame, {"x": x, "y": y}, key={"lab": lab}, by=by)
    assessed = (
        formulas.assess(
            data.values[rows], similar=similar, coverage=circles, exclude_outliers=exclude_outliers
        )
        for rows in data.strata
    )
    return data.results([each[formulas.COLUMNS] for each in assessed])
