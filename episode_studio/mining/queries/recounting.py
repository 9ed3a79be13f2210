"""A result's patterns, counted again on a part of its log."""

from dataclasses import replace

import numpy as np

from episode_studio.events.arrays import Ints
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.measures.cohesion import parallel_counts
from episode_studio.mining.measures.indexes import columns_of
from episode_studio.mining.result import Result
from episode_studio.mining.search.parallel import multiset_rows
from episode_studio.mining.search.searcher import true_counts
from episode_studio.mining.tree import Tree, tree_of_all_parts


def counts_on(result: Result, log: EventLog, job: Job | None = None) -> Ints:
    """By node of the result, its count in a log that `result.log.subset` made."""
    parts, nodes = _counted_parts(result, _indexed(result, log), job or Job())
    return parts.count[nodes]


def recount(result: Result, log: EventLog, job: Job | None = None) -> Result:
    """The result with the counts and indexes of a log that `result.log.subset` made.

    Every node keeps its number and stays listed, even at a count of 0. Chance is not tested.
    """
    job = job or Job()
    indexed = _indexed(result, log)
    parts, nodes = _counted_parts(result, indexed, job)
    listed = np.zeros(len(parts), np.bool_)
    listed[nodes] = result.is_found
    columns = columns_of(indexed, parts, listed, job)
    job.check()
    return replace(
        result,
        search=replace(result.search, chance=False),
        indexed=indexed,
        tree=replace(result.tree, count=parts.count[nodes]),
        columns={name: column[nodes] for name, column in columns.items()},
        notices=(),
    )


def _indexed(result: Result, log: EventLog) -> IndexedLog:
    if log.label_names != result.log.label_names:
        raise ValueError("The log numbers its labels differently; make it with EventLog.subset.")
    return IndexedLog(log, result.resolved)


def _counted_parts(result: Result, indexed: IndexedLog, job: Job) -> tuple[Tree, Ints]:
    """A counted tree with all that the result's indexes need, and where its nodes are in that."""
    tree = result.tree
    if result.has_rules:
        parts, nodes = tree_of_all_parts(tree)
        if len(indexed.log):
            parts.count[:] = true_counts(indexed, parts, job)
    else:
        parts = replace(tree, count=indexed.log.label_counts[tree.label].astype(np.int32))
        nodes = np.arange(len(tree), dtype=np.int32)
        if len(indexed.log) and len(several := nodes[tree.size > 1]):
            counts = parallel_counts(indexed, multiset_rows(tree, several), job)
            parts.count[several] = np.nan_to_num(counts)  # NaN only after a cancel
    job.check()
    return parts, nodes
