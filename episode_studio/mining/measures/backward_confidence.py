"""Backward confidence: a pattern's count as a share of that of all its steps but the first."""

from episode_studio.events.arrays import Bools, Floats
from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.tree import Tree


def measure(indexed: IndexedLog, tree: Tree, is_found: Bools, job: Job) -> Floats:
    return tree.shares_of(tree.suffix)
