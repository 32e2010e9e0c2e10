"""Kappa on a billion rows that DuckDB generates, beside the bare GROUP BY of the same rows."""

import resource
import sys
import time

import duckdb
import numpy as np

import agreeplot as ap
from benchmarks.jobs import kappa_of

ROWS = """
    select i % 5 as a, case when hash(i) % 10 < 7 then i % 5 else i // 5 % 5 end as b
    from range({}) as t(i)
"""
MOST_RATIO, MOST_BYTES = 1.5, 10**9


def main(n=10**9):
    rows, start = duckdb.sql(ROWS.format(n)), time.perf_counter()
    cells = rows.aggregate("a, b, count(*)", "a, b").order("a, b").fetchall()
    middle = time.perf_counter()
    (result,) = ap.measure(ap.Ratings.from_wide(rows, ["a", "b"]), "kappa").itertuples()
    bare, ours = middle - start, time.perf_counter() - middle
    np.testing.assert_allclose(result.estimate, kappa_of(np.array(cells)[:, 2].reshape(5, 5)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    print(
        f"{result.n:,} rows: {ours:.1f} s, {ours / bare:.2f} times GROUP BY, in {peak / 1e6:.0f} MB"
    )
    if ours > MOST_RATIO * bare or peak > MOST_BYTES:
        print("The target is missed.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
