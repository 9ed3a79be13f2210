"""The terms whose sum is a label's rate: a constant, its own past, general activity, causes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.links.delays import FINE_EDGES, count_up_to, delay_counts, merge_cells
from episode_studio.analyses.links.regression import Design
from episode_studio.analyses.links.screening import Candidate
from episode_studio.analyses.links.series import Series, sample
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Bools, Floats, Longs


class Term(NamedTuple):
    """Each event of `cause` adds to the rate in these bins of delay, with a weight for each bin."""

    cause: int
    lows: Longs  # ascending
    highs: Longs  # just past each bin
    heights: Floats  # what one cause adds in each bin, or something in proportion to that
    is_rigid: bool = False  # its bins share one weight, so the heights keep their proportions

    def only(self, bins: Bools) -> "Term":
        return self._replace(
            lows=self.lows[bins], highs=self.highs[bins], heights=self.heights[bins]
        )

    def triggers(self) -> float:
        """The effects for each cause, if the heights are fitted ones."""
        return float(self.heights @ (self.highs - self.lows))

    def unit_heights(self, series: Series) -> Floats:
        """Those at which each of its weights accounts for one effect."""
        shape = self.heights / self.triggers() if self.is_rigid else 1 / (self.highs - self.lows)
        return shape / int(series.counts[self.cause])

    def mirrored(self) -> "Term":
        """The same delays before each cause. Its bins descend."""
        return self._replace(lows=1 - self.highs, highs=1 - self.lows)

    def peak(self) -> tuple[int, int]:
        """The edges of the bin that stands out most from an even background."""
        at = np.argmax(self.heights**2 * (self.highs - self.lows))
        return int(self.lows[at]), int(self.highs[at])

    def shifted(self, delay: int) -> "Term":
        return self._replace(lows=self.lows + delay, highs=self.highs + delay)


class OwnPast(NamedTuple):
    """The rate by the time since the label last came, which describes chatter and timers."""

    bins: Longs  # for each of the label's events; -1 for the first of a case
    exposures: Floats  # the time that is spent in each bin


def own_past(series: Series, label: int) -> OwnPast:
    limit = series.longest_case
    gaps = np.minimum(np.diff(series.times_of(label), prepend=-limit), limit)
    # Firsts of a case and lasts are equally many, so `limit` also stands for the wait after a last.
    ordered = np.sort(gaps)
    usual = ordered[(np.arange(8) * 2 + 1) * len(gaps) // 16]
    repeated = usual[np.searchsorted(ordered, usual, "right") - np.searchsorted(ordered, usual) > 2]
    edges = np.unique(
        np.concatenate([FINE_EDGES[limit > FINE_EDGES], repeated, repeated + 1, [limit]])
    )
    edges = edges[edges <= limit]
    shorter = np.searchsorted(ordered, edges)
    waited = np.concatenate([[0], np.cumsum(ordered + 1)])[shorter] + edges * (len(gaps) - shorter)
    edges, _, exposures = merge_cells(edges, np.diff(shorter), np.diff(waited))
    bins = np.searchsorted(edges, gaps, side="right") - 1
    return OwnPast(np.where(gaps < limit, bins, -1), exposures)


def cause_term(series: Series, effects: Longs, candidate: Candidate) -> Term:
    """The bins of delay in which effects are commoner than in the background."""
    causes = series.times_of(candidate.cause)
    edges = FINE_EDGES[candidate.reach >= FINE_EDGES][0 if candidate.leads_closely else 1 :]
    widest = candidate.reach
    while True:
        edges, counts, widths = merge_cells(
            edges, delay_counts(causes, effects, edges), np.diff(edges)
        )
        excess = np.maximum(counts / widths - candidate.background * len(effects), 0)
        term = Term(candidate.cause, edges[:-1], edges[1:], excess)
        # A peak of one or two cells may be far narrower, as a fixed delay is. Unless it is seen
        # as sharply as a shorter delay would be, two effects of one cause seem to be linked.
        low, high = term.peak()
        if not 1 < high - low <= min(low // 7, widest):
            return term.only(excess > 0)
        step = max((high - low) // 16, 1)
        closer = np.arange(2 * low - high, min(2 * high - low, edges[-1]), step)
        edges, widest = np.union1d(edges, closer), 2 * step * (step > 1)


class Activity(NamedTuple):
    """The rate by the events around, before and after alike, which describes storms and shifts."""

    edges: Longs  # of rings of growing distance
    left_out: Longs  # the times of the events that do not count, ascending


def activity_around(
    series: Series, effects: Longs, terms: Sequence[Term], left_out: Sequence[int]
) -> Activity:
    reach = max(int(term.highs[-1]) for term in terms)
    edges = 1 << np.arange(0, min(reach.bit_length() + 3, 62), 2)
    # The shortest distances share a bin, up to where one effect in a hundred has a neighbour.
    some = effects[sample(len(effects), 1000)]
    before = np.searchsorted(series.times, some) - 1
    gaps = np.sort(np.where(before >= 0, some - series.times[before], series.longest_case))
    edges = edges[(edges == 1) | (edges > gaps[len(gaps) // 100]) | (edges == edges[-1])]
    if any(term.lows[0] == 0 for term in terms):
        edges = np.append(edges, 0)
    times = np.sort(np.concatenate([series.times_of(label) for label in left_out]), kind="stable")
    return Activity(np.unique(np.minimum(edges, 2 * series.longest_case)), times)


class _Columns(NamedTuple):
    """In the order of a design: the constant, own past, the activity, then each term's bins."""

    constant: float
    own: OwnPast
    activity: Activity
    term_starts: Longs  # of each term's bins
    causes: Longs  # [term, first or past the last] in the times by label
    lows: Longs
    highs: Longs
    unit_heights: Floats
    bin_columns: Longs


