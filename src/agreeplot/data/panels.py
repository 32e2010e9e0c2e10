"""Count what each pair of raters said of the items that they share."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, triu

from agreeplot.arrays import Floats, Ints
from agreeplot.data.counting import group
from agreeplot.data.patterns import Patterns


@dataclass(frozen=True)
class Panels:
    """Items counted by stratum, cluster, a pair of raters, and the levels that they were given."""

    stratum: Ints
    cluster: Ints
    first: Ints
    second: Ints
    levels: list[Ints]
    """The first rater's and the second's, after the reference's if that is a third rater."""
    count: Floats


def all_pairs(patterns: Patterns) -> Panels:
    return _meetings(patterns, np.arange(len(patterns.votes.level)), [])


def pairs_beside(patterns: Patterns, reference: int) -> Panels:
    """Each pair of other raters, on the items that the reference rated too."""
    standard, entries = _beside(patterns, reference)
    return _meetings(patterns, entries, [standard])


def pairs_with(patterns: Patterns, reference: int) -> Panels:
    """The reference and each other rater."""
    standard, entries = _beside(patterns, reference)
    votes = patterns.votes
    own = votes.pattern[entries]
    columns = [patterns.stratum[own], patterns.cluster[own], votes.rater[entries]]
    columns += [standard[own], votes.level[entries]]
    alike = group(len(entries), columns)
    stratum, cluster, second, *levels = (column[alike.example] for column in columns)
    first = np.full_like(second, reference)
    return Panels(stratum, cluster, first, second, levels, alike.total(patterns.count[own]))


def _beside(patterns: Patterns, reference: int) -> tuple[Ints, Ints]:
    """The reference's level in each pattern, and the others' entries in those that have one."""
    votes = patterns.votes
    standard = votes.levels_of(reference)
    return standard, np.flatnonzero((votes.rater != reference) & (standard[votes.pattern] >= 0))


def _meetings(patterns: Patterns, entries: Ints, third: list[Ints]) -> Panels:
    """One sparse product counts how often any two ratings meet in an item."""
    votes = patterns.votes
    own, rater, level = votes.pattern[entries], votes.rater[entries], votes.level[entries]
    context = [each[own] for each in (patterns.stratum, patterns.cluster, *third)]
    kinds = group(len(entries), [*context, rater, level])
    once, counted = (
        csr_array((values, (own, kinds.of_row)), shape=(len(patterns), len(kinds.example)))
        for values in (np.ones(len(own)), patterns.count[own])
    )
    met = triu(once.T @ counted, k=1, format="coo")
    i, j = kinds.example[met.row], kinds.example[met.col]
    stratum, cluster, *standard = (each[i] for each in context)
    return Panels(stratum, cluster, rater[i], rater[j], [*standard, level[i], level[j]], met.data)
