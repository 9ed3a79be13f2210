"""Counts a pattern on both sides, unit by unit, and weighs the evidence that it differs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from episode_studio.analyses.base import Steps
from episode_studio.analyses.comparison.joining import joined
from episode_studio.analyses.comparison.sides import Sides
from episode_studio.analyses.comparison.units import Units
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.chance.rhythms import Rhythms
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.resolved_search import resolve_search
from episode_studio.mining.search.serial import picked_occurrences
from episode_studio.model.settings import Search

_GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples fall evenly between 0 and 1


@dataclass(frozen=True, eq=False)
class Tally:
    steps: Steps
    gap: int | None  # the largest from step to step; None: any within a case
    events: Ints  # [occurrence, label of the steps], in the pooled log
    counts: Floats  # by side
    rates: Floats
    unhurried: "Tally | None" = None  # if this holds only the quicker occurrences of that

    @property
    def labels(self) -> tuple[int, ...]:
        return tuple(label for step in self.steps for label in step)

    @cached_property
    def lasts(self) -> Ints:
        return np.ascontiguousarray(self.events[:, -1])

    @property
    def side(self) -> int:
        """The one with the higher rate, or the quicker one."""
        rates = self.rates if self.unhurried is None else self.counts / self.unhurried.counts
        return int(rates[1] > rates[0])

    @property
    def surplus(self) -> float:
        """Of that side's rate over the other's."""
        return float(abs(self.rates[0] - self.rates[1]))


class Pool:
    """Both sides as one log, the first side first, in which no case lies on both."""

    def __init__(self, sides: Sides, job: Job) -> None:
        self.sides, self._job = sides, job
        self.logs = [sides.log.subset(events) for events in sides.events]
        self.log: EventLog = joined(*self.logs)
        self.first_count = len(self.logs[0])
        self.units = Units.of(sides)
        self.sizes = self.units.totals(self.units.sizes)
        # A difference must hold in each of these ways of counting.
        self._views = [self.units]
        self.cut_second: EventLog | None = None
        if sides.is_first_cut_short:
            self._cut_alike()
        self._by_label = Rhythms(self.log).by_label
        self._label_starts = np.append(0, np.cumsum(self.log.label_counts))
        self._indexed: dict[int | None, IndexedLog] = {}
        self._tallies: dict[tuple[Steps, int | None], Tally] = {}

    def _cut_alike(self) -> None:
        """Also count with each case of the second side cut to a length that it has reached,
        drawn from those of the first side.

        Cut cases lack their endings. If the label that cut them comes at the end they lack
        nothing, and then the whole cases are the fair match; so both are asked.
        """
        first, second = self.logs
        lengths = np.sort(np.diff(first.case_starts))
        own = np.diff(second.case_starts)
        reached = np.cumsum(np.bincount(lengths, minlength=own.max() + 1))[own]
        picks = (np.arange(second.case_count) * _GOLDEN_RATIO % 1 * reached).astype(np.int64)
        is_cut = np.arange(len(second)) >= np.repeat(second.case_starts[:-1] + lengths[picks], own)
        cut, sizes = np.flatnonzero(is_cut).astype(np.int32) + self.first_count, self.units.sizes
        if self.sides.size == "time":
            sizes = sizes * (1 - self.units.counts(cut) / np.maximum(self.units.event_counts, 1))
        of_events = self.units.of_events.copy()
        of_events[cut] = len(sizes)  # which no count includes
        self._views.insert(0, replace(self.units, of_events=of_events, sizes=sizes))
        self.cut_second = second.subset(~is_cut)

    @cached_property
    def _cases(self) -> Ints:
        return self.log.event_cases()

    @cached_property
    def places(self) -> Longs:
        """By event, its position in the log that the sides were taken from."""
        return np.concatenate([np.flatnonzero(events) for events in self.sides.events])

    @cached_property
    def label_counts(self) -> Longs:
        """[side, label]"""
        return np.array([log.label_counts for log in self.logs])

    def indexed(self, gap: int | None) -> IndexedLog:
        if gap not in self._indexed:
            self._indexed[gap] = indexed_for(self.log, gap)
        return self._indexed[gap]

    def events_of(self, label: int) -> Ints:
        return self._by_label[self._label_starts[label] : self._label_starts[label + 1]]

    def tally(self, steps: Steps, gap: int | None, job: Job | None = None) -> Tally:
        """Under the job that made the pool, unless that is over and another is given."""
        job = job or self._job
        items = [2 * label + (place > 0) for step in steps for place, label in enumerate(step)]
        gap = gap if len(steps) > 1 else 0
        if (steps, gap) not in self._tallies:
            job.check()
            if len(items) == 1:
                events = self.events_of(steps[0][0])[:, None]
            else:
                events = picked_occurrences(self.indexed(gap), np.array(items, np.int32), job)
            self._tallies[steps, gap] = self._tally_of(steps, gap, events)
        return self._tallies[steps, gap]

    def slower(self, quicker: Tally) -> Tally:
        """The other occurrences of its pair."""
        assert quicker.unhurried is not None and quicker.gap is not None
        pair = quicker.unhurried
        events = pair.events[self.delays(pair.events)[:, 0] > quicker.gap]
        return self._tally_of(pair.steps, pair.gap, events)

    def quicker(self, pair: Tally, gap: int) -> Tally:
        """Those occurrences of a pair whose delay is at most the gap."""
        events = pair.events[self.delays(pair.events)[:, 0] <= gap]
        return replace(self._tally_of(pair.steps, gap, events), unhurried=pair)

    def delays(self, events: Ints) -> Longs:
        return np.diff(self.log.times[events], axis=1)

    def offsets(self, events: Ints, others: Ints) -> Floats:
        """The ticks from each event to the nearest of the sorted others in its case, or inf."""
        places = others.searchsorted(events)
        nearest = np.full(len(events), np.inf)
        for neighbours in (
            others[np.maximum(places - 1, 0)],
            others[np.minimum(places, len(others) - 1)],
        ):
            ticks = self.log.times[neighbours] - self.log.times[events]
            is_nearer = (self._cases[neighbours] == self._cases[events]) & (
                abs(ticks) < abs(nearest)
            )
            nearest[is_nearer] = ticks[is_nearer]
        return nearest

    def side_counts(self, events: Ints | Longs) -> Floats:
        second = np.count_nonzero(events >= self.first_count)
        return np.array([len(events) - second, second], np.float64)

    def _tally_of(self, steps: Steps, gap: int | None, events: Ints) -> Tally:
        counts = self.side_counts(events[:, -1])
        return Tally(steps, gap, events, counts, counts / self.sizes)

    def evidence(self, tally: Tally, needed: float, *, of_rate_alone: bool = False) -> float:
        """That its rate differs, and by more than the general activity or its parts explain."""
        least = math.inf
        for units in self._views:
            counts = units.counts(tally.lasts)
            references = self._references(tally, units, counts)
            for reference in islice(references, 1 if of_rate_alone else None):
                least = min(least, units.evidence(counts, reference, tally.side, needed))
                if least < needed:
                    return least
        return least

    def _references(self, tally: Tally, units: Units, counts: Floats) -> Iterator[Floats]:
        steps = tally.steps
        if tally.unhurried is not None:
            yield units.counts(tally.unhurried.lasts)
            return
        yield units.sizes
        if len(steps) == 1:
            others = units.event_counts - counts
            yield from [others] if units.totals(others).all() else []
            return
        prefix, suffix, middle = (
            units.counts(self.tally(part, tally.gap).lasts) if part else units.sizes
            for part in (steps[:-1], steps[1:], steps[1:-1])
        )
        # If both parts are twice as common, chance alone makes the whole four times as common.
        follows = (units.totals(suffix) + 0.5) / np.maximum(units.totals(middle), 0.5)
        on_side = slice(units.first_count, None) if tally.side else slice(units.first_count)
        prefix[on_side] *= max(follows[tally.side] / follows[1 - tally.side], 1)
        yield from (prefix, suffix)


def indexed_for(log: EventLog, gap: int | None) -> IndexedLog:
    resolved = resolve_search(log, Search(no_repeats=True))
    return IndexedLog(log, replace(resolved, k=gap))
