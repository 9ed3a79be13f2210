"""The confidence that a sequence rule would have under a bound on time, were labels independent.

If a share f of all itemsets holds a step, and w itemsets of a case lie where that step may follow
the pattern before it, then chance alone supplies the step with probability 1 - (1 - f)**w. The
mean over the pattern's cases is the step's chance, and the chances of a rule's steps multiply.
"""

from dataclasses import replace

import numpy as np

from episode_studio.compiling import kernel
from episode_studio.events.arrays import Bools, Floats, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.counting.cases import case_groups
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.collectors import Recounter
from episode_studio.mining.search.depth_first import explore
from episode_studio.mining.search.frontier import BEGIN, COUNT, END, EVENT, NODE, Frontier
from episode_studio.mining.search.searcher import recount
from episode_studio.mining.search.serial import SerialGrower
from episode_studio.mining.search.threads import Scratch
from episode_studio.mining.tree import ROOT, Tree, tree_of_all_parts


def log_chances(indexed: IndexedLog, tree: Tree, nodes: Bools, job: Job) -> Floats:
    """For these nodes and their ancestors, the log of the chance of all steps after the first."""
    kept = tree.with_ancestors(nodes)
    parts, moved = tree_of_all_parts(tree.keep(kept))
    collector = _StepChances(indexed, parts, job)
    grower = SerialGrower(indexed, job, joins=bool(parts.joins.any()))
    explore(grower, collector, indexed.resolved.threads, job, lambda done: None)
    job.check()
    totals = np.append(np.log(collector.chances), 0.0)  # the last is ROOT's
    for level in parts.levels():
        totals[level] += totals[parts.prefix[level]]
    values = np.full(len(tree), np.nan)
    values[kept] = totals[moved]
    return values


def _shares_of_last_steps(
    indexed: IndexedLog, tree: Tree, itemset_starts: Longs, job: Job
) -> Floats:
    """By node, the share of all itemsets that hold its last step."""
    case_per_itemset = replace(indexed.log, case_starts=itemset_starts)
    shares = recount(IndexedLog(case_per_itemset, indexed.resolved), tree, job) / (
        len(itemset_starts) - 1
    )
    for level in tree.levels():
        suffixes = tree.suffix[level]
        np.copyto(shares[level], shares[suffixes], where=suffixes != ROOT)
    return shares


class _StepChances(Recounter):
    """On reaching a pattern, fills in the chance of each step that the tree adds to it."""

    def __init__(self, indexed: IndexedLog, tree: Tree, job: Job) -> None:
        super().__init__(tree)
        self.chances = np.ones(len(tree))
        self._indexed = indexed
        self._group_ends = case_groups(indexed).end
        starts = np.append(0, np.flatnonzero(indexed.after == indexed.next_event) + 1)
        self._itemsets_before = np.searchsorted(starts, np.arange(len(indexed.labels) + 1))
        self._most_itemsets = int(np.diff(self._itemsets_before[indexed.log.case_starts]).max())
        self._shares = _shares_of_last_steps(indexed, tree, starts, job)
        self._by_prefix = np.argsort(tree.prefix, kind="stable")
        self._prefix_starts = np.searchsorted(
            tree.prefix[self._by_prefix], np.arange(len(tree) + 1)
        )
        self._scratch = Scratch()

    def record(self, patterns: Frontier) -> Frontier:
        _fill_chances(
            *(patterns.table, patterns.entries, *self._indexed.steps),
            *(self._group_ends, self._indexed.case_end, self._itemsets_before),
            *(self._by_prefix, self._prefix_starts, self._shares),
            self._scratch.zeros("cases", self._most_itemsets + 1),
            self._scratch.zeros("widths", self._most_itemsets + 2),
            self.chances,
        )
        return super().record(patterns)


@kernel
def _fill_chances(
    table: Longs,
    entries: Longs,
    first: Ints,
    last: Ints,
    group_ends: Ints,
    case_end: Ints,
    itemsets_before: Longs,
    by_prefix: Longs,
    prefix_starts: Longs,
    shares: Floats,
    cases_by_width: Ints,
    widths: Ints,
    chances: Floats,
) -> None:
    """A case's width is its number of itemsets that may follow some end of the pattern."""
    for row in range(len(table)):
        node = table[row, NODE]
        if prefix_starts[node] == prefix_starts[node + 1]:
            continue
        distinct = width = covered = 0
        for place in range(table[row, BEGIN], table[row, END]):
            event = entries[place] & EVENT
            low = max(first[event], covered)
            covered = max(low, min(last[event], group_ends[entries[place] >> 32]))
            width += itemsets_before[covered] - itemsets_before[low]
            if entries[place + 1] & EVENT >= case_end[event]:
                widths[distinct] = width
                distinct += cases_by_width[width] == 0
                cases_by_width[width] += 1
                width = 0
        for longer in by_prefix[prefix_starts[node] : prefix_starts[node + 1]]:
            cases = 0.0
            for width in widths[:distinct]:
                cases += cases_by_width[width] * (1 - (1 - shares[longer]) ** width)
            chances[longer] = cases / table[row, COUNT]
        for width in widths[:distinct]:
            cases_by_width[width] = 0
