"""Support: the cases that contain the pattern."""

import numpy as np

from episode_studio.mining.counting.base import Counting
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.end_lists import Groups
from episode_studio.mining.search.picking import Picking


def _picking(indexed: IndexedLog) -> Picking:
    if indexed.resolved.max_span is None:
        return Picking(resume=indexed.case_end)
    return Picking(resume=indexed.case_end, span_end=indexed.within_span)


def case_groups(indexed: IndexedLog) -> Groups:
    if indexed.resolved.max_span is None:
        return Groups(indexed.case_end - 1, indexed.case_end)
    starts = np.arange(len(indexed.labels), dtype=np.int32)
    return Groups(starts, indexed.within_span, case_end=indexed.case_end)


CASES = Counting(_picking, case_groups)
