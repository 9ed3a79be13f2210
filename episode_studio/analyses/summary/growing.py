"""Grows a pair of labels into a motif, and keeps only the labels that pay for themselves."""

import math
from dataclasses import dataclass, replace

import numpy as np

from episode_studio.analyses.summary.bands import first_in_band, only_shares_a_clock
from episode_studio.analyses.summary.matching import Claims, Matches, match
from episode_studio.analyses.summary.partners import Partner, PartnerFinder
from episode_studio.analyses.summary.stream import FEWEST_OCCURRENCES, Stream
from episode_studio.analyses.summary.template import (
    ABSENT,
    FITTED_OCCURRENCES,
    LOOSENESS,
    Template,
    clear_orders,
    fit,
    presence,
    thinned,
    times_at,
)
from episode_studio.events.arrays import Bools, Floats, Ints
from episode_studio.job import Job

MOST_LABELS = 100
_LEAST_SHARE = 0.2  # of the occurrences, for a label to belong to a motif
_LEAST_NEWS = 0.2  # of what a motif saves must be more than those that it takes from saved
_MOST_ROUNDS = 8
_EFFORT = 30_000
_FAR = 10  # times a motif's span
_MOST_SUPPORT = 1.5  # the evidence that one more label adds to a motif that began in doubt


@dataclass(frozen=True, eq=False)
class Fitted:
    template: Template
    matches: Matches
    cost: float  # of describing the motif itself