def design_of(
    series: Series,
    effect: int,
    rows: Longs,
    own: OwnPast,
    activity: Activity,
    terms: Sequence[Term],
) -> tuple[Design, Longs]:
    """The columns for these events of a label, and the term that owns each, or else -1."""
    sizes = [1 if term.is_rigid else len(term.lows) for term in terms]
    unowned = len(own.exposures) + len(activity.edges)
    owners = np.repeat(np.arange(-1, len(terms)), [unowned, *sizes])
    capacity = len(rows) * (1 + len(activity.edges) + sum(sizes))
    design = Design(
        np.empty(len(rows) + 1, np.int64), np.empty(capacity, np.int32), np.empty(capacity)
    )
    columns = _Columns(
        1 / (series.case_count * series.longest_case),
        OwnPast(own.bins[rows], own.exposures),
        activity,
        np.cumsum([0, *(len(term.lows) for term in terms)]),
        np.array([series.starts[term.cause : term.cause + 2] for term in terms]),
        np.concatenate([term.lows for term in terms]),
        np.concatenate([term.highs for term in terms]),
        np.concatenate([term.unit_heights(series) for term in terms]),
        np.concatenate(
            [
                np.flatnonzero(owners == index).repeat(len(term.lows) if term.is_rigid else 1)
                for index, term in enumerate(terms)
            ]
        ),
    )
    places, latest = series.places_of(effect), np.zeros(len(terms), np.int64)
    _fill(
        design,
        rows,
        places,
        series.times_of(effect),
        series.times,
        series.label_times,
        columns,
        latest,
    )
    return design, owners


@kernel
def _fill(
    design: Design,
    rows: Longs,
    places: Longs,
    effects: Longs,
    times: Longs,
    label_times: Longs,
    source: _Columns,
    latest: Longs,
) -> None:
    columns, values, size = design.columns, design.values, 0
    (edges, left_out), own, out_left = source.activity, source.own, 0
    for row, index in enumerate(rows):
        time = effects[index]
        design.starts[row] = size
        columns[size], values[size] = 0, source.constant
        size += 1
        if own.bins[row] >= 0:
            columns[size], values[size] = 1 + own.bins[row], 1 / own.exposures[own.bins[row]]
            size += 1
        left = right = places[index]
        out_left = out_right = count_up_to(left_out, time, out_left)
        nearer = 0
        for each in range(len(edges)):
            left = count_up_to(times, time - edges[each], left)
            right = count_up_to(times, time + edges[each] - 1, right)
            out_left = count_up_to(left_out, time - edges[each], out_left)
            out_right = count_up_to(left_out, time + edges[each] - 1, out_right)
            others = right - left - (out_right - out_left)
            if each and others > nearer:
                columns[size] = len(own.exposures) + each
                width = 2 * (edges[each] - edges[each - 1]) if edges[each - 1] else 1
                values[size] = (others - nearer) / (len(times) - len(left_out)) / width
                size += 1
            nearer = others if edges[each] else 0
        for term in range(len(latest)):
            causes = label_times[source.causes[term, 0] : source.causes[term, 1]]
            left = latest[term] = count_up_to(causes, time, latest[term])
            for each in range(source.term_starts[term], source.term_starts[term + 1]):
                if left > 0 and time - causes[left - 1] < source.highs[each]:
                    inside = count_up_to(causes, time - source.lows[each], left)
                    left = count_up_to(causes, time - source.highs[each], inside)
                    if inside > left:
                        if columns[size - 1] != source.bin_columns[each]:
                            columns[size], values[size] = source.bin_columns[each], 0
                            size += 1
                        values[size - 1] += (inside - left) * source.unit_heights[each]
    design.starts[len(rows)] = size
