"""A second look, for links that are too faint to be found without the help of the clear ones.

Those tell three things: which delays are usual in this log, so that a link has only its strength
to pay for; which label comes before which; and which labels are no measure of general activity.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice

import numpy as np

from episode_studio.analyses.links.causes import BATCH, Cause, Effect, RateModel
from episode_studio.analyses.links.direction import directed_part
from episode_studio.analyses.links.graph import Graph
from episode_studio.analyses.links.pairs import trace
from episode_studio.analyses.links.screening import BEYOND_DOUBT, CLEAR, Candidate
from episode_studio.analyses.links.terms import Term
from episode_studio.compiling import kernel
from episode_studio.events.arrays import Floats, Longs

_USUAL = 0.95  # the share of the clear links' delays that the usual ones span
# Where an event in between, or a common cause, was not logged, its effects seem to come from
# further off. So a faint link must keep this share of the effects that it would claim alone.
_LEAST_KEPT = 0.25
_LEAST_ACTIVITY = 0.1  # the share of the log that always stays in the general activity
_MOST_GENERAL = 1 / 3  # a faint cause must do three times what any label in that activity does
_LEAD_FOR_GAIN = 0.1  # a pair that meets often, and still shows little order, only comes together
_STEPS = 8  # of expectation-maximisation, which is enough for a rough answer


class ClearLinks:
    def __init__(self, terms: Mapping[int, list[Term]], longest_case: int) -> None:
        """From the fitted terms of each label."""
        self._terms = terms
        self._graph = Graph((term.cause, label) for label, each in terms.items() for term in each)
        self._usual = usual_delays([term for each in terms.values() for term in each], longest_case)

    def faint_causes(
        self, effect: Effect, candidates: Sequence[Candidate], least_gain: float
    ) -> list[Cause]:
        """Each needs a direction: its own, or that of a chain of clear links between the two."""
        settled = {*self._neighbours(effect.label), *effect.in_step}
        others = islice((each.cause for each in candidates if each.cause not in settled), BATCH)
        before, after = self._graph.sides_of(effect.label)
        claims = self._claims(effect, [a for a in others if a not in after], before, least_gain / 2)
        no_rates = np.zeros(len(effect.times))
        terms = [
            term
            for term in (self._usual._replace(cause=cause) for cause in claims)
            if term.cause in before
            or directed_part(effect.trial_of(term.cause, no_rates), term)[1] > -2 * CLEAR
        ]
        if not terms:
            return []
        model, causes = self.model_with(effect, terms), []
        for index, gain in model.drop_needless(least_gain, len(model.terms) - len(terms)).items():
            term = model.fitted(index)
            effects = term.triggers() * effect.series.counts[term.cause]
            if effects > claims[term.cause] and model.general_share(index) < _MOST_GENERAL:
                lead = math.inf if term.cause in before else min(model.leads_of(index))
                if lead >= np.clip(_LEAD_FOR_GAIN * gain, CLEAR, BEYOND_DOUBT):
                    causes.append(Cause(term, gain, lead))
        return causes

    def model_with(self, effect: Effect, faint: list[Term]) -> RateModel:
        """The label's clear and faint terms, with the general activity taken from other chains.

        In a quiet log, its own causes and effects are most of what happens around it. As general
        activity, they would explain away every faint link.
        """
        series, label = effect.series, effect.label
        nearest = [*self._neighbours(label), *(term.cause for term in faint)]
        further = set.union(*self._graph.sides_of(label)).difference(nearest)
        related = np.array(nearest + sorted(further, key=lambda a: (series.counts[a], a)))
        left = len(series.times) - series.counts[label] - np.cumsum(series.counts[related])
        left_out = related[left >= _LEAST_ACTIVITY * len(series.times)].tolist()
        return RateModel(effect, self._terms.get(label, []) + faint, left_out)

    def _neighbours(self, label: int) -> list[int]:
        both = [*self._graph.causes.get(label, ()), *self._graph.effects.get(label, ())]
        return list(dict.fromkeys(both))

    def _claims(
        self, effect: Effect, causes: Sequence[int], before: set[int], least_gain: float
    ) -> dict[int, float]:
        """Those that a rough fit finds worth a model, with the effects that each has to keep.

        One that no chain puts `before` the label must also add to what all other labels foretell.
        """
        if not causes:
            return {}
        series, claims = effect.series, {}

        def added(times: Longs, term: Term = self._usual) -> Floats:
            effect.job.check()
            return trace(times, term, effect.times)[0]

        nothing, own = np.zeros(len(effect.times)), series.times_of(effect.label)
        clear = self._terms.get(effect.label, ())
        linked = sum((added(series.times_of(term.cause), term) for term in clear), nothing)
        alone, with_links = (_rough_rates(effect, each, nothing) for each in (nothing, linked))

        @cache
        def with_all() -> Floats:
            crowd = np.maximum(added(series.times) - added(own), 0)
            return _rough_rates(effect, linked, crowd / (len(series.times) - len(own)))

        for cause in causes:
            unit = added(series.times_of(cause)) / series.counts[cause]
            rows = np.flatnonzero(unit)
            claim = _LEAST_KEPT * _fit_one(unit[rows] / alone[rows])[1]
            gain, effects = _fit_one(unit[rows] / with_links[rows])
            if gain >= least_gain and effects > claim and cause not in before:
                gain, effects = _fit_one(unit[rows] / with_all()[rows])
            if gain >= least_gain and effects > claim:
                claims[cause] = claim
        return claims


def usual_delays(terms: Sequence[Term], longest: int) -> Term:
    """The mean of the terms' distributions of delay, in doubling bins, as a term of no cause."""
    edges = np.unique(np.minimum(1 << np.arange(62), longest))
    shorter = np.zeros(len(edges))
    for term in terms:
        spans = np.clip(edges[:, None], term.lows, term.highs) - term.lows
        shorter += spans @ term.heights / term.triggers()
    shorter -= shorter[0]  # effects at the very same time show no direction
    edges = edges[: max(np.searchsorted(shorter, _USUAL * shorter[-1]), 1) + 1]
    heights = np.diff(shorter[: len(edges)]) / np.diff(edges) / (shorter[len(edges) - 1] or 1)
    return Term(-1, edges[:-1], edges[1:], heights, is_rigid=True).only(heights > 0)


def _rough_rates(effect: Effect, linked: Floats, crowd: Floats) -> Floats:
    """At each event: `linked`, plus the label's own past and some multiple of `crowd`."""
    series, own = effect.series, effect.own_past
    exposures = np.append(series.case_count * float(series.longest_case), own.exposures)
    bins = own.bins[effect.rows] + 1
    own_shares, crowd_weight = np.ones(len(bins)), len(bins) / 2
    for _ in range(_STEPS if linked.any() or crowd.any() else 1):
        own_rates = (np.bincount(bins, own_shares, len(exposures)) / exposures)[bins]
        rates: Floats = own_rates + linked + crowd_weight * crowd
        own_shares, crowd_weight = own_rates / rates, crowd_weight * (crowd / rates).sum()
    return rates


@kernel
def _fit_one(ratios: Floats) -> tuple[float, float]:
    """The gain and the weight of one more column, which is these times the rate at some events."""
    weight = float(len(ratios))
    for _ in range(_STEPS):
        effects = 0.0
        for ratio in ratios:
            effects += 1 - 1 / (1 + weight * ratio)
        weight = effects
    gain = -weight
    for ratio in ratios:
        gain += math.log1p(weight * ratio)
    return gain, weight
