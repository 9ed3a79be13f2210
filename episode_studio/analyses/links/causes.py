"""The causes of one label: the candidates that its rate cannot do without."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.links import regression
from episode_studio.analyses.links.direction import Events, Trial, directed_part, lead_over_timers
from episode_studio.analyses.links.screening import BEYOND_DOUBT, CLEAR, Candidate
from episode_studio.analyses.links.series import Series, sample
from episode_studio.analyses.links.terms import (
    Term,
    activity_around,
    cause_term,
    design_of,
    own_past,
)
from episode_studio.events.arrays import Bools, Floats, Longs
from episode_studio.job import Job

_MOST_EFFECTS = 200_000  # that a model is fitted to; down to a tenth if it has many terms
BATCH = 24  # candidates that enter the model together
_BIN_COST = 2.5  # in log-likelihood, for a bin's height and for choosing its edges
_LEAST_LEAD = 2 * CLEAR  # bins that were chosen from the same events flatter a direction
_SURE_GAIN = 40.0  # from here on, an estimate of the gain will do


class Cause(NamedTuple):
    term: Term  # with its fitted heights
    gain: float  # in log-likelihood, over the best model without it, less the cost of its bins
    lead: float  # how clear its direction is, among the events that nothing else explains


class Rates(NamedTuple):
    terms: list[Term]  # with their fitted heights
    totals: Floats  # at each of the label's events


class Effect:
    """A label, and what all models of its rate have in common."""

    def __init__(self, series: Series, label: int, term_count: int, job: Job) -> None:
        self.series, self.label, self.job = series, label, job
        self.own_past = own_past(series, label)
        self.rows = sample(len(self.own_past.bins), _MOST_EFFECTS // min(term_count, 10))
        self.times = series.times_of(label)[self.rows]
        self.leaders: list[int] = []  # the labels that it plainly follows, linked or not
        self.in_step: list[int] = []  # those that it follows only as one timer does another
        self._events = Events(self.times, series.bursts_of(label)[self.rows])

    def trial_of(self, cause: int, other_rates: Floats) -> Trial:
        causes = Events(self.series.times_of(cause), self.series.bursts_of(cause))
        return Trial(causes, self._events, other_rates)

    def find_causes(
        self, candidates: Sequence[Candidate], least_gain: float
    ) -> tuple[list[Cause], Rates | None]:
        """The causes, and the rates of the last model, which may hold a few terms more."""
        waiting = self._directed_terms(candidates)
        causes: list[Cause] = []
        while batch := list(islice(waiting, BATCH)):
            known, model = len(causes), RateModel(self, [cause.term for cause in causes] + batch)
            gains = model.drop_needless(least_gain)
            causes = []
            for index in sorted(gains):
                term, (lead, over_timers) = model.fitted(index), model.leads_of(index)
                if min(lead, over_timers) >= _LEAST_LEAD:
                    causes.append(Cause(term, gains[index], min(lead, over_timers)))
                elif lead >= _LEAST_LEAD and over_timers < CLEAR:
                    self.in_step.append(term.cause)
            # If a whole batch added nothing, the weaker candidates after it will not either.
            if max(gains, default=-1) < known:
                break
        return causes, model.rates() if causes else None

    def _directed_terms(self, candidates: Sequence[Candidate]) -> Iterator[Term]:
        """The terms of the candidates that have a direction. It notes the leaders on the way."""
        no_rates = np.zeros(len(self.times))
        failures_in_a_row = 0
        for candidate in candidates:
            if failures_in_a_row == BATCH:  # the rest are weaker still
                return
            failures_in_a_row += 1
            self.job.check()
            term = cause_term(self.series, self.times, candidate)
            if len(term.lows):
                term, lead = directed_part(self.trial_of(term.cause, no_rates), term)
                if lead >= BEYOND_DOUBT:
                    self.leaders.append(term.cause)
                if lead >= CLEAR:
                    failures_in_a_row = 0
                    yield term


class RateModel:
    """A label's rate as a constant, plus its own past, the general activity and these terms."""

    def __init__(self, effect: Effect, terms: Sequence[Term], related: Sequence[int] = ()) -> None:
        """The `related` labels, like the label itself, are no part of the general activity."""
        self.terms, self._effect = terms, effect
        left_out = [effect.label, *related]
        self._activity = activity_around(effect.series, effect.times, terms, left_out)
        self._design, self._owners = self._design_of(effect.rows)
        self._free = np.ones(len(self._owners), np.bool_)
        self._fit = regression.fit_afresh(self._design, len(self._owners), effect.job)

    def fitted(self, index: int) -> Term:
        """A term with the heights that the model gives it."""
        term, weights = self.terms[index], self._fit.weights[self._owners == index]
        return term._replace(heights=weights * term.unit_heights(self._effect.series))

    def drop_needless(self, least_gain: float, settled: int = 0) -> dict[int, float]:
        """Drop the weakest term after the `settled`, time and again. Gives the others' gains.

        What each term is worth is estimated from the fit's derivatives. Only the weakest is then
        measured, by a fit without it, and is either dropped or kept for good.
        """
        gains: dict[int, float] = {}
        doubtful = np.flatnonzero(self._sum_by_term(self._fit.weights) >= 1).tolist()
        if len(doubtful) < len(self.terms):  # terms that account for no event can all go at once
            self._free = np.isin(self._owners, [-1, *doubtful])
            start = self._fit.weights * self._free
            self._fit = regression.fit(self._design, start, self._free, self._effect.job)
        doubtful = [i for i in doubtful if i >= settled]
        remoteness = [math.log(term.peak()[1]) for term in self.terms]
        bin_costs = np.array([0 if term.is_rigid else _BIN_COST for term in self.terms])
        while doubtful:
            fit, owners = self._fit, self._owners
            unrealised = regression.best_nearby(fit, self._free)[1]  # a fit stops a little short
            trials = {i: regression.best_nearby(fit, self._free & (owners != i)) for i in doubtful}
            # A bin that accounts for less than half an event is as good as unused.
            costs = (bin_costs * self._sum_by_term(fit.weights > 0.5)).tolist()
            estimates = {i: unrealised - trials[i][1] - costs[i] for i in doubtful}
            # Of two terms that explain equally well, the nearer in time stays, as in a chain.
            weakest = min(doubtful, key=lambda i: estimates[i] - remoteness[i])
            if estimates[weakest] > _SURE_GAIN:
                return gains | estimates
            doubtful.remove(weakest)
            free, best = self._free & (owners != weakest), fit.likelihood + unrealised
            start = (0.98 * trials[weakest][0] + 0.02 * fit.weights) * free
            without = regression.fit(self._design, start, free, self._effect.job, best - 1)
            gain = best - without.likelihood - costs[weakest]
            if gain < least_gain:
                self._fit, self._free = without, free
            else:
                gains[weakest] = gain
        return gains

    def leads_of(self, index: int) -> tuple[float, float]:
        """How clear a term's direction is, and that it is no mere beat, given the other terms."""
        effect, term = self._effect, self.fitted(index)
        others = regression.rates(self._design, self._fit.weights * (self._owners != index))
        trial = effect.trial_of(term.cause, others)
        over_timers = lead_over_timers(trial, term, effect.series.longest_case)
        return directed_part(trial, term)[1], over_timers

    def general_share(self, index: int) -> float:
        """What an event of any label surely adds at a term's delays, as a share of the term."""
        term, (edges, left_out) = self.fitted(index), self._activity
        weights = self._fit.weights[self._owners < 0][1 + len(self._effect.own_past.exposures) :]
        surely = np.maximum(weights - 2 * np.sqrt(weights), 0)  # less two standard errors
        heights = surely / (2 * np.diff(edges)) / (len(self._effect.series.times) - len(left_out))
        rings = np.searchsorted(edges[1:-1], term.lows, side="right")
        shares = term.heights * (term.highs - term.lows)
        return float(heights[rings] @ shares / (term.heights @ shares))

    def rates(self) -> Rates:
        kept = np.unique(self._owners[self._free])[1:]
        return Rates([self.fitted(index) for index in kept], self._totals())

    def _sum_by_term(self, by_column: Floats | Bools) -> Floats:
        return np.bincount(self._owners + 1, by_column)[1:].astype(float)

    def _totals(self) -> Floats:
        """At each of the label's events, also those that the model was not fitted to."""
        count = len(self._effect.own_past.bins)
        if count == len(self._effect.rows):
            return regression.rates(self._design, self._fit.weights)
        parts = np.array_split(np.arange(count), 1 + count // len(self._effect.rows))
        return np.concatenate(
            [regression.rates(self._design_of(rows)[0], self._fit.weights) for rows in parts]
        )

    def _design_of(self, rows: Longs) -> tuple[regression.Design, Longs]:
        effect = self._effect
        effect.job.check()
        return design_of(
            effect.series, effect.label, rows, effect.own_past, self._activity, self.terms
        )
