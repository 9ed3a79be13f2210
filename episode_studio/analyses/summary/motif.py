"""A motif as it is shown: steps of labels with their delays, and its occurrences in a log."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np

from episode_studio.analyses.summary.template import ABSENT, thinned
from episode_studio.events.arrays import Bools, Floats, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.model.columns import percent_text
from episode_studio.model.pattern import Pattern

Value = TypeVar("Value")

_OPTIONAL_BELOW = 0.9
_REPEATING = 1.5  # events on average
_CLEAR_ORDER = 0.6  # by how much of the time one label must lead more often than it follows
_ORDERED_OCCURRENCES = 1000


@dataclass(frozen=True, eq=False)
class Motif:
    """Each label has a *slot*; slots are in the order of their steps."""

    log: EventLog
    labels: Ints  # by slot
    steps: Ints  # by slot
    firsts: Ints  # [occurrence, slot]: the label's first event, or ABSENT
    occurrences: Occurrences  # with the repeats
    scores: Floats  # by occurrence: how well it fits, as the nats that it saves
    saving: float
    period: tuple[int, int]  # the log's first and last tick, apart from strays far from the rest
    asked: Pattern | None = None  # what it was sought as, if its own steps may differ from that

    def __len__(self) -> int:
        return len(self.firsts)

    @property
    def is_burst(self) -> bool:
        return len(self.labels) == 1

    @cached_property
    def names(self) -> list[str]:
        return [self.log.label_names[label] for label in self.labels]

    @cached_property
    def pattern(self) -> Pattern:
        steps = self.by_step(self.names)
        return self.asked or Pattern("motif", tuple(tuple(sorted(step)) for step in steps))

    def by_step(self, by_slot: Sequence[Value]) -> list[list[Value]]:
        starts = np.searchsorted(self.steps, np.arange(self.steps[-1] + 2)).tolist()
        return [list(by_slot[start:end]) for start, end in pairwise(starts)]

    def slots_of(self, events: Ints) -> Longs:
        by_label = np.argsort(self.labels)
        return by_label[np.searchsorted(self.labels[by_label], self.log.labels[events])]

    @cached_property
    def shares(self) -> Floats:
        """By slot, the share of the occurrences that have it."""
        return np.asarray((self.firsts != ABSENT).mean(axis=0))

    @property
    def is_optional(self) -> Bools:
        return self.shares < _OPTIONAL_BELOW

    @cached_property
    def first_shares(self) -> Floats:
        """By slot, the share of the occurrences in which no other label comes before it."""
        begins = _moments(self.log, self.occurrences.firsts)[:, None]
        return np.asarray(
            ((_moments(self.log, self.firsts) == begins) & (self.firsts != ABSENT)).mean(axis=0)
        )

    @cached_property
    def event_counts(self) -> Longs:
        """By slot, with the repeats."""
        return np.bincount(self.slots_of(self.occurrences.events), minlength=len(self.labels))

    @property
    def taken(self) -> Floats:
        """By slot, the share of its label's events that the motif holds."""
        return np.asarray(self.event_counts / self.log.label_counts[self.labels])

    @cached_property
    def repeats(self) -> Floats:
        """By slot, the mean number of its events in an occurrence that has it."""
        return np.asarray(self.event_counts / np.maximum((self.firsts != ABSENT).sum(axis=0), 1))

    @property
    def is_repeating(self) -> Bools:
        return self.repeats >= _REPEATING

    @cached_property
    def delays(self) -> Floats:
        """For each step but the first, the median ticks since the step before, or NaN."""
        return _step_delays(self.log, self.firsts, self.steps)

    @cached_property
    def typical_span(self) -> float:
        """The median ticks from an occurrence's first event to its last."""
        times = self.log.times
        return float(np.median(times[self.occurrences.lasts] - times[self.occurrences.firsts]))

    @cached_property
    def begins(self) -> Floats:
        """By occurrence, how far into the period it begins; a stray lies outside 0 to 1."""
        first, last = self.period
        return np.asarray((self.log.times[self.occurrences.firsts] - first) / (last - first + 1))

    def over_time(self, bins: int) -> Longs:
        """How many occurrences begin in each equal part of the period."""
        return np.histogram(self.begins, bins, (0, 1))[0]

    def variants(self, most: int) -> list[Longs]:
        """Groups of occurrences that have the same labels, the largest first."""
        marks = np.ascontiguousarray(np.packbits(self.firsts != ABSENT, axis=1))
        keys = marks.view(f"V{marks.shape[1]}").ravel()
        _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return [np.flatnonzero(groups == n) for n in np.argsort(-counts, kind="stable")[:most]]

    @cached_property
    def remarks(self) -> list[str]:
        """By slot, such as `60%, ×4`: its share if it is optional, and its events if it repeats."""
        shares = np.where(self.is_optional, [percent_text(each) for each in self.shares], "")
        repeats = np.where(self.is_repeating, [f"×{each:,.0f}" for each in self.repeats], "")
        return [", ".join(filter(None, each)) for each in zip(shares, repeats, strict=True)]

    @cached_property
    def delay_texts(self) -> list[str]:
        """`delays` for reading; empty where the log has no times, or the delay is unknown."""
        clock = self.log.clock
        return [
            "" if clock.is_order or np.isnan(d) else clock.duration_text(d) for d in self.delays
        ]


def in_steps(log: EventLog, firsts: Ints) -> tuple[Longs, Ints]:
    """The columns of `firsts` in their usual order, and the step of each in that order."""
    sample = thinned(firsts, _ORDERED_OCCURRENCES)
    moments = _moments(log, sample)
    both = (sample != ABSENT)[:, :, None] & (sample != ABSENT)[:, None, :]
    leads = (np.sign(moments[:, None, :] - moments[:, :, None]) * both).sum(axis=0)
    lean = leads / np.maximum(both.sum(axis=0), 1)
    order = np.lexsort((log.labels[firsts.max(axis=0)], -lean.sum(axis=1)))
    steps, start = np.zeros(len(order), np.int32), 0
    for place in range(1, len(order)):
        if lean[order[start:place], order[place]].mean() >= _CLEAR_ORDER:
            start = place
        steps[place] = steps[place - 1] + (start == place)
    # Where labels are often absent, a step may still not come after the one before it.
    least = 0 if log.ties == "row-order" else 0.5
    while (backward := np.flatnonzero(_step_delays(log, sample[:, order], steps) < least)).size:
        steps[steps > backward[0]] -= 1
    return order, steps


def _moments(log: EventLog, events: Ints) -> Ints | Longs:
    """Numbers that are equal for events that count as simultaneous, and otherwise in order."""
    return events if log.ties == "row-order" else log.times[events]


def _step_delays(log: EventLog, firsts: Ints, steps: Ints) -> Floats:
    """A step begins with its earliest label."""
    origins = log.times[firsts.max(axis=1)]  # so that floats keep every tick
    times = np.where(firsts == ABSENT, np.nan, log.times[firsts] - origins[:, None])
    begins = np.fmin.reduceat(times, np.flatnonzero(np.diff(steps, prepend=-1)), axis=1)
    groups = [each[~np.isnan(each)] for each in np.diff(begins).T]
    return np.array([np.median(each) if len(each) else np.nan for each in groups])
