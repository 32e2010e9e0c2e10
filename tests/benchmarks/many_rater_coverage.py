"""How often the default 95% intervals of the further measures hold the truth, in simulation.

Each rater cuts a normal variable that shares one factor with the others'. The true value is the
estimate from a million items. Exits with an error if coverage on the grid falls below 90%.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri

import agreeplot as ap
from benchmarks.interval_coverage import CORRELATIONS, LEAST_COVERAGE, MARGINS

MANY = [
    *("percent_agreement", "fleiss_kappa", "fleiss_kappa:quadratic", "conger_kappa"),
    *("gwet_ac", "gwet_ac:quadratic", "brennan_prediger"),
    *("alpha", "alpha:ordinal", "alpha:interval", "alpha:ratio"),
]
# The number of raters, and the share of their ratings that is missing.
DESIGNS = {"2": (2, 0), "3": (3, 0), "5 with gaps": (5, 0.3), "10": (10, 0)}


def draw(margins, correlation, design, n, n_samples, rng):
    """Ratings with a stratum for each sample."""
    raters, gaps = DESIGNS[design]
    shape = (n * n_samples, raters)
    views = np.sqrt(correlation) * rng.normal(size=(shape[0], 1))
    views = views + np.sqrt(1 - correlation) * rng.normal(size=shape)
    grades = np.digitize(views, ndtri(np.cumsum(margins)[:-1])) + 1
    frame = pd.DataFrame(np.where(rng.random(shape) < gaps, 0, grades))
    frame["sample"] = np.arange(shape[0]) // n
    levels = range(1, len(margins) + 1)
    return ap.Ratings.from_wide(frame, range(raters), by="sample", levels=levels, missing=0)


def simulate(grid, designs=DESIGNS, sizes=(20, 50), n_samples=2000):
    rng, rows = np.random.default_rng(1971), []
    for (margins, correlation), design in product(grid, designs):
        measures = [*MANY, "scott_pi"] if design == "2" else MANY
        everyone = draw(margins, correlation, design, 10**6, 1, rng)
        truth = ap.measure(everyone, measures, interval=None).set_index("measure")["estimate"]
        for n in sizes:
            found = ap.measure(draw(margins, correlation, design, n, n_samples, rng), measures)
            for measure, each in found.dropna(subset="estimate").groupby("measure"):
                covers = (each["lower"] <= truth[measure]) & (truth[measure] <= each["upper"])
                rows.append((design, n, measure, covers.mean()))
    results = pd.DataFrame(rows, columns=["raters", "n", "measure", "coverage"])
    return results.pivot_table("coverage", "measure", ["raters", "n"], "min")


def main(n_samples=1000):
    worst = simulate(product(MARGINS, CORRELATIONS), n_samples=n_samples)
    print("Coverage in the worst cell of the grid", worst.round(3).to_string(), sep="\n")
    rare = simulate(product([(0.95, 0.05)], CORRELATIONS), ["5 with gaps"], n_samples=n_samples)
    print("\nThe same with a 5% level", rare.round(3).to_string(), sep="\n")
    if worst.min(axis=None) < LEAST_COVERAGE:
        sys.exit("The default interval misses its target on the grid.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
