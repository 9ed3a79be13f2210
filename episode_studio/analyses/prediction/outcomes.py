"""What would come of an alert at each event, and what a set of alerts scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from episode_studio.analyses.periods import Spans, case_bounds, time_blocks, watched_spans
from episode_studio.analyses.prediction.matching import Matcher
from episode_studio.events.arrays import Bools, Floats, Longs
from episode_studio.events.clock import LONGEST_GAP
from episode_studio.events.log import EventLog
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.resolved_search import resolve_search
from episode_studio.model.settings import Search

_BLOCKS = 256  # or one for each target, if that is more


class Period:
    """The earlier or the later part of a log, and how far each event is from a target."""

    def __init__(self, log: EventLog, target_labels: list[int], has_whole_cases: bool) -> None:
        self.log = log
        self.target_labels = target_labels
        self.has_whole_cases = has_whole_cases
        self.matcher = Matcher(log)
        self.is_target: Bools = np.isin(log.labels, target_labels)
        self.targets = np.flatnonzero(self.is_target)
        self.targets_before: Longs = np.append(0, np.cumsum(self.is_target))  # by position
        # By event, the index in `targets` of the first at a later time.
        self.next_target = self._at_moment_starts[1:][self.matcher.moments]

    @cached_property
    def _at_moment_starts(self) -> Longs:
        return np.take(self.targets_before, self.matcher.moment_starts)

    @cached_property
    def until_target(self) -> Longs:
        """By event, the ticks to the next target of its case, or `LONGEST_GAP`."""
        return self._distances(self.next_target)

    @cached_property
    def since_target(self) -> Longs:
        return self._distances(self._at_moment_starts[self.matcher.moments] - 1)

    def _distances(self, targets: Longs) -> Longs:
        cases, times = self.matcher.cases, self.log.times
        # The added entry serves for both ends: before the first target, and after the last.
        is_own = np.append(cases[self.targets], -1)[targets] == cases
        distances = np.abs(np.append(times[self.targets], 0)[targets] - times)
        return np.where(is_own, distances, LONGEST_GAP)

    @cached_property
    def end(self) -> int | None:
        """Where the data ends. Cases that are timed from their own starts have no common end."""
        first, last = self.log.time_range
        latest_start = int(case_bounds(self.log)[0].max())
        return (
            None if self.has_whole_cases and latest_start - first <= (last - first) / 10 else last
        )

    @cached_property
    def watched(self) -> Spans:
        return watched_spans(self.log)

    def units(self, horizon: int) -> Longs:
        """By event, its piece of evidence: a short case, or a block of time."""
        if self.has_whole_cases:
            return self.matcher.cases.astype(np.int64)
        length = float(self.watched.lengths.sum()) / max(_BLOCKS, len(self.targets))
        return time_blocks(self.log, self.watched, max(length, 2.0 * horizon, 1.0))[0]

    @cached_property
    def _waits_for_targets(self) -> Spans:
        """By target, from the one before it, or from the start of its case."""
        times, cases = self.log.times[self.targets], self.matcher.cases[self.targets]
        opens_case = np.diff(cases, prepend=-1) != 0
        return Spans(
            np.where(opens_case, self.watched.begins[cases], np.roll(times, 1)),
            times.astype(np.float64),
        )

    def share_of_time_before_targets(self, horizon: int, until: float) -> float:
        """The chance that a target follows a random time, up to `until`, within the horizon."""
        watched = float(self.watched.clipped(0, until + 1.0).lengths.sum())
        earliest, times = self._waits_for_targets
        covered = np.minimum(times, until + 1.0) - np.maximum(times - float(horizon), earliest)
        return min(float(np.maximum(covered, 0).sum()) / watched, 1.0) if watched else 0.0

    def case_weights(self, counts: Bools) -> Floats:
        """By event, weights under which the counted events of each case add up to 1."""
        cases = self.matcher.cases
        return np.asarray(counts / np.maximum(np.bincount(cases, counts), 1)[cases])


@dataclass(frozen=True, eq=False)
class Score:
    right: Longs  # alerts, as events
    wrong: Longs
    is_warned: Bools  # by target
    leads: Longs  # by right alert, the ticks to its target

    @property
    def lead(self) -> float | None:
        return float(np.median(self.leads)) if len(self.leads) else None

    @property
    def alerts(self) -> int:
        return len(self.right) + len(self.wrong)

    @property
    def warned(self) -> int:
        return int(np.count_nonzero(self.is_warned))

    @property
    def precision(self) -> float | None:
        return len(self.right) / self.alerts if self.alerts else None

    @property
    def recall(self) -> float:
        return self.warned / len(self.is_warned)

    @property
    def f1(self) -> float:
        precision = self.precision or 0.0
        return 2 * precision * self.recall / (precision + self.recall) if precision else 0.0


class Outcomes:
    """A period under one horizon."""

    def __init__(self, period: Period, horizon: int) -> None:
        self.period, self.horizon = period, horizon
        log = period.log
        self.last_scored = LONGEST_GAP if period.end is None else period.end - horizon
        self.is_scored: Bools = log.times <= self.last_scored
        # An alert at event e warns of targets[period.next_target[e] : beyond_horizon[e]].
        beyond = IndexedLog(log, resolve_search(log, Search())).beyond(horizon)
        self.beyond_horizon: Longs = period.targets_before[beyond]
        self.is_right: Bools = self.beyond_horizon > period.next_target

    @cached_property
    def random_event_weights(self) -> Floats:
        return self.period.case_weights(self.is_scored & ~self.period.is_target)

    @cached_property
    def random_precision(self) -> float:
        """Of alerts at random times or, in short cases, at a random event of a random case."""
        period = self.period
        if not period.has_whole_cases:
            return period.share_of_time_before_targets(self.horizon, self.last_scored)
        weights = self.random_event_weights
        return float(weights[self.is_right].sum() / max(weights.sum(), 1))

    def score(self, alerts: Longs) -> Score:
        """Alerts of one case and time count once."""
        period = self.period
        alerts = np.sort(alerts, kind="stable")
        alerts = alerts[np.diff(period.matcher.moments[alerts], append=-1) != 0]
        places = len(period.targets) + 1
        opening = np.bincount(period.next_target[alerts], minlength=places)
        closing = np.bincount(self.beyond_horizon[alerts], minlength=places)
        scored = alerts[self.is_scored[alerts]]
        right, wrong = scored[self.is_right[scored]], scored[~self.is_right[scored]]
        leads = (
            period.log.times[period.targets[period.next_target[right]]] - period.log.times[right]
        )
        return Score(right, wrong, np.cumsum(opening - closing)[:-1] > 0, leads)
