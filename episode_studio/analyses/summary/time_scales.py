"""The values of k at which the motifs would appear as serial episodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.summary.motif import Motif
from episode_studio.events.clock import Clock
from episode_studio.events.round_gaps import Gap, round_gaps

_COVERED = 0.9  # of a step's delays
_APART = 3.5  # scales differ by at least this factor
_LEAST_WEIGHT = 0.08
_MOST_SCALES = 4


class TimeScale(NamedTuple):
    gap: Gap
    covered: float  # the share of all delays between steps that are at most so long


def time_scales(clock: Clock, motifs: Sequence[Motif]) -> list[TimeScale]:
    """The scale that suits the most delays first; none if no motif has two steps."""
    links = [each for motif in motifs for each in motif.step_gaps if len(each)]
    if not links:
        return []
    gaps = round_gaps(clock)
    ticks = np.array([gap.ticks for gap in gaps], np.float64)
    needed = np.searchsorted(ticks[:-1], [np.quantile(each, _COVERED) for each in links])
    weights = np.bincount(needed, [len(each) for each in links], len(gaps))
    weights = weights / weights.sum()
    suits = (ticks[None, :] <= ticks[:, None]) & (ticks[None, :] * _APART > ticks[:, None])
    scales: list[TimeScale] = []
    while len(scales) < _MOST_SCALES:
        suited = (suits @ weights) * (weights > 0)
        if suited[best := int(suited.argmax())] < _LEAST_WEIGHT:
            break
        covered = sum(np.count_nonzero(each <= ticks[best]) for each in links)
        scales.append(TimeScale(gaps[best], float(covered / sum(map(len, links)))))
        weights[suits[best] | suits[:, best]] = 0
    return scales
