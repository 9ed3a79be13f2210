"""What there is to say about two labels, whether or not they are linked."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.links.delays import count_up_to
from episode_studio.analyses.links.graph import Graph, Pair
from episode_studio.analyses.links.search import Outcome
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Ints, Longs
from episode_studio.events.log import EventLog
from episode_studio.mining.chance.rhythms import clock_step
from episode_studio.wording import all_of, counted

_BINS_A_SIDE = 30


def explain(found: Outcome, graph: Graph, names: Sequence[str], cause: int, effect: int) -> str:
    """For a pair that is no link."""
    a, b = names[cause], names[effect]
    if cause == effect:
        return f"A link joins two different labels; what {a} does after itself is allowed for."
    opening = f"{a} → {b} is no link"
    if graph.has(effect, cause):
        return f"{opening}: it runs the other way, from {b} to {a}."
    if any(cause in group and effect in group for group in found.together):
        return f"{opening}: they come together, with no evidence of a direction."
    if path := graph.path(cause, effect) or graph.path(effect, cause):
        first, *between, last = (names[label] for label in path)
        return (
            f"{opening}: links lead from {first} to {last} through {', then '.join(between)}. "
            f"That way accounts for {counted(_chains_along(found, path), 'event')} of {last}."
        )
    reasons = []
    if (common := graph.common_cause(cause, effect)) is not None:
        reasons.append(f"both follow {names[common]}")
    if cause in found.leaders.get(effect, ()):
        rivals = [f"its link from {names[label]}" for label in graph.causes.get(effect, ())]
        rivals += ["its own past", "the general activity"]
        reasons.append(f"{b} does come after {a}, but {a} adds too little to {all_of(rivals)}")
    absent = f"there is too little evidence that {b} rises after {a}, and no links join the two"
    return f"{opening}: {'; '.join(reasons) or absent}."


def _chains_along(found: Outcome, path: Sequence[int]) -> int:
    pairs = {(link.cause, link.effect): link.pairs for link in found.links}
    first, *rest = (pairs[step] for step in pairwise(path))
    reached = first[:, 1]
    for step in rest:
        reached = step[np.isin(step[:, 0], reached), 1]
    return len(reached)


def joining_links(graph: Graph, first: int, second: int) -> list[Pair]:
    """The links that `explain` speaks of, or the pair itself if it is one."""
    if graph.has(second, first) and not graph.has(first, second):
        return [(second, first)]
    if path := graph.path(first, second) or graph.path(second, first):
        paths = [path]
    elif (common := graph.common_cause(first, second)) is not None:
        paths = [graph.path(common, label) or [] for label in (first, second)]
    else:
        paths = []
    return [pair for path in paths for pair in pairwise(path)]


class Delays(NamedTuple):
    """A histogram of the time from a cause to each effect of its case, before it or after it."""

    edges: Longs  # in ticks; a bin holds its lower edge
    background: Longs  # the pairs that the link does not claim
    linked: Longs


def nearest_pairs(log: EventLog, first: int, second: int) -> Ints:
    """[pair, 2]: each event of `second` after one of `first`, with neither label in between."""
    events = np.flatnonzero((log.labels == first) | (log.labels == second)).astype(np.int32)
    pairs = np.column_stack([events[:-1], events[1:]])
    in_order = (log.labels[pairs] == (first, second)).all(axis=1)
    in_one_case = log.cases_of(pairs[:, 0]) == log.cases_of(pairs[:, 1])
    return pairs[np.flatnonzero(in_order & in_one_case)]


def delays_between(log: EventLog, cause: int, effect: int, linked: Longs, reach: float) -> Delays:
    """Up to about `reach` ticks either way. `linked` are the delays of the link's own pairs."""
    causes, effects = np.flatnonzero(log.labels == cause), np.flatnonzero(log.labels == effect)
    cases = log.cases_of(causes)
    lows, highs = (np.searchsorted(effects, log.case_starts[cases + end]) for end in (0, 1))
    starts, ends = log.times[causes], log.times[effects]
    step = clock_step(log)
    width = step * max(int(np.ceil(reach / step / _BINS_A_SIDE)), 1)
    bins = int(np.clip(np.ceil(reach / width), 5, _BINS_A_SIDE))
    edges = np.arange(-bins, bins + 2) * width
    counts = np.zeros(len(edges), np.int64)
    _count_before(starts, ends, lows, highs, edges, counts)
    own = np.diff(np.searchsorted(np.sort(linked), edges))
    return Delays(edges, np.diff(counts) - own, own)


@kernel
def _count_before(
    starts: Longs, ends: Longs, lows: Longs, highs: Longs, edges: Longs, counts: Longs
) -> None:
    for index, start in enumerate(starts):
        within, before = ends[lows[index] : highs[index]], 0
        for each, edge in enumerate(edges):
            before = count_up_to(within, start + edge - 1, before)
            counts[each] += before
