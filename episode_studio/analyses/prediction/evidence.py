"""Whether alerts beat chance, and the horizon at which they do so most clearly.

Evidence is minus the log of Hoeffding's bound on a mean of shares, one for each case or block
of time, so that a burst counts once. It is the lesser of two: against alerts at random times,
and against the same alerts looking back in place of ahead. The second is high only if the target
comes after the alert, and not merely around it, as it does in a storm or a busy hour. If the target
keeps a beat, the alerts also look back by one beat, to what its own rhythm foretells.
"""

import math
from functools import cached_property

import numpy as np

from episode_studio.analyses.periods import independent_share
from episode_studio.analyses.prediction.outcomes import Outcomes, Period, shares_within
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Bools, Floats, Ints, Longs
from episode_studio.events.clock import LONGEST_GAP
from episode_studio.events.round_gaps import Gap, round_gaps

_TINY = 1e-12
_CHOICES_FOR_A_LABEL = 16  # of place, duration and horizon, that differ enough to count
_FALSE_RULES = 0.01  # the level of significance
_COVERED = 0.95
_FALLBACK_PRECISION = 0.1  # of random alerts, at the horizon that is taken if none stands out
_BEAT_STARTS, _BEAT_REACH = 500, 20  # targets, and those after each, among which a beat is sought
_BEAT_EVIDENCE, _FEWEST_BEATS = 12, 5


def excess(share: Floats | float, usual: Floats | float) -> Floats:
    """The Kullback-Leibler divergence of a share from the usual one; 0 unless it is higher."""
    usual = np.minimum(np.maximum(usual, _TINY), 1 - _TINY)
    share = np.minimum(np.maximum(share, usual), 1 - _TINY)
    return np.asarray(
        share * np.log(share / usual) + (1 - share) * np.log((1 - share) / (1 - usual))
    )


def _evidence(
    units: Floats, ahead: Floats, behind: Floats, random: Floats | float, further: float = 0.0
) -> Floats:
    """From the number of units, and their summed shares of alerts with a target on either side."""
    count = np.maximum(units, _TINY)
    # Halved, because the share behind is as uncertain as the share ahead.
    against_behind = units * excess(ahead / count, behind / count) / 2
    # One right unit is set aside: where the horizon is short, a single lucky hit would pass.
    others = np.maximum(units - 1, _TINY)
    share = (ahead - 1) / others
    against_random = others * excess(share, random) + further * (share > random)
    return np.asarray(np.minimum(against_random, against_behind))


def evidence_needed(period: Period, size: int) -> float:
    """By a rule of so many labels, given all the rules of that size that could be tried."""
    labels = max(int(np.count_nonzero(period.log.label_counts)) - 1, 1)
    return size * math.log(_CHOICES_FOR_A_LABEL * labels) - math.log(_FALSE_RULES)


def _chance(random: Floats | float, ahead: Floats, behind: Floats, units: float) -> Floats:
    """Where events come in clumps, any of them is nearer to a target than a random time is."""
    around = np.minimum(ahead.sum(axis=0), behind.sum(axis=0)) / max(units, 1)
    return np.asarray(np.maximum(random, around))


def _tally(period: Period, weights: Floats, edges: Longs) -> tuple[Floats, Floats, Floats]:
    """By label, all its weight; and by label and edge, that with a target ahead, and behind."""
    sums = np.zeros((2, len(period.log.label_names), len(edges) + 1))
    for distances, own in zip((period.until_target, period.since_target), sums, strict=True):
        _add_by_distance(period.log.labels, weights, distances, np.append(edges, LONGEST_GAP), own)
    ahead, behind = sums.cumsum(axis=2)
    return ahead[:, -1:], ahead[:, :-1], behind[:, :-1]


@kernel
def _add_by_distance(
    labels: Ints, weights: Floats, distances: Longs, edges: Longs, sums: Floats
) -> None:
    for event in range(len(labels)):
        place, left = 0, len(edges)
        while left > 1:  # a binary search without a branch
            half = left // 2
            place += half * (edges[np.uint64(place + half - 1)] < distances[event])
            left -= half
        sums[labels[event], place] += weights[event]


