"""Delays on a logarithmic grid, and histograms with bins as narrow as the data support."""

import math

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Floats, Longs

COARSE, FINE = 1, 4  # a grid has 2**n cells for each doubling of the delay
_BIN_COST = 4.0  # the log-likelihood that an edge between two bins has to earn
_MOST_BINS = 16


def _grid(detail: int) -> Longs:
    cells = 1 << detail
    doublings = [np.arange(cells, 2 * cells) << shift for shift in range(62 - detail)]
    return np.concatenate([np.arange(cells), *doublings])


COARSE_EDGES, FINE_EDGES = _grid(COARSE), _grid(FINE)


@inner_kernel
def cell_of(delay: int, detail: int) -> int:
    """The exponent and first digits of a floating-point number are just such a grid."""
    if delay < 1 << detail:
        return delay
    return int(np.float64(delay).view(np.int64) >> (52 - detail)) - ((1022 + detail) << detail)


@inner_kernel
def count_up_to(times: Longs, limit: int, guess: int) -> int:
    """How many of the ascending times are at most `limit`. It is quick if `guess` is close."""
    low, high, stride = guess, guess, 1
    while low > 0 and times[low - 1] > limit:
        low, high, stride = max(low - stride, 0), low - 1, 2 * stride
    while high < len(times) and times[high] <= limit:
        low, high, stride = high + 1, min(high + stride, len(times)), 2 * stride
    while low < high:
        middle = (low + high) >> 1
        if times[middle] <= limit:
            low = middle + 1
        else:
            high = middle
    return low


def delay_counts(causes: Longs, effects: Longs, reach: int) -> tuple[Longs, Floats]:
    """The fine grid up to about `reach`, and the pairs of a cause and an effect in each cell."""
    edges = FINE_EDGES[: np.searchsorted(FINE_EDGES, reach, side="right")]
    counts = np.zeros(len(edges) - 1)
    _count_delays(causes, effects, edges, counts)
    return edges, counts


@kernel
def _count_delays(causes: Longs, effects: Longs, edges: Longs, counts: Floats) -> None:
    latest = 0
    for time in effects:
        left = latest = count_up_to(causes, time, latest)
        while left > 0 and time - causes[left - 1] < edges[-1]:
            cell = min(cell_of(time - causes[left - 1], FINE), len(counts) - 1)
            earlier = count_up_to(causes, time - edges[cell + 1], left - 1)
            counts[cell] += left - earlier
            left = earlier


def merge_cells(edges: Longs, counts: Floats, exposures: Floats) -> tuple[Longs, Floats, Floats]:
    """Join neighbouring cells whose rates, count over exposure, do not clearly differ."""
    edges, counts, exposures = edges.copy(), counts.astype(float), exposures.astype(float)
    bins = _merge_cells(edges, counts, exposures, np.empty(len(counts)))
    return edges[: bins + 1], counts[:bins], exposures[:bins]


@inner_kernel
def _fit(count: float, exposure: float) -> float:
    return count * math.log(count / exposure) if count > 0 else 0.0


@inner_kernel
def _merging_loss(edges: Longs, counts: Floats, exposures: Floats, left: int) -> float:
    apart = _fit(counts[left], exposures[left]) + _fit(counts[left + 1], exposures[left + 1])
    loss = apart - _fit(counts[left] + counts[left + 1], exposures[left] + exposures[left + 1])
    # Bursts make the counts at long delays erratic. If there are too many bins, those go first.
    return min(loss, _BIN_COST + (loss - _BIN_COST) / edges[left + 1])


@kernel
def _merge_cells(edges: Longs, counts: Floats, exposures: Floats, losses: Floats) -> int:
    bins = 0
    for cell in range(len(counts)):
        if bins and counts[cell] == 0 and counts[bins - 1] == 0:
            exposures[bins - 1] += exposures[cell]
        else:
            counts[bins], exposures[bins] = counts[cell], exposures[cell]
            bins += 1
        edges[bins] = edges[cell + 1]
    for left in range(bins - 1):
        losses[left] = _merging_loss(edges, counts, exposures, left)
    while bins > 1:
        left = 0
        for other in range(1, bins - 1):
            if losses[other] < losses[left]:
                left = other
        if losses[left] >= _BIN_COST and bins <= _MOST_BINS:
            break
        counts[left] += counts[left + 1]
        exposures[left] += exposures[left + 1]
        bins -= 1
        for later in range(left + 1, bins):
            counts[later], exposures[later] = counts[later + 1], exposures[later + 1]
            edges[later], losses[later] = edges[later + 1], losses[later + 1]
        edges[bins] = edges[bins + 1]
        for changed in range(max(left - 1, 0), min(left + 1, bins - 1)):
            losses[changed] = _merging_loss(edges, counts, exposures, changed)
    return bins
