"""Whether alerts beat chance, and the horizon at which they do so most clearly.

Evidence is minus the log of Hoeffding's bound on a mean of shares, one for each case or block
of time, so that a burst counts once. It is the lesser of two: against alerts at random times,
and against the same alerts looking back in place of ahead. The second is high only if the target
comes after the alert, and not merely around it, as it does in a storm or a busy hour.
"""

import math

import numpy as np

from episode_studio.analyses.periods import independent_share
from episode_studio.analyses.prediction.outcomes import Outcomes, Period
from episode_studio.events.arrays import Bools, Floats, Ints, Longs
from episode_studio.events.round_gaps import Gap, round_gaps
from episode_studio.model.settings import SIGNIFICANCE_LEVEL

_TINY = 1e-12
_CHOICES_FOR_A_LABEL = 16  # of place, duration and horizon, that differ enough to count
_COVERED = 0.95
_FALLBACK_PRECISION = 0.1  # of random alerts, at the horizon that is taken if none stands out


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
    against_random = units * excess(ahead / count, random) + further * (ahead / count > random)
    return np.asarray(np.minimum(against_random, against_behind))


def evidence_needed(period: Period, size: int) -> float:
    """By a rule of so many labels, given all the rules of that size that could be tried."""
    labels = max(int(np.count_nonzero(period.log.label_counts)) - 1, 1)
    return size * math.log(_CHOICES_FOR_A_LABEL * labels) - math.log(SIGNIFICANCE_LEVEL)


def _chance(random: Floats | float, ahead: Floats, behind: Floats, units: float) -> Floats:
    """Where events come in clumps, any of them is nearer to a target than a random time is."""
    around = np.minimum(ahead.sum(axis=0), behind.sum(axis=0)) / max(units, 1)
    return np.asarray(np.maximum(random, around))


def shares_of_runs(*keys: Ints | Longs) -> Floats:
    """1 / n for each of n neighbours that are equal in every key."""
    is_new = np.zeros(len(keys[0]), np.bool_)
    for key in keys:
        is_new |= np.diff(key, prepend=-1) != 0
    lengths = np.diff(np.flatnonzero(is_new), append=len(is_new))
    return np.repeat(1 / lengths, lengths)


def _label_weights(period: Period, units: Longs) -> Floats:
    """By event, weights under which each label's events in a unit add up to 1."""
    order = period.matcher.by_label
    weights = np.empty(len(order))
    weights[order] = shares_of_runs(units[order], period.log.labels[order])
    weights[period.targets] = 0
    return weights


class Evidence:
    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes = outcomes
        self._period = period = outcomes.period
        self._units = period.units(outcomes.horizon)
        self._follows_target = period.since_target <= outcomes.horizon
        self._weights = _label_weights(period, self._units)
        units, ahead, behind = self._sums(outcomes.is_scored)
        self._chance = _chance(outcomes.random_precision, ahead, behind, units.sum())

    def _sums(self, counts: Bools) -> tuple[Floats, Floats, Floats]:
        log, weights = self._period.log, self._weights * counts
        units, ahead, behind = (
            np.bincount(log.labels, weights * marks, len(log.label_names)).astype(np.float64)
            for marks in (True, self._outcomes.is_right, self._follows_target)
        )
        return units, ahead, behind

    def of_labels(self, counts: Bools) -> Floats:
        """By label, for an alert at each of its events that counts."""
        return _evidence(*self._sums(counts), self._chance)

    def of_alerts(self, alerts: Longs) -> float:
        weights, is_right = shares_of_runs(self._units[alerts]), self._outcomes.is_right[alerts]
        sums = (weights[marks].sum() for marks in (..., is_right, self._follows_target[alerts]))
        units, ahead, behind = map(np.atleast_1d, sums)
        random = self._chance
        if self._period.has_whole_cases:
            return float(_evidence(units, ahead, behind, random, self._of_quiet_cases(alerts))[0])
        evidence = _evidence(units, ahead, behind, random)
        # Two timers that drift past each other give nearly the same lead time after time.
        right = alerts[is_right]
        leads = self._period.until_target[right[np.diff(self._units[right], prepend=-1) != 0]]
        return float(evidence[0]) * independent_share(leads.astype(np.float64))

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
    every = round_gaps(log.clock)
    gaps = [gap for gap in every if gap.ticks <= longest] or every[:1]
    edges = np.array([gap.ticks for gap in gaps])
    weights, width = _label_weights(period, period.units(0)), len(edges) + 1

    def up_to_each_gap(places: Longs) -> Floats:
        cells = log.labels.astype(np.int64) * width + places
        sums = np.bincount(cells, weights, len(log.label_names) * width)
        return np.cumsum(sums.reshape(-1, width), axis=1)

    places = edges.searchsorted(period.until_target)
    ahead, behind = up_to_each_gap(places), up_to_each_gap(edges.searchsorted(period.since_target))
    if period.has_whole_cases:
        shares = np.cumsum(np.bincount(places, period.case_weights(~period.is_target), width))
        random = shares[:-1] / max(shares[-1], 1)
    else:
        random = np.array([period.share_of_time_before_targets(gap, last) for gap in edges])
    units, ahead, behind = ahead[:, -1:], ahead[:, :-1], behind[:, :-1]
    chance = _chance(random, ahead, behind, units.sum())
    stands_out = _evidence(units, ahead, behind, chance) >= evidence_needed(period, 1)
    if not stands_out.any():
        return gaps[int(np.abs(chance - _FALLBACK_PRECISION).argmin())], False
    beyond_chance = ((ahead - units * random) * stands_out).sum(axis=0)
    deviations = np.sqrt((np.maximum(units - ahead, 0) * random * stands_out).sum(axis=0))
    surely = (beyond_chance - deviations).max()
    return gaps[int((beyond_chance > _COVERED * surely).argmax())], True
