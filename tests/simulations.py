"""Logs whose truth is known, and what the test against chance makes of them."""

import numpy as np

from episode_studio.events.clock import Clock
from episode_studio.events.generator import Model, generate
from episode_studio.mining.filters.quality import select
from episode_studio.mining.mine import mine
from episode_studio.model.settings import Quality, Search
from tests.logs import log_of_columns

DAY = 86_400
CHAINS = {tuple("LMN"), tuple("EFGH")}
KINDS = ("steady", "daily wave", "working hours", "uneven cases", "uneven cases with a daily wave")


def independent_log(seed):
    """Labels that know nothing of each other; the seed also picks the kind of log."""
    random = np.random.default_rng(seed)
    kind = KINDS[seed % len(KINDS)]
    events = random.integers(2_000, 20_000)
    times = random.integers(0, 10 * DAY, 3 * events)
    if "daily wave" in kind:
        times = times[random.random(len(times)) < (1 + np.sin(2 * np.pi * times / DAY)) / 2]
    elif kind == "working hours":
        times = times[times % DAY < DAY / 3]
    times = times[:events]
    cases = None
    if "uneven cases" in kind:
        rates = random.lognormal(0, 1.5, 20)
        cases = random.choice(len(rates), len(times), p=rates / rates.sum())
    weights = random.lognormal(0, 0.7, random.integers(4, 16))
    labels = random.choice(len(weights), len(times), p=weights / weights.sum())
    return log_of_columns(times, labels, cases, clock=Clock(unit="s"))


def significant(log, **search):
    result = mine(log, Search(**search), significant=True)
    return {result.pattern(node).labels for node in select(result, Quality(significant=True))}


def false_alarms(seeds, **search):
    """How many of these independent logs have any significant episode."""
    return sum(bool(significant(independent_log(seed), **search)) for seed in seeds)


def on_the_example(seeds, **search):
    """For how many seeds both chains are significant, and the share that holds other labels."""
    found = [significant(generate(Model(seed=seed)), **search) for seed in seeds]
    episodes = [labels for each in found for labels in each]
    strays = sum(not set(labels) <= set("LMNEFGH") for labels in episodes)
    return sum(each >= CHAINS for each in found), strays / len(episodes)
