"""Finds the labels, patterns and delays that differ, with p corrected for all that were tried.

What is tried depends only on both sides together. Their plain counts then pick the few that are
worth counting unit by unit.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.comparison.tallies import Pool, Steps, Tally, indexed_for
from episode_studio.events.arrays import Floats, Longs
from episode_studio.events.round_gaps import round_gaps
from episode_studio.job import Job
from episode_studio.mining.search.searcher import Searcher, recount
from episode_studio.mining.tree import Tree
from episode_studio.model.settings import SIGNIFICANCE_LEVEL, Search

# How the chance of a false difference is shared out.
_LABELS_PART, _PAIRS_PART, _LONGER_PART, _DELAYS_PART = 0.5, 0.3, 0.1, 0.1
_LONGER_PATTERNS, _LONGEST = 300, 4
_MOST_LABELS, _MOST_PATTERNS, _MOST_DELAYS = 300, 30, 8  # that are counted unit by unit
_FEWEST_DELAYS = 20
_SIMILAR_RATES = 1.5
_MOST_DOUBTFUL, _FAR_APART = 5, 2


class Difference(NamedTuple):
    tally: Tally
    evidence: float
    correction: float  # the log of the factor by which its p is raised
    variants: tuple[Tally, ...] = ()

    @property
    def p(self) -> float:
        return math.exp(self.correction - self.evidence)

    @property
    def needed(self) -> float:
        return self.correction - math.log(SIGNIFICANCE_LEVEL)


class _Trials(NamedTuple):
    tallies: Iterator[Tally]
    correction: float


def find_differences(pool: Pool, gaps: Sequence[int | None], job: Job) -> list[Difference]:
    """The clearest first."""
    found = []
    for tallies, correction in _all_trials(pool, gaps, job):
        needed = correction - math.log(SIGNIFICANCE_LEVEL)
        for tally in tallies:
            job.check()
            if (evidence := pool.evidence(tally, needed)) >= needed:
                found.append(Difference(tally, evidence, correction))
    return sorted(found, key=lambda each: each.correction - each.evidence)


def doubtful_labels(pool: Pool, listed: Sequence[Difference]) -> list[Tally]:
    """The other labels that are far apart, and more clearly than the luckiest would be."""
    told = {x for row in listed for each in (row.tally, *row.variants) for x in each.labels}
    trials = _label_trials(pool)
    needed = max(trials.correction + math.log(_LABELS_PART), math.log(2 / SIGNIFICANCE_LEVEL))
    tallies = [
        each
        for each in trials.tallies
        if each.labels[0] not in told and each.rates.max() >= _FAR_APART * each.rates.min()
    ]
    evidence = np.array([pool.evidence(tally, needed) for tally in tallies])
    best = np.argsort(-evidence, kind="stable")[:_MOST_DOUBTFUL]
    return [tallies[place] for place in best if evidence[place] >= needed]


def _fewest_events(pool: Pool) -> int:
    """Fewer could not pass even if all fell on the smaller side."""
    return int(np.clip(5.5 / -math.log(pool.sizes.min() / pool.sizes.sum()), 3, 8))


def _label_trials(pool: Pool) -> _Trials:
    """A label in too few units to pass is not tried, and so costs the others nothing (Tarone)."""
    fewest = _fewest_events(pool)
    labels = np.flatnonzero(pool.log.label_counts >= fewest)
    promise = _divergence(pool.label_counts[:, labels], pool.sizes[:, None])
    best = labels[np.argsort(-promise, kind="stable")[:_MOST_LABELS]].tolist()
    spread = [x for x in best if np.count_nonzero(pool.units.counts(pool.events_of(x))) >= fewest]
    correction = _correction(len(labels) - len(best) + len(spread), _LABELS_PART)
    return _Trials((pool.tally(((label,),), 0) for label in spread), correction)


def _correction(tried: int, part: float) -> float:
    return math.log(2 * max(tried, 1) / part)  # either side may be the higher


def _all_trials(pool: Pool, gaps: Sequence[int | None], job: Job) -> Iterator[_Trials]:
    job.report("Comparing the labels")
    yield _label_trials(pool)

    fewest = _fewest_events(pool)
    longest_case = np.diff(pool.log.case_starts).max()
    for index, gap in enumerate(gaps):
        job.report("Comparing the patterns", index / len(gaps))
        searches = (
            (Search(min_fr=fewest, min_size=2, max_size=2), _PAIRS_PART),
            (Search(top=_LONGER_PATTERNS, min_size=3, max_size=_LONGEST), _LONGER_PART),
        )
        for search, part in searches:
            if search.min_size > longest_case:
                continue
            tree = _mined(pool, gap, search, fewest, job)
            nodes = np.flatnonzero(tree.size >= search.min_size)
            correction = _correction(len(nodes), part / len(gaps))
            promising = _promising(pool, gap, tree, nodes, correction, job)
            yield _Trials((pool.tally(_steps(tree, node), gap) for node in promising), correction)
            if search.max_size == 2:
                quicker = list(_quicker_halves(pool, gap, tree, nodes))
                yield _Trials(iter(quicker), _correction(len(quicker), _DELAYS_PART / len(gaps)))


def _mined(pool: Pool, gap: int | None, search: Search, fewest: int, job: Job) -> Tree:
    indexed = pool.indexed(gap)
    indexed = indexed.with_thresholds(
        replace(indexed.resolved, min_count=fewest, max_size=search.max_size or 2)
    )
    search = replace(search, no_repeats=True, limit=10 * search.top if search.top else search.limit)
    searcher = Searcher(indexed, search, job.part("Comparing the patterns", 0, 1))
    found = searcher.find() if search.top is None else searcher.find_top().found()
    job.check()
    # What was kept before the threshold had risen depends on the threads' timing.
    return found.tree.keep(found.tree.count >= found.min_count)


def _steps(tree: Tree, node: int) -> Steps:
    before = () if tree.size[node] == 1 else _steps(tree, int(tree.parent[node]))
    return (*before, (int(tree.label[node]),))


def _promising(
    pool: Pool, gap: int | None, tree: Tree, nodes: Longs, correction: float, job: Job
) -> list[int]:
    """The patterns that complete their prefix, and their suffix, more often on one side."""
    nodes = nodes[tree.suffix[nodes] >= 0]
    if len(nodes) == 0:
        return []
    smaller = min(pool.logs, key=len)
    ones = recount(indexed_for(smaller, gap), tree, job)
    job.check()
    counts = np.array([ones, tree.count - ones])
    own = counts[:, nodes]
    promise = np.minimum.reduce(
        [
            _divergence(own, parts) + _divergence(np.maximum(parts - own, 0), parts)
            for parts in (counts[:, tree.parent[nodes]], counts[:, tree.suffix[nodes]])
        ]
    )
    best = np.argsort(-promise, kind="stable")[:_MOST_PATTERNS]
    return list(nodes[best[promise[best] > correction]].tolist())


def _divergence(counts: Longs, sizes: Floats | Longs) -> Floats:
    """The log likelihood that two rates gain over one, from arrays [side, item]."""
    expected = counts.sum(axis=0) * sizes / np.maximum(sizes.sum(axis=0), 1e-300)
    return np.asarray((counts * np.log((counts + 1e-12) / (expected + 1e-12))).sum(axis=0))


def _quicker_halves(pool: Pool, gap: int | None, tree: Tree, pairs: Longs) -> Iterator[Tally]:
    """For the closest pairs that are about as common on both sides, the quicker occurrences."""
    pairs = pairs[tree.count[pairs] >= _FEWEST_DELAYS]
    counts, labels = pool.log.label_counts, tree.label
    closeness = tree.count[pairs] / np.sqrt(
        counts[labels[pairs]] * counts[labels[tree.parent[pairs]]]
    )
    round_ticks = np.array([each.ticks for each in round_gaps(pool.log.clock)])
    for node in pairs[np.argsort(-closeness, kind="stable")[:_MOST_DELAYS]].tolist():
        pair = pool.tally(_steps(tree, node), gap)
        if pair.rates.max() <= _SIMILAR_RATES * pair.rates.min():
            delays = np.sort(pool.delays(pair.events)[:, 0])
            halving = np.abs(delays.searchsorted(round_ticks, "right") - len(delays) / 2).argmin()
            yield pool.quicker(pair, int(round_ticks[halving]))
