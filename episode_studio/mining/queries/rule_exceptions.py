"""The places where a rule's antecedent occurred and its consequent did not follow."""

from typing import NamedTuple

import numpy as np

from episode_studio.events.arrays import Bools, Ints
from episode_studio.job import Job
from episode_studio.mining.counting import COUNTINGS
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.mining.result import Result
from episode_studio.model.pattern import Pattern, Rule


class Exceptions(NamedTuple):
    """Counted occurrences of a rule's antecedent, a row of events for each."""

    not_followed: Ints
    already_counted: Ints  # the consequent follows, but was counted for another occurrence


def find_exceptions(result: Result, rule: Rule, job: Job | None = None) -> Exceptions:
    before = find_occurrences(result, rule.pre, job)
    whole = find_occurrences(result, rule.whole, job)
    groups = COUNTINGS[result.plan.counting].groups
    if groups is not None:
        group_of = groups(result.track).of_event
        followed = np.isin(group_of[before[:, 0]], group_of[whole[:, 0]])
        return Exceptions(before[~followed], before[:0])

    followed = _is_followed_by(result, before[:, -1], rule.post)
    counted = np.zeros(len(result.log), np.bool_)
    counted[whole[:, : before.shape[1]]] = True
    return Exceptions(before[~followed], before[followed & ~counted[before].any(axis=1)])


def _is_followed_by(result: Result, events: Ints, episode: Pattern) -> Bools:
    """Whether any events at all continue from each of these through the episode."""
    track = result.track
    first, last = track.steps
    labels = [result.log.label_index(name) for name in episode.labels]
    starts = [events, *(track.events_of(-1 if label is None else label) for label in labels)]
    onward = starts.pop()
    goes_on = np.empty(0, np.bool_)
    for earlier in reversed(starts):
        goes_on = np.searchsorted(onward, last[earlier]) > np.searchsorted(onward, first[earlier])
        onward = earlier[goes_on]
    return goes_on
