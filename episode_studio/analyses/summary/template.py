"""A motif as a model: how often each label is present, and the delay between each two labels.

A delay is its median exactly with some chance, and otherwise falls off to each side as half a
Cauchy curve with that side's own scale. A delay that spans orders of magnitude falls off as a
logistic curve of its logarithm instead.
"""

import math
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.summary.stream import FEWEST_OCCURRENCES, Stream
from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Floats, Ints

ABSENT = -1
FITTED_OCCURRENCES = 400
_LEAST_PART = 0.45  # of the usual number of labels
_WIDE = 3  # the ratio of a delay's quartiles
# The entries of a delay. Each side has the logarithm of its height, and then its scale.
MEDIAN, _IS_WIDE, _MIDDLE, _EXACT, _EARLY, _, _LATE, _, _REVERSED, LOOSENESS = range(10)


class Template(NamedTuple):
    """Each label has a *slot*. Gains are in nats: logarithms of ratios of likelihoods."""

    labels: Ints
    present: Floats  # by slot: the gain of having it, before its time is considered
    absent: Floats
    opening: Floats  # by slot: the gain of its event as the one that the others are placed from
    delays: Floats  # [from slot, to slot, MEDIAN...LOOSENESS]
    fewest: int  # labels in an occurrence, so that a small part of the motif is not taken for it


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """At most so many rows, spread evenly."""
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]


def times_at(stream: Stream, places: Ints) -> Floats:
    return np.where(places == ABSENT, np.nan, stream.lanes.times[places])


def fit(stream: Stream, labels: Ints, places: Ints, count: float) -> Template:
    """From a row of places for each occurrence; they may be a sample of `count` occurrences."""
    shares = ((places != ABSENT).sum(axis=0) + 0.5) / (len(places) + 1)
    times = times_at(stream, thinned(places, FITTED_OCCURRENCES))
    return fit_times(labels, times, shares, shares * count / stream.counts[labels])


def fit_times(labels: Ints, times: Floats, shares: Floats, taken: Floats) -> Template:
    """From a row of times for each occurrence, with NaN for an absent label."""
    by_slot = np.ascontiguousarray(thinned(times, FITTED_OCCURRENCES).T)
    delays = np.zeros((len(labels), len(labels), LOOSENESS + 1))
    _fit_delays(np.sort(by_slot[None, :, :] - by_slot[:, None, :]), delays)
    return Template(
        labels, *presence(shares, taken), delays, max(math.ceil(shares.sum() * _LEAST_PART), 2)
    )


def presence(shares: Floats, taken: Floats) -> tuple[Floats, Floats, Floats]:
    """A template's `present`, `absent` and `opening`, from the share of the occurrences that have
    each label, and the share of that label's events that they take."""
    shares, taken = np.minimum(shares, 0.9999), np.minimum(taken, 0.999)
    # The events that a motif takes lower their label's rate, which shortens the rest's description.
    relief = 1 + (1 - taken) / taken * np.log1p(-taken)
    return np.log(shares) + relief, np.log1p(-shares), np.log(taken / shares) - 1


def clear_orders(template: Template) -> Floats:
    """By pair of slots: 1 if the second nearly always follows, -1 if it leads, or else 0."""
    return np.sign(template.delays[..., MEDIAN]) * (template.delays[..., _REVERSED] < 0)


@kernel
def _fit_delays(ordered: Floats, delays: Floats) -> None:
    for source in range(len(ordered)):
        for target in range(len(ordered)):
            values, count = ordered[source, target], 0
            while count < len(values) and not math.isnan(values[count]):
                count += 1
            if count < FEWEST_OCCURRENCES:
                delays[source, target, LOOSENESS] = np.inf
            else:
                _fit_delay(values[:count], delays[source, target])


@inner_kernel
def _fit_delay(values: Floats, delay: Floats) -> None:
    """`values` are sorted, and may be overwritten."""
    count = len(values)
    delay[MEDIAN] = values[count // 2]
    lower, upper = abs(values[count // 4]), abs(values[count - 1 - count // 4])
    keeps_order = values[count // 50] * values[count - 1 - count // 50] >= 0
    is_wide = keeps_order and max(lower, upper) >= _WIDE * min(lower, upper) > 0
    delay[_IS_WIDE], stretch = is_wide, 0.0
    if is_wide:
        for index in range(count):
            values[index] = _logarithm(values[index])
            stretch += abs(values[index]) / count
    middle = delay[_MIDDLE] = values[count // 2]
    early = late = 0
    for value in values:
        early += value < middle
        late += value > middle
    early_scale = middle - values[(early - 1) // 2] if early else 0.0
    late_scale = values[count - 1 - (late - 1) // 2] - middle if late else 0.0
    # A side with few values borrows from the other, and few values in all make both wider.
    wider = max(early_scale, late_scale, 0.0 if is_wide else 1.0)
    exact = (count - early - late - 1) / count  # the median itself proves nothing
    height, mean_fall = (2.0, 2.0) if is_wide else (2 / math.pi, math.log(4))
    delay[LOOSENESS] = stretch
    for side, size, scale in ((_EARLY, early, early_scale), (_LATE, late, late_scale)):
        delay[side + 1] = (size * scale + 2 * wider) / (size + 2) * (1 + 2 / count)
        delay[side] = math.log((size + 0.5) / count * height / delay[side + 1])
        delay[LOOSENESS] += (size + 0.5) / count * (mean_fall - delay[side])
    peak = max(delay[_EARLY], delay[_LATE]) - (math.log(4) + abs(middle)) * is_wide
    delay[_EXACT] = max(math.log(exact), peak)
    delay[LOOSENESS] -= exact * delay[_EXACT]
    reversals = 0.5
    for value in values:
        reversals += value * middle < 0
    delay[_REVERSED] = min(math.log(10 * reversals / count), 0.0)


@inner_kernel
def _logarithm(value: float) -> float:
    return math.copysign(math.log1p(abs(value)), value)


@inner_kernel
def log_density(delay: Floats, value: float) -> float:
    if value == delay[MEDIAN]:
        return float(delay[_EXACT])
    side = _EARLY if value < delay[MEDIAN] else _LATE
    density = delay[side] + (delay[_REVERSED] if value * delay[MEDIAN] < 0 else 0.0)
    if not delay[_IS_WIDE]:
        return float(density - math.log(1 + ((value - delay[MEDIAN]) / delay[side + 1]) ** 2))
    logarithm = _logarithm(value)
    miss = abs(logarithm - delay[_MIDDLE]) / delay[side + 1]
    return float(density - miss - 2 * math.log1p(math.exp(-miss)) - abs(logarithm))
