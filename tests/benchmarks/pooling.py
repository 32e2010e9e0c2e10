"""How often ``pool`` covers a common value, and how often it rejects equal strata, in simulation.

Exits with an error if it misses its promises for kappa and B.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

import agreeplot as ap
from benchmarks.interval_coverage import CORRELATIONS, MARGINS, draw, population

DESIGNS = {
    "20 of 15": [15] * 20,
    "200 of 15": [15] * 200,
    "2 of 60": [60] * 2,
    "20 of 8 to 160": [8, 8, 15, 15, 30, 30, 30, 60, 60, 160] * 2,
}
MEASURES = ["kappa", "b"]
LEAST_COVERAGE, MOST_SIZE = 0.9, 0.08


def simulate(designs, n_samples, grid=None, measures=MEASURES):
    rng, rows = np.random.default_rng(1959), []
    for (margins, correlation), design in product(grid or product(MARGINS, CORRELATIONS), designs):
        shares, sizes = population(margins, correlation), DESIGNS[design]
        truth = ap.measure(ap.Ratings.from_table(shares), measures)["estimate"]
        for _ in range(n_samples):
            found = ap.pool(draw(shares, sizes, len(sizes), rng), measures)
            covers = (found["lower"] <= truth) & (truth <= found["upper"])
            for each in zip(measures, covers, found["p_value"] < 0.05, strict=True):
                rows.append((design, str(margins), correlation, *each))
    cell = ["design", "margins", "correlation", "measure"]
    return pd.DataFrame(rows, columns=[*cell, "coverage", "size"]).groupby(cell).mean()


def main(n_samples=500):
    cells = simulate(DESIGNS, n_samples)
    worst = cells.groupby(["measure", "design"]).agg({"coverage": "min", "size": "max"})
    print("The worst cell of the grid", worst.round(3), sep="\n")
    error = 2 * np.sqrt(MOST_SIZE * (1 - MOST_SIZE) / n_samples)
    if worst["coverage"].min() < LEAST_COVERAGE - error or worst["size"].max() > MOST_SIZE + error:
        sys.exit("Pooling misses its targets.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
