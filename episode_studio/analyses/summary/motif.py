"""A motif as it is shown: steps of labels with their delays, and its occurrences in a log."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from episode_studio.analyses.summary.template import thinned
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.model.pattern import Pattern

_CLEAR_ORDER = 0.6  # by how much of the time one label must lead more often than it follows
_ORDERED_OCCURRENCES = 1000


@dataclass(frozen=True, eq=False)
class Motif:
    """Each label has a *slot*; slots are in the order of their steps."""

    log: EventLog
    labels: Ints  # by slot
    steps: Ints  # by slot
    firsts: Ints  # [occurrence, slot]: the label's first event, or -1
    occurrences: Occurrences  # with the repeats
    scores: Floats  # by occurrence: how well it fits, as the nats that it saves
    saving: float

    def __len__(self) -> int:
        return len(self.firsts)

    @cached_property
    def pattern(self) -> Pattern:
        names = self.log.label_names
        steps = (self.labels[self.steps == step] for step in range(self.steps[-1] + 1))
        return Pattern("motif", tuple(tuple(sorted(names[x] for x in step)) for step in steps))

    @cached_property
    def shares(self) -> Floats:
        """By slot, the share of the occurrences that have it."""
        return np.asarray((self.firsts >= 0).sum(axis=0) / max(len(self), 1))

    @cached_property
    def event_counts(self) -> Longs:
        """By slot, with the repeats."""
        counts = np.bincount(self.log.labels[self.occurrences.events], minlength=self.labels.max() + 1)
        return counts[self.labels]

    @cached_property
    def repeats(self) -> Floats:
        """By slot, the mean number of its events in an occurrence that has it."""
        return np.asarray(self.event_counts / np.maximum((self.firsts >= 0).sum(axis=0), 1))

    @cached_property
    def delays(self) -> Floats:
        """For each step but the first, the median ticks since the step before, or NaN."""
        return _step_delays(self.log, self.firsts, self.steps)

    @cached_property
    def spans(self) -> Longs:
        """By occurrence, the ticks from its first event to its last."""
        return self.log.times[self.occurrences.lasts] - self.log.times[self.occurrences.firsts]


def in_steps(log: EventLog, firsts: Ints) -> tuple[Longs, Ints]:
    """The columns of `firsts` in their usual order, and the step of each in that order."""
    sample = thinned(firsts, _ORDERED_OCCURRENCES)
    moments = sample if log.ties == "row-order" else log.times[sample]
    both = (sample >= 0)[:, :, None] & (sample >= 0)[:, None, :]
    leads = (np.sign(moments[:, None, :] - moments[:, :, None]) * both).sum(axis=0)
    lean = leads / np.maximum(both.sum(axis=0), 1)
    order = np.argsort(-lean.sum(axis=1), kind="stable")
    steps, start = np.zeros(len(order), np.int32), 0
    for place in range(1, len(order)):
        if lean[order[start:place], order[place]].mean() >= _CLEAR_ORDER:
            start = place
        steps[place] = steps[place - 1] + (start == place)
    # Where labels are often absent, a step may still not come after the one before it.
    while (backward := np.flatnonzero(_step_delays(log, sample[:, order], steps) < 0)).size:
        steps[steps > backward[0]] -= 1
    return order, steps


def _step_delays(log: EventLog, firsts: Ints, steps: Ints) -> Floats:
    """A step begins with its earliest label."""
    origins = log.times[firsts.max(axis=1)]  # so that floats keep every tick
    times = np.where(firsts < 0, np.nan, log.times[firsts] - origins[:, None])
    begins = np.fmin.reduceat(times, np.flatnonzero(np.diff(steps, prepend=-1)), axis=1)
    gaps = [each[~np.isnan(each)] for each in np.diff(begins).T]
    return np.array([np.median(each) if len(each) else np.nan for each in gaps])
