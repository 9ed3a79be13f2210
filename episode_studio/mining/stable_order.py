"""A stable sort for millions of numbers, several times as quick as `argsort`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from episode_studio.events.arrays import Longs


def stable_order(values: NDArray[Any], *, descends: bool = False) -> Longs:
    """The indexes from the least value up, or from the greatest down. Ties keep their order, and
    NaN comes last either way.

    numpy sorts plain integers much faster than it sorts indexes, so each index is written into the
    last bits of its value.
    """
    if values.dtype.kind in "iu" and len(values) and int(values.max()) - int(values.min()) < 2**16:
        narrow = values.max() - values if descends else values - values.min()
        return np.argsort(narrow.astype(np.uint16), kind="stable")  # numpy sorts these by radix
    bits = len(values).bit_length()
    numbers = np.multiply(values, -1.0 if descends else 1.0, dtype=np.float64)
    numbers += 0.0  # turns -0.0 into 0.0
    keys: Longs = numbers.view(np.int64) >> bits
    greatest = (1 << (63 - bits)) - 1
    keys ^= (keys >> 63) & greatest  # a float's bits count backwards below zero
    keys[np.isnan(numbers)] = greatest
    keys <<= bits
    keys |= np.arange(len(values))
    keys.sort()
    keys &= (1 << bits) - 1
    # Only values that differ in those last bits alone can be out of order now.
    nearly = numbers[keys]
    return keys[np.argsort(nearly, kind="stable")] if (nearly[1:] < nearly[:-1]).any() else keys
