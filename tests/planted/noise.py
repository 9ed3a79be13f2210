"""Logs whose labels have nothing to do with each other, beyond a shared level of activity.

No episode, motif or link of two different labels is real in them. Times are in seconds.
"""

import numpy as np

from episode_studio.events.clock import Clock
from tests.logs import log_of_columns

LENGTH = 100_000
DAY = 86_400


def each_label(times_of, labels=8):
    """Rows (label, time, case), with each label's times drawn afresh."""
    return [(f"e{label}", time, 0) for label in range(labels) for time in times_of()]


def bursts(starts, waits):
    return np.concatenate([start + np.cumsum(waits()) for start in starts])


def steady(rng):
    return each_label(lambda: rng.uniform(0, LENGTH, 400))


def daily(rng):
    def times():
        t = rng.uniform(0, 10 * DAY, 1500)
        return t[2 * rng.random(len(t)) < 1 + 0.9 * np.sin(2 * np.pi * t / DAY)]

    return each_label(times)


def ringing(rng, count, waits):
    return each_label(lambda: bursts(rng.uniform(0, LENGTH, count), waits))


def bursty(rng):
    return ringing(rng, 50, lambda: rng.exponential(2, rng.geometric(0.1)))


def chatter(rng):
    return ringing(rng, 20, lambda: np.full(rng.geometric(0.03), 5))


def loose_chatter(rng):
    return ringing(rng, 20, lambda: rng.uniform(4, 6, rng.geometric(0.03)))


def timers(rng):
    return each_label(lambda: np.cumsum(rng.uniform(100, 400) * rng.uniform(0.98, 1.02, 300)))


def storms(rng):
    starts = rng.uniform(0, LENGTH, 60)[:, None]
    return each_label(
        lambda: np.r_[rng.uniform(0, LENGTH, 100), (starts + rng.uniform(0, 200, (60, 5))).ravel()]
    )


def clumped(rng):
    return [(f"e{rng.integers(4)}", t, 0) for t in np.cumsum(rng.lognormal(1, 2.5, 4000))]


def short_cases(rng):
    weights = 1 / np.arange(1, 31)
    cases = np.repeat(np.arange(800), rng.integers(2, 7, 800))
    labels = rng.choice(30, len(cases), p=weights / weights.sum())
    return [
        (f"e{label}", 1000 * case + rng.uniform(0, 60), int(case))
        for label, case in zip(labels, cases, strict=True)
    ]


def schedules(rng):
    """Jobs on one clock, which start a little late and skip a fifth of their turns."""

    def times():
        period = rng.choice([120, 240, 600])
        turns = np.arange(rng.uniform(0, period), LENGTH, period)
        return (turns + rng.normal(0, 1, len(turns)) + 10)[rng.random(len(turns)) < 0.8]

    return each_label(times)


def timed_bursts(rng):
    """Timers that write a few events at each turn."""

    def times():
        turns = np.cumsum(rng.uniform(800, 1000) * rng.uniform(0.995, 1.005, 100))
        return bursts(turns, lambda: rng.exponential(2, rng.integers(2, 7)))

    return each_label(times)


def chatter_in_storms(rng):
    """Half of the labels chatter, and all are set going mostly in the same short storms."""
    storm_starts = rng.uniform(0, LENGTH, 30)

    def times():
        starts = np.r_[rng.choice(storm_starts, 30), rng.uniform(0, LENGTH, 10)]
        if rng.random() < 0.5:
            starts = starts.repeat(5)
            return starts + rng.uniform(0, 300, len(starts))
        starts += rng.uniform(0, 300, len(starts))
        return bursts(starts, lambda: np.full(rng.geometric(0.08), 3))

    return each_label(times)


def heavy_bursts(rng):
    """Bursts of every size and pace, from one event to hundreds."""

    def waits():
        return rng.lognormal(rng.normal(1, 1), 1, min(rng.zipf(1.7), 300))

    return ringing(rng, 60, waits)


def uneven_cases(rng):
    """Machines that differ in how busy they are and in which labels they have, in working hours."""
    rates = rng.lognormal(0, 1, (12, 1)) * rng.lognormal(0, 1, (12, 8))
    cases, labels = np.divmod(rng.choice(rates.size, 4000, p=rates.ravel() / rates.sum()), 8)
    times = rng.integers(0, 3, 4000) * DAY + rng.uniform(0, DAY / 3, 4000)
    return [(f"e{x}", t, int(c)) for x, t, c in zip(labels, times, cases, strict=True)]


def coarse_clock(rng):
    """Bursts on a clock of whole minutes, so that many events share their time."""
    rows = ringing(rng, 100, lambda: rng.exponential(20, rng.geometric(0.25)))
    return [(label, time // 60 * 60, case) for label, time, case in rows]


def chatter_in_a_crowd(rng):
    """Chatter at several paces, among so many steady events that its neighbours are others."""

    def waits():
        return np.full(rng.geometric(0.05), rng.choice([7, 9, 11, 13]))

    crowd = [(f"s{rng.integers(4)}", t, 0) for t in rng.uniform(0, LENGTH / 10, 10_000)]
    return crowd + each_label(lambda: bursts(rng.uniform(0, LENGTH / 10, 6), waits))


def clumped_pair(rng):
    """Clumps with only two labels, so that there are no other pairs to compare with."""
    return [(f"e{rng.integers(2)}", t, 0) for t in np.cumsum(rng.lognormal(1, 2.5, 4000))]


def roll_calls(rng):
    """Storms in which every label comes exactly once."""
    starts = rng.uniform(0, LENGTH, 300)
    return each_label(lambda: starts + rng.uniform(0, 10, 300))


def noisy_timers(rng):
    """Timers of one period, whose labels also come at random."""

    def times():
        turns = rng.uniform(0, 300) + 300 * np.arange(300) + rng.normal(5, 0.3, 300)
        return np.r_[turns, rng.uniform(0, 90_000, 150)]

    return each_label(times)


def polls(rng):
    """Checks that run each minute and seldom write anything."""
    return each_label(lambda: (rng.uniform(0, 60) + 60 * np.arange(3000))[rng.random(3000) < 0.15])


def timetables(rng):
    """Each label comes at three fixed times in every ten minutes."""
    return each_label(lambda: (rng.uniform(0, 600, 3) + 600 * np.arange(150)[:, None]).ravel())


FAMILIES = {
    family.__name__.replace("_", "-"): family
    for family in (
        *(steady, daily, bursty, chatter, loose_chatter, timers, storms, clumped, short_cases),
        *(schedules, timed_bursts, chatter_in_storms, heavy_bursts, uneven_cases, coarse_clock),
        *(chatter_in_a_crowd, clumped_pair, roll_calls, noisy_timers, polls, timetables),
    )
}


def log_of_seconds(rows):
    """The log of rows (label, time, case), on a clock of milliseconds."""
    labels, times, cases = zip(*rows, strict=True)
    ticks = np.rint(np.array(times) * 1000)
    return log_of_columns(ticks, labels, cases, clock=Clock(decimals=3, unit="s"))


def noise_log(family, seed):
    return log_of_seconds(FAMILIES[family](np.random.default_rng(seed)))
