"""Simulated data, for the displays that have no published table to show."""

import numpy as np
import pandas as pd

# Each analyte's concentration in the two samples.
_ANALYTES = {
    "Calcium": (2.30, 2.45),
    "Cholesterol": (5.1, 5.5),
    "Creatinine": (88, 95),
    "Glucose": (5.6, 6.1),
    "Potassium": (4.2, 4.5),
    "Urate": (330, 355),
}
_LABS = 40
_BIAS, _NOISE, _METHOD_SHIFT = 0.025, 0.015, 0.03


def simulated_round() -> pd.DataFrame:
    """A simulated proficiency round: 40 laboratories measure six analytes in two samples.

    Columns: ``analyte``, ``lab``, ``method``, ``sample_a``, ``sample_b``. One method reads 3% high.
    L07 misplaces a decimal point in glucose, L12 swaps its creatinine samples, and L23's calcium
    is 15% high.
    """
    rng = np.random.default_rng(1959)
    labs = [f"L{number:02}" for number in range(1, _LABS + 1)]
    frame = pd.MultiIndex.from_product([list(_ANALYTES), labs], names=["analyte", "lab"]).to_frame()
    dry = np.tile(np.arange(_LABS) % 3 == 0, len(_ANALYTES))
    frame["method"] = np.where(dry, "Dry slide", "Wet chemistry")
    bias = rng.normal(_METHOD_SHIFT * dry, _BIAS)[:, None]
    errors = bias + rng.normal(0, _NOISE, (len(frame), 2))
    results = np.repeat(list(_ANALYTES.values()), _LABS, axis=0) * (1 + errors)
    row = {key: index for index, key in enumerate(frame.index)}
    results[row["Glucose", "L07"], 0] *= 10
    results[row["Creatinine", "L12"]] = results[row["Creatinine", "L12"], ::-1]
    results[row["Calcium", "L23"]] *= 1.15
    frame = (
        frame.assign(sample_a=results[:, 0], sample_b=results[:, 1]).reset_index(drop=True).round(2)
    )
    frame.attrs["source"] = "Simulated. No real laboratory or method is described."
    return frame
