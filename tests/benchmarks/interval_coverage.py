"""How often nominal 95% intervals hold the true value, on simulated ratings.

Each rater cuts one of two correlated normal variables at the same thresholds. Samples with an
undefined estimate are left out. Exits with an error if the default interval misses its promise.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

import agreeplot as ap

MARGINS = [(0.5, 0.5), (0.85, 0.15), (0.25, 0.25, 0.25, 0.25), (0.5, 0.3, 0.15, 0.05)]
CORRELATIONS = [0.3, 0.7, 0.9, 0.98]
MEASURES = [
    *(f"{name}{weights}" for name in ("kappa", "b") for weights in ("", ":linear", ":quadratic")),
    "percent_agreement",
    "expected_agreement",
]
LEAST_COVERAGE, MOST_WIDTH = 0.9, 1.2


def population(margins, correlation):
    cuts = np.concatenate([[-9], stats.norm.ppf(np.cumsum(margins)[:-1]), [9]])
    normal = stats.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]])
    below = normal.cdf(np.dstack(np.meshgrid(cuts, cuts)))
    shares = np.diff(np.diff(below, axis=0), axis=1).clip(0)
    return shares / shares.sum()


def draw(shares, n, n_samples, rng):
    """Ratings with a stratum for each sample."""
    counts = rng.multinomial(n, shares.ravel(), n_samples)
    sample, a, b = np.indices((n_samples, *shares.shape)).reshape(3, -1)
    frame = pd.DataFrame({"sample": sample, "a": a, "b": b, "count": counts.ravel()})
    levels = range(len(shares))
    return ap.Ratings.from_wide(frame, ["a", "b"], count="count", by="sample", levels=levels)


def simulate(sizes=(20, 50, 200), n_samples=10_000, grid=None):
    """Coverage and mean width for each cell of the grid, sample size, interval and measure."""
    rng, rows = np.random.default_rng(2013), []
    for (margins, correlation), n in product(grid or product(MARGINS, CORRELATIONS), sizes):
        shares = population(margins, correlation)
        truth = ap.measure(ap.Ratings.from_table(shares), MEASURES).set_index("measure")["estimate"]
        ratings = draw(shares, n, n_samples, rng)
        for interval in ("auto", "wald"):
            found = ap.measure(ratings, MEASURES, interval=interval).dropna(subset="estimate")
            for measure, each in found.groupby("measure"):
                covers = (each["lower"] <= truth[measure]) & (truth[measure] <= each["upper"])
                width = (each["upper"] - each["lower"]).mean()
                rows.append((n, interval, measure, covers.mean(), width))
    return pd.DataFrame(rows, columns=["n", "interval", "measure", "coverage", "width"])


def worst_coverage(results):
    return results.pivot_table("coverage", "measure", ["interval", "n"], "min").loc[MEASURES]


def main():
    results = simulate()
    worst = worst_coverage(results)
    widths = results[results["n"] == 50].pivot_table("width", "measure", "interval")
    ratio = (widths["auto"] / widths["wald"]).loc[MEASURES]
    print("Coverage in the worst cell of the grid", worst.round(3), sep="\n")
    print("\nMean width against Wald's at n = 50", ratio.round(2).to_string(), sep="\n")
    harder = product([(0.95, 0.05), (0.1,) * 10], CORRELATIONS)
    beyond = worst_coverage(simulate(n_samples=2000, grid=list(harder)))
    print("\nThe same with a 5% level, or ten levels", beyond.round(3), sep="\n")
    if worst["auto"].min(axis=None) < LEAST_COVERAGE or ratio.max() > MOST_WIDTH:
        sys.exit("The default interval misses its targets on the grid.")


if __name__ == "__main__":
    main()
