"""Delays on a logarithmic grid, and histograms with bins as narrow as the data support."""

import math

import numpy as np

from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Floats, Longs

_BIN_COST = 4.0  # the log-likelihood that an edge between two bins has to earn
_MOST_BINS = 16


def _grid(detail: int) -> Longs:
    """With 2**detail cells for each doubling of the delay."""
    cells = 1 << detail
    doublings = [np.arange(cells, 2 * cells) << shift for shift in range(62 - detail)]
    return np.concatenate([np.arange(cells), *doublings])


COARSE_EDGES, FINE_EDGES = _grid(1), _grid(4)


@inner_kernel
def coarse_cell(delay: int) -> int:
    """The exponent and first binary digit of a floating-point number are just that grid."""
    return delay if delay < 2 else int(np.float64(delay).view(np.int64) >> 51) - 2046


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


def delay_counts(causes: Longs, effects: Longs, edges: Longs) -> Floats:
    """The pairs of a cause and an effect whose delay is from each edge to just before the next."""
    counts = np.zeros(len(edges) - 1)
    _count_delays(causes, effects, edges, counts)
    return counts


@kernel
def _count_delays(causes: Longs, effects: Longs, edges: Longs, counts: Floats) -> None:
    latest = 0
    for time in effects:
        left = latest = count_up_to(causes, time - edges[0], latest)
        past = 0
        while left > 0 and time - causes[left - 1] < edges[-1]:
            past = count_up_to(edges, time - causes[left - 1], past)
            earlier = count_up_to(causes, time - edges[past], left - 1)
            counts[past - 1] += left - earlier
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
