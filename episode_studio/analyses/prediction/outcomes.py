"""What would come of an alert at each event, and what a set of alerts scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from episode_studio.analyses.periods import Spans, case_bounds, time_blocks, watched_spans
from episode_studio.analyses.prediction.matching import Matcher
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Bools, Floats, Ints, Longs
from episode_studio.events.clock import LONGEST_GAP
from episode_studio.events.log import EventLog

_BLOCKS = 256  # or one for each target, if that is more


class Period:
    """The earlier or the later part of a log, and how far each event is from a target."""

    def __init__(self, log: EventLog, target_labels: list[int], has_whole_cases: bool) -> None:
        self.log = log
        self.target_labels, self.has_whole_cases = target_labels, has_whole_cases
        self.matcher = Matcher(log)
        self.is_target: Bools = np.isin(np.arange(len(log.label_names)), target_labels)[log.labels]
        self.targets = np.flatnonzero(self.is_target)
        self.next_target = self.targets_beyond(0)
        # By event, the ticks to the next target of its case and from the last, or `LONGEST_GAP`.
        self.until_target, self.since_target = np.empty((2, len(log)), np.int64)
        _measure_distances(
            log.times, log.case_starts, self.is_target, self.until_target, self.since_target
        )
        self._weights: dict[float, tuple[Ints, Floats]] = {}

    def targets_beyond(self, gap: int) -> Ints:
        """By event, the index of the first target that is over `gap` later, or in a later case."""
        found = np.empty(len(self.log), np.int32)
        _find_targets_beyond(self.log.times, self.log.case_starts, self.targets, gap, found)
        return found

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

    def units(self, horizon: int) -> tuple[Ints, Floats]:
        """By event, its piece of evidence, which is a short case or a block of time; and weights
        under which each label's events in a piece add up to 1. Targets weigh nothing."""
        length = 0.0
        if not self.has_whole_cases:
            usual = float(self.watched.lengths.sum()) / max(_BLOCKS, len(self.targets))
            length = max(usual, 2.0 * horizon, 1.0)
        if length not in self._weights:
            units = time_blocks(self.log, self.watched, length)[0] if length else self.matcher.cases
            weights = shares_within(units, self.log.labels)
            weights[self.targets] = 0
            self._weights[length] = units, weights
        return self._weights[length]

    @cached_property
    def _waits_for_targets(self) -> Spans:
        """By target, from the one before it, or from the start of its case."""
        times, cases = self.log.times[self.targets], self.matcher.cases[self.targets]
        opens_case = np.diff(cases, prepend=-1) != 0
        return Spans(
            np.where(opens_case, self.watched.begins[cases], np.roll(times, 1)),
            times.astype(np.float64),
        )

    def shares_of_time_before_targets(self, horizons: Longs, until: float) -> Floats:
        """The chance that a target follows a random time, up to `until`, within each horizon."""
        watched = float(self.watched.clipped(0, until + 1.0).lengths.sum())
        earliest, times = self._waits_for_targets

        def up_to_each_horizon(lengths: Floats) -> Floats:
            lengths = np.sort(np.maximum(lengths, 0))
            shorter = lengths.searchsorted(horizons)
            sums: Floats = np.append(0, lengths.cumsum())[shorter]
            return sums + (len(lengths) - shorter) * horizons.astype(np.float64)

        waits = times - earliest
        covered = up_to_each_horizon(waits) - up_to_each_horizon(
            np.minimum(times - until - 1, waits)
        )
        return np.clip(covered / max(watched, 1.0), 0, 1)

    def case_weights(self, counts: Bools) -> Floats:
        """By event, weights under which the counted events of each case add up to 1."""
        return shares_within(self.matcher.cases, counts.astype(np.int32)) * counts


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
        self.last_scored = LONGEST_GAP if period.end is None else period.end - horizon
        self.is_scored: Bools = period.log.times <= self.last_scored
        # An alert at event e warns of targets[period.next_target[e] : beyond_horizon[e]].
        self.beyond_horizon = period.targets_beyond(horizon)
        self.is_right: Bools = self.beyond_horizon > period.next_target

    @cached_property
    def random_event_weights(self) -> Floats:
        return self.period.case_weights(self.is_scored & ~self.period.is_target)

    @cached_property
    def random_precision(self) -> float:
        """Of alerts at random times or, in short cases, at a random event of a random case."""
        period = self.period
        if not period.has_whole_cases:
            horizons = np.array([self.horizon])
            return float(period.shares_of_time_before_targets(horizons, self.last_scored)[0])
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
        is_warned = np.cumsum(opening - closing)[:-1] > 0
        return Score(right, wrong, is_warned, period.until_target[right])


def shares_within(units: Ints, kinds: Ints | None = None) -> Floats:
    """1 / n for each of the n items of one kind in a unit. A unit's items are neighbours."""
    kinds, shares = np.zeros_like(units) if kinds is None else kinds, np.empty(len(units))
    _share_out(units, kinds, np.zeros(kinds.max(initial=0) + 1, np.int32), shares)
    return shares


@kernel
def _share_out(units: Ints, kinds: Ints, counts: Ints, shares: Floats) -> None:
    begin = 0
    for end in range(1, len(units) + 1):
        counts[kinds[end - 1]] += 1
        if end == len(units) or units[end] != units[begin]:
            for item in range(begin, end):
                shares[item] = 1 / counts[kinds[item]]
            for item in range(begin, end):
                counts[kinds[item]] = 0
            begin = end


@kernel
def _find_targets_beyond(
    times: Longs, case_starts: Longs, targets: Longs, gap: int, found: Ints
) -> None:
    place = 0
    for case in range(len(case_starts) - 1):
        end = case_starts[case + 1]
        for event in range(case_starts[case], end):
            while (
                place < len(targets)
                and targets[place] < end
                and times[targets[place]] - times[event] <= gap
            ):
                place += 1
            found[event] = place
        while place < len(targets) and targets[place] < end:
            place += 1


@kernel
def _measure_distances(
    times: Longs, case_starts: Longs, is_target: Bools, until: Longs, since: Longs
) -> None:
    """A target at the event's own time is neither before nor after it."""
    for case in range(len(case_starts) - 1):
        begin, end = case_starts[case], case_starts[case + 1]
        for distances, first, stop, step in (
            (since, begin, end, 1),
            (until, end - 1, begin - 1, -1),
        ):
            latest = previous = -1  # the times of the last two targets that were passed
            for event in range(first, stop, step):
                time = times[event]
                other = previous if latest == time else latest
                distances[event] = LONGEST_GAP if other < 0 else abs(time - other)
                if is_target[event]:
                    previous, latest = other, time
