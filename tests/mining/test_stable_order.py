"""The quick stable sort, against Python's own."""

import math

import numpy as np
import pytest

from episode_studio.mining.stable_order import stable_order

VALUES = {
    "floats": [0.0, -0.0, 0.25, -0.25, -3.0, 1e300, np.inf, -np.inf, np.nan, -np.nan, 5e-324],
    "floats that differ in their last bits": 1 + np.arange(-40, 40) * 2.0**-52,
    "integers close together": np.array([-5, 0, 3, 65_000], np.int32),
    "integers far apart": np.array([-(2**31), 0, 1, 2**31 - 1], np.int32),
    "unsigned": np.array([0, 1, 70_000], np.uint32),
    "truths": [False, True],
}


@pytest.mark.parametrize("descends", [False, True])
@pytest.mark.parametrize("kind", VALUES)
def test_ties_keep_their_order_and_missing_values_come_last(kind, descends):
    for count in (0, 1, 2, 64, 700):
        values = np.random.default_rng(count).choice(VALUES[kind], count)
        keys = [
            (1, 0) if math.isnan(each) else (0, -each if descends else each)
            for each in values.tolist()
        ]
        wanted = sorted(range(count), key=keys.__getitem__)
        assert stable_order(values, descends=descends).tolist() == wanted
