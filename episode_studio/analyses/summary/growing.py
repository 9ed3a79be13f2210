"""Grows a pair of labels into a motif, and keeps only the labels that pay for themselves."""

import math
from dataclasses import dataclass

import numpy as np

from episode_studio.analyses.summary.matching import Claims, Matches, match
from episode_studio.analyses.summary.partners import FEWEST_OCCURRENCES, Partner, PartnerFinder
from episode_studio.analyses.summary.stream import Stream
from episode_studio.analyses.summary.template import (
    ABSENT,
    FITTED_OCCURRENCES,
    Template,
    fit,
    thinned,
)
from episode_studio.events.arrays import Bools, Ints
from episode_studio.job import Job

MOST_LABELS = 100
_LEAST_SHARE = 0.2  # of the occurrences, for a label to belong to a motif
_MOST_ROUNDS = 8
_EFFORT = 30_000


@dataclass(frozen=True, eq=False)
class Fitted:
    template: Template
    matches: Matches
    cost: float  # of describing the motif itself

    @property
    def saving(self) -> float:
        return float(self.matches.net.sum()) - self.cost


@dataclass(frozen=True)
class Grower:
    stream: Stream
    claims: Claims
    finder: PartnerFinder
    job: Job

    @property
    def _sure_evidence(self) -> float:
        """More than chance gives to any pair of labels in any band, in nearly all logs."""
        return 2 * math.log((self.stream.counts >= FEWEST_OCCURRENCES).sum()) + 7

    def from_pair(self, label: int, anchors: Ints, partner: Partner) -> Fitted | None:
        places = np.c_[anchors, self._first_in_band(anchors, partner)]
        labels = np.array([label, partner.label], np.int32)
        doubt = self._sure_evidence - partner.evidence
        return self.grow(labels, places[places[:, 1] != ABSENT], doubt)

    def grow(self, labels: Ints, places: Ints, doubt: float = 0) -> Fitted | None:
        """Add labels to these occurrences while any crowd around them, then search the log."""
        if len(places) < FEWEST_OCCURRENCES:
            return None
        sample = thinned(places, FITTED_OCCURRENCES)
        scale = len(places) / len(sample)
        untried = self.stream.counts >= FEWEST_OCCURRENCES
        untried[labels] = False
        explored: set[int] = set()
        support: dict[int, float] = {}
        for _ in range(_MOST_ROUNDS):
            labels, sample = self._with_partners(labels, sample, untried, explored, support)
            template = fit(self.stream, labels, sample, scale * len(sample))
            found = match(self.stream, template, _one_of_each(sample), self.claims, self.job)
            labels, sample = self._pruned(labels, found, scale)
            if len(labels) < 2:
                return None
            if explored.issuperset(labels.tolist()):
                break
        if sum(support.get(label, 0) for label in labels.tolist()) < doubt:
            return None
        return self.settle(labels, sample, scale * len(sample), passes=2)

    def can_grow(self, labels: Ints, places: Ints) -> bool:
        untried = self.stream.counts >= FEWEST_OCCURRENCES
        untried[labels] = False
        more, _ = self._with_partners(labels, thinned(places, FITTED_OCCURRENCES), untried, set(), {})
        return len(more) > len(labels)

    def settle(self, labels: Ints, places: Ints, count: float, passes: int) -> Fitted | None:
        """Fit and match over the whole log, until that has been done often enough and every
        label pays."""
        while len(labels) > 1 and len(places) >= FEWEST_OCCURRENCES:
            template = fit(self.stream, labels, places, count)
            found = match(self.stream, template, self._roots(template), self.claims, self.job)
            labels, places = self._pruned(labels, found, 1)
            count, passes = len(places), passes - 1
            if passes <= 0 and len(labels) == len(template.labels):
                cost = label_cost(self.stream, count, len(labels)) * len(labels)
                fitted = Fitted(template, found, cost)
                return fitted if fitted.saving > 0 else None
        return None

    def _roots(self, template: Template) -> Ints:
        """The events of the rarest labels: enough labels for an occurrence to have one of them."""
        sizes = np.diff(self.stream.lanes.starts)[template.labels]
        order = np.argsort(sizes, kind="stable")[:-1]
        missed = np.cumsum(np.maximum(template.absent[order], -2.0))
        enough = order[: 1 + int((missed > math.log(0.005)).sum())]
        return np.concatenate([self.stream.places_of(x) for x in template.labels[enough]])

    def _with_partners(
        self, labels: Ints, places: Ints, untried: Bools, explored: set[int], support: dict[int, float]
    ) -> tuple[Ints, Ints]:
        least = math.log(len(untried) / len(labels)) + math.log(len(places)) / 2 + 1.5
        times = np.ma.masked_array(self.stream.lanes.times[places], places == ABSENT)
        near = 10 * (1 + float(np.median(times.ptp(axis=1).data)))
        best: dict[int, tuple[Partner, int]] = {}
        for slot, label in enumerate(labels.tolist()):
            if label in explored:
                continue
            self.job.check()
            explored.add(label)
            anchors = places[places[:, slot] != ABSENT, slot]
            for partner in self.finder.around(anchors, _EFFORT, least):
                is_far = max(-partner.earliest, partner.latest) > near
                if is_far and partner.evidence < self._sure_evidence:
                    continue
                rival = best.get(partner.label)
                if untried[partner.label] and (not rival or partner.preference > rival[0].preference):
                    best[partner.label] = partner, slot
        columns = {}
        for partner, slot in sorted(best.values(), key=lambda each: -each[0].preference):
            column = self._first_in_band(places[:, slot], partner)
            if (column != ABSENT).mean() >= _LEAST_SHARE and len(labels) + len(columns) < MOST_LABELS:
                columns[partner.label] = column
                untried[partner.label] = False
                support[partner.label] = min(partner.evidence - least, 1.5)
        return np.array([*labels, *columns], np.int32), np.column_stack([places, *columns.values()])

    def _first_in_band(self, anchors: Ints, partner: Partner) -> Ints:
        lanes = self.stream.lanes
        first, end = lanes.starts[partner.label : partner.label + 2]
        times = lanes.times[anchors]
        places = first + np.searchsorted(lanes.times[first : end - 1], times + partner.earliest)
        delays = lanes.times[places] - times
        fits = (anchors != ABSENT) & (lanes.cases[places] == lanes.cases[anchors])
        fits &= (partner.earliest <= delays) & (delays <= partner.latest)
        return np.where(fits, places, ABSENT).astype(np.int32)

    def _pruned(self, labels: Ints, found: Matches, scale: float) -> tuple[Ints, Ints]:
        present, count = found.places != ABSENT, len(found.places)
        if count < FEWEST_OCCURRENCES:
            return labels[:0], found.places[:0, :0]
        shares = present.mean(axis=0)
        template = fit(self.stream, labels, found.places, scale * count)
        worth = found.gains.sum(axis=0, dtype=np.float64)
        worth += count * (shares * template.present + (1 - shares) * template.absent)
        pays = (scale * worth > label_cost(self.stream, scale * count, len(labels))) & (shares >= _LEAST_SHARE)
        pays &= present.sum(axis=0) >= FEWEST_OCCURRENCES
        rivals = _exclude_each_other(present)
        kept: list[int] = []
        for slot in np.argsort(-worth, kind="stable").tolist():
            if pays[slot] and not rivals[slot, kept].any():
                kept.append(slot)
        kept.sort()
        return labels[kept], found.places[present[:, kept].sum(axis=1) > 1][:, kept]


def label_cost(stream: Stream, occurrences: float, size: int = 1) -> float:
    """Of its name, and of its share, delay and spread to the precision that the data give."""
    return math.log(len(stream.counts) / size) + 1.5 * math.log(occurrences) + 1


def _one_of_each(places: Ints) -> Ints:
    return places[np.arange(len(places)), (places != ABSENT).argmax(axis=1)]


def _exclude_each_other(present: Bools) -> Bools:
    """By pair of slots: are they so seldom together that they belong to two motifs?"""
    marks = thinned(present, 10 * FITTED_OCCURRENCES).astype(np.float32)
    both = marks.T @ marks
    expected = np.outer(both.diagonal(), both.diagonal()) / len(marks)
    return (both < 0.4 * expected) & (expected - both > 2.5 * np.sqrt(expected))
