"""The range that an axis should open on, when a few values lie far from the rest."""

import numpy as np

from episode_studio.events.arrays import Longs

_SAMPLE = 200_000


def bulk_range(values: Longs) -> tuple[int, int]:
    """The least and the greatest value, apart from strays that would squeeze the others.

    A stray lies beyond the middle 80% by more than their width, and strays are left out only if
    the axis is then less than half as long.
    """
    first, last = int(values.min()), int(values.max())
    sample = values[:: len(values) // _SAMPLE + 1]
    low, high = (int(each) for each in np.quantile(sample, [0.1, 0.9], method="nearest"))
    near = values[(values >= low - (high - low)) & (values <= min(high + (high - low), last))]
    start, end = int(near.min()), int(near.max())
    return (start, end) if 0 < 2 * (end - start) < last - first else (first, last)
