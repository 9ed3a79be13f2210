"""Chooses the time, the event and the case together, and asks if two readings come close."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from episode_studio.events.arrays import Longs
from episode_studio.reading.formats.table import Table
from episode_studio.reading.options import ROLES, ReadOptions
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.restarts import are_overlaid, recordings
from episode_studio.reading.roles import clues
from episode_studio.reading.roles.evidence import Names, Sample, follows_from, joined
from episode_studio.reading.roles.length_roles import with_length_roles
from episode_studio.reading.roles.points import (
    ALWAYS,
    case_points,
    event_points,
    is_plainly_case,
)
from episode_studio.reading.roles.time_role import time_candidates
from episode_studio.wording import counted

_CLOSE = 0.75  # points within which another reading is as plausible as the best
_LIKELY_EVENT, _LIKELY_CASE = 1.0, 3.0
_MOST_CANDIDATES = 4


@dataclass(frozen=True)
class Choice:
    options: ReadOptions  # with every role filled in; the event is empty if no column will do
    question: AmbiguousReading | None = None  # the options are then only the first candidate


@dataclass(frozen=True)
class _Reading:
    time: Names
    event: Names
    case: Names


def choose_roles(tables: Sequence[Table], given: ReadOptions) -> Choice:
    """One choice for tables that have the same columns."""
    found = tables[0].found
    known = replace(
        given,
        time=() if given.no_time else given.time or found.time,
        event=given.event or found.event,
        case=() if given.no_case else given.case or found.case,
        no_time=given.no_time or (found.no_time and not given.time),
        no_case=given.no_case or (found.no_case and not given.case),
    )
    sample = Sample([table.frame for table in tables], tables[0].has_header, given)
    scoring = _Scoring(sample, known, tables[0].part_column)
    ranked = scoring.ranked()
    best = ranked[0][1]
    options = replace(known, **vars(best), no_time=not best.time, no_case=not best.case)
    options = replace(options, templates=given.templates or scoring.is_templated(best.event))
    if not best.event:
        return Choice(options)
    # Whoever names the time and the event is told of the case, but not stopped for it.
    question = None if given.event and (given.time or given.no_time) else scoring.question(ranked)
    options, about_pairing = with_length_roles(sample, options, found)
    return Choice(options, question or about_pairing)


class _Scoring:
    """A reading has the points of each of its roles, and more or fewer for how they fit."""

    def __init__(self, sample: Sample, known: ReadOptions, part_column: str | None) -> None:
        self._sample, self._known = sample, known
        self._times: dict[Names, float] = {known.time: 0}
        self._events: dict[Names, float] = {known.event: 0}
        self._cases: dict[Names, float] = {known.case: 0}
        self._is_kept_apart = known.case_per_file or known.case_per_restart
        self._labels: dict[Names, Longs] = {}
        self._templated: set[Names] = set()
        taken = (*known.time, *known.event, *known.case, *known.end_time, *known.duration)
        self._taken = (*taken, *known.state, part_column or "")
        self._order_within = cache(self._order_within_cases)
        if not (known.time or known.no_time):
            self._add_times()
        if not known.event:
            self._add_events()
        if not (known.case or known.no_case):
            self._add_cases()

    def is_templated(self, event: Names) -> bool:
        return event in self._templated

    def ranked(self) -> list[tuple[float, _Reading]]:
        readings = [
            _Reading(*roles)
            for roles in product(self._times, self._events, self._cases)
            if len({name for names in roles for name in names}) == sum(map(len, roles))
            or len(self._times) + len(self._events) + len(self._cases) == 3
            or set(roles[1]) & set(roles[2]) & set(self._known.event) & set(self._known.case)
        ]
        if len(readings) <= 1:
            return [(0, readings[0] if readings else _Reading((), (), ()))]
        scored = [(self._points(each), each) for each in readings]
        return sorted(scored, key=lambda each: -each[0])

    def question(self, ranked: Sequence[tuple[float, _Reading]]) -> AmbiguousReading | None:
        most, best = ranked[0]
        is_weak = self._is_weak(best)
        close = [best]
        for points, each in ranked[1:]:
            is_new = each.time == best.time and all(each.event != other.event for other in close)
            is_rival = points > most - _CLOSE or (is_weak and points > most - 4 and is_new)
            if is_rival and each.event and not any(self._are_alike(each, c) for c in close):
                close.append(each)
        if len(close) == 1 and not is_weak:
            return None
        close = close[:_MOST_CANDIDATES]
        open_roles = [role for role in ROLES if len({getattr(each, role) for each in close}) > 1]
        events = list(dict.fromkeys(name for each in close for name in each.event))
        if (
            len(events) == 2 and self._events[best.event] < 3
        ):  # neither stands out, so each may be half of the name
            both = tuple(sorted(events, key=self._sample.frames[0].columns.index))
            close.append(_Reading(best.time, both, () if {*best.case} & {*both} else best.case))
        text = f"The file does not tell which column is the {' and which the '.join(open_roles)}."
        return AmbiguousReading(
            "No column looks like the event." if is_weak else text,
            [self._candidate(each, names_time="time" in open_roles) for each in close],
        )

    def _add_times(self) -> None:
        candidates = time_candidates(self._sample.columns(without=self._taken))
        # A column of dates has 4 points or more, and a number with a vague name about 1.
        self._times = {names: points / 3 for names, points in candidates.items()} | {(): 0}

    def _add_events(self) -> None:
        columns = self._sample.columns(without=self._taken)
        self._events = {}
        for column, points in event_points(columns).items():
            names, own = (column.name,), self._sample[column.name]
            is_templated = column is not own and not self._known.no_templates
            self._events[names] = points
            self._labels[names] = (column if is_templated else own).codes
            if is_templated:
                self._templated.add(names)
        self._events = dict(sorted(self._events.items(), key=lambda each: -each[1])[:5])
        self._events[()] = -8

    def _add_cases(self) -> None:
        columns = self._sample.columns(without=self._taken)
        points: dict[Names, float] = {
            (c.name,): p for c, p in case_points(columns, self._sample).items()
        }
        self._cases |= points
        # Within one match, say, the clock may start again in each period.
        time, event = (max(each, key=each.__getitem__) for each in (self._times, self._events))
        best = max(self._cases, key=self._cases.__getitem__)
        if self._cases[best] >= _LIKELY_CASE and self._is_overlaid(_Reading(time, event, best)):
            parts = (each for each in points if self._sample[each[0]].kinds <= 20 and each != best)
            for part in parts:
                self._cases[(*best, *part)] = points[best] + min(points[part], 0) - 1

    def _points(self, reading: _Reading) -> float:
        points = self._events[reading.event] + self._cases[reading.case]
        if reading.event and reading.case and not self._known.case:
            points += self._fit_of_case(reading)
        elif reading.event and reading.case:
            points -= 6 * (self._labels_follow_cases(reading) >= ALWAYS)
        return points + (self._fit_of_time(reading) if reading.time else 0)

    def _fit_of_time(self, reading: _Reading) -> float:
        points, sample = self._times[reading.time], self._sample
        cases = sample.codes(reading.case)
        if reading.case and follows_from(sample.codes(reading.time), cases) >= ALWAYS:
            # Such a time orders nothing. Row order is no sure thing either, so it stays close.
            is_plain = sample[reading.time[0]].words <= {"time", "timestamp", "t"}
            is_only_one = len(self._times) <= 2
            return min(points, 1) if is_plain and is_only_one else -_CLOSE / 2
        if len(self._times) <= 2:
            return points
        times = sample.times(reading.time)
        if times is None or times.readable.mean() < 0.5:
            return min(points, 0.1)
        by_case = np.argsort(cases, kind="stable")
        steps = np.sign(np.diff(times.ticks[by_case]))[np.diff(cases[by_case]) == 0]
        # Rows are mostly written in the order of their time, or in the reverse.
        in_order = abs(steps.sum()) / max(np.count_nonzero(steps), 1)
        is_end = any(sample[name].words & clues.END_WORDS for name in reading.time)
        return float(points + in_order - 1.5 * is_end)

    def _fit_of_case(self, reading: _Reading) -> float:
        column = self._sample[reading.case[0]]
        if column.kinds == 1 and len(reading.case) == 1:
            return 0
        has_one_label = self._labels_follow_cases(reading) >= ALWAYS
        if is_plainly_case(column):
            return -6 * has_one_label
        tied = follows_from(self._sample.codes(reading.case), self._label_codes(reading.event))
        if has_one_label or tied >= ALWAYS:
            return -20
        # True cases make each event easier to foresee from the one before it.
        gain = self._foresight(reading) - self._foresight(replace(reading, case=()))
        points = float(np.clip(6 * gain, -0.5, 3)) - 5 * max(tied, 0)
        points += 1.5 * self._is_sorted_by_case(reading)
        if not self._is_kept_apart and self._is_overlaid(replace(reading, case=())):
            points += 4 * (not self._is_overlaid(reading))
        return points

    def _is_sorted_by_case(self, reading: _Reading) -> bool:
        """Whether the time goes back only where the case changes."""
        if (times := self._sample.times(reading.time)) is None:
            return False
        changes = np.diff(joined(self._sample.runs, self._sample.codes(reading.case))) != 0
        falls = (np.diff(times.ticks) < 0) & (np.diff(self._sample.runs) == 0)
        return bool(falls.sum() >= 3 and changes[falls].mean() >= ALWAYS and changes.mean() < 0.7)

    def _labels_follow_cases(self, reading: _Reading) -> float:
        return follows_from(self._label_codes(reading.event), self._sample.codes(reading.case))

    def _foresight(self, reading: _Reading) -> float:
        order, is_first = self._order_within(reading.time, reading.case)
        labels = self._label_codes(reading.event)[order]
        before = np.where(is_first, 0, np.roll(labels, 1) + 1)
        return follows_from(labels, before)

    def _order_within_cases(self, time: Names, case: Names) -> tuple[Longs, Any]:
        cases = joined(self._sample.runs, self._sample.codes(case))
        order = self._sample.order(time, cases)
        return order, np.diff(cases[order], prepend=-1) != 0

    def _label_codes(self, event: Names) -> Longs:
        if event not in self._labels:
            self._labels[event] = self._sample.codes(event)
        return self._labels[event]

    def _is_overlaid(self, reading: _Reading) -> bool:
        times = self._sample.times(reading.time)
        if times is None or not reading.event or (parts := recordings(times)) is None:
            return False
        cases = self._sample.codes(reading.case)
        return are_overlaid(parts, cases, self._label_codes(reading.event))

    def _is_weak(self, reading: _Reading) -> bool:
        """Whether so little speaks for the event column that the user has to confirm it."""
        if self._known.event or self._events[reading.event] >= _LIKELY_EVENT:
            return False
        column, used = self._sample[reading.event[0]], reading.time + reading.case
        others = self._sample.columns(without=used + reading.event)
        is_only_name = column.look == "text" and not any(each.look == "text" for each in others)
        is_named = bool(column.words & clues.EVENT_WORDS.keys()) and len(self._events) == 2
        return bool(others) and not (is_only_name or is_named)

    def _are_alike(self, one: _Reading, other: _Reading) -> bool:
        """Whether two readings would give much the same patterns."""
        pairs: Iterator[tuple[Longs, Longs]] = (
            (self._sample.codes(getattr(one, role)), self._sample.codes(getattr(other, role)))
            for role in ("event", "case")
        )
        if not all(_group_alike(*pair) for pair in pairs):
            return False
        if one.time == other.time or not (one.time and other.time):
            return bool(one.time) == bool(other.time) or self._times[one.time or other.time] < 2
        cases = self._sample.codes(one.case)
        places = [np.argsort(self._sample.order(each.time, cases)) for each in (one, other)]
        return bool(np.corrcoef(*places)[0, 1] > 0.9) if len(cases) > 2 else True

    def _candidate(self, reading: _Reading, *, names_time: bool) -> Candidate:
        options: dict[str, Any] = {}
        if names_time:
            options |= {"time": reading.time} if reading.time else {"no_time": True}
        if not self._known.event:
            options["event"] = reading.event
        if self.is_templated(reading.event):
            options["templates"] = True
        if not (self._known.case or self._known.no_case):
            options |= {"case": reading.case} if reading.case else {"no_case": True}
        title = f"{' + '.join(reading.event)} "
        title += f"for each {' + '.join(reading.case)}" if reading.case else "in one stream"
        if names_time:
            title += f", by {' + '.join(reading.time) or 'row order'}"
        return Candidate(title, self._gives(reading), options)

    def _gives(self, reading: _Reading) -> str:
        sample = self._sample
        cases = counted(sample.kinds_in_all_rows(reading.case) if reading.case else 1, "case")
        if self.is_templated(reading.event):
            return f"the messages' templates in {cases}"
        labels = self._label_codes(reading.event)
        _, firsts, counts = np.unique(labels, return_index=True, return_counts=True)
        rows = firsts[np.argsort(-counts, kind="stable")[:3]].tolist()
        usual = (" ".join(sample[name].cells[row] or "" for name in reading.event) for row in rows)
        types = counted(sample.kinds_in_all_rows(reading.event), "type")
        return f"{types} in {cases}, such as {', '.join(_quoted(label) for label in usual)}"


def _quoted(label: str) -> str:
    return repr(label if len(label) <= 28 else label[:27] + "…")


def _group_alike(one: Longs, other: Longs) -> bool:
    kinds = [len(np.unique(each)) for each in (one, other, joined(one, other))]
    return kinds[2] <= 1.1 * min(kinds)
