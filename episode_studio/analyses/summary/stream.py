"""The log as the summary reads it: one time axis, and how expected each event is on its own."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bools, Bytes, Floats, Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.chance.rhythms import Rhythms, Timers

FEWEST_OCCURRENCES = 3
_LONGEST_AXIS = 2.0**52  # whole numbers up to here are exact as floats
_PAUSE_BETWEEN_CASES = 3  # in mean lengths of a case
_NEIGHBOURS = 8  # on each side, from which a label's local rate is taken
_LONGEST_SILENCE = 20  # periods; after that a timer is off, and skips no turns
_QUARTILE = 0.675  # of a normal curve, in standard deviations
_GAP_BINS = 8 * 54


class Lanes(NamedTuple):
    """The events by label, then by case and time. An index into these arrays is a *place*."""

    starts: Longs  # label x has the places starts[x]:starts[x + 1]
    events: Ints  # positions in the log
    times: Floats
    cases: Ints
    is_repeat: Bools  # it continues a burst of its label
    log_rate: np.ndarray  # of the label's bursts and lone events around it
    foreseen: np.ndarray  # by how much its label's own rhythm raises `log_rate` just there


class Sequence(NamedTuple):
    """The events that are not repeats, by case and time."""

    labels: Ints
    times: Floats
    cases: Ints


@dataclass(frozen=True, eq=False)
class Stream:
    """Cases lie end to end on one axis, whose unit is the finest step that the clock takes."""

    lanes: Lanes
    sequence: Sequence
    rank: Ints  # by place: its index in `sequence`, or that of the next entry for a repeat
    counts: Longs  # by label: its events that are not repeats
    bursts: Bools  # by label: it repeats more than chance would have it
    unit: float  # in ticks

    @cached_property
    def usable_labels(self) -> Longs:
        return np.flatnonzero(self.counts >= FEWEST_OCCURRENCES)

    def places_of(self, label: int) -> Ints:
        return np.arange(*self.lanes.starts[label : label + 2], dtype=np.int32)


def stream_of(log: EventLog, job: Job) -> Stream:
    job.report("Finding each label's own rhythm")
    times, unit = _axis(log, job)
    job.check()
    rhythms = Rhythms(log, job)
    events, cases = rhythms.by_label, rhythms.cases
    job.check()
    kept = rhythms.opens_burst
    job.check()
    lane_times = times[events]
    job.check()
    lanes = Lanes(
        np.r_[0, np.cumsum(log.label_counts)],
        events,
        lane_times,
        cases[events],
        ~kept[events],
        np.empty(len(log), np.float32),
        np.zeros(len(log), np.float32),
    )
    job.check()
    room = np.empty(int(log.label_counts.max()), np.int32)
    timers = Timers(*(each / unit for each in rhythms.timers))
    _expect(lanes, timers, times[-1] + 1, room, np.empty(_GAP_BINS, np.int64), job.stop_flag)
    job.check()
    rank = (np.cumsum(kept, dtype=np.int32) - kept)[events]
    job.check()
    sequence = Sequence(log.labels[kept], times[kept], cases[kept])
    job.check()
    counts = np.bincount(sequence.labels, minlength=len(log.label_names))
    job.check()
    # Where many events share each time, a common label is there twice by chance alone.
    twice_by_chance = log.label_counts / len(log) * _mean_company(times)
    bursts = (rhythms.burst_gap > 0) | (
        log.label_counts - counts > twice_by_chance * log.label_counts
    )
    return Stream(lanes, sequence, rank, counts, bursts, unit)


def _mean_company(times: Floats) -> float:
    """How many other events an event shares its time with."""
    some = times[:: 1 + len(times) // 10_000]
    return float((np.searchsorted(times, some, "right") - np.searchsorted(times, some)).mean() - 1)


def _axis(log: EventLog, job: Job) -> tuple[Floats, float]:
    gaps = np.diff(log.times, prepend=log.times[0])
    gaps[log.case_starts[:-1]] = 0
    job.check()
    total = float(gaps.sum(dtype=np.float64))
    unit = max(_resolution(gaps), total * (1 + _PAUSE_BETWEEN_CASES) / _LONGEST_AXIS)
    job.check()
    steps = gaps / unit
    steps[log.case_starts[1:-1]] = _PAUSE_BETWEEN_CASES * (total / unit / log.case_count + 1)
    job.check()
    return np.cumsum(np.rint(steps, out=steps), out=steps), unit


def _resolution(gaps: Longs) -> float:
    """The step of the grid that the times lie on, such as an hour or a frame of 1/30 s."""
    gaps = gaps[gaps > 0]
    if len(gaps) == 0:
        return 1.0
    shortest = gaps.min()
    multiples = gaps[gaps <= 20.0 * shortest] / shortest
    if len(multiples) >= 30 and np.abs(multiples - np.rint(multiples)).mean() < 0.05:
        return float(shortest)
    return float(np.gcd.reduce(gaps[:: 1 + len(gaps) // 100_000], initial=shortest))


@kernel
def _expect(
    lanes: Lanes, timers: Timers, length: float, room: Ints, histogram: Longs, stop: Bytes
) -> None:
    """Fill `log_rate` and `foreseen`."""
    for label in range(len(lanes.starts) - 1):
        count = 0
        for place in range(lanes.starts[label], lanes.starts[label + 1]):
            if not lanes.is_repeat[place]:
                room[count] = place
                count += 1
        if count:
            _local_rates(lanes, room[:count], lanes.starts[label + 1], length, stop)
            period, jitter = timers.period[label], _QUARTILE * timers.jitter[label] + 0.3
            _foresee_beats(lanes, room[:count], period, jitter, histogram, stop)
            _foresee_repeats(lanes, label, histogram, stop)


@inner_kernel
def _local_rates(lanes: Lanes, firsts: Ints, end: int, length: float, stop: Bytes) -> None:
    count = len(firsts)
    for index in range(count):
        if stop[0]:
            return
        low, high = max(index - _NEIGHBOURS, 0), min(index + _NEIGHBOURS, count - 1)
        if count <= _NEIGHBOURS:
            rate = count / length
        else:
            rate = (high - low) / (lanes.times[firsts[high]] - lanes.times[firsts[low]] + 1)
        log_rate = math.log(rate)
        for place in range(firsts[index], firsts[index + 1] if index + 1 < count else end):
            lanes.log_rate[place] = log_rate


@inner_kernel
def _foresee_beats(
    lanes: Lanes, firsts: Ints, period: float, jitter: float, histogram: Longs, stop: Bytes
) -> None:
    """A timer's event is expected one period after the last, so a motif gains little from it."""
    histogram[:] = 0
    gaps, total = 0, 0.0
    for index in range(1, len(firsts)):
        if lanes.cases[firsts[index]] == lanes.cases[firsts[index - 1]]:
            gap = lanes.times[firsts[index]] - lanes.times[firsts[index - 1]]
            histogram[_gap_bin(gap)] += 1
            gaps, total = gaps + 1, total + min(gap, _LONGEST_SILENCE * period)
    turns_taken = min(gaps * period / max(total, 1.0), 1.0)
    for index in range(1, len(firsts)):
        if stop[0] or lanes.cases[firsts[index]] != lanes.cases[firsts[index - 1]]:
            continue
        gap = lanes.times[firsts[index]] - lanes.times[firsts[index - 1]]
        density = _gap_density(histogram, gap) / len(firsts)
        if period > 0:
            miss = (gap - period * np.rint(gap / period)) / jitter
            # Without the nat that `_foresee` adds, or a job that a timer starts would never pay.
            density = max(density, turns_taken / (math.e * math.pi * jitter * (1 + miss**2)))
        _foresee(lanes, firsts[index], density)


