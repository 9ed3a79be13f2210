"""The columns of a result: the count, and those indexes that exist for the way of counting.

A declared column names its module in this package. That module's `measure(indexed, tree, is_found,
job)` gives a value by node, which may be NaN for nodes outside `is_found`.
"""

from importlib import import_module

from episode_studio.events.arrays import Bools
from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.result import Columns
from episode_studio.mining.tree import Tree
from episode_studio.model.columns import COLUMNS


def columns_of(indexed: IndexedLog, tree: Tree, is_found: Bools, job: Job) -> Columns:
    columns: Columns = {"size": tree.size, indexed.resolved.method.count_name: tree.count}
    for name in indexed.resolved.columns:
        if module := COLUMNS[name].measure:
            columns[name] = import_module(f"{__package__}.{module}").measure(
                indexed, tree, is_found, job
            )
    return columns
