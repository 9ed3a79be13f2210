"""Scores whole readings: the points of each role, and more or fewer for how the roles fit."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product

import numpy as np

from episode_studio.events.arrays import Bools, Longs
from episode_studio.reading.options import LENGTH_ROLES, ROLES, ReadOptions
from episode_studio.reading.restarts import are_overlaid, recordings
from episode_studio.reading.roles import clues
from episode_studio.reading.roles.evidence import Names, Sample, follows_from, joined
from episode_studio.reading.roles.length_roles import is_stopwatch, pairs_rows, unnamed_end
from episode_studio.reading.roles.points import (
    ALWAYS,
    case_points,
    event_points,
    is_plainly_case,
    is_plainly_event,
)
from episode_studio.reading.roles.time_role import time_candidates

CLOSE = 0.75  # points within which another reading is as plausible as the best
LIKELY_CASE = 3
_NO_EVENT = -8
_MOST_EVENTS, _MOST_CASES = 4, 7


@dataclass(frozen=True)
class Reading:
    time: Names
    event: Names
    case: Names


class Scoring:
    """`times`, `events` and `cases` hold each role's candidates with their own points."""

    def __init__(self, sample: Sample, known: ReadOptions, part_column: str | None) -> None:
        self.sample, self.known = sample, known
        self._taken = {name for role in ROLES + LENGTH_ROLES for name in getattr(known, role)}
        self._taken.add(part_column or "")
        self._templates: dict[Names, Longs] = {}
        # Many readings share these.
        self._fit_of_time = cache(self._measure_fit_of_time)
        self._order = cache(self._order_within_cases)
        self._foresight = cache(self._measure_foresight)
        self._is_overlaid = cache(self._lays_recordings_over_each_other)
        self.times = {known.time: 0.0} if known.time or known.no_time else self._time_points()
        self.events = {known.event: 0.0} if known.event else self._event_points()
        self.cases = {known.case: 0.0} if known.case or known.no_case else self._case_points()

    def ranked(self) -> list[tuple[float, Reading]]:
        """The best first. No column is guessed for two roles."""
        readings = []
        for roles in product(self.times, self.events, self.cases):
            guessed = [name for names in roles for name in names if name not in self._taken]
            if len(set(guessed)) == len(guessed):
                readings.append(Reading(*roles))
        if len(readings) == 1:
            return [(0, readings[0])]
        points = {each: self.points(each) for each in readings}
        best = max(points, key=points.__getitem__)
        states = [event for event in self.events if self._is_state(replace(best, event=event))]
        scored = ((own - 7 * (each.event in states), each) for each, own in points.items())
        return sorted(scored, key=lambda each: -each[0])

    def is_templated(self, event: Names) -> bool:
        return event in self._templates

    def labels(self, event: Names) -> Longs:
        return self._templates[event] if event in self._templates else self.sample.codes(event)

    def _time_points(self) -> dict[Names, float]:
        candidates = time_candidates(
            self.sample.columns(without=self._taken), len(self.sample.names)
        )
        # A column of dates gets about 4 points, a number with a vague name 1, and row order 0.
        return {names: points / 3 for names, points in candidates.items()} | {(): 0}

    def _event_points(self) -> dict[Names, float]:
        points = event_points(self.sample.columns(without=self._taken))
        events: dict[Names, float] = {}
        for column in sorted(points, key=points.__getitem__, reverse=True)[:_MOST_EVENTS]:
            events[(column.name,)] = points[column]
            if column is not self.sample[column.name] and not self.known.no_templates:
                self._templates[(column.name,)] = column.codes
        return events | {(): _NO_EVENT}

    def _case_points(self) -> dict[Names, float]:
        points = case_points(self.sample.columns(without=self._taken), self.sample)
        leading = sorted(points, key=points.__getitem__, reverse=True)[:_MOST_CASES]
        cases: dict[Names, float] = {(): 0}
        cases.update({(column.name,): points[column] for column in leading})
        # Within one match, say, the clock may start again in each period.
        parts = [column for column in leading[1:] if 1 < column.kinds <= 20]
        if parts and points[whole := leading[0]] >= LIKELY_CASE:
            time, event = (max(each, key=each.__getitem__) for each in (self.times, self.events))
            if self._is_overlaid(Reading(time, event, (whole.name,))):
                for part in parts:
                    cases[whole.name, part.name] = points[whole] + min(points[part], 0) - 1
        return cases

    def points(self, reading: Reading) -> float:
        points = self.events[reading.event] + self.cases.get(reading.case, 0)
        if reading.event and reading.case:
            points += self._fit_of_case(reading)
        return points + (self._fit_of_time(reading.time, reading.case) if reading.time else 0)

    @cached_property
    def _unnamed_ends(self) -> list[Names]:
        return [unnamed_end(self.sample, time) for time in self.times if time]

    def _is_state(self, reading: Reading) -> bool:
        """Whether the event only goes round, as on and off do, for each name in another column."""
        if self.known.event or self.known.no_state or not reading.event:
            return False
        sample, column = self.sample, self.sample[reading.event[0]]
        if column.kinds > 4 or is_plainly_event(column):
            return False
        cases = sample.codes(reading.case)
        for other in self.events.keys() - {reading.event, ()}:
            names = sample[other[0]]
            # The steps of a process, too, go round for whatever is fixed in each case.
            may_be_steps = other != reading.case and follows_from(names.codes, cases) >= ALWAYS
            if names.is_wording and names.kinds > 2 and names.variety < 0.1 and not may_be_steps:
                options = ReadOptions(reading.time, other, reading.case)
                if pairs_rows(sample, column, options) is not None:
                    return True
        return False

    def _measure_fit_of_time(self, time: Names, case: Names) -> float:
        points, sample = self.times[time], self.sample
        cases, is_only_one = sample.codes(case), len(self.times) <= 2
        if case and follows_from(sample.codes(time), cases) >= ALWAYS:
            # Such a time orders nothing. Row order is no sure thing either, so it stays close.
            is_plain = sample[time[0]].words <= {"time", "timestamp", "t"}
            return min(points, 1) if is_plain and is_only_one else -CLOSE / 2
        is_clock = len(time) == 1 and sample[time[0]].mostly(r"^[0-9]{1,2}:[0-9]{2}(\.[0-9])?$")
        if is_only_one and not is_clock:
            return points
        times = sample.times(time)
        if times is None or times.readable.mean() < 0.5:
            return points if is_only_one else min(points, 0.1)
        by_case = np.argsort(cases, kind="stable")
        steps = np.sign(np.diff(times.ticks[by_case]))[np.diff(cases[by_case]) == 0]
        # Rows are mostly written in the order of their time, or in the reverse.
        in_order = abs(steps.sum()) / max(np.count_nonzero(steps), 1)
        if is_clock and steps.sum() < -20 and in_order > 0.6:
            return CLOSE / 2  # the newest may come first, or a game's clock may count down
        if is_only_one:
            return points
        is_end = any(sample[name].words & clues.END_WORDS for name in time)
        is_length = time in self._unnamed_ends or is_stopwatch(sample[time[0]])
        return float(points + in_order - 1.5 * is_end - 2 * is_length)

    def _fit_of_case(self, reading: Reading) -> float:
        column = self.sample[reading.case[0]]
        if column.kinds == 1 and len(reading.case) == 1:
            return 0
        labels, cases = self.labels(reading.event), self.sample.codes(reading.case)
        has_one_label = follows_from(labels, cases) >= ALWAYS
        if self.known.case or is_plainly_case(column):  # this can then only tell against the event
            return -6 * has_one_label
        tied_to_label = follows_from(cases, labels)
        if has_one_label or tied_to_label >= ALWAYS:
            return -20
        # True cases make each event easier to foresee from the one before it. So may a few states,
        # which is why a column of few values gains little.
        one_stream = replace(reading, case=())
        gain = self._foresight(reading) - self._foresight(one_stream)
        points = float(np.clip(6 * gain, -0.5, min(column.kinds / 3, 3)))
        points -= 5 * max(tied_to_label, 0)
        points += 1.5 * self._is_sorted_by_case(reading)
        # The column may also be only a class of another that could as well be the event.
        rivals = (e for e, own in self.events.items() if own > self.events[reading.event] - CLOSE)
        points -= 3 * any(
            follows_from(cases, self.labels(each)) >= ALWAYS
            for each in rivals
            if each not in (reading.event, reading.case)
        )
        is_kept_apart = self.known.case_per_file or self.known.case_per_restart
        if not is_kept_apart and self._is_overlaid(one_stream) and not self._is_overlaid(reading):
            points += 4
        return points

    def _is_sorted_by_case(self, reading: Reading) -> bool:
        """Whether the time goes back only where the case changes."""
        if (times := self.sample.times(reading.time)) is None:
            return False
        changes = np.diff(joined(self.sample.runs, self.sample.codes(reading.case))) != 0
        falls = (np.diff(times.ticks) < 0) & (np.diff(self.sample.runs) == 0)
        return bool(falls.sum() >= 3 and changes[falls].mean() >= ALWAYS and changes.mean() < 0.7)

    def _measure_foresight(self, reading: Reading) -> float:
        order, is_first = self._order(reading.time, reading.case)
        labels = self.labels(reading.event)[order]
        return follows_from(labels, np.where(is_first, 0, np.roll(labels, 1) + 1))

    def _order_within_cases(self, time: Names, case: Names) -> tuple[Longs, Bools]:
        cases = joined(self.sample.runs, self.sample.codes(case))
        order = self.sample.order(time, cases)
        return order, np.diff(cases[order], prepend=-1) != 0

    def _lays_recordings_over_each_other(self, reading: Reading) -> bool:
        times = self.sample.times(reading.time)
        if times is None or not reading.event or (parts := recordings(times)) is None:
            return False
        return are_overlaid(parts, self.sample.codes(reading.case), self.labels(reading.event))