@inner_kernel
def _foresee_repeats(lanes: Lanes, label: int, histogram: Longs, stop: Bytes) -> None:
    first, end = lanes.starts[label], lanes.starts[label + 1]
    histogram[:] = 0
    count, total = 0, 0.0
    for place in range(first, end):
        if lanes.is_repeat[place]:
            gap = lanes.times[place] - lanes.times[place - 1]
            histogram[_gap_bin(gap)] += 1
            count, total = count + 1, total + gap
    mean = total / max(count, 1) + 1
    for place in range(first, end):
        if lanes.is_repeat[place] and not stop[0]:
            gap = lanes.times[place] - lanes.times[place - 1]
            smooth = count * mean / (mean + gap) ** 2
            _foresee(lanes, place, max(_gap_density(histogram, gap), smooth) / (end - first))


@inner_kernel
def _foresee(lanes: Lanes, place: int, density: float) -> None:
    # A rate pays one nat an event for the time in which nothing came; a gap's density does not.
    most = math.e if lanes.is_repeat[place] else 1.0
    rise = math.log(min(density * math.e, most)) - lanes.log_rate[place]
    if rise > 1.5:  # gaps at random reach 1
        lanes.foreseen[place] = rise


@inner_kernel
def _gap_bin(gap: float) -> int:
    """Eight bins to each doubling, read off the bits of a float."""
    return int(np.float32(gap + 1).view(np.int32) >> 20) - 127 * 8


@inner_kernel
def _gap_density(histogram: Longs, gap: float) -> float:
    """Gaps for each unit of time, less the gap itself and one that may be there by luck."""
    index = _gap_bin(gap)
    return float(max(histogram[index] - 2, 0) / max((1 << (index >> 3)) / 8, 1.0))
