"""Finds the labels, patterns and delays that differ, with p corrected for all that were tried.

What is tried depends only on both sides together. Their plain counts then pick the few that are
worth counting unit by unit.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from episode_studio.analyses.base import Steps
from episode_studio.analyses.comparison.tallies import Pool, Tally, indexed_for
from episode_studio.events.arrays import Floats, Longs
from episode_studio.events.log import EventLog
from episode_studio.events.round_gaps import round_gaps
from episode_studio.events.threads import in_threads
from episode_studio.job import Job
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.searcher import Searcher, recount
from episode_studio.mining.suggestion.sample import sample_of
from episode_studio.mining.tree import Tree
from episode_studio.model.settings import SIGNIFICANCE_LEVEL, Search

# How the chance of a false difference is shared out.
_LABELS_PART, _PAIRS_PART, _LONGER_PART, _DELAYS_PART = 0.7, 0.2, 0.05, 0.05
_LONGER_PATTERNS, _LONGEST = 300, 4
_PAIRS_IN_A_SAMPLE, _LEAST_SAMPLE = 200, 50_000  # occurrences of each; events
_ENOUGH_OCCURRENCES = 2_500  # to notice a difference of about a sixth
_FEW_PAIRS = 20  # which cannot make so many longer patterns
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


class _Mined(NamedTuple):
    gap: int | None
    tree: Tree
    nodes: Longs  # those that are tried
    counts: list[Longs]  # [side, node], for each of the pool's ways of counting; the plain first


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
    rates = pool.label_counts / pool.sizes[:, None]
    labels = np.flatnonzero(pool.log.label_counts >= _fewest_events(pool))
    needed = math.log(2 * max(len(labels), 1 / SIGNIFICANCE_LEVEL))
    labels = labels[(rates.max(axis=0) >= _FAR_APART * rates.min(axis=0))[labels]]
    tallies = [each for each in _label_tallies(pool, labels) if each.labels[0] not in told]
    evidence = np.array([pool.evidence(tally, needed) for tally in tallies])
    best = np.argsort(-evidence, kind="stable")[:_MOST_DOUBTFUL]
    return [tallies[place] for place in best if evidence[place] >= needed]


def _fewest_events(pool: Pool) -> int:
    """Fewer could not pass even if all fell on the smaller side."""
    return int(np.clip(5.5 / -math.log(pool.sizes.min() / pool.sizes.sum()), 3, 8))


def _label_trials(pool: Pool) -> _Trials:
    """A label in too few units to pass is not tried, and so costs the others nothing (Tarone)."""
    best = pool.units.best_evidence(pool.log)
    labels = np.argsort(-best, kind="stable")
    needed = np.log(2 * np.arange(1, len(labels) + 1) / (_LABELS_PART * SIGNIFICANCE_LEVEL))
    labels = labels[best[labels] >= needed]
    return _Trials(_label_tallies(pool, labels), _correction(len(labels), _LABELS_PART))


def _label_tallies(pool: Pool, labels: Longs) -> Iterator[Tally]:
    promise = _divergence(pool.label_counts[:, labels], pool.sizes[:, None])
    best = labels[np.lexsort((labels, -promise))[:_MOST_LABELS]]
    return (pool.tally(((label,),), 0) for label in best.tolist())


def _correction(tried: int, part: float) -> float:
    return math.log(2 * max(tried, 1) / part)  # either side may be the higher


def _all_trials(pool: Pool, gaps: Sequence[int | None], job: Job) -> Iterator[_Trials]:
    job.report("Comparing the labels")
    yield _label_trials(pool)

    job.report("Comparing the patterns")
    for trials in in_threads(lambda gap: _trials_at(pool, gap, 1 / len(gaps), job), gaps):
        yield from trials


def _trials_at(pool: Pool, gap: int | None, part: float, job: Job) -> list[_Trials]:
    longest_case = np.diff(pool.log.case_starts).max()
    if longest_case < 2:
        return []
    tree = _searched(pool, pool.indexed(gap), Search(min_size=2, max_size=2), job)
    pairs = _counted(pool, gap, tree, 2, job)
    quicker = list(_quicker_halves(pool, pairs))
    trials = [
        _pattern_trials(pool, pairs, _PAIRS_PART * part),
        _Trials(iter(quicker), _correction(len(quicker), _DELAYS_PART * part)),
    ]
    if longest_case > 2 and len(pairs.nodes):
        trials.append(_pattern_trials(pool, _longer(pool, pairs, job), _LONGER_PART * part))
    return trials


def _longer(pool: Pool, pairs: _Mined, job: Job) -> _Mined:
    """The commonest patterns of more labels. Where pairs are common, a sample shows which."""
    commonest = np.sort(pairs.tree.count[pairs.nodes])[-_LONGER_PATTERNS:]
    usual = int(commonest[0]) if len(commonest) > _FEW_PAIRS else 0
    size = max(len(pool.log) * _PAIRS_IN_A_SAMPLE // max(usual, 1), _LEAST_SAMPLE)
    sample = sample_of(pool.log, size) if 2 * size < len(pool.log) else pool.log
    indexed = pool.indexed(pairs.gap) if sample is pool.log else indexed_for(sample, pairs.gap)
    search = Search(
        top=_LONGER_PATTERNS, min_size=3, max_size=_LONGEST, limit=10 * _LONGER_PATTERNS
    )
    # A guess at the threshold spares the many searches on the way down to it.
    tree = _searched(pool, indexed, search, job, usual * len(sample) // len(pool.log) // 4)
    if sample is pool.log:
        return _counted(pool, pairs.gap, tree, 3, job)
    share = _ENOUGH_OCCURRENCES / tree.count.min(initial=len(sample)) * len(sample) / len(pool.log)
    return _counted(pool, pairs.gap, tree, 3, job, float(share))


def _searched(pool: Pool, indexed: IndexedLog, search: Search, job: Job, guess: int = 0) -> Tree:
    indexed = indexed.with_thresholds(
        replace(indexed.resolved, min_count=_fewest_events(pool), max_size=search.max_size or 2)
    )
    search = replace(search, no_repeats=True)
    searcher = Searcher(indexed, search, job.part("Comparing the patterns", 0, 1))
    found = searcher.find() if search.top is None else searcher.find_top(guess).found()
    job.check()
    # What was kept before the threshold had risen depends on the threads' timing.
    return found.tree.keep(found.tree.count >= found.min_count)


def _counted(
    pool: Pool, gap: int | None, tree: Tree, min_size: int, job: Job, share: float | None = None
) -> _Mined:
    """Unless the tree holds the pool's counts, they are estimated from this share of each side."""

    def on(log: EventLog) -> Longs:
        part = sample_of(log, max(int(len(log) * (share or 1)), _LEAST_SAMPLE))
        return recount(indexed_for(part, gap), tree, job).astype(np.int64) * len(log) // len(part)

    small, large = sorted(pool.logs, key=len)
    sides = [ones := on(small), on(large) if share else tree.count - ones]
    counts = [np.array(sides if small is pool.logs[0] else sides[::-1])]
    if pool.cut_second is not None:
        counts.append(np.array([counts[0][0], on(pool.cut_second)]))
    job.check()
    return _Mined(gap, tree, np.flatnonzero(tree.size >= min_size), counts)


