"""Head frequency: the distinct times at which an occurrence of at most a given span starts."""

from episode_studio.mining.counting.base import Counting
from episode_studio.mining.search.lists import Groups
from episode_studio.mining.search.picking import Picking
from episode_studio.mining.track import Track


def _picking(track: Track) -> Picking:
    return Picking(resume=track.moment_end, span_end=track.within_span)


def _groups(track: Track) -> Groups:
    groups = Groups(track.moment_end - 1, track.within_span)
    k_is_idle = track.plan.reach == track.plan.max_span
    return groups._replace(previous_alike=track.previous_alike) if k_is_idle else groups


HEAD = Counting(_picking, _groups)
