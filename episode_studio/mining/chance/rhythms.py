"""What each label does by itself: whether it comes in bursts, and whether it runs on a timer.

Two bursts that meet once, or two timers that drift into step, give dozens of coincidences for a
single stroke of luck. A test against chance has to count each such meeting once.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from episode_studio.events.arrays import Bools, Floats, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.job import Job

_FEWEST_GAPS = 5  # for a label to show either habit
_FEWEST_BURSTS = 3  # or else the label has only begun late or ended early
_BINS_PER_DOUBLING = 2
_BURST_CONTRAST = 10  # a pause is this many times the gap within a burst, in time and in events
_BURST_EVIDENCE = 8  # the log likelihood that two rates must gain over one
_BEAT_SLACK = 0.15  # of the period
_MOST_SKIPPED_BEATS = 8
_GAPS_AT_ONCE = 1_000_000  # between two looks for a cancel
_ON_BEAT_SHARE = 0.35  # twice that of a label that comes at random


class Timers(NamedTuple):
    """By label, in ticks; 0 for a label that is no timer."""

    period: Floats
    jitter: Floats  # how far a gap usually is from a whole number of periods


class _Gaps(NamedTuple):
    """Between events of one label that follow each other in one case."""

    labels: Ints
    ticks: Longs
    later: Ints  # the event that ends the gap
    earlier: Ints


class Rhythms:
    """Worked out from each label's own gaps, part by part as it is asked for."""

    def __init__(self, log: EventLog, job: Job | None = None) -> None:
        self.log = log
        self._job = job or Job()

    @cached_property
    def by_label(self) -> Ints:
        """The events in the order of label, case and time."""
        narrow = np.min_scalar_type(len(self.log.label_names))  # which sorts in linear time
        return np.argsort(self.log.labels.astype(narrow), kind="stable").astype(np.int32)

    @cached_property
    def cases(self) -> Ints:
        """By event, its case."""
        lengths = np.diff(self.log.case_starts)
        return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)

    @cached_property
    def burst_gap(self) -> Longs:
        """By label, the longest gap within one of its bursts; 0 if it has no bursts.

        The gaps are split into short and long ones where two rates describe them best. The long
        ones must also hold more events of other labels, or else the whole log has merely paused.
        """
        log, gaps = self.log, self._own_gaps
        self._job.check()
        apart = gaps.ticks > 0
        labels, ticks = gaps.labels[apart], gaps.ticks[apart]
        longest = np.zeros(len(log.label_names), np.int64)
        self._job.check()
        usable = np.bincount(labels, minlength=len(longest)) >= _FEWEST_GAPS
        if not usable.any():
            return longest
        self._job.check()
        bins = (np.log2(ticks) * _BINS_PER_DOUBLING).astype(np.int64)
        width = int(bins.max()) + 1
        self._job.check()
        cells = np.cumsum(usable)[labels] * usable[labels] * width + bins

        def up_to_each_bin(weights: Longs | Ints | None) -> Floats:
            self._job.check()
            sums = np.bincount(cells, weights, (usable.sum() + 1) * width).reshape(-1, width)
            return np.cumsum(sums[1:], axis=1, dtype=np.float64)

        short, short_time = up_to_each_bin(None), up_to_each_bin(ticks)
        short_others = up_to_each_bin((gaps.later - gaps.earlier - 1)[apart])
        # What comes before a label's first event in a case and after its last is one more pause.
        cases, time, events = (total[usable, None] for total in self._extent_of_its_cases())
        count, others = short[:, -1:] + cases, events - log.label_counts[usable, None]
        long, long_time, long_others = count - short, time - short_time, others - short_others
        with np.errstate(divide="ignore", invalid="ignore"):
            gain = short * np.log(short / count * (short / short_time) / (count / time))
            gain += long * np.log(long / count * (long / long_time) / (count / time))
            stands_out = (gain > _BURST_EVIDENCE) & (long >= _FEWEST_BURSTS)
            stands_out &= long_time / long >= _BURST_CONTRAST * short_time / short
            stands_out &= long_others / long >= _BURST_CONTRAST * short_others / short
        best = np.where(np.isfinite(gain), gain, 0).argmax(axis=1)
        edges = np.ceil(2.0 ** np.minimum((best + 1) / _BINS_PER_DOUBLING, 62)) - 1
        longest[usable] = edges * stands_out[np.arange(len(best)), best]
        return longest

    @cached_property
    def opens_burst(self) -> Bools:
        """By event, whether it is the first of a burst or stands alone."""
        gaps = self._own_gaps
        opens = np.ones(len(self.log), np.bool_)
        opens[gaps.later] = gaps.ticks > self.burst_gap[gaps.labels]
        return opens

    @cached_property
    def timers(self) -> Timers:
        """The labels whose events, or bursts, mostly come a whole number of periods apart."""
        label_count = len(self.log.label_names)
        labels, ticks, *_ = self._gaps_between(self.by_label[self.opens_burst[self.by_label]])
        guess = _commonest_gaps(labels, ticks, label_count, self._job)
        self._job.check()
        beats = np.rint(ticks / guess[labels])
        on_beat = np.abs(ticks / guess[labels] - beats) <= _BEAT_SLACK
        on_beat &= (beats >= 1) & (beats <= _MOST_SKIPPED_BEATS)
        count = np.bincount(labels, minlength=label_count)
        labels, ticks, beats = labels[on_beat], ticks[on_beat], beats[on_beat]

        def total(values: Floats | Longs | None) -> Floats:
            self._job.check()
            return np.bincount(labels, values, label_count).astype(np.float64)

        period = total(ticks) / np.maximum(total(beats), 1)
        squares = total((ticks - beats * period[labels]) ** 2)
        # On a coarse clock, many gaps are a whole number of short periods anyway.
        share = np.maximum(_ON_BEAT_SHARE, 1.5 * clock_step(self.log) / np.maximum(period, 1))
        is_timer = (count >= _FEWEST_GAPS) & (total(None) >= share * count + count**0.5)
        return Timers(period * is_timer, np.sqrt(squares / np.maximum(total(None), 1)) * is_timer)

    @cached_property
    def _own_gaps(self) -> _Gaps:
        return self._gaps_between(self.by_label)

    def _gaps_between(self, events: Ints) -> _Gaps:
        self._job.check()
        labels = self.log.labels[events]
        self._job.check()
        goes_on = (labels[1:] == labels[:-1]) & (np.diff(self.cases[events]) == 0)
        self._job.check()
        ticks = np.diff(self.log.times[events])[goes_on]
        self._job.check()
        later = events[1:][goes_on]
        self._job.check()
        return _Gaps(labels[1:][goes_on], ticks, later, events[:-1][goes_on])

    def _extent_of_its_cases(self) -> list[Floats]:
        """By label, how many cases hold it, how long they last and how many events they have."""
        log, starts = self.log, self.log.case_starts
        is_first = np.ones(len(log), np.bool_)
        is_first[self._own_gaps.later] = False
        labels, cases = log.labels[is_first], self.cases[is_first]
        spans = log.times[starts[cases + 1] - 1] - log.times[starts[cases]]
        return [
            np.bincount(labels, weights, len(log.label_names)).astype(np.float64)
            for weights in (None, spans, np.diff(starts)[cases])
        ]


