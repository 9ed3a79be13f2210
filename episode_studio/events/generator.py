"""A seeded synthetic log: chains of events planted in Poisson noise."""

import math
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog
from episode_studio.events.ordering import build_log
from episode_studio.events.source import Source, SourceFile

MOST_EVENTS = 100_000_000
LONGEST_TIME = 1e12
_CLOCK = Clock(decimals=6, unit="s")


@dataclass(frozen=True)
class Model:
    """Each label fires on its own at its rate; along a chain, each event triggers the next label.

    The defaults were fitted to Table 1 of the Fminevent paper. Times are in seconds.
    """

    rates: tuple[tuple[str, float], ...] = tuple(
        (label, 12.0 if label in "EL" else 6.0) for label in "ABCDEFGHIJKLMN"
    )
    chains: tuple[tuple[str, ...], ...] = (("L", "M", "N"), ("E", "F", "G", "H"))
    shortest_delay: float = 0.005
    longest_delay: float = 0.015
    reliability: float = 0.95
    length: float = 5.0
    seed: int = 0


def generate(model: Model = Model()) -> EventLog:
    """Draw a log from the model. Its source table has the columns `time_s` and `event`."""
    triggers = _triggers_of_each_label(model)
    _check(model, triggers)
    random = np.random.default_rng(model.seed)
    rates = dict(model.rates)
    times: dict[str, np.ndarray] = {}
    for label, causes in triggers.items():
        parts = [
            random.uniform(0, model.length, random.poisson(rates.get(label, 0) * model.length))
        ]
        for cause in causes:
            firing = times[cause][random.random(len(times[cause])) < model.reliability]
            delays = random.uniform(model.shortest_delay, model.longest_delay, len(firing))
            parts.append(firing + delays)
        drawn = np.concatenate(parts)
        times[label] = drawn[drawn < model.length]

    ticks = np.rint(np.concatenate([[], *times.values()]) / float(_CLOCK.tick)).astype(np.int64)
    if len(ticks) == 0:
        raise InputError("The model made no events. Raise the rates or the length.")
    order = np.argsort(ticks, kind="stable")
    codes = np.repeat(np.arange(len(times)), [len(each) for each in times.values()])
    labels = pl.Series(list(times)).gather(codes[order])
    table = pl.DataFrame({"time_s": _CLOCK.time_texts(ticks[order]), "event": labels})
    return build_log(
        ticks[order],
        labels,
        None,
        rows=np.arange(len(ticks), dtype=np.int32),
        clock=_CLOCK,
        ties="simultaneous",
        source=Source((SourceFile("generated", table, ("time_s",)),)),
    )


def _triggers_of_each_label(model: Model) -> dict[str, list[str]]:
    """Every label with the labels that trigger it, causes before their effects."""
    triggers: dict[str, list[str]] = {label: [] for label, _ in model.rates}
    for chain in model.chains:
        for cause, effect in pairwise(chain):
            triggers.setdefault(cause, [])
            if cause not in triggers.setdefault(effect, []):
                triggers[effect].append(cause)
    try:
        return {label: triggers[label] for label in TopologicalSorter(triggers).static_order()}
    except CycleError as error:
        raise InputError(f"The chains form a loop: {' → '.join(error.args[1])}.") from error


def _check(model: Model, triggers: dict[str, list[str]]) -> None:
    if not all(label.strip() for label in triggers):
        raise InputError("A label must not be empty.")
    if not all(0 <= rate < math.inf for _, rate in model.rates):
        raise InputError("A rate must be a number of events per second, 0 or more.")
    if not 0 < model.length <= LONGEST_TIME:
        raise InputError(f"The length must be above 0 and at most {LONGEST_TIME:g} seconds.")
    if not 0 <= model.shortest_delay <= model.longest_delay <= LONGEST_TIME:
        raise InputError("The delays must be 0 or more, with the shortest first.")
    if not 0 <= model.reliability <= 1:
        raise InputError("The reliability must be between 0 and 1.")
    if model.seed < 0:
        raise InputError("The seed must be a whole number, 0 or more.")
    rates = dict(model.rates)
    for label, causes in triggers.items():
        rates[label] = rates.get(label, 0) + model.reliability * sum(rates[c] for c in causes)
    if (events := sum(rates.values()) * model.length) > MOST_EVENTS:
        raise InputError(
            f"The model would make about {events:,.0f} events; the limit is {MOST_EVENTS:,}."
        )
