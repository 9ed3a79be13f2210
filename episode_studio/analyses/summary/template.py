"""A motif as a model: how often each label is present, and the delay between each two labels.

A delay is its median exactly with some chance, and otherwise falls off to each side as half a
Cauchy curve with that side's own scale. That suits ties, tight delays and long tails alike.
"""

import math
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.summary.partners import FEWEST_OCCURRENCES
from episode_studio.analyses.summary.stream import Stream
from episode_studio.compiling import inner_kernel, kernel
from episode_studio.events.arrays import Floats, Ints

ABSENT = -1
FITTED_OCCURRENCES = 400
MEDIAN, _EXACT, _EARLY, _EARLY_SCALE, _LATE, _LATE_SCALE, _REVERSED, LOOSENESS = range(8)


class Template(NamedTuple):
    """Each label has a *slot*. Gains are in nats: logarithms of ratios of likelihoods."""

    labels: Ints
    present: Floats  # by slot: the gain of having it, before its time is considered
    absent: Floats
    opening: Floats  # by slot: the gain of its event as the one that the others are placed from
    delays: Floats  # [from slot, to slot, MEDIAN...LOOSENESS]


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """At most so many rows, spread evenly."""
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]


def fit(stream: Stream, labels: Ints, places: Ints, count: float) -> Template:
    """From a row of places for each occurrence; they may be a sample of `count` occurrences."""
    shares = ((places != ABSENT).sum(axis=0) + 0.5) / (len(places) + 1)
    sample = thinned(places, FITTED_OCCURRENCES)
    times = np.where(sample == ABSENT, np.nan, stream.lanes.times[sample]).T
    ordered = np.sort(times[None, :, :] - times[:, None, :])
    delays = np.zeros((len(labels), len(labels), LOOSENESS + 1))
    _fit_delays(ordered, delays)
    # The events that a motif takes lower their label's rate, which shortens the rest's description.
    taken = np.minimum(shares * count / stream.counts[labels], 0.999)
    relief = 1 + (1 - taken) / taken * np.log1p(-taken)
    opening = np.log(taken / shares) - 1
    return Template(labels, np.log(shares) + relief, np.log1p(-shares), opening, delays)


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
    count = len(values)
    median = delay[MEDIAN] = values[count // 2]
    early = late = reversals = 0
    for value in values:
        early += value < median
        late += value > median
        reversals += value * median < 0
    early_scale = median - values[(early - 1) // 2] if early else 0.0
    late_scale = values[count - 1 - (late - 1) // 2] - median if late else 0.0
    # A side with few values borrows from the other, and few values in all make both wider.
    wider = max(early_scale, late_scale, 1.0)
    early_scale = (early * early_scale + 2 * wider) / (early + 2) * (1 + 2 / count)
    late_scale = (late * late_scale + 2 * wider) / (late + 2) * (1 + 2 / count)
    exact = (count - early - late - 1) / count  # the median itself proves nothing
    early_share, late_share = (early + 0.5) / count, (late + 0.5) / count
    delay[_EARLY_SCALE], delay[_LATE_SCALE] = early_scale, late_scale
    delay[_EARLY] = math.log(early_share * 2 / math.pi / early_scale)
    delay[_LATE] = math.log(late_share * 2 / math.pi / late_scale)
    delay[_EXACT] = max(math.log(exact), delay[_EARLY], delay[_LATE])
    delay[_REVERSED] = min(math.log(10 * (reversals + 0.5) / count), 0.0)
    tails = early_share * (delay[_EARLY] - math.log(4)) + late_share * (delay[_LATE] - math.log(4))
    delay[LOOSENESS] = -(exact * delay[_EXACT] + tails)


@inner_kernel
def log_density(delay: Floats, value: float) -> float:
    miss = value - delay[MEDIAN]
    if miss == 0:
        return float(delay[_EXACT])
    side = _EARLY if miss < 0 else _LATE
    density = delay[side] - math.log(1 + (miss / delay[side + 1]) ** 2)
    return float(density + (delay[_REVERSED] if value * delay[MEDIAN] < 0 else 0.0))
