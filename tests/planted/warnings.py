"""Logs in which known events come before each failure."""

import numpy as np

from tests.planted.noise import log_of_seconds
from tests.planted.sides import LENGTH, background


def warned_rows(rng, warnings, *, count=150, reliability=0.95, until=LENGTH, alone=2, cases=5):
    """Each warning is a list of labels, 5 s apart, and `fail` follows it after 40 to 60 s.

    Each of its labels also comes by itself, `alone` times as often. After `until`, the failures
    come at other times.
    """
    rows = [row for case in range(cases) for row in background(rng, case, 1000)]
    for labels in warnings:
        for start, case in zip(
            rng.uniform(0, LENGTH, count), rng.integers(cases, size=count), strict=True
        ):
            order = rng.permutation(sorted(labels)) if isinstance(labels, set) else labels
            rows += [
                (str(x), start + 5 * step - rng.random(), case) for step, x in enumerate(order)
            ]
            time = start + 5 * len(labels) + rng.uniform(35, 55)
            if rng.random() < reliability:
                rows.append(("fail", time if start < until else rng.uniform(until, LENGTH), case))
        for label in sorted(set(labels)) if len(labels) > 1 else ():
            rows += [
                (label, rng.uniform(0, LENGTH), rng.integers(cases)) for _ in range(alone * count)
            ]
    return [(label, time + 1, int(case)) for label, time, case in rows]


def warned_log(seed, warnings, **options):
    return log_of_seconds(warned_rows(np.random.default_rng(seed), warnings, **options))


# The warnings that are planted, and the rules that they should give.
WARNINGS = {
    "one label": ([["A"]], {"A"}),
    "pair": ([["A", "B"]], {"A → B"}),
    "any order": ([{"A", "B"}], {"{A, B}"}),
    "repeat": ([["A", "A"]], {"A → A"}),
    "common labels": ([["e1", "e2"]], {"e1 → e2"}),
    "three causes": ([["A"], ["B", "C"], ["D", "C"]], {"A", "B → C", "D → C"}),
}


def lasting_label(log):
    """The commonest label of the log's last fifth, which can serve as a target."""
    first, last = log.time_range
    late = log.labels[log.times > last - (last - first) // 5]
    return log.label_names[np.bincount(late).argmax()]
