"""The places where a rule's antecedent occurred and its consequent did not follow."""

from typing import NamedTuple

import numpy as np

from episode_studio.events.arrays import Bools, Ints
from episode_studio.job import Job
from episode_studio.mining.counting import COUNTINGS
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.mining.result import Result, items_of
from episode_studio.model.pattern import Pattern, Rule


class Exceptions(NamedTuple):
    """Counted occurrences of a rule's antecedent, a row of events for each."""

    not_followed: Ints
    already_counted: Ints  # the consequent follows, but was counted for another occurrence
    pre_count: int  # the antecedent's occurrences, exceptions or not
    whole_count: int


def find_exceptions(result: Result, rule: Rule, job: Job | None = None) -> Exceptions:
    before = find_occurrences(result, rule.pre, job)
    whole = find_occurrences(result, rule.whole, job)
    groups = COUNTINGS[result.resolved.counting].groups
    if groups is not None:
        over_cases = result.search.kind == "sequences"
        group_of = result.indexed.case_end if over_cases else groups(result.indexed).of_event
        followed = np.isin(group_of[before[:, 0]], group_of[whole[:, 0]])
        return Exceptions(before[~followed], before[:0], len(before), len(whole))

    followed = _is_followed_by(result, before[:, -1], rule.post)
    counted = np.zeros(len(result.log), np.bool_)
    counted[whole[:, : before.shape[1]]] = True
    lost_out = followed & ~counted[before].any(axis=1)
    return Exceptions(before[~followed], before[lost_out], len(before), len(whole))


def _is_followed_by(result: Result, events: Ints, episode: Pattern) -> Bools:
    """Whether any events at all continue from each of these through the episode."""
    indexed = result.indexed
    if any(result.log.label_index(name) is None for name in episode.labels):
        return np.zeros(len(events), np.bool_)
    items = items_of(result.log, episode)
    candidates = [events, *(indexed.events_of(item >> 1) for item in items)]
    onward = candidates.pop()
    for earlier, item in zip(reversed(candidates), items[::-1], strict=True):
        first, last = indexed.joins if item & 1 else indexed.steps
        nearest = np.append(onward, len(result.log)).take(onward.searchsorted(first.take(earlier)))
        goes_on = nearest < last.take(earlier)
        onward = earlier[goes_on]
    return np.asarray(goes_on)
