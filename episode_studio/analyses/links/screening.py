"""A quick look at every pair of labels, which leaves the few that are worth a model."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from episode_studio.analyses.links.delays import COARSE_EDGES, coarse_cell
from episode_studio.analyses.links.series import CASE_SPACING, Series, sample
from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Bools, Floats, Ints, Longs

NEAR, FAR = 128, 1024  # how many events away from an effect its cause is sought
_FAR_EFFECTS = 50_000  # that are looked at from afar, for all labels together
_MOST_LABELS_FAR = 500  # with more labels, the far look is shorter
_MOST_EFFECTS = 200_000
_WIDEST_BAND = 12  # cells
# Levels of a "lead", which says how clearly one count exceeds another: the squared z-score of their
# difference less the logarithm of their sum, as in the BIC.
CLEAR, BEYOND_DOUBT = 2.0, 12.0
FEWEST_PAIRS = 3


class Candidate(NamedTuple):
    """The effect comes often in some band of delays after `cause`."""

    cause: int
    score: float  # the log-likelihood ratio of that band against `background`
    reach: int  # no longer delay needs to be modelled
    background: float  # pairs for each effect and unit of delay
    leads_closely: bool  # so that an effect at the very same time is taken to come after it


class Companion(NamedTuple):
    """Most events have one of `label` within `width` on either side."""

    label: int
    width: int


class _Neighbours(NamedTuple):
    """Around the events of one label: the other labels, by their distance."""

    slots: Ints  # by label, its row in `counts`, or 0
    labels: Ints  # by row; row 0 is not used
    counts: NDArray[np.int32]  # [row, before or after, cell]; simultaneous events count as before


class _Verdicts(NamedTuple):
    """For each row of the neighbours."""

    scores: Floats  # 0 if it is no candidate
    peak_ends: Longs
    backgrounds: Floats  # pairs for each unit of delay
    leads_closely: Bools
    companion_widths: Longs  # -1 if it is no companion

    @staticmethod
    def blank(rows: int) -> "_Verdicts":
        ends, widths = np.zeros(rows, np.int64), np.full(rows, -1)
        return _Verdicts(np.zeros(rows), ends, np.zeros(rows), np.zeros(rows, np.bool_), widths)


def screen(
    series: Series, effect: int, least_score: float
) -> tuple[list[Candidate], list[Companion]]:
    """The possible causes of a label, the likeliest first, and the labels that share its times."""
    places = series.places_of(effect)
    label_count = len(series.counts)
    # A sample of the events looks far around, and all look nearby: the work stays linear.
    far = min(FAR, FAR * _MOST_LABELS_FAR // label_count)
    few = min(max(_FAR_EFFECTS // label_count, len(places) // 16, 64), _MOST_EFFECTS // 50)
    looks = [(far, few)] if far > NEAR else []
    if len(places) > few or not looks:
        looks.append((NEAR, _MOST_EFFECTS))
    candidates: dict[int, Candidate] = {}
    for distance, most in looks:
        found, companions = _look(
            series, effect, places[sample(len(places), most)], distance, least_score
        )
        for each in found:
            if each.cause not in candidates or each.score > candidates[each.cause].score:
                candidates[each.cause] = each
    return sorted(candidates.values(), key=lambda each: (-each.score, each.cause)), companions


def _look(
    series: Series, effect: int, places: Longs, distance: int, least_score: float
) -> tuple[list[Candidate], list[Companion]]:
    """Around the events at `places`, as far in time as `distance` events usually reach."""
    times, label_count = series.times, len(series.counts)
    spans = times.take(places + distance, mode="clip") - times.take(places - distance, mode="clip")
    horizon = min(int(np.sort(spans)[len(spans) // 2]) // 2, CASE_SPACING * series.longest_case)
    if len(times) <= distance:
        horizon = CASE_SPACING * series.longest_case
    edges = COARSE_EDGES[: np.searchsorted(COARSE_EDGES, max(horizon, 4), side="right")]
    rows = min(label_count, 8 * distance * len(places)) + 1
    near = _Neighbours(
        np.zeros(label_count, np.int32),
        np.empty(rows, np.int32),
        np.empty((rows, 2, len(edges)), np.int32),
    )
    used = _count_neighbours(times, series.labels, places, edges[-1], 4 * distance, near)
    near.counts[0] = near.counts[near.slots[effect]] = 0
    found = _Verdicts.blank(used)
    _judge(near.counts[:used], edges, len(places), least_score, np.zeros(len(edges)), found)
    candidates = [
        Candidate(
            int(near.labels[row]),
            float(found.scores[row]),
            min(4 * int(found.peak_ends[row]), int(edges[-1])),
            float(found.backgrounds[row]) / len(places),
            bool(found.leads_closely[row]),
        )
        for row in np.flatnonzero(found.scores)
    ]
    companions = [
        Companion(int(near.labels[row]), int(found.companion_widths[row]))
        for row in np.flatnonzero(found.companion_widths >= 0)
    ]
    return candidates, companions


@kernel
def _count_neighbours(
    times: Longs, labels: Ints, places: Longs, horizon: int, most: int, near: _Neighbours
) -> int:
    """Up to `most` events on each side, within `horizon`. Returns the number of rows in use."""
    slots, counts, used = near.slots, near.counts, 1
    for place in places:
        for side in range(2):
            step = 2 * side - 1
            for away in range(1, min(most, len(times) - 1 - place if side else place) + 1):
                other = np.uint64(place + step * away)  # unsigned indexes need no check for < 0
                delay = abs(times[other] - times[place])
                if delay >= horizon:
                    break
                label = np.uint32(labels[other])
                if slots[label] == 0:
                    slots[label], near.labels[used] = used, label
                    counts[used] = 0
                    used += 1
                counts[
                    np.uint32(slots[label]), side if delay else 0, np.uint32(coarse_cell(delay))
                ] += 1
    return used


@inner_kernel
def _excess(count: float, expected: float) -> float:
    """The log-likelihood ratio of a Poisson count that is higher than expected."""
    return count * math.log(count / expected) - count + expected if count > expected else 0.0


@inner_kernel
def _contrast(count: float, other: float) -> float:
    """The log-likelihood ratio for two Poisson counts, that the first has the higher rate."""
    mean = (count + other) / 2
    return count * math.log(count / mean) + other * math.log(other / mean) if count > other else 0.0


@inner_kernel
def _exceeds(count: float, other: float, ratio: float, least_lead: float) -> bool:
    """Whether a count is clearly more than `ratio` times another."""
    excess = count - ratio * other
    if excess <= 0:
        return False
    lead = excess * excess / (ratio * (count + other))
    return lead >= least_lead and lead - math.log(count + other) >= least_lead


@kernel
def _judge(
    counts: NDArray[np.int32],
    edges: Longs,
    effects: int,
    least_score: float,
    pooled: Floats,
    found: _Verdicts,
) -> None:
    """Fills `found`. `pooled` becomes the running sum, over the cells, of all labels' counts."""
    cells = len(edges) - 1
    for row in range(len(counts)):
        for cell in range(cells):
            pooled[cell + 1] += counts[row, 0, cell] + counts[row, 1, cell]
    for cell in range(cells):
        pooled[cell + 1] += pooled[cell]
    for row in range(len(counts)):
        before, after = counts[row, 0], counts[row, 1]
        total = 0
        for cell in range(cells):
            total += before[cell] + after[cell]
        if total < FEWEST_PAIRS:
            continue
        found.backgrounds[row] = background = total / (2.0 * edges[cells] - 1)
        found.scores[row], found.peak_ends[row] = _best_band(
            before, after, total, edges, pooled, least_score
        )
        found.leads_closely[row] = _exceeds(before[1], after[1], 1, 2 * CLEAR)
        within = 0  # a companion is judged at the distance that holds one for half of the effects
        for cell in range(cells):
            within += before[cell] + after[cell]
            if 2 * within >= effects:
                if _excess(within, 4 * background * (2 * edges[cell + 1] - 1)) > least_score:
                    found.companion_widths[row] = edges[cell + 1] - 1
                break


