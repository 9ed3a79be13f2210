"""Scores whole readings: the points of each role, and more or fewer for how the roles fit."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np

from episode_studio.events.arrays import Longs
from episode_studio.reading.formats.table import Table
from episode_studio.reading.options import LENGTH_ROLES, ROLES, ReadOptions
from episode_studio.reading.restarts import are_overlaid, recordings
from episode_studio.reading.roles.clues import ID_WORDS, KNOWN_WORDS, PERSON_WORDS
from episode_studio.reading.roles.evidence import ALWAYS, Names, Profile, Sample, follows_from
from episode_studio.reading.roles.length_roles import end_of, is_stopwatch, pairs_rows
from episode_studio.reading.roles.points import (
    best_of,
    case_points,
    event_points,
    message_of,
    total,
)
from episode_studio.reading.roles.time_role import time_candidates

_MOST_EVENTS, _MOST_CASES = 4, 5
# Points.
_NO_EVENT, _LIKELY_EVENT, _CLEAR_EVENT, _LIKELY_CASE, _PLAIN_TIME = -30, 4, 6, 3, 3
_PARTS_RECORDINGS, _NO_ROLE_FOR_A_STATE = 4, 10


@dataclass(frozen=True)
class Reading:
    time: Names
    event: Names
    case: Names


class Scoring:
    """`times`, `events` and `cases` hold each role's candidates with their own points."""

    def __init__(self, sample: Sample, known: ReadOptions, table: Table) -> None:
        self.sample, self.known = sample, known
        self._taken = {name for role in ROLES + LENGTH_ROLES for name in getattr(known, role)}
        is_raw = table.found.layout == "log"
        self._free = sample.columns({*self._taken, table.part_column or "", "text" * is_raw})
        self._message = message_of(self._free) if table.format_name.startswith("JSON") else None
        is_program = is_raw or self._message is not None
        self.templates: dict[Names, Longs] = {}
        # Many readings share these.
        self._points_of_time = cache(self._measure_time)
        self._fit_of_case = cache(self._measure_fit_of_case)
        self._foresight = cache(self._measure_foresight)
        self._is_overlaid = cache(self._lays_recordings_over_each_other)
        self.times = {known.time: _PLAIN_TIME if known.time else 0.0}
        if not (known.time or known.no_time):
            self.times |= time_candidates(self._free, len(sample.names))
        # Most fields of a program's log, such as `caller`, only tell where in its code it was.
        named = [c for c in self._free if c.case_hint or c.words & ID_WORDS or not is_program]
        cases = {} if known.case or known.no_case else case_points(named, sample)
        if not known.event and max(cases.values(), default=0) >= _LIKELY_CASE:
            self._leave_out_what_describes((best_of(cases)[0].name,))
        self._likeliest_time = max(self.times, key=self.times.__getitem__)
        self.events = {known.event: 0.0} if known.event else self._event_points()
        self.cases = {known.case: 0.0} if known.case else self._with_joined_cases(cases)

    def ranked(self) -> dict[Reading, float]:
        """The points of each reading, the best first. No column is guessed for two roles."""
        readings = []
        for roles in product(self.times, self.events, self.cases):
            guessed = [name for names in roles for name in names if name not in self._taken]
            if len(set(guessed)) == len(guessed):
                readings.append(Reading(*roles))
        if len(readings) == 1:
            return {readings[0]: 0}
        points = {each: self._points(each) for each in readings}
        best = max(points, key=points.__getitem__)
        doubtful = {*self.events, *(case for case, own in self.cases.items() if own < _LIKELY_CASE)}
        states = {names for names in doubtful if self._is_state(names, best)}
        for each in points:
            if each.case in states or (each.event in states and not self.known.no_state):
                points[each] -= _NO_ROLE_FOR_A_STATE
        return dict(sorted(points.items(), key=lambda each: -each[1]))

    def is_weak(self, reading: Reading) -> bool:
        """Whether the event may be only the least unlikely of several columns."""
        if self.known.event or not reading.event:
            return False
        column = self.sample[reading.event[0]]
        fit = self._fit_of_case(reading.event, reading.case) if reading.case else 0
        is_unlikely = self.events[reading.event] + max(fit, 0) < _LIKELY_EVENT
        used = reading.time + reading.event + reading.case * (self.cases[reading.case] > 2)
        others = [(each.name,) for each in self._free if each.name not in used]
        has_rivals = any(each in self.events or column.look == "number" for each in others)
        return bool(self.ties(reading)) or (is_unlikely and has_rivals and column.event_hint < 3)

    def ties(self, reading: Reading) -> list[Names]:
        """Where no column is clearly the event: the others that look about as much like it."""
        own = self.events[reading.event]
        return [
            each
            for each, points in self.events.items()
            if reading.event and own < _CLEAR_EVENT and abs(points - own) < 2
            if each and each not in vars(reading).values() and self.sample[each[0]].kinds > 1
            if self.sample[each[0]].event_hint >= self.sample[reading.event[0]].event_hint - 1
            if not self._is_fixed(self.labels(each), reading.case)
        ]

    def labels(self, event: Names) -> Longs:
        return self.templates[event] if event in self.templates else self.sample.codes(event)

    def _event_points(self) -> dict[Names, float]:
        points = (
            {self._message: float(_LIKELY_EVENT)} if self._message else event_points(self._free)
        )
        events: dict[Names, float] = {}
        for column in best_of(points, _MOST_EVENTS):
            events[(column.name,)] = points[column]
            if column is not self.sample[column.name] and not self.known.no_templates:
                self.templates[(column.name,)] = column.codes
        return events | {(): _NO_EVENT}

    def _with_joined_cases(self, points: dict[Profile, float]) -> dict[Names, float]:
        leading = best_of(points, _MOST_CASES)
        cases: dict[Names, float] = {(): 0}
        cases.update({(column.name,): points[column] for column in leading})
        # Within one match, say, the clock may start again in each period.
        time, event = self._likeliest_time, max(self.events, key=self.events.__getitem__)
        for whole, part in product(leading[:2], (each for each in points if each.kinds <= 20)):
            both = whole.name, part.name
            is_needed = all(self._is_overlaid(time, event, one) for one in ((), both[:1], both[1:]))
            if is_needed and both[::-1] not in cases and not self._is_overlaid(time, event, both):
                cases[both] = points[whole]
        return cases

    def _points(self, reading: Reading) -> float:
        time, event, case = reading.time, reading.event, reading.case
        points = self.events[event] + self.cases[case]
        case = () if len(case) == 1 and self.sample[case[0]].kinds == 1 else case
        if time:
            points += self._points_of_time(time, case)
        if event and case:
            points += self._fit_of_case(event, case)
            is_kept_apart = self.known.case_per_file or self.known.case_per_restart
            if not is_kept_apart and self._is_overlaid(time, event, ()):
                points += _PARTS_RECORDINGS * (not self._is_overlaid(time, event, case))
        return points

    def _measure_time(self, time: Names, case: Names) -> float:
        """A plain time beats row order, unless it cannot order the events: then they tie."""
        sample, column, times = self.sample, self.sample[time[0]], self.sample.times(time)
        is_plain = column.is_date or column.is_called_time or len(time) > 1
        least = _PLAIN_TIME if is_plain else -math.inf
        if times is None or times.readable.mean() < 0.5:
            return max(self.times[time] - _PLAIN_TIME, least)
        cases = sample.codes(case)
        order = np.argsort(cases, kind="stable")
        steps = np.sign(np.diff(times.ticks))
        within = np.sign(np.diff(times.ticks[order]))[np.diff(cases[order]) == 0]
        # Rows are mostly written in the order of their time, or in the reverse.
        in_order = max((s.sum() / (np.count_nonzero(s) + 3) for s in (within, steps)), key=abs)
        is_fixed = case and len(within) >= 5 and (within == 0).mean() >= ALWAYS
        is_fixed = is_fixed and 2 * np.count_nonzero(within) < len(np.unique(cases))
        is_clock = len(time) == 1 and column.mostly(r"^[0-9]{1,2}:[0-9]{2}(\.[0-9])?$")
        if is_fixed or (is_clock and in_order < -0.6 and len(within) > 20):  # as in a game
            return 0 if is_plain else min(self.times[time], -_PLAIN_TIME)
        falls, changes = (steps < 0) & (np.diff(sample.runs) == 0), np.diff(cases) != 0
        is_sorted_by_case = falls.sum() >= 3 and changes[falls].mean() >= ALWAYS
        fit = total(
            (4.2, abs(in_order) * times.clock.is_date),
            (4.6, max(in_order, 0) * (not times.clock.is_date)),
            (1.5, is_sorted_by_case and changes.mean() < 0.7),
            (-7.0, time in self._ends or is_stopwatch(column)),
        )
        return max(self.times[time] + fit, least)

    def _leave_out_what_describes(self, case: Names) -> None:
        """A table may repeat each subject's details, which are neither the time nor the event.

        They show in an age, say, or in a date that stands still while another time runs on.
        """
        fits = {time: self._points_of_time(time, case) for time in self.times if time}
        dates = [time for time in fits if fits[time] == 0 and self.sample[time[0]].is_date]
        dates *= max(fits.values(), default=0) > _PLAIN_TIME
        traits = (each for each in self._free if each.words & PERSON_WORDS)
        if dates or any(self._is_fixed(each.codes, case) for each in traits):
            self.times = {time: own for time, own in self.times.items() if time not in dates}
            self._free = [
                c for c in self._free if c.event_hint or not self._is_fixed(c.codes, case)
            ]

    def _is_fixed(self, codes: Longs, case: Names) -> bool:
        return follows_from(codes, self.sample.codes(case)) >= ALWAYS

    @cached_property
    def _ends(self) -> list[Names]:
        """Those that no heading gives away."""
        unnamed = [each for each in self._free if not each.words & KNOWN_WORDS]
        return [end_of(self.sample, time, (), unnamed) for time in self.times if time]

    def _measure_fit_of_case(self, event: Names, case: Names) -> float:
        labels, cases = self.labels(event), self.sample.codes(case)
        one_label, tied_to_label = follows_from(labels, cases), follows_from(cases, labels)
        # True cases make each event easier to foresee from the one before it.
        gain = self._foresight(event, case) - self._foresight(event, ())
        gain *= math.sqrt(len(labels)) / 2  # about 1 where chance cannot explain it
        in_time = cases[self.sample.order(self._likeliest_time, self.sample.runs)]
        stays = (np.diff(in_time) == 0).sum() / len(in_time)
        return total(
            (-8.7, max(one_label, tied_to_label) >= ALWAYS),
            (-6.7, max(tied_to_label, 0)),
            (2.2, np.clip(-one_label * labels.max(), 0, 1)),  # each step about once
            (1.8, np.clip(gain, 0, 1)),
            (-1.6, stays > 0.85),  # a shift or a month only slices the time
        )

    def _measure_foresight(self, event: Names, case: Names) -> float:
        cases = self.sample.codes(case, within_runs=True)
        order = self.sample.order(self._likeliest_time, cases)
        labels = self.labels(event)[order]
        previous = np.where(np.diff(cases[order], prepend=-1) != 0, 0, np.roll(labels, 1) + 1)
        is_news = previous != labels + 1  # a batch of one label says nothing of cases
        return follows_from(labels[is_news], previous[is_news])

    def _is_state(self, names: Names, best: Reading) -> bool:
        """Whether the column only goes round, as on and off do, for each name in another."""
        if len(names) != 1 or names[0] in self._taken:
            return False
        sample, column = self.sample, self.sample[names[0]]
        if column.kinds > 4 or (column.is_plainly_event and not column.says_little):
            return False
        case = () if best.case == names else best.case
        for event in self.events.keys() - {names, ()}:
            other = sample[event[0]]
            has_names = other.look == "text" and other.kinds > 2 and other.variety < 0.1
            if not (has_names or (other.is_plainly_event and not other.says_little)):
                continue
            # The steps of a process, too, go round for each case, and whatever is fixed in it.
            may_be_steps = self._is_fixed(other.codes, case)
            if not may_be_steps or (event == case and (other.is_wording or column.says_little)):
                options = ReadOptions(best.time, event, case)
                if pairs_rows(sample, column, options) is not None:
                    return True
        return False

    def _lays_recordings_over_each_other(self, time: Names, event: Names, case: Names) -> bool:
        times = self.sample.times(time)
        if times is None or not event or (parts := recordings(times)) is None:
            return False
        return are_overlaid(parts, self.sample.codes(case), self.labels(event))
