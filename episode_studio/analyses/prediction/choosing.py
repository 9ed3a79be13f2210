"""Chooses rules one after another, each for the targets that those before it left unwarned.

A round starts from the labels that warn best by themselves, and adds to the best rules the labels
that come before their right alerts more often than before their wrong ones.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.base import Steps
from episode_studio.analyses.prediction.evidence import Evidence, evidence_needed, excess
from episode_studio.analyses.prediction.matching import AlertRule, Matches
from episode_studio.analyses.prediction.outcomes import Outcomes, Score, shares_within
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.clock import LONGEST_GAP
from episode_studio.events.round_gaps import round_gaps
from episode_studio.job import Job

_MOST_RULES = 8
_LARGEST_RULE = 4
_SEEDS, _BEAM, _PARTNERS = 8, 4, 2
_SAMPLE = 400  # right alerts, and as many wrong ones, that suggest the partners
_LOOK_BACK = 500  # events
_PRECISION_WEIGHT = 4  # this makes the measure F0.5
_LABEL_COST = 0.95  # a further label must pay for itself
_DISORDER_COST = 0.98  # or a lucky alert in the wrong order would hide a true order
_LEAST_GAIN = 0.02  # of F1, as a share
_NEARLY_ALL = 0.95


class _Candidate(NamedTuple):
    worth: float
    rule: AlertRule
    matches: Matches


def choose_rules(outcomes: Outcomes, job: Job) -> tuple[list[AlertRule], int | None]:
    """The rules; and the target's beat, if that explains a rule that was taken or passed over."""
    evidence, beat = Evidence(outcomes), None
    rules: list[AlertRule] = []
    alerts = np.empty(0, np.int64)
    for count in range(_MOST_RULES):
        job.report("Choosing rules", count / _MOST_RULES)
        search = Round(outcomes, alerts)
        for _, rule, matches in search.candidates(evidence, job):
            new = matches.alerts[search.is_open[matches.alerts]]
            needed = evidence_needed(outcomes.period, rule.size)
            if evidence.of_alerts(new) < needed:
                continue
            if evidence.beyond_beat(new) < needed:
                beat = evidence.beat
                if not _has_no_exceptions(rule, outcomes.score(matches.alerts)):
                    continue
            together = np.append(alerts, matches.alerts)
            if outcomes.score(together).f1 > search.before.f1 * (1 + _LEAST_GAIN):
                # The same steps can add alerts only within a longer time, which covers the shorter.
                rules = [*(each for each in rules if each.steps != rule.steps), rule]
                alerts = together
                break
        else:
            break
    return rules, beat


def _has_no_exceptions(rule: AlertRule, score: Score) -> bool:
    """Only its false alerts and its misses can tell a job on the target's beat from a warning.

    Several labels can be fitted to avoid one of the two, so they must avoid both.
    """
    shares = score.precision or 0.0, score.recall
    return (max(shares) if rule.size == 1 else min(shares)) >= _NEARLY_ALL


