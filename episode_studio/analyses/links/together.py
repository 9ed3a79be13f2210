"""Labels that share their times, with no evidence of a direction."""

import math
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np

from episode_studio.analyses.links.direction import possible_beats
from episode_studio.analyses.links.graph import Graph
from episode_studio.analyses.links.screening import Companion
from episode_studio.analyses.links.series import Series, sample
from episode_studio.events.arrays import Bools, Longs
from episode_studio.job import Job

_MOST_EVENTS = 500  # that are looked at
_NEARLY_ALL = 0.9


def groups_of(
    series: Series,
    companions: Mapping[int, Sequence[Companion]],
    graph: Graph,
    least_score: float,
    job: Job,
) -> list[list[int]]:
    """Within a group no two labels are linked, and most events of each have the others near."""
    widths = {
        (label, each.label): each.width for label, found in companions.items() for each in found
    }

    def may_join(a: int, b: int) -> bool:
        return (a, b) in widths and (b, a) in widths and not (graph.has(a, b) or graph.has(b, a))

    group_of: dict[int, tuple[int, ...]] = {label: (label,) for label in companions}
    for (first, second), width in sorted(widths.items(), key=lambda item: (item[1], item[0])):
        job.check()
        ones, others = group_of[first], group_of.get(second, ())
        if ones is others or not all(may_join(a, b) for a in ones for b in others or [second]):
            continue
        if width < widths[second, first]:  # the pair comes again at that width
            continue
        if width and graph.common_cause(first, second) is not None:
            continue
        if all(
            _keeps_near(series, a, b, width, least_score) for a, b in permutations((first, second))
        ):
            merged = tuple(sorted(ones + others))
            group_of |= dict.fromkeys(merged, merged)
    groups = {group for group in group_of.values() if len(group) > 1}
    return sorted(map(list, groups), key=lambda group: (-series.counts[group].sum(), group))


def _keeps_near(series: Series, label: int, partner: int, width: int, least_score: float) -> bool:
    partners, times = series.times_of(partner), series.times_of(label)

    def is_met(moments: Longs) -> Bools:
        after = np.searchsorted(partners, moments + width, side="right")
        return after > np.searchsorted(partners, moments - width)

    def share_met(moments: Longs) -> float:
        met = is_met(moments[sample(len(moments), _MOST_EVENTS)])
        return (np.count_nonzero(met) + 0.5) / (len(met) + 1)

    share, shift = share_met(times), 8 * width + 3
    if share < 0.5:
        return False
    first = times[:_MOST_EVENTS]
    beats = possible_beats(first[is_met(first)], shift, series.longest_case)
    chance = max(share_met(times + each) for each in (shift, -shift, *beats))
    if width or share < _NEARLY_ALL:  # in a storm, the partner is just as near to any other label
        some = sample(len(series.times), 10 * _MOST_EVENTS)
        others = some[~np.isin(series.labels[some], (label, partner))]
        chance = max(chance, share_met(series.times[others]) if len(others) else 1)
    if share < 2 * chance:
        return False
    occasions = 1 + np.count_nonzero(np.diff(times) > 2 * shift)  # a burst counts once
    score = share * math.log(share / chance) + (1 - share) * math.log((1 - share) / (1 - chance))
    return bool(occasions * score > least_score)
