"""Head frequency: the distinct times at which an occurrence of at most a given span starts."""

from episode_studio.mining.counting.base import Counting
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.end_lists import Groups
from episode_studio.mining.search.picking import Picking


def _picking(indexed: IndexedLog) -> Picking:
    return Picking(resume=indexed.moment_end, span_end=indexed.within_span)


def _groups(indexed: IndexedLog) -> Groups:
    groups = Groups(indexed.moment_end - 1, indexed.within_span)
    k_is_idle = indexed.resolved.reach == indexed.resolved.max_span
    return groups._replace(previous_alike=indexed.previous_alike) if k_is_idle else groups


HEAD = Counting(_picking, _groups)
