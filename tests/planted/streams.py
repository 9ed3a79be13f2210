"""Seeded synthetic logs of any size, in usual and awkward shapes."""

import numpy as np

from episode_studio.events.clock import Clock
from tests.logs import log_of_columns


def zipf_labels(random, events, labels):
    weights = 1 / np.arange(1, labels + 1)
    return random.choice(labels, events, p=weights / weights.sum())


def exponential_times(random, events):
    return np.cumsum(np.rint(random.exponential(1000, events)).astype(np.int64))


def usual(events, labels=100, seed=0):
    """Label i has weight 1/i, and the gaps are exponential with mean 1,000."""
    random = np.random.default_rng(seed)
    return log_of_columns(exponential_times(random, events), zipf_labels(random, events, labels))


def tiny_cases(events):
    random = np.random.default_rng(1)
    labels, cases = zipf_labels(random, events, 100), np.arange(events) // 2
    return log_of_columns(exponential_times(random, events), labels, cases)


def one_label_mostly(events):
    random = np.random.default_rng(2)
    labels = np.where(random.random(events) < 0.98, 0, random.integers(1, 50, events))
    return log_of_columns(exponential_times(random, events), labels)


def bursts(events):
    """Every tenth stretch of 10,000 events is one label chattering within k = 3,000."""
    random = np.random.default_rng(3)
    stretch = np.arange(events) // 10_000
    in_burst = stretch % 10 == 5
    gaps = np.where(in_burst, random.random(events) < 0.25, random.exponential(1000, events))
    labels = np.where(in_burst, stretch // 10 % 100, zipf_labels(random, events, 100))
    return log_of_columns(np.cumsum(gaps.astype(np.int64)), labels)


def simultaneous(events):
    """A hundred rows share each time."""
    random = np.random.default_rng(4)
    times = exponential_times(random, events // 100 + 1)[np.arange(events) // 100] * 10
    return log_of_columns(times, zipf_labels(random, events, 100))


def periodic(events):
    return log_of_columns(np.arange(events) * 1500, np.arange(events) % 7)


def planted(events, labels, cases):
    """A month of noise, in which 0 → 1 → 2 makes three events in ten."""
    random = np.random.default_rng(0)
    chains, noise = events // 10, events - events // 10 * 3
    month = 30 * 86_400 * 10**9
    planted = random.integers(0, month, chains)[:, None]
    planted = planted + random.integers(10**7, 10**8, (chains, 3)).cumsum(axis=1)
    times = np.concatenate([planted.ravel(), random.integers(0, month, noise)])
    codes = np.concatenate([np.tile([0, 1, 2], chains), random.integers(0, labels, noise)])
    owners = np.concatenate(
        [random.integers(0, cases, chains).repeat(3), random.integers(0, cases, noise)]
    )
    dates = Clock(decimals=9, origin=1_700_000_000 * 10**9, unit="s", is_date=True)
    return log_of_columns(times, codes, owners, clock=dates)


def uniform(events, labels):
    """One event a tick, so that nearly every short episode occurs."""
    return log_of_columns(np.arange(events), np.random.default_rng(0).integers(0, labels, events))


SHAPES = {
    "usual": usual,
    "10,000 labels": lambda events: usual(events, 10_000),
    "tiny cases": tiny_cases,
    "one label 98%": one_label_mostly,
    "bursts": bursts,
    "simultaneous": simultaneous,
    "periodic": periodic,
}
