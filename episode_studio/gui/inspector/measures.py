"""What the inspector's charts draw of a finding's occurrences. Slow: call it in a worker."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.clock import SECONDS_IN, Clock
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.gui.state.selected import Selected

MOST_DOTS = 3_000
ABSENT = -1  # in place of a time
HOURS, DAYS = 24, 7
_BINS = 40
_BULK = 0.9  # of the occurrences: the view opens on them, if the others would squeeze them
_THURSDAY = 3  # the day on which 1970 began


def step_times(log: EventLog, item: Selected) -> Longs:
    """[occurrence, step]: when the step's first event came, or ABSENT."""
    found, never = item.occurrences, np.iinfo(np.int64).max
    times = np.full(len(found) * len(item.steps), never)
    np.minimum.at(times, found.owners * len(item.steps) + found.steps, log.times[found.events])
    times[times == never] = ABSENT
    return times.reshape(len(found), len(item.steps))


@dataclass(frozen=True, eq=False)
class Alignment:
    """Occurrences in rows from the shortest to the longest, timed from their `anchor` step."""

    log: EventLog
    item: Selected
    anchor: int
    order: Longs  # row -> occurrence
    rows: Longs  # occurrence -> row
    origins: Longs  # by occurrence: the tick that stands at 0
    every: int  # one row in this many is drawn
    whole: tuple[float, float]
    bulk: tuple[float, float]
    outside: int  # the occurrences that reach beyond `bulk`

    def dots(self, rows: Longs) -> tuple[Longs, Longs, Ints]:
        """The time from the anchor, the row and the step of each event in these rows."""
        found = self.item.occurrences.take(self.order[rows])
        row = rows[found.owners]
        return self.log.times[found.events] - self.origins[self.order[row]], row, found.steps


def align(log: EventLog, item: Selected, anchor: int | None) -> Alignment:
    """Without an anchor, on the first of the steps that are most often there."""
    found, times = item.occurrences, step_times(log, item)
    if anchor is None:
        anchor = int((times != ABSENT).sum(axis=0).argmax())
    origins = times[:, anchor]
    starts, ends = log.times[found.firsts], log.times[found.lasts]
    lacks = origins == ABSENT
    # An occurrence without the step is placed as if the step had come at its usual time.
    usual = 0 if lacks.all() else int(np.median((origins - starts)[~lacks]))
    origins = np.where(lacks, starts + usual, origins)
    order = np.argsort(ends - starts, kind="stable")
    rows = np.empty_like(order)
    rows[order] = np.arange(len(order))
    before, after = starts - origins, ends - origins
    whole = bulk = float(before.min()), float(after.max())
    low, high = float(np.quantile(before, 1 - _BULK)), float(np.quantile(after, _BULK))
    if 0 < 3 * (high - low) < whole[1] - whole[0]:
        slack = (high - low) / 2  # what lies just outside is taken in
        bulk = float(before[before >= low - slack].min()), float(after[after <= high + slack].max())
    whole, bulk = _with_margin(*whole), _with_margin(*bulk)
    outside = int(((before < bulk[0]) | (after > bulk[1])).sum())
    every = len(found.events) // MOST_DOTS + 1
    return Alignment(log, item, anchor, order, rows, origins, every, whole, bulk, outside)


def _with_margin(low: float, high: float) -> tuple[float, float]:
    margin = (high - low) * 0.04 or 1
    return low - margin, high + margin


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


def measure_gaps(log: EventLog, item: Selected) -> Gaps | None:
    """None if no occurrence has two neighbouring steps."""
    times = step_times(log, item)
    names = [f"{before} → {after}" for before, after in pairwise(item.step_names)]
    if not item.is_ordered:  # its gaps lie between neighbours in time, of any label
        times = np.sort(times, axis=1)
        names = [f"Event {number} → event {number + 1}" for number in range(1, len(item.steps))]
    named = [
        (name, (later - earlier)[has_both])
        for name, (earlier, later) in zip(names, pairwise(times.T), strict=True)
        if (has_both := (earlier != ABSENT) & (later != ABSENT)).any()
    ]
    if not named:
        return None
    medians = [float(np.median(gaps)) for _, gaps in named]
    every = np.concatenate([gaps for _, gaps in named])
    edges, is_log = _bin_edges(every, max(item.k or 0, int(every.max()), 1), min(medians))
    bins = [edges[1:-1].searchsorted(gaps) for _, gaps in named]
    counts = np.array([np.bincount(each, minlength=len(edges) - 1) for each in bins])
    names, has_zeros = [name for name, _ in named], bool((every == 0).any())
    return Gaps(log.clock, item.k, names, medians, edges, counts, is_log, has_zeros)


def _bin_edges(gaps: Longs, top: int, least_median: float) -> tuple[Floats, bool]:
    """And whether they lie on a log scale."""
    bottom, grain = min(int(gaps.min()), 0), int(np.gcd.reduce(gaps, initial=top))
    if (top - bottom) // grain <= 1.5 * _BINS:  # few possible values: a bar is centred on each
        return (np.arange(bottom // grain, top // grain + 2) - 0.5) * grain, False
    if bottom < 0 or least_median >= top / _BINS:
        return np.linspace(bottom, top, _BINS + 1), False
    shortest = min(int(gaps.min(where=gaps > 0, initial=top)), top // _BINS)
    # Below the shortest, a few bins set the gaps of 0 apart.
    spare = (top / shortest) ** (3 / _BINS) if (gaps == 0).any() else 1.1
    return np.geomspace(shortest / spare, top, _BINS + 1), True


def by_hour_of_week(log: EventLog, occurrences: Occurrences | None = None) -> Longs:
    """[day from Monday, hour]: how many occurrences began then, or how many events came."""
    clock = log.clock
    assert clock.unit is not None
    ticks = log.times if occurrences is None else log.times[occurrences.firsts]
    hour = SECONDS_IN["h"] / clock.tick_seconds  # in ticks
    weeks = HOURS * DAYS * hour.numerator
    hours = (ticks % weeks + clock.origin % weeks) * hour.denominator // hour.numerator
    of_week = (hours + _THURSDAY * HOURS) % (HOURS * DAYS)
    return np.bincount(of_week, minlength=HOURS * DAYS).reshape(DAYS, HOURS)