@dataclass(frozen=True, eq=False)
class Grower:
    stream: Stream
    claims: Claims
    finder: PartnerFinder
    job: Job
    allowed: Bools | None = None  # by label, if they were named beforehand
    joins_free_only: bool = False  # for a pair that cannot pay for the motifs next to it

    def from_pair(self, label: int, anchors: Ints, partner: Partner) -> Fitted | None:
        """A pair that chance might explain counts only if enough further labels join it."""
        if only_shares_a_clock(self.stream.lanes, anchors, partner):
            return None
        places = np.c_[anchors, first_in_band(self.stream.lanes, anchors, partner)]
        labels = np.array([label, partner.label], np.int32)
        doubt = self._sure_evidence - partner.evidence if self.allowed is None else 0
        places = places[places[:, 1] != ABSENT]
        fitted = self.grow(labels, places, doubt)
        if fitted is None and doubt <= 0:
            return replace(self, joins_free_only=True).grow(labels, places)
        return fitted

    def grow(self, labels: Ints, places: Ints, doubt: float = 0) -> Fitted | None:
        """Add labels to these occurrences while any crowd around them, then search the log."""
        if len(places) < FEWEST_OCCURRENCES:
            return None
        sample = thinned(places, FITTED_OCCURRENCES)
        scale = len(places) / len(sample)
        support = dict.fromkeys(labels.tolist(), 0.0)  # of every label that was tried
        explored: set[int] = set()
        for _ in range(_MOST_ROUNDS):
            members = len(labels)
            for label, (evidence, column) in self._joining(
                labels, sample, support, explored
            ).items():
                support[label] = min(evidence, _MOST_SUPPORT)
                labels, sample = np.r_[labels, np.int32(label)], np.c_[sample, column]
            if doubt > 0 and len(support) == 2:
                return None
            template = fit(self.stream, labels, sample, scale * len(sample))
            found = match(self.stream, template, _one_of_each(sample), self.claims, self.job)
            labels, sample = self._pruned(labels, found, scale, members)
            if len(labels) < 2:
                return None
            if explored.issuperset(labels.tolist()):
                break
        if doubt > sum(support[label] for label in labels.tolist()):
            return None
        return self.settle(labels, sample, scale * len(sample), passes=2)

    def can_grow(self, labels: Ints, places: Ints) -> bool:
        tried = dict.fromkeys(labels.tolist(), 0.0)
        sample = thinned(places, FITTED_OCCURRENCES)
        has_gaps = (self.with_gaps_filled(labels, sample) != sample).any()
        return bool(has_gaps or self._joining(labels, sample, tried, set()))

    def with_gaps_filled(self, labels: Ints, places: Ints) -> Ints:
        """Where a label that seems absent mostly lies free within the occurrence, it only has a
        second usual delay. With these events, the next fit learns of that."""
        lanes, filled = self.stream.lanes, places.copy()
        begins, ends = _extents(self.stream, places)
        for slot, label in enumerate(labels.tolist()):
            rows = np.flatnonzero(places[:, slot] == ABSENT)
            first, end = lanes.starts[label : label + 2]
            found = first + np.searchsorted(lanes.times[first : end - 1], begins[rows])
            fits = (begins[rows] <= lanes.times[found]) & (lanes.times[found] <= ends[rows])
            fits &= self.claims.are_free(found) & ~np.isin(found, places[:, slot])
            if fits.sum() >= max(0.8 * len(rows), _LEAST_SHARE / 2 * len(places), 5):
                filled[rows[fits], slot] = found[fits]
        return filled

    def two_orders(self, fitted: Fitted) -> list[Ints]:
        """Its occurrences by which of its two loosest labels leads, if those make two motifs.

        Other labels must change places with them, as two that merely swap are one step.
        """
        template, places = fitted.template, fitted.matches.places
        looseness = template.delays[..., LOOSENESS]
        pairs = np.argwhere(np.triu((clear_orders(template) == 0) & (looseness < np.inf), 1))
        if len(pairs) < 2:
            return []
        first, second = times_at(self.stream, places[:, pairs[looseness[*pairs.T].argmax()]]).T
        parts = [places[first < second], places[second < first]]
        if min(map(len, parts)) < FEWEST_OCCURRENCES:
            return []
        templates = [fit(self.stream, template.labels, part, len(part)) for part in parts]
        if (np.triu(clear_orders(templates[0]) * clear_orders(templates[1])) < 0).sum() < 2:
            return []
        free, gain = self.claims._replace(worths=np.zeros_like(self.claims.worths)), 0.0
        for part, own in zip(parts, templates, strict=True):
            roots = _one_of_each(thinned(part, FITTED_OCCURRENCES))
            apart = match(self.stream, own, roots, free, self.job).scores.sum()
            together = match(self.stream, template, roots, free, self.job).scores.sum()
            gain += (apart - together) * len(part) / len(roots)
        return parts if gain > fitted.cost else []

    def settle(self, labels: Ints, places: Ints, count: float, passes: int) -> Fitted | None:
        """Fit and match over the whole log, at least so many times and until every label pays."""
        while len(labels) > 1 and len(places) >= FEWEST_OCCURRENCES:
            template = fit(self.stream, labels, places, count)
            found = self.match_everywhere(template)
            labels, places = self._pruned(labels, found, 1, len(labels))
            count, passes = len(places), passes - 1
            if passes <= 0 and len(labels) == len(template.labels):
                cost = label_cost(self.stream, count, len(labels)) * len(labels)
                cost += math.log(len(self.stream.rank))  # of one more motif
                pays = found.net.sum() > max(cost, _LEAST_NEWS * found.scores.sum())
                return Fitted(template, found, cost) if pays else None
        return None

    def match_everywhere(self, template: Template) -> Matches:
        """Around the rarest labels: enough of them for nearly every occurrence to have one."""
        starts = self.stream.lanes.starts
        sizes = starts[template.labels + 1] - starts[template.labels]
        order = np.argsort(sizes, kind="stable")[:-1]
        missed = np.cumsum(np.maximum(template.absent[order], -2.0))
        enough = order[: 1 + int((missed > math.log(0.005)).sum())]
        roots = np.concatenate([self.stream.places_of(x) for x in template.labels[enough]])
        return match(self.stream, template, roots, self.claims, self.job)

    @property
    def _sure_evidence(self) -> float:
        """More than chance gives to any pair of labels in any band, in nearly all logs."""
        return 2 * math.log(max(len(self.stream.usable_labels), 2)) + 7

    def _joining(
        self, labels: Ints, places: Ints, tried: dict[int, float], explored: set[int]
    ) -> dict[int, tuple[float, Ints]]:
        """The labels that crowd around those not yet explored: the evidence that each has to
        spare, and its event in each occurrence."""
        # One label among many is cheap to name, and one that fits a few occurrences cheap to place.
        least = math.log(len(self.stream.counts) / len(labels)) + math.log(len(places)) / 2 + 1.5
        begins, ends = _extents(self.stream, places)
        near, sure = _FAR * (1 + float(np.median(ends - begins))), self._sure_evidence
        offers = []
        for slot, label in enumerate(labels.tolist()):
            if label not in explored:
                self.job.check()
                explored.add(label)
                anchors = places[places[:, slot] != ABSENT, slot]
                offers += [
                    (partner, slot)
                    for partner in self.finder.around(anchors, _EFFORT, least)
                    if partner.label not in tried
                    and (self.allowed is None or self.allowed[partner.label])
                    and (max(-partner.earliest, partner.latest) <= near or partner.evidence >= sure)
                ]
        joining: dict[int, tuple[float, Ints]] = {}
        seen = set()
        for partner, slot in sorted(offers, key=lambda offer: -offer[0].preference):
            if partner.label not in seen and len(labels) + len(joining) < MOST_LABELS:
                seen.add(partner.label)
                column = first_in_band(self.stream.lanes, places[:, slot], partner)
                if self.joins_free_only:
                    column[~self.claims.are_free(column)] = ABSENT
                if (column != ABSENT).mean() >= _LEAST_SHARE:
                    joining[partner.label] = partner.evidence - least, column
        return joining

    def _pruned(
        self, labels: Ints, found: Matches, scale: float, members: int
    ) -> tuple[Ints, Ints]:
        """The labels that pay, and the occurrences that still have two of them. Each of `found`
        stands for `scale` occurrences, and the labels after the first `members` are new."""
        is_present, count = found.places != ABSENT, len(found.places)
        if count < FEWEST_OCCURRENCES:
            return labels[:0], found.places[:0, :0]
        have = is_present.sum(axis=0)
        shares = (have + 0.5) / (count + 1)
        present, absent, _ = presence(shares, shares * scale * count / self.stream.counts[labels])
        worth = found.gains.sum(axis=0, dtype=np.float64) + have * present + (count - have) * absent
        # A member is kept more easily than a newcomer is let in, or weak labels would come and go.
        part = np.where(np.arange(len(labels)) < members, 0.5, 1.0)
        pays = scale * worth > part * label_cost(self.stream, scale * count, len(labels))
        pays &= have >= max(_LEAST_SHARE * count, min(4, 0.7 * count), FEWEST_OCCURRENCES)
        rivals = _exclude_each_other(is_present)
        kept: list[int] = []
        for slot in np.argsort(-worth, kind="stable").tolist():
            if pays[slot] and not rivals[slot, kept].any():
                kept.append(slot)
        kept.sort()
        return labels[kept], found.places[is_present[:, kept].sum(axis=1) > 1][:, kept]


def label_cost(stream: Stream, occurrences: float, size: int = 1) -> float:
    """Of naming one of a motif's labels, and of its share, delay and spread to the precision that
    the occurrences give."""
    return math.log(len(stream.counts) / size) + 1 + 1.5 * math.log(occurrences)


def _extents(stream: Stream, places: Ints) -> tuple[Floats, Floats]:
    times = times_at(stream, places)
    return np.fmin.reduce(times, axis=1), np.fmax.reduce(times, axis=1)


def _one_of_each(places: Ints) -> Ints:
    return np.asarray(places[np.arange(len(places)), (places != ABSENT).argmax(axis=1)])


def _exclude_each_other(is_present: Bools) -> Bools:
    """By pair of slots: are they so seldom together that they belong to two motifs?"""
    marks = thinned(is_present, 10 * FITTED_OCCURRENCES).astype(np.float32)
    both = marks.T @ marks
    expected = np.outer(both.diagonal(), both.diagonal()) / len(marks)
    return np.asarray((both < 0.4 * expected) & (expected - both > 2.5 * np.sqrt(expected)))
