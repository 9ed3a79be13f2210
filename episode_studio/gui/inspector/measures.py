"""What the inspector's plots show about a pattern's occurrences. Slow: call it in a worker."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog
from episode_studio.model.pattern import Pattern

MOST_DOTS = 4_000
GRID = (96, 160)  # rows and columns of the cells that stand in for more dots than that
_BINS = 40


def steps_of(pattern: Pattern) -> list[Pattern]:
    """What occurrences can be aligned on: each step, or each label of a parallel episode."""
    steps = [(label,) for label in pattern.labels] if pattern.kind == "parallel" else pattern.steps
    return [Pattern(pattern.kind, (step,)) for step in steps]


def step_times(log: EventLog, pattern: Pattern, occurrences: Ints) -> Longs:
    """A column for each of `steps_of(pattern)`."""
    if pattern.kind == "parallel":
        by_label = np.argsort(log.labels[occurrences], axis=1, kind="stable")
        return log.times[np.take_along_axis(occurrences, by_label, axis=1)]
    firsts = np.cumsum([0, *(len(step) for step in pattern.steps[:-1])])
    return log.times[occurrences[:, firsts]]


@dataclass(frozen=True, eq=False)
class Alignment:
    """Occurrences from the shortest to the longest, timed from their `anchor` step."""

    log: EventLog
    steps: list[Pattern]
    anchor: int
    order: Longs  # row -> occurrence
    rows: Longs  # occurrence -> row
    offsets: Longs  # [row, step]
    low: float
    high: float
    cells: Longs | None  # [step, *GRID]: counts, where there are too many for dots


def align(log: EventLog, pattern: Pattern, occurrences: Ints, anchor: int) -> Alignment:
    times = step_times(log, pattern, occurrences)
    order = np.argsort(np.ptp(times, axis=1), kind="stable")
    rows = np.empty_like(order)
    rows[order] = np.arange(len(order))
    offsets = (times - times[:, anchor, None])[order]
    low, high = float(offsets.min()), float(offsets.max())
    margin = (high - low) * 0.04 or 1
    low, high = low - margin, high + margin
    cells = None
    if offsets.size > MOST_DOTS:
        bands = np.arange(len(order)) * GRID[0] // len(order) * GRID[1]
        columns = ((offsets.T - low) / (high - low) * GRID[1]).astype(np.int64)
        counts = [np.bincount(bands + each, minlength=GRID[0] * GRID[1]) for each in columns]
        cells = np.reshape(counts, (-1, *GRID))
    return Alignment(log, steps_of(pattern), anchor, order, rows, offsets, low, high, cells)


@dataclass(frozen=True, eq=False)
class Gaps:
    """A histogram for each gap, over the same bins; a bin holds its upper edge."""

    clock: Clock
    k: int | None
    names: list[str]
    medians: list[float]
    edges: Floats
    counts: Longs  # [gap, bin]
    is_log: bool  # whether the bins are equally wide on a log scale
    has_zeros: bool  # on a log scale, they have the first bin to themselves

    def share(self, ticks: int) -> float:
        """Where a gap lies, from 0 at the first edge to 1 at the last."""
        places = np.array([self.edges[0], self.edges[-1], ticks], np.float64)
        low, high, at = np.log(places) if self.is_log else places
        return float((at - low) / (high - low))


def measure_gaps(log: EventLog, pattern: Pattern, occurrences: Ints, k: int | None) -> Gaps:
    if pattern.kind == "parallel":  # its gaps lie between neighbours in time, of any label
        gaps = np.diff(log.times[occurrences])
        names = [f"Event {number} → event {number + 1}" for number in range(1, len(pattern))]
    else:
        gaps = np.diff(step_times(log, pattern, occurrences))
        names = [f"{before} → {after}" for before, after in pairwise(steps_of(pattern))]
    medians: list[float] = np.median(gaps, axis=0).tolist()
    top = max(k or 0, int(gaps.max()), 1)
    grain = int(np.gcd.reduce(gaps, axis=None, initial=top))
    is_log, has_zeros = False, bool((gaps == 0).any())
    if top // grain <= 1.5 * _BINS:  # few possible values: a bar is centred on each
        edges = (np.arange(top // grain + 2) - 0.5) * grain
    elif is_log := min(medians) < top / _BINS:  # one bar would hold most
        shortest = min(int(gaps.min(where=gaps > 0, initial=top)), top // _BINS)
        # Below the shortest, a few bins set the gaps of 0 apart.
        spare = (top / shortest) ** (3 / _BINS) if has_zeros else 1.1
        edges = np.geomspace(shortest / spare, top, _BINS + 1)
    else:
        edges = np.linspace(0, top, _BINS + 1)
    bins = edges[1:-1].searchsorted(gaps.T)
    counts = np.array([np.bincount(each, minlength=len(edges) - 1) for each in bins])
    return Gaps(log.clock, k, names, medians, edges, counts, is_log, has_zeros)
