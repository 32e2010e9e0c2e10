"""Dense two-way tables, made from sparse patterns when a measure or display needs them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from agreeplot.arrays import Floats, Ints
from agreeplot.data.patterns import Patterns
from agreeplot.data.scale import Scale
from agreeplot.data.strata import Scales

_STACK_CELLS = 2**20  # Bounds memory, however many strata there are.


@dataclass(frozen=True)
class Entries:
    """What each cluster adds to the cells of one table, sorted by cluster."""

    cluster: Ints
    cell: Ints
    count: Floats


@dataclass(frozen=True)
class Tables:
    """Tables of complete pairs on the same scales, with the first variable in rows."""

    rows: Scale
    columns: Scale
    strata: Ints
    counts: Floats
    dropped: Floats
    """For each table, the number of items that lack a rating."""
    _table: Ints
    _entries: Entries

    def entries(self, table: int) -> Entries:
        """One table by cluster, with its clusters numbered from 0."""
        own = slice(*np.searchsorted(self._table, [table, table + 1]))
        _, cluster = np.unique(self._entries.cluster[own], return_inverse=True)
        return Entries(cluster, self._entries.cell[own], self._entries.count[own])


def stack_tables(patterns: Patterns, scales: Sequence[Scales]) -> Iterator[Tables]:
    """Every stratum's table, in stacks of bounded size."""
    first, second = patterns.levels_of(0), patterns.levels_of(1)
    down, across = scales
    starts = np.searchsorted(patterns.stratum, np.arange(len(down.of_stratum) + 1))
    for index, (rows, columns) in enumerate(zip(down.distinct, across.distinct, strict=True)):
        row_of, column_of = down.positions_on(rows), across.positions_on(columns)
        size = len(rows) * len(columns)
        on_scale = np.flatnonzero(down.of_stratum == index)
        for part in batches(len(on_scale), size):
            strata = on_scale[part]
            table, own = expand_runs(starts[strata], starts[strata + 1])
            complete = (first[own] >= 0) & (second[own] >= 0)
            dropped = np.bincount(table, patterns.count[own] * ~complete, len(strata))
            table, own = table[complete], own[complete]
            cell = row_of[first[own]] * len(columns) + column_of[second[own]]
            entries = Entries(patterns.cluster[own], cell, patterns.count[own])
            flat = np.bincount(table * size + cell, entries.count, len(strata) * size)
            counts = flat.astype(float, copy=False).reshape(-1, len(rows), len(columns))
            yield Tables(rows, columns, strata, counts, dropped.astype(float), table, entries)


def batches(n_tables: int, cells: int) -> Iterator[slice]:
    """Slices of ``range(n_tables)`` small enough to hold as dense tables."""
    step = max(_STACK_CELLS // cells, 1)
    return (slice(start, min(start + step, n_tables)) for start in range(0, n_tables, step))


def expand_runs(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """For each index in the runs from ``starts`` to ``stops``: its run, and the index itself.

    >>> [part.tolist() for part in expand_runs(np.array([5, 0]), np.array([7, 1]))]
    [[0, 0, 1], [5, 6, 0]]
    """
    lengths = stops - starts
    run = np.repeat(np.arange(len(starts)), lengths)
    return run, np.arange(len(run)) + (stops - np.cumsum(lengths))[run]
