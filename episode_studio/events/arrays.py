"""Names for the array types that pass between modules, and passes over long arrays."""

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]

_STRETCH = 65_536


def in_stretches(count: int, length: int = _STRETCH) -> list[slice]:
    """Pieces that stay in the cache, and take no memory to speak of."""
    return [slice(start, start + length) for start in range(0, count, length)]


def counts_of(codes: Ints, kinds: int) -> Longs:
    """As `np.bincount`, which would widen all the codes to 64 bits at once."""
    counts = np.zeros(kinds, np.int64)
    for stretch in in_stretches(len(codes), max(_STRETCH, 4 * kinds)):
        counts += np.bincount(codes[stretch], minlength=kinds)
    return counts