@inner_kernel
def _best_band(
    before: Ints, after: Ints, total: int, edges: Longs, pooled: Floats, least_score: float
) -> tuple[float, int]:
    """The highest score of a band of cells that stands out, and where the last such peak ends.

    A band has to beat an even spread, and either its mirror image or the shorter delays. Unless it
    is very lopsided, it must also beat the spread of the other labels, which `pooled` adds up.
    """
    cells = len(edges) - 1
    background = total / (2.0 * edges[cells] - 1)
    best, sharpest, end, closer = 0.0, -1.0, 0, before[0]
    for first in range(1, cells):
        count, mirrored = 0, 0
        for last in range(first, min(first + _WIDEST_BAND, cells)):
            if before[first] == 0:
                break
            count += before[last]
            mirrored += after[last]
            width = edges[last + 1] - edges[first]
            expected = background * width
            # The square bounds `_excess` from above, and spares most logarithms.
            if count < FEWEST_PAIRS or max(count - expected, 0) ** 2 < 2 * least_score * expected:
                continue
            others = pooled[last + 1] - pooled[first] - count - mirrored
            as_others = max(total * others / (2 * (pooled[cells] - total) + 1), expected)
            ratio = width / (2.0 * edges[first] - 1)
            score = _excess(count, expected)
            contrast = _contrast(count, max(mirrored, expected))
            stands_out = _excess(count, as_others) > least_score / 2 or contrast > least_score
            is_directed = _exceeds(count, mirrored, 1, CLEAR) or _exceeds(
                count, closer, ratio, BEYOND_DOUBT
            )
            if score > least_score and stands_out and is_directed:
                best = max(best, score)
                if contrast > sharpest or (contrast > least_score and edges[first] >= end):
                    sharpest, end = contrast, edges[last + 1]
        closer += before[first] + after[first]
    return best, end