class Round:
    """The search for one more rule, given the alerts that are raised already."""

    def __init__(self, outcomes: Outcomes, raised: Longs) -> None:
        self._outcomes = outcomes
        self._period = period = outcomes.period
        self.before = outcomes.score(raised)
        self._unwarned_before = np.append(0, np.cumsum(~self.before.is_warned))
        # A second alert for a warned target is neither a gain nor a mistake.
        right, unwarned = np.flatnonzero(outcomes.is_right), self._unwarned_before
        adds = unwarned[outcomes.beyond_horizon[right]] > unwarned[period.next_target[right]]
        self.is_open = outcomes.is_scored.copy()
        self.is_open[right[~adds]] = self.is_open[raised] = False
        first, last = period.log.time_range
        ticks = [0, *(gap.ticks for gap in round_gaps(period.log.clock)), LONGEST_GAP]
        self._durations = np.array(ticks[: np.searchsorted(ticks, last - first) + 1])

    def candidates(self, evidence: Evidence, job: Job) -> list[_Candidate]:
        """The best first."""
        clarity = evidence.of_labels(self.is_open)
        labels = np.argsort(-clarity, kind="stable")[:_SEEDS]
        beam = [self.fitted(((label,),)) for label in labels[clarity[labels] > 0].tolist()]
        found = {each.rule.steps: each for each in beam}
        for _ in range(_LARGEST_RULE - 1):
            better = []
            best = max((each.worth for each in found.values()), default=0.0)
            for parent in beam:
                job.check()
                if self._worth_if_never_wrong(parent) <= best:
                    continue
                for label in self._partners(parent.matches):
                    for steps in _with_label(parent.rule.steps, label):
                        if steps not in found:
                            found[steps] = child = self.fitted(steps)
                            better += [child] * (child.worth > parent.worth)
            beam = sorted(better, key=lambda each: -each.worth)[:_BEAM]
        return sorted(found.values(), key=lambda each: -each.worth)

    def fitted(self, steps: Steps) -> _Candidate:
        """The rule of these steps, within the duration that serves it best."""
        matches = self._period.matcher.match(steps)
        is_open = self.is_open[matches.alerts]
        alerts = matches.alerts[is_open]
        places = self._durations.searchsorted(matches.spans[is_open])
        is_right = self._outcomes.is_right[alerts]
        width = len(self._durations)
        # A short case has one outcome, however many alerts it gets.
        weights = np.ones(len(alerts))
        if self._period.has_whole_cases:
            weights = shares_within(self._period.matcher.cases[alerts])
        raised = np.bincount(places, weights, width).cumsum()
        right = np.bincount(places[is_right], weights[is_right], width).cumsum()
        warned = self._warned(alerts[is_right], places[is_right]).cumsum()
        size = sum(map(len, steps))
        worths = self._worth(right, raised, warned, size) * _DISORDER_COST ** (size - len(steps))
        # Steps that were never right are given room for every occurrence.
        best = int(worths.argmax() if right[-1] else places.max(initial=0))
        rule = AlertRule(steps, int(self._durations[best]))
        return _Candidate(float(worths[best]), rule, matches.within(rule.within))

    def _worth(self, right: Floats, raised: Floats, warned: Floats, size: int) -> Floats:
        """Each label costs a false alert and a standard error, lest luck earn it a place."""
        precision = right / (raised + size)
        precision /= 1 + size * np.sqrt((1 - precision) / np.maximum(warned, 1))
        recall = warned / max(int(self._unwarned_before[-1]), 1)
        divisor = np.maximum(precision + _PRECISION_WEIGHT * recall, 1e-12)
        return np.asarray(
            (1 + _PRECISION_WEIGHT) * precision * recall / divisor * _LABEL_COST**size
        )

    def _worth_if_never_wrong(self, parent: _Candidate) -> float:
        alerts = parent.matches.alerts
        right = alerts[self.is_open[alerts] & self._outcomes.is_right[alerts]]
        # A label that joins the last step may bring as many alerts again.
        count, warned = np.array([2.0 * len(right)]), self._warned(right, 0 * right)[:1]
        return float(self._worth(count, count, warned, parent.rule.size + 1)[0])

    def _warned(self, right: Longs, places: Longs) -> Floats:
        """By duration, the targets that it adds."""
        warned, beyond = np.zeros(len(self._durations)), self._outcomes.beyond_horizon
        _add_warned(right, places, self._period.next_target, beyond, self._unwarned_before, warned)
        return warned

    def _partners(self, matches: Matches) -> list[int]:
        """The labels that, within some duration before an alert, best tell right from wrong."""
        period, log = self._period, self._period.log
        is_open, is_right = self.is_open[matches.alerts], self._outcomes.is_right[matches.alerts]
        seen = np.zeros((2, len(log.label_names), len(self._durations)), np.int32)
        counts = []
        for tally, wanted in zip(seen, (is_right, ~is_right), strict=True):
            rows = np.flatnonzero(is_open & wanted)
            rows = rows[:: len(rows) // _SAMPLE + 1]
            alerts = matches.alerts[rows]
            ends = period.matcher.moments.searchsorted(period.matcher.moments[alerts], "right")
            begins = np.maximum(log.case_starts[period.matcher.cases[alerts]], ends - _LOOK_BACK)
            last_seen = np.full(len(log.label_names), -1)
            own = matches.events[rows]
            _tally_latest(
                log.times, log.labels, begins, ends, own, self._durations, last_seen, tally
            )
            counts.append(len(rows))
        right, wrong = counts
        if not (right and wrong):
            return []
        seen[0, period.target_labels] = 0
        labels = np.flatnonzero(seen[0].sum(axis=1) > 1)
        before_right, before_wrong = seen[:, labels].cumsum(axis=2)
        pooled = (before_right + before_wrong) / (right + wrong)
        gains = right * excess(before_right / right, pooled)
        gains = (gains + wrong * excess(1 - before_wrong / wrong, 1 - pooled)).max(axis=1)
        best = np.argsort(-gains, kind="stable")[:_PARTNERS]
        return list(labels[best[gains[best] > 2 + math.log(len(labels) + 1)]].tolist())


def _with_label(steps: Steps, label: int) -> Iterator[Steps]:
    """The label before each step, and in each."""
    for place in range(len(steps)):
        yield (*steps[:place], (label,), *steps[place:])
    for place, step in enumerate(steps):
        if label not in step:
            yield (*steps[:place], tuple(sorted((*step, label))), *steps[place + 1 :])


@kernel
def _add_warned(
    alerts: Longs, places: Longs, nexts: Ints, beyonds: Ints, unwarned_before: Longs, warned: Floats
) -> None:
    """Alerts with the same next unwarned target go as one, at the least of their places."""
    least, end = len(warned), 0
    for index, alert in enumerate(alerts):
        first = unwarned_before[nexts[alert]]
        least, end = min(least, places[index]), max(end, unwarned_before[beyonds[alert]])
        following = unwarned_before[nexts[alerts[index + 1]] if index + 1 < len(alerts) else -1]
        if following != first or index + 1 == len(alerts):
            warned[least] += min(end, following) - first
            least, end = len(warned), 0


@kernel
def _tally_latest(
    times: Longs,
    labels: Ints,
    begins: Longs,
    ends: Longs,
    own_events: Longs,
    durations: Longs,
    last_seen: Longs,
    tally: Ints,
) -> None:
    """For each range of events, count how far back each label last came, the rule's own aside."""
    for row in range(len(begins)):
        place, now = 0, times[ends[row] - 1]
        for event in range(ends[row] - 1, begins[row] - 1, -1):
            is_new = last_seen[labels[event]] != row
            for column in range(own_events.shape[1] if is_new else 0):
                is_new &= own_events[row, column] != event
            if is_new:
                last_seen[labels[event]] = row
                while now - times[event] > durations[place]:
                    place += 1
                tally[labels[event], place] += 1
