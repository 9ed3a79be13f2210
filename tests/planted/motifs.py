"""Logs with known motifs, and the score of a summary against them.

A motif is a list of steps, and a step is a list of labels that come together.
"""

from dataclasses import dataclass

import numpy as np

from tests.planted.noise import log_of_seconds

DAY = 86_400


@dataclass(frozen=True)
class Family:
    motifs: int = 10
    steps: tuple[int, int] = (3, 6)
    widest_step: int = 1  # labels that come together
    repeats: tuple[int, int] = (40, 200)  # occurrences of a motif
    delays: tuple[float, float] = (
        20,
        20,
    )  # a motif's typical delay in seconds, drawn log-uniformly
    spread: float = 0.3  # of a delay's logarithm
    missing: float = 0.0  # the chance that an event of an occurrence is not logged
    shared_steps: int = 0  # opening steps that each second motif takes from the one before
    chatter: float = 0.0  # the share of labels whose every event rings on a few times
    labels: int = 100
    noise: int = 20_000  # events outside any motif
    daily: float = 0.0  # how strongly the noise follows the time of day
    cases: int = 1
    days: float = 30
    tick: float = 0.001  # the clock's resolution
    timed: bool = True  # if not, only the order is kept


FAMILIES = {
    "plain": Family(),
    "order-only": Family(steps=(5, 5), repeats=(15, 40), labels=1000, noise=10_000, timed=False),
    "many": Family(motifs=50, labels=400, noise=50_000),
    "crowded": Family(days=1),
    "time-scales": Family(delays=(0.1, 3000), daily=0.9, days=90),
    "gappy": Family(motifs=3, steps=(15, 25), missing=0.3, repeats=(30, 60), days=10),
    "cascades": Family(widest_step=4, tick=1, missing=0.05, cases=10, labels=240),
    "shared": Family(steps=(5, 6), shared_steps=2),
    "chatter": Family(chatter=0.3, noise=8_000),
    "pathways": Family(spread=1.0, delays=(600, 6000), cases=1000, days=10, tick=60),
    "plant-floor": Family(
        widest_step=3,
        delays=(2, 600),
        spread=0.6,
        missing=0.15,
        shared_steps=1,
        chatter=0.15,
        labels=200,
        daily=0.7,
        cases=20,
        tick=1,
    ),
}


def plant(family, seed):
    """Rows (label, time, case) in time order, and the motifs in them."""
    rng, length = np.random.default_rng(seed), family.days * DAY
    names = [f"e{i}" for i in rng.permutation(family.labels)]
    busy = rng.lognormal(size=family.cases)
    unused, motifs, rows, delays = list(rng.permutation(names)), [], [], []

    for number in range(family.motifs):
        count = rng.integers(*family.steps, endpoint=True)
        kept = family.shared_steps * (number % 2)
        widths = rng.integers(1, family.widest_step, count - kept, endpoint=True)
        steps = (motifs[-1][:kept] if kept else []) + [
            [str(unused.pop()) for _ in range(w)] for w in widths
        ]
        typical = np.exp(rng.uniform(*np.log(family.delays)))
        delays = np.r_[delays[:kept], typical * rng.uniform(0.5, 1.5, count - kept)]
        motifs.append(steps)
        for _ in range(rng.integers(*family.repeats, endpoint=True)):
            times = rng.uniform(0, length) + np.cumsum(
                delays * rng.lognormal(0, family.spread, count)
            )
            case = rng.choice(family.cases, p=busy / busy.sum())
            rows += [
                (x, t, case)
                for step, t in zip(steps, times, strict=False)
                for x in step
                if rng.random() >= family.missing
            ]

    times = rng.uniform(0, length, 4 * family.noise)
    times = times[2 * rng.random(len(times)) < 1 + family.daily * np.sin(2 * np.pi * times / DAY)][
        : family.noise
    ]
    weights = 1 / np.arange(10, 10 + family.labels)
    rows += zip(
        rng.choice(names, len(times), p=weights / weights.sum()).tolist(),
        times,
        rng.choice(family.cases, len(times), p=busy / busy.sum()),
        strict=False,
    )
    ringing = {x for x in names if rng.random() < family.chatter}
    rows += [
        (x, t + wait, case)
        for x, t, case in rows
        if x in ringing
        for wait in np.cumsum(rng.exponential(3, rng.geometric(0.2)))
    ]
    rows.sort(key=lambda row: row[1])
    if not family.timed:
        return [(x, i, int(case)) for i, (x, _, case) in enumerate(rows, 1)], motifs
    return [(x, round(t // family.tick * family.tick, 6), int(case)) for x, t, case in rows], motifs


def likeness(true, found):
    """The longest run of labels in an order that both allow, over the size of the larger."""
    true_step = {x: i for i, step in enumerate(true) for x in step}
    labels = [x for step in found for x in sorted(step, key=lambda x: true_step.get(x, -1))]
    places = [true_step[x] for x in dict.fromkeys(labels) if x in true_step]
    runs = []
    for i, place in enumerate(places):
        runs.append(1 + max((runs[j] for j in range(i) if places[j] <= place), default=0))
    together = sum(len({true_step[x] for x in step if x in true_step}) > 1 for step in found)
    return max(0, max(runs, default=0) - together / 2) / max(len(true_step), len(labels))


def score(true, found):
    """1 if every motif is found once, whole and alone. Misses, copies and strays lower it.

    A found motif of one label, such as a burst, is not counted.
    """
    found = [steps for steps in found if len({x for step in steps for x in step}) > 1]
    pairs = sorted(
        ((likeness(a, b), i, j) for i, a in enumerate(true) for j, b in enumerate(found)),
        reverse=True,
    )
    total, taken_true, taken_found = 0, set(), set()
    for value, i, j in pairs:
        if i not in taken_true and j not in taken_found:
            total += value
            taken_true.add(i)
            taken_found.add(j)
    return 2 * total / (len(true) + len(found))


def planted_log(family, seed):
    """The log, and the motifs in it."""
    rows, motifs = plant(family, seed)
    return log_of_seconds(rows), motifs


def chains_log(chains, *, times=60, delay=20.0, spread=0.3, noise=2000, labels=30, seed=0):
    """Each chain is a string of one-letter labels, which the noise has as well."""
    rng, length = np.random.default_rng(seed), 10 * DAY
    rows = [
        (label, time, 0)
        for chain in chains
        for start in rng.uniform(0, length, times)
        for waits in [delay * rng.lognormal(0, spread, len(chain))]
        for label, time in zip(chain, start + waits.cumsum(), strict=True)
    ]
    names = [chr(ord("A") + label) for label in rng.integers(labels, size=noise)]
    return log_of_seconds(rows + [(name, rng.uniform(0, length), 0) for name in names])