def clock_step(log: EventLog) -> int:
    """The ticks by which the log's times really move: 60 if a clock of seconds shows minutes."""
    return max(int(np.gcd.reduce(log.times - log.time_range[0])), 1)


def _commonest_gaps(labels: Ints, ticks: Longs, label_count: int, job: Job) -> Floats:
    """By label, the middle one of the most gaps that are all about equally long."""
    # On one axis of logarithms, each label has a range of its own.
    job.check()
    places = labels * 64.0 + np.log2(ticks)
    job.check()
    places.sort()
    alike = np.empty(len(places), np.int64)
    for start in range(0, len(places), _GAPS_AT_ONCE):
        job.check()
        part = slice(start, start + _GAPS_AT_ONCE)
        alike[part] = np.searchsorted(places, places[part] + np.log2(1 + 2 * _BEAT_SLACK))
    alike -= np.arange(len(places))
    job.check()
    owners = (places / 64).astype(np.int64)
    most = np.zeros(label_count, np.int64)
    np.maximum.at(most, owners, alike)
    firsts = np.flatnonzero(alike == most[owners])
    firsts = firsts[np.diff(owners[firsts], prepend=-1) > 0]
    gaps = np.ones(label_count)
    gaps[owners[firsts]] = 2 ** (places[firsts + alike[firsts] // 2] % 64)
    return gaps