def _steps(tree: Tree, node: int) -> Steps:
    before = () if tree.size[node] == 1 else _steps(tree, int(tree.parent[node]))
    return (*before, (int(tree.label[node]),))


def _pattern_trials(pool: Pool, mined: _Mined, part: float) -> _Trials:
    """The patterns that complete their prefix, and their suffix, more often on one side."""
    gap, tree, nodes, views = mined
    correction = _correction(len(nodes), part)
    nodes = nodes[tree.suffix[nodes] >= 0]
    promise = np.minimum.reduce(
        [
            _divergence(own, parts) + _divergence(np.maximum(parts - own, 0), parts)
            for view in views
            for own in [view[:, nodes]]
            for parts in (view[:, tree.parent[nodes]], view[:, tree.suffix[nodes]])
        ]
    )
    best = np.argsort(-promise, kind="stable")[:_MOST_PATTERNS]
    promising = nodes[best[promise[best] > correction]].tolist()
    return _Trials((pool.tally(_steps(tree, node), gap) for node in promising), correction)


def _divergence(counts: Longs, sizes: Floats | Longs) -> Floats:
    """The log likelihood that two rates gain over one, from arrays [side, item]."""
    expected = counts.sum(axis=0) * sizes / np.maximum(sizes.sum(axis=0), 1e-300)
    return np.asarray((counts * np.log((counts + 1e-12) / (expected + 1e-12))).sum(axis=0))


def _quicker_halves(pool: Pool, mined: _Mined) -> Iterator[Tally]:
    """For the closest pairs that are about as common on both sides, the quicker occurrences."""
    gap, tree, pairs, views = mined
    pairs = pairs[tree.count[pairs] >= _FEWEST_DELAYS]
    counts, labels = pool.log.label_counts, tree.label
    closeness = tree.count[pairs] / np.sqrt(
        counts[labels[pairs]] * counts[labels[tree.parent[pairs]]]
    )
    round_ticks = np.array([each.ticks for each in round_gaps(pool.log.clock)])
    for node in pairs[np.argsort(-closeness, kind="stable")[:_MOST_DELAYS]].tolist():
        rates = views[0][:, node] / pool.sizes
        if rates.max() <= _SIMILAR_RATES * rates.min():
            pair = pool.tally(_steps(tree, node), gap)
            delays = np.sort(pool.delays(pair.events)[:, 0])
            halving = np.abs(delays.searchsorted(round_ticks, "right") - len(delays) / 2).argmin()
            yield pool.quicker(pair, int(round_ticks[halving]))
