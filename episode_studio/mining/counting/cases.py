"""Support: the cases that contain the pattern."""

import numpy as np

from episode_studio.mining.counting.base import Counting
from episode_studio.mining.search.lists import Groups
from episode_studio.mining.search.picking import Picking
from episode_studio.mining.track import Track


def _picking(track: Track) -> Picking:
    if track.plan.max_span is None:
        return Picking(resume=track.case_end)
    return Picking(resume=track.case_end, span_end=track.within_span)


def case_groups(track: Track) -> Groups:
    if track.plan.max_span is None:
        return Groups(track.case_end - 1, track.case_end)
    starts = np.arange(len(track.labels), dtype=np.int32)
    return Groups(starts, track.within_span, case_end=track.case_end)


CASES = Counting(_picking, case_groups)
