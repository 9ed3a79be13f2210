"""Logs in which some labels really set off others, and the score of a graph against them."""

import json
from dataclasses import dataclass

import numpy as np
import polars as pl

from episode_studio.events.clock import Clock
from tests.logs import log_of_columns

DAY = 86_400


@dataclass(frozen=True)
class Family:
    labels: int = 20
    links: int = 30
    chances: tuple[float, float] = (0.2, 0.7)  # that an event sets off its link's effect
    delays: tuple[float, float] = (30, 30)  # a link's typical seconds, drawn log-uniformly
    spread: float = 0.7  # of a delay's logarithm
    loops: int = 0  # further links that run backward
    spontaneous: int = 10_000  # events that nothing set off
    missing: float = 0.0  # the chance that an event is not logged
    chatter: float = 0.0  # the share of labels whose every event rings on a few times
    daily: float = 0.0  # how strongly spontaneous events follow the time of day
    storms: float = 0.0  # the share of spontaneous events that come in storms of all labels
    cases: int = 1
    days: float = 30
    decimals: int = 3  # of the clock's seconds


FAMILIES = {
    "plain": Family(),
    "wide": Family(labels=200, links=300, spontaneous=100_000, days=90),
    "weak": Family(chances=(0.03, 0.15)),
    "time-scales": Family(delays=(0.1, 3000), days=300, daily=0.9),
    "sharp": Family(delays=(10, 3000), spread=0.02),
    "loops": Family(loops=6, chances=(0.1, 0.4)),
    "coarse-clock": Family(delays=(0.3, 10), decimals=0),
    "storms": Family(storms=0.6, delays=(5, 5)),
    "plant-floor": Family(
        labels=40,
        links=60,
        delays=(2, 600),
        missing=0.05,
        chatter=0.3,
        daily=0.7,
        cases=20,
        decimals=0,
    ),
}


def planted_log(family, seed):
    """The log, and the links (cause, effect) behind it."""
    rng, length = np.random.default_rng(seed), family.days * DAY
    names = np.array([f"e{i}" for i in rng.permutation(family.labels)])
    pairs = rng.permutation(np.transpose(np.triu_indices(family.labels, 1)))
    pairs = [*pairs[: family.links], *pairs[family.links : family.links + family.loops, ::-1]]
    links = [
        (a, b, rng.uniform(*family.chances), np.exp(rng.uniform(*np.log(family.delays))))
        for a, b in pairs
    ]

    times = rng.uniform(0, length, 4 * family.spontaneous)
    times = times[2 * rng.random(len(times)) < 1 + family.daily * np.sin(2 * np.pi * times / DAY)]
    times = times[: family.spontaneous]
    stormy = np.flatnonzero(rng.random(len(times)) < family.storms)
    times[stormy] = rng.normal(rng.choice(rng.uniform(0, length, 100), len(stormy)), 900)
    labels, cases = (
        rng.choice(len(weights), len(times), p=weights / weights.sum())
        for weights in (rng.lognormal(0, 0.5, family.labels), rng.lognormal(size=family.cases))
    )
    labels, times, cases = _with_effects(rng, (labels, times, cases), links, family.spread)

    logged = rng.random(len(times)) >= family.missing
    rings = (rng.random(family.labels) < family.chatter)[labels]
    sizes = logged * (1 + rings * rng.geometric(0.2, len(times)))
    waited = np.cumsum(rng.exponential(3, sizes.sum()))
    waited -= waited[(np.cumsum(sizes) - sizes).repeat(sizes)]
    log = _log(
        names[labels].repeat(sizes),
        times.repeat(sizes) + waited,
        cases.repeat(sizes),
        family.decimals,
    )
    return log, [(str(names[a]), str(names[b])) for a, b, _, _ in links]


def linked_log(links, spontaneous, seed=0, spread=0.3, cases=1):
    """From links (cause, effect, chance, seconds) and the spontaneous events of a month."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(np.array(list(spontaneous), object), list(spontaneous.values()))
    events = labels, rng.uniform(0, 30 * DAY, len(labels)), rng.integers(0, cases, len(labels))
    labels, times, cases = _with_effects(rng, events, links, spread)
    return _log(labels.astype(str), times, cases, 3)


def published_log(folder, name):
    """A log of the public data's graphs, and its true links."""
    table = pl.read_csv(folder / "graphs" / f"{name}.csv.gz")
    links = json.loads((folder / "graphs" / f"{name}.links.json").read_text())
    return log_of_columns(table["time"], table["event"], table["case"]), list(map(tuple, links))


def score(true, found):
    """F1 over directed links."""
    return 2 * len(set(true) & set(found)) / (len(true) + len(found))


def _with_effects(rng, events, links, spread):
    generations = [events]
    while len(generations[-1][0]):
        labels, times, cases = generations[-1]
        effects = [(labels[:0], times[:0], cases[:0])]
        for cause, effect, chance, delay in links:
            fired = np.flatnonzero(labels == cause)
            fired = fired[rng.random(len(fired)) < chance]
            waits = delay * rng.lognormal(0, spread, len(fired))
            effects.append(
                (np.full(len(fired), effect, labels.dtype), times[fired] + waits, cases[fired])
            )
        generations.append(tuple(map(np.concatenate, zip(*effects, strict=True))))
    return map(np.concatenate, zip(*generations, strict=True))


def _log(labels, seconds, cases, decimals):
    ticks = np.floor((seconds - seconds.min()) * 10**decimals)
    return log_of_columns(ticks, labels, cases, clock=Clock(decimals=decimals, unit="s"))
