"""Logs with two sides, x and y, in the column `group`: equal ones, and ones with a difference."""

from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.analyses.comparison.parameters import ComparisonParameters
from episode_studio.events.source import Source, SourceFile
from tests.planted.noise import FAMILIES, log_of_seconds

BY_GROUP = ComparisonParameters(by="group")
BY_RETURN = ComparisonParameters(cases_with="return")
BY_HALVES = ComparisonParameters(split="50%")
LENGTH = 100_000


def grouped(rows):
    """The log of rows (label, seconds, case); a case's first letter is its group."""
    log = log_of_seconds(rows)
    table = log.source.files[0].table.with_columns(group=pl.col("case").str.head(1))
    return replace(log, source=Source((SourceFile("test", table),)))


def background(rng, case, count, length=LENGTH, weights=None, start=0):
    labels = rng.choice(8, count, p=weights)
    times = start + rng.uniform(0, length, count)
    return [(f"e{label}", time, case) for label, time in zip(labels, times, strict=True)]


def chains(rng, case, labels, count, length=LENGTH, delay=10, start=0):
    times = (
        rng.uniform(0, length, (count, 1))
        + rng.uniform(0.5, 1.5, (count, len(labels))).cumsum(1) * delay
    )
    return [
        (label, start + time, case)
        for row in times
        for label, time in zip(labels, row, strict=True)
    ]


def names(x, y):
    return [f"x{number}" for number in range(x)] + [f"y{number}" for number in range(y)]


def uneven(x, y):
    """Cases differ a hundredfold in how busy they are, and each has its own mix of labels."""

    def draw(rng):
        rows = []
        for case in names(x, y):
            count = int(min(rng.lognormal(3.5, 1.3), 3000)) + 2
            rows += background(rng, case, count, weights=rng.dirichlet(np.ones(8)))
            rows += chains(rng, case, "ABC", rng.poisson(count / 10))
        return grouped(rows), BY_GROUP

    return draw


def bursty(x, y):
    """A chain rings dozens of times in each of a few bursts."""

    def draw(rng):
        rows = []
        for case in names(x, y):
            rows += background(rng, case, 2000 // (x + y))
            for start in rng.uniform(0, LENGTH, rng.poisson(40 / (x + y))):
                labels = [f"e{label}" for label in rng.choice(8, 2, replace=False)]
                rows += chains(rng, case, labels, rng.geometric(0.03), 300, 2, start)
        return grouped(rows), BY_GROUP

    return draw


def watched_longer(rng):
    rows = []
    for case in names(15, 15):
        length = LENGTH // (3 if case[0] == "x" else 1)
        rows += background(rng, case, rng.poisson(length / 1000), length)
        rows += chains(rng, case, "ABC", rng.poisson(length / 5000), length)
    return grouped(rows), BY_GROUP


def pathway(rng):
    tests = rng.choice(["blood", "scan", "ward"], rng.poisson(5)).tolist()
    return ["arrive", "triage", *tests, "treat", rng.choice(["home", "transfer"])]


def patients(rng, changed, count=400):
    """`changed` gives a case's name and labels from its number and a usual pathway."""
    rows = []
    for number in range(count):
        case, labels = changed(number, pathway(rng))
        times = number * 5000 + rng.exponential(600, len(labels)).cumsum()
        rows += [(str(label), time, case) for label, time in zip(labels, times, strict=True)]
    return grouped(rows)


def returns(place):
    """A third of the patients return, whatever their pathway."""

    def draw(rng):
        def changed(number, labels):
            if rng.random() < 1 / 3:
                labels.insert(place(rng, len(labels)), "return")
            return f"p{number}", labels

        return patients(rng, changed), BY_RETURN

    return draw


def halves(family):
    return lambda rng: (log_of_seconds(FAMILIES[family](rng)), BY_HALVES)


EQUAL = {
    "uneven, 40 and 40": uneven(40, 40),
    "uneven, 12 and 100": uneven(12, 100),
    "uneven, 5 and 5": uneven(5, 5),
    "bursty, 30 and 30": bursty(30, 30),
    "bursty, 3 and 3": bursty(3, 3),
    "bursty, 1 and 1": bursty(1, 1),
    "watched longer": watched_longer,
    **{
        f"halves of {name} machines": lambda rng, draw=draw: (draw(rng)[0], BY_HALVES)
        for name, draw in (("uneven", uneven(2, 2)), ("bursty", bursty(2, 2)))
    },
    "return at the end": returns(lambda rng, length: length),
    "return anywhere": returns(lambda rng, length: rng.integers(1, length + 1)),
    "return as the fourth": returns(lambda rng, length: 3),
    **{
        f"halves of {family}": halves(family)
        for family in ("steady", "daily", "chatter", "storms", "clumped", "short-cases")
    },
}


def machines(rng, x_labels, y_labels, cases=20, *, x_delay=10, y_count=120):
    """Both sides have 120 chains, unless told otherwise, among 2,000 other events."""
    rows = []
    for case in names(cases, cases):
        labels, delay, count = (
            (x_labels, x_delay, 120) if case[0] == "x" else (y_labels, 10, y_count)
        )
        rows += background(rng, case, rng.poisson(2000 / cases))
        rows += chains(rng, case, labels, rng.poisson(count / cases), delay=delay)
    return grouped(rows)


def swapped_pathways(rng):
    def changed(number, labels):
        side = "xy"[number % 2]
        labels[2:2] = "AB" if side == "x" else "BA"
        return f"{side}{number}", labels

    return patients(rng, changed)


COMMON = ["e1", "e2", "e3"]
# Only the order differs; with the labels that a row must be made of.
REORDERED = {
    "pair": (lambda rng: machines(rng, "AB", "BA"), "AB"),
    "chain": (lambda rng: machines(rng, "ABCD", "DCBA"), "ABCD"),
    "middle of a chain": (lambda rng: machines(rng, "ABCD", "ACBD"), "ABCD"),
    "common labels": (lambda rng: machines(rng, COMMON, COMMON[::-1]), COMMON),
    "one case a side": (lambda rng: machines(rng, COMMON, COMMON[::-1], 1), COMMON),
    "pathways": (swapped_pathways, "AB"),
}
