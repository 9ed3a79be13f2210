"""Which event set off which."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.links.causes import Rates
from episode_studio.analyses.links.delays import count_up_to
from episode_studio.analyses.links.series import Series
from episode_studio.analyses.links.terms import Term
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.job import Job


class Link(NamedTuple):
    cause: int
    effect: int
    pairs: Ints  # [pair, cause or effect]: events of the log, in the order of the effects


def links_into(series: Series, effect: int, rates: Rates, job: Job) -> list[Link]:
    """Share out a label's events among its causes, each event going to one cause at the most.

    A link gets as many events as the model expects it to have set off, and of all events those
    that it most likely did.
    """
    times = series.times_of(effect)
    taken = np.zeros(len(times), np.bool_)
    options = []
    for term in rates.terms:
        job.check()
        added, likeliest = trace(series.times_of(term.cause), term, times)
        rows = np.flatnonzero(added)
        chances = added[rows] / rates.totals[rows]
        taken[rows[chances > 0.5]] = True
        options.append((term.cause, rows, chances, likeliest[rows]))
    links = []
    for cause, rows, chances, likeliest in options:
        chosen = chances > 0.5
        spare = np.flatnonzero(~taken[rows])
        missing = max(round(chances.sum()) - int(chosen.sum()), 0)
        chosen[spare[np.argsort(-chances[spare], kind="stable")[:missing]]] = True
        taken[rows[chosen]] = True
        places = (
            series.places_of(cause)[likeliest[chosen]],
            series.places_of(effect)[rows[chosen]],
        )
        if chosen.any():
            links.append(Link(cause, effect, series.events[np.column_stack(places)]))
    return links


def trace(causes: Longs, term: Term, effects: Longs) -> tuple[Floats, Longs]:
    """For each effect, the rate that the term adds, and the cause that adds most of that."""
    added, likeliest = np.zeros(len(effects)), np.zeros(len(effects), np.int64)
    _trace(causes, effects, term, added, likeliest)
    return added, likeliest


@kernel
def _trace(causes: Longs, effects: Longs, term: Term, added: Floats, likeliest: Longs) -> None:
    latest = 0
    for row, time in enumerate(effects):
        left = latest = count_up_to(causes, time, latest)
        highest = 0.0
        for each in range(len(term.lows)):
            if left == 0 or time - causes[left - 1] >= term.highs[-1]:
                break
            inside = count_up_to(causes, time - term.lows[each], left)
            left = count_up_to(causes, time - term.highs[each], inside)
            added[row] += (inside - left) * term.heights[each]
            if inside > left and term.heights[each] > highest:
                highest, likeliest[row] = term.heights[each], inside - 1


def origins(links: Sequence[Link], event_count: int) -> Ints:
    """For each event, the spontaneous event that began its chain of links, which may be itself."""
    origin = np.arange(event_count, dtype=np.int32)
    for link in links:
        origin[link.pairs[:, 1]] = link.pairs[:, 0]
    for _ in range(event_count.bit_length()):  # each round doubles the steps that were taken
        further = origin[origin]
        if np.array_equal(further, origin):
            break
        origin = further
    return origin
