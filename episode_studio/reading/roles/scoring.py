"""Scores whole readings: the clues of each role, and those of how the roles fit each other."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import permutations, product

import numpy as np

from episode_studio.events.arrays import Longs
from episode_studio.reading.formats.table import Table
from episode_studio.reading.options import LENGTH_ROLES, ROLES, ReadOptions
from episode_studio.reading.restarts import are_overlaid, recordings
from episode_studio.reading.roles.clues import END_WORDS, ID_WORDS, START_WORDS
from episode_studio.reading.roles.evidence import (
    ALWAYS,
    Names,
    Profile,
    Sample,
    follows_from,
    group_alike,
)
from episode_studio.reading.roles.length_roles import is_stopwatch, lengths_between, pairs_rows
from episode_studio.reading.roles.points import (
    best_of,
    case_columns,
    event_columns,
    message_of,
    points_of,
)
from episode_studio.reading.roles.time_role import time_candidates
from episode_studio.reading.roles.traits import Clues

Candidates = dict[Names, Clues]

_MOST_EVENTS, _MOST_CASES = 4, 5


@dataclass(frozen=True)
class Reading:
    time: Names
    event: Names
    case: Names


class Scoring:
    """`times`, `events` and `cases` hold each role's candidates, of which () is to have none."""

    def __init__(self, sample: Sample, known: ReadOptions, table: Table) -> None:
        self.sample, self.known = sample, known
        self._taken = {name for role in ROLES + LENGTH_ROLES for name in getattr(known, role)}
        is_raw = table.found.layout == "log"
        self._free = sample.columns({*self._taken, table.part_column or "", "text" * is_raw})
        self._message = message_of(self._free) if table.format_name.startswith("JSON") else None
        self.templates: dict[Names, Longs] = {}
        # Many readings share these.
        self._fit_of_time, self._fit_of_event = cache(self._time_in), cache(self._event_in)
        self._foresight = cache(self._measure_foresight)
        self._is_overlaid = cache(self._lays_recordings_over_each_other)
        self._states: set[Names] = set()

        self.times: Candidates = {known.time: {}}
        if not (known.time or known.no_time):
            self.times |= time_candidates(self._free, sample.width)
            self._note_later_times()
        (self._likeliest_time,) = best_of("time", self.times, 1)
        if len(self._likeliest_time) > 2:  # the parts of a date are neither events nor cases
            self._free = [each for each in self._free if each.name not in self._likeliest_time]
        self.events = {known.event: {}} if known.event else self._event_candidates()
        self.cases: Candidates = {known.case: {}}
        if not (known.case or known.no_case):
            self.cases |= self._case_candidates(is_raw or self._message is not None)
        self._note_calendar()
        self._note_details()

    def ranked(self) -> dict[Reading, float]:
        """The points of each reading, the best first. No column is guessed for two roles."""
        readings = []
        for roles in product(self.times, self.events, self.cases):
            guessed = [name for names in roles for name in names if name not in self._taken]
            if len(set(guessed)) == len(guessed):
                readings.append(Reading(*roles))
        if len(readings) == 1:
            return {readings[0]: 0}
        best = max(readings, key=self._points)
        self._states = {each for each in {*self.events, *self.cases} if self._is_state(each, best)}
        points = {each: self._points(each) for each in readings}
        return dict(sorted(points.items(), key=lambda each: -each[1]))

    def clues_for(self, reading: Reading) -> list[tuple[str, Clues]]:
        """Each group of clues, with the name of its weights."""
        time, event, case = reading.time, reading.event, reading.case
        own = [("time", self.times[time]), ("event", self.events[event])]
        own.append(("case", self.cases[case]))
        case = () if len(case) == 1 and self.sample[case[0]].kinds == 1 else case
        is_kept_apart = self.known.case_per_file or self.known.case_per_restart
        needs_case = case and not is_kept_apart and self._is_overlaid(time, event, ())
        whole: Clues = {
            "the case parts recordings": bool(
                needs_case and not self._is_overlaid(time, event, case)
            ),
            "the event only goes round": event in self._states and not self.known.no_state,
            "the case only goes round": case in self._states,
        }
        fits = self._fit_of_time(time, case), self._fit_of_event(event, case), whole
        return own + [("together", each) for each in fits]

    def labels(self, event: Names) -> Longs:
        return self.templates[event] if event in self.templates else self.sample.codes(event)

    def _points(self, reading: Reading) -> float:
        return sum(points_of(*each) for each in self.clues_for(reading))

    def _note_later_times(self) -> None:
        """An event happens before it ends or is stored. Far fewer starts are those of the cases."""
        read = ((names, self.sample.times(names)) for names in self.times)
        dated = {names: times for names, times in read if times and times.clock.is_date}
        dates = {names: times.ticks[times.readable] for names, times in dated.items()}
        for start, later in permutations(dates, 2):
            lags = lengths_between(self.sample, start, later)
            is_later = len(lags) > 0.9 * len(dates[later]) and np.ptp(lags) > 0
            is_start = [bool(self.sample[each[0]].words & START_WORDS) for each in (start, later)]
            is_own = len(np.unique(dates[start])) > 0.7 * len(np.unique(dates[later]))
            if is_later and is_start == [True, False] and self.sample[later[0]].words & END_WORDS:
                self.times[later]["the end of a named start"] = 1
            if is_later and is_own and is_start != [False, True]:
                # Ages before, it is a duration or a stand-in for "never", such as 1899-12-30.
                lag = np.quantile(lags, 0.9) * float(dated[start].clock.tick_seconds)
                if lag < 10 * (np.ptp(dates[later]) * float(dated[later].clock.tick_seconds)):
                    self.times[later]["after another time"] = 1

    def _event_candidates(self) -> Candidates:
        if self._message:
            columns: dict[Profile, Clues] = {self._message: {"a program's message": 1}}
        else:
            columns = best_of("event", event_columns(self._free, self.sample), _MOST_EVENTS)
        for column in columns:
            if column is not self.sample[column.name] and not self.known.no_templates:
                self.templates[(column.name,)] = column.codes
        events: Candidates = {(column.name,): own for column, own in columns.items()}
        return events if any(column.event_hint > 3 for column in columns) else events | {(): {}}

    def _case_candidates(self, is_program: bool) -> Candidates:
        # Most fields of a program's log, such as `caller`, only tell where in its code it was.
        named = [c for c in self._free if c.case_hint or c.words & ID_WORDS or not is_program]
        columns = case_columns([c for c in named if not self._numbers_the_event(c)], self.sample)
        leading = list(best_of("case", columns, _MOST_CASES))
        cases: Candidates = {(column.name,): columns[column] for column in leading}
        # Within one match, say, the clock may start again in each period.
        time, event = self._likeliest_time, next(iter(self.events))
        for whole, part in product(leading[:2], (each for each in columns if each.kinds <= 20)):
            both = whole.name, part.name
            is_needed = all(self._is_overlaid(time, event, one) for one in ((), both[:1], both[1:]))
            if is_needed and both[::-1] not in cases and not self._is_overlaid(time, event, both):
                cases[both] = columns[whole]
        return cases

    def _numbers_the_event(self, column: Profile) -> bool:
        """As `ID` does beside `MessageText`, if each has one of the other."""
        texts = [self.sample[name] for name in next(iter(self.events))]
        named = (each for each in texts if each.event_hint > 2 and each.is_wording)
        return not column.case_hint and any(
            each is not column and group_alike(each.codes, column.codes) for each in named
        )

    def _note_calendar(self) -> None:
        """In whatever language, a column may only repeat the weekday, the day or the month."""
        unnamed = [  # users on a rota are still users
            (names, own)
            for role, candidates in (("event", self.events), ("case", self.cases))
            for names, own in candidates.items()
            if own and own.get(f"heading: {role}", 0) < 0.5
        ]
        times = self.sample.times(self._likeliest_time) if unnamed else None
        if times is None or not times.clock.is_date or times.readable.mean() < ALWAYS:
            return
        seconds = (times.ticks + float(times.clock.origin)) * float(times.clock.tick_seconds)
        days = (seconds // 86400).astype("M8[D]")
        months = days.astype("M8[M]")
        day_count, month_count = len(np.unique(days)), len(np.unique(months))
        cycles = (days, 7, day_count), (days - months, 31, day_count), (months, 12, month_count)
        parts = [
            whole.astype(np.int64) % period for whole, period, seen in cycles if seen > 1.5 * period
        ]
        for names, own in unnamed if parts else ():
            codes = self.sample.codes(names)
            if any(follows_from(codes, part) >= ALWAYS for part in parts):
                own["days or months"] = 1

    def _note_details(self) -> None:
        """A table may repeat each subject's details, which are neither the time nor the event."""
        ((case, own),) = best_of("case", self.cases, 1).items()
        chance = 1 / (1 + math.exp(-points_of("case", own)))
        cases = self.sample.codes(case)
        for role, candidates in (("time", self.times), ("event", self.events)):
            others = [n for n, own in candidates.items() if points_of(role, own) > 0 and n != case]
            fixed = [n for n in others if follows_from(self.sample.codes(n), cases) >= ALWAYS]
            for names in fixed if case and len(fixed) < len(others) else ():
                candidates[names]["a detail of the likeliest case"] = chance

    def _time_in(self, time: Names, case: Names) -> Clues:
        if not time:
            return {}
        sample, column, times = self.sample, self.sample[time[0]], self.sample.times(time)
        if times is None or times.readable.mean() < 0.5:
            return {"unreadable times": 1, "unreadable, but called time": column.is_called_time}
        cases, is_date = sample.codes(case), times.clock.is_date
        order = sample.order((), cases)
        steps = np.sign(np.diff(times.ticks))
        within = np.sign(np.diff(times.ticks[order]))[np.diff(cases[order]) == 0]
        # Rows are mostly written in the order of their time, or in the reverse.
        in_order = max((s.sum() / (np.count_nonzero(s) + 3) for s in (within, steps)), key=abs)
        is_fixed = bool(case) and len(within) >= 5 and (within == 0).mean() >= ALWAYS
        is_fixed = is_fixed and 2 * np.count_nonzero(within) < len(np.unique(cases))
        is_clock = sample[time[-1]].mostly(r"^[0-9]{1,2}:[0-9]{2}(\.[0-9])?$")
        is_clock &= len(time) == 1 or column.variety < 0.02  # a game has one date
        falls, changes = (steps < 0) & (np.diff(sample.runs) == 0), np.diff(cases) != 0
        starts_again = falls.sum() >= 3 and changes[falls].mean() >= ALWAYS
        is_other = bool(column.heading) and not (is_date or column.time_hint)
        return {
            "dates in order": abs(in_order) * is_date,
            "numbers in order": max(in_order, 0) * (not is_date and not column.counts_rows),
            "numbers in no order, and not called time": is_other * (1 - max(in_order, 0)),
            "the time is fixed in each case": is_fixed,
            "a clock that counts down": column.is_countdown
            or (is_clock and in_order < -0.6 and len(within) > 20),
            "the time goes back only between cases": starts_again and changes.mean() < 0.7,
            "the time is a stopwatch's": is_stopwatch(column),
        }

    def _event_in(self, event: Names, case: Names) -> Clues:
        if not (event and case):
            return {}
        labels, cases = self.labels(event), self.sample.codes(case)
        one_label, tied_to_label = follows_from(labels, cases), follows_from(cases, labels)
        # True cases make each event easier to foresee from the one before it.
        gain = self._foresight(event, case) - self._foresight(event, ())
        surely = gain * math.sqrt(len(labels)) / 2  # about 1 where chance cannot explain it
        return {
            "one label in each case": one_label >= ALWAYS,
            "the case goes with the label": max(tied_to_label, 0),
            "events are easier to foresee": min(max(surely, 0), 1),
        }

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
            may_be_steps = follows_from(other.codes, sample.codes(case)) >= ALWAYS
            if not may_be_steps or (event == case and (other.is_wording or column.says_little)):
                options = ReadOptions(best.time, event, case)
                if pairs_rows(sample, column, options) is not None:
                    return True
        return False

    def _lays_recordings_over_each_other(self, time: Names, event: Names, case: Names) -> bool:
        times = self.sample.times(time)
        if times is None or not event or (parts := recordings(times)) is None:
            return False
        return are_overlaid(parts, self.sample.codes(case), self.labels(event), times.ticks)