def beat_of(period: Period, horizon: int) -> int | None:
    """The lag beyond the horizon after which targets recur much more often than they do sooner."""
    times, cases = period.log.times[period.targets], period.matcher.cases[period.targets]
    starts = np.arange(0, len(times), len(times) // _BEAT_STARTS + 1)[:, None]
    others = np.minimum(starts + np.arange(1, _BEAT_REACH + 1), len(times))
    lags = np.append(times, 0)[others] - times[starts]
    lags = np.sort(lags[(np.append(cases, -1)[others] == cases[starts]) & (lags > 0)])
    # Each lag opens a window as wide as the horizon.
    sooner, ends = lags.searchsorted(lags), (lags - horizon).searchsorted(lags)
    evidence = ends * excess(1 - sooner / ends, horizon / (lags + float(horizon)))
    evidence *= (lags > horizon) & (ends - sooner >= _FEWEST_BEATS)
    if evidence.max(initial=0) < _BEAT_EVIDENCE:
        return None
    best = evidence.argmax()
    return int(lags[(sooner[best] + ends[best]) // 2])


class Evidence:
    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes, horizon = outcomes, outcomes.horizon
        self._period = period = outcomes.period
        self._units, self._weights = period.units(horizon)
        self._scored = self._sums(outcomes.is_scored)
        units, ahead, behind = self._scored
        self._chance = _chance(outcomes.random_precision, ahead, behind, units.sum())
        self.beat = None if period.has_whole_cases else beat_of(period, horizon)

    def _sums(self, counts: Bools) -> tuple[Floats, Floats, Floats]:
        return _tally(self._period, self._weights * counts, np.array([self._outcomes.horizon]))

    def of_labels(self, counts: Bools) -> Floats:
        """By label, for an alert at each of its events that counts."""
        is_same = np.array_equal(counts, self._outcomes.is_scored)
        return _evidence(*(self._scored if is_same else self._sums(counts)), self._chance)[:, 0]

    def of_alerts(self, alerts: Longs) -> float:
        period, is_right = self._period, self._outcomes.is_right[alerts]
        behind = period.since_target[alerts] <= self._outcomes.horizon
        if period.has_whole_cases:
            return self._against(alerts, behind, self._of_quiet_cases(alerts))
        # Two timers that drift past each other give nearly the same lead time after time.
        right = alerts[is_right]
        leads = period.until_target[right[np.diff(self._units[right], prepend=-1) != 0]]
        return self._against(alerts, behind) * independent_share(leads.astype(np.float64))

    def beyond_beat(self, alerts: Longs) -> float:
        """Against the same alerts one beat earlier."""
        if self.beat is None:
            return math.inf
        return self._against(alerts, self._is_foretold[alerts])

    @cached_property
    def _is_foretold(self) -> Bools:
        """By event, whether an alert one beat before it would have been right."""
        assert self.beat is not None
        beyond = self._period.targets_beyond
        return beyond(self._outcomes.horizon - self.beat) > beyond(-self.beat)

    def _against(self, alerts: Longs, is_right_otherwise: Bools, further: float = 0.0) -> float:
        weights, is_right = shares_within(self._units[alerts]), self._outcomes.is_right[alerts]
        sums = (weights[marks].sum(keepdims=True) for marks in (..., is_right, is_right_otherwise))
        units, ahead, otherwise = sums
        return float(_evidence(units, ahead, otherwise, self._chance, further)[0])

    def _of_quiet_cases(self, alerts: Longs) -> float:
        """A rule that picks out the cases with a target also leaves those without one alone."""
        cases, weights = self._period.matcher.cases, self._outcomes.random_event_weights
        is_quiet = np.bincount(cases[alerts], minlength=self._period.log.case_count) == 0
        weights = weights * is_quiet[cases]
        share = weights[self._outcomes.is_right].sum() / max(weights.sum(), 1)
        return float(weights.sum() * excess(1 - share, 1 - self._outcomes.random_precision))


def suggest_horizon(period: Period) -> tuple[Gap, bool]:
    """The shortest round duration that covers the leads that stand out, and whether any does."""
    log = period.log
    first, last = log.time_range
    # A long horizon would leave few alerts of the later part to be scored.
    longest = (last - first) / (1 if period.end is None else 4 if period.has_whole_cases else 10)
    # Below the step by which the times really move, no alert could be right.
    steps = np.diff(log.times)
    shortest = steps.min(where=steps > 0, initial=max(last - first, 1))
    every = round_gaps(log.clock)
    gaps = [gap for gap in every if shortest <= gap.ticks <= longest]
    gaps = gaps or [next((gap for gap in every if gap.ticks >= shortest), every[-1])]
    edges = np.array([gap.ticks for gap in gaps])
    units, ahead, behind = _tally(period, period.units(0)[1], edges)
    if period.has_whole_cases:
        places, width = edges.searchsorted(period.until_target), len(edges) + 1
        shares = np.cumsum(np.bincount(places, period.case_weights(~period.is_target), width))
        random = shares[:-1] / max(shares[-1], 1)
    else:
        random = period.shares_of_time_before_targets(edges, last)
    chance = _chance(random, ahead, behind, units.sum())
    stands_out = _evidence(units, ahead, behind, chance) >= evidence_needed(period, 1)
    if not stands_out.any():
        return gaps[int(np.abs(chance - _FALLBACK_PRECISION).argmin())], False
    beyond_chance = ((ahead - units * random) * stands_out).sum(axis=0)
    deviations = np.sqrt((np.maximum(units - ahead, 0) * random * stands_out).sum(axis=0))
    surely = (beyond_chance - deviations).max()
    return gaps[int((beyond_chance > _COVERED * surely).argmax())], True
