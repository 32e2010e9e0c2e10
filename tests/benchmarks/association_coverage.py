"""How often the default 95% intervals of Cramér's V and the odds ratio hold the true value.

The simulated tables are those of interval_coverage.py, with independence added to the grid.
"""

from itertools import product

import numpy as np
import pandas as pd

import agreeplot as ap
from benchmarks.interval_coverage import CORRELATIONS, MARGINS, draw, population

N_SAMPLES = 500


def main():
    rng, rows = np.random.default_rng(1946), []
    for margins, correlation, n in product(MARGINS, [0, *CORRELATIONS], (20, 50, 200)):
        shares = population(margins, correlation)
        ratings = draw(shares, n, N_SAMPLES, rng)
        for measure in ["cramers_v", "odds_ratio"][: 1 + (len(margins) == 2)]:
            truth = ap.measure(ap.Crosstab.from_table(shares), measure)["estimate"].item()
            found = ap.measure(ratings, measure, n_resamples=500).dropna(subset="estimate")
            covers = (found["lower"] <= round(truth, 6)) & (truth <= found["upper"])
            rows.append((measure, n, covers.mean()))
    results = pd.DataFrame(rows, columns=["measure", "n", "coverage"])
    for title, how in (("in the worst cell", "min"), ("on average", "mean")):
        print(
            f"Coverage {title}",
            results.pivot_table("coverage", "measure", "n", how).round(2),
            sep="\n",
        )


if __name__ == "__main__":
    main()
