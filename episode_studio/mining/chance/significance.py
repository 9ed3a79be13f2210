"""Whether every step of a serial episode is beyond chance.

Say that 40 of 100 As are followed by a B, among 8 labels:

1. In ten copies of each kind (see `copies`), 5% and 9% of the As are. The higher rate is the one
   to beat, raised by the lift that all pairs share: say to 10%.
2. The 40 come from 20 meetings of two bursts, 2 from each (see `meetings`). So the evidence is
   20 of 50, against 50 of 500 in the copies, for which p is 3e-7.
3. Any of 8 × 8 pairs might have been the lucky one, so p becomes 2e-5 (Bonferroni).

A → B → C must pass this as A → B, as B → C, with C as the follower of A → B, and with A as the
leader of B → C; those two are corrected for the 8 labels that could take the place. Its p is the
largest of the four. An unrelated label thus gets into an episode only if it gets into a pair, and
correcting for the pairs covers a search of any size.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.chance.expectation import (
    STAGE,
    InCopies,
    count_in_copies,
    expected_and_lift,
)
from episode_studio.mining.chance.meetings import meeting_sizes
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.result import Columns, Result
from episode_studio.mining.search.searcher import true_counts
from episode_studio.mining.tree import ROOT, Tree, TreeBuilder, tree_of_all_parts
from episode_studio.model.settings import CHANCE_COLUMNS

LEAST_TESTABLE = 5  # what occurs less often is not tried, and so needs no correction
_PRIOR_WEIGHT = 20  # occurrences of a pair that its chance rate is worth for a longer episode
_PROBE_LABELS, _LEAST_PROBE_COUNT = 12, 5
_LEAST_LIFT = 1.05  # no copy is perfect, and a large log would make a finding of the difference


def add_chance(result: Result, job: Job | None = None) -> Result:
    """The result with the columns `expected`, `lift` and `p`."""
    if result.search.kind != "serial":
        raise InputError("Only serial episodes can be tested against chance.")
    columns = chance_columns(result.indexed, result.tree, result.search.seed, job or Job())
    search = replace(result.search, chance=True)
    return replace(result, search=search, columns=result.columns | columns)


def chance_columns(indexed: IndexedLog, tree: Tree, seed: int, job: Job) -> Columns:
    """By node; NaN for single events. An episode gets the same values in any tree."""
    if tree.depth < 2:
        return dict.fromkeys(CHANCE_COLUMNS, np.full(len(tree), np.nan))
    job.report(STAGE, 0.0)
    parts, moved = tree_of_all_parts(tree)
    parts, moved_again, probes = _with_pairs_of(indexed.log.labels_by_count[:_PROBE_LABELS], parts)
    parts.count[:] = true_counts(indexed, parts, job)
    found = count_in_copies(indexed, parts, seed, job)
    expected, lift = expected_and_lift(parts, found)
    p = _StepTest(indexed, parts, found).p_values(probes, job)
    nodes = moved_again[moved]
    columns = {"expected": expected, "lift": lift, "p": p}
    return {name: np.where(tree.size > 1, each[nodes], np.nan) for name, each in columns.items()}


def _with_pairs_of(labels: Ints, tree: Tree) -> tuple[Tree, Ints, Ints]:
    """Add each pair of two of these labels; also says where the old nodes and the pairs are."""
    leaders, followers = np.nonzero(~np.eye(len(labels), dtype=np.bool_))
    extra_items = [2 * labels[leaders], 2 * labels[followers]]
    builder = TreeBuilder()
    moved = np.full(len(tree) + 1, ROOT, np.int32)
    pairs = np.full(len(leaders), ROOT, np.int32)
    for level in tree.levels():
        parents, items = moved[tree.parent[level]], tree.item[level]
        if extra_items:
            added = np.append(parents, pairs), np.append(items, extra_items.pop(0))
            moved[level], pairs = np.split(builder.add_level(*added), [len(items)])
        else:
            moved[level] = builder.add_level(parents, items)
    return builder.finish(), moved, pairs


class _Steps(NamedTuple):
    """Nodes of the tree, such as A → B → C, with one end taken as the step to test."""

    wholes: Ints
    rests: Ints  # A → B
    pairs: Ints  # B → C
    neighbours: Ints  # B


class _StepTest:
    def __init__(self, indexed: IndexedLog, tree: Tree, found: InCopies) -> None:
        self._indexed, self._tree, self._found = indexed, tree, found
        self._looks_back = "conf_b" in indexed.resolved.columns
        self._meeting_sizes = np.ones(len(tree))

    def p_values(self, probes: Ints, job: Job) -> Floats:
        """By node. `probes` are pairs that show what all labels have in common."""
        tree = self._tree
        labels_tried = max(int((self._indexed.log.label_counts >= LEAST_TESTABLE).sum()), 1)
        lift = max(self._common_lift(probes), _LEAST_LIFT)
        p = np.where(tree.count >= LEAST_TESTABLE, 0.0, 1.0)
        first_pair, last_pair = np.tile(np.arange(len(tree), dtype=np.int32), (2, 1))
        for size, level in enumerate(list(tree.levels())[1:], start=2):
            nodes = np.arange(level.start, level.stop, dtype=np.int32)
            prefixes, suffixes = tree.parent[level], tree.suffix[level]
            if size == 2:
                steps = self._steps_of_pairs(nodes)
                # Meetings only weaken the evidence, so they matter only where there is some.
                is_hopeful = labels_tried**2 * self._p_of(steps, lift) < 1
                hopeful = nodes[is_hopeful & (prefixes != suffixes)]
                labels = tree.label[tree.parent[hopeful]], tree.label[hopeful]
                due = self._due(hopeful)
                self._meeting_sizes[hopeful] = meeting_sizes(self._indexed, *labels, due, job)
                own = labels_tried**2 * self._p_of(steps, lift)
            else:
                first = first_pair[level] = first_pair[prefixes]
                last = last_pair[level] = last_pair[suffixes]
                ends = [_Steps(nodes, prefixes, last, tree.parent[last])]
                ends += [_Steps(nodes, suffixes, first, tree.suffix[first])] * self._looks_back
                own = labels_tried * np.max([self._p_of(steps, lift) for steps in ends], axis=0)
            p[level] = np.minimum(np.max([own, p[level], p[prefixes], p[suffixes]], axis=0), 1)
        return p

    def _steps_of_pairs(self, pairs: Ints) -> _Steps:
        """A pair has a single step, which the rarer of its labels tests best."""
        tree = self._tree
        leaders, followers = tree.parent[pairs], tree.suffix[pairs]
        is_rarer = self._looks_back & (tree.count[followers] < tree.count[leaders])
        rarer = np.where(is_rarer, followers, leaders)
        return _Steps(pairs, rarer, pairs, rarer)

    def _due(self, pairs: Ints) -> Floats:
        """How often each pair occurs by chance."""
        steps = self._steps_of_pairs(pairs)
        return self._tree.count[steps.rests] * self._chance_rate(steps)

    def _p_of(self, steps: _Steps, lift: float) -> Floats:
        """Does the step complete the rest more often than `lift` times the copies' rate?"""
        counts, sizes = self._tree.count, self._meeting_sizes[steps.pairs]
        hits, trials = counts[steps.wholes] / sizes, counts[steps.rests] / sizes
        return _tail(hits, trials, lift * self._chance_rate(steps), self._found.copies)

    def _chance_rate(self, steps: _Steps) -> Floats:
        """How often the step completes the rest, in the kind of copy where that is commoner."""

        def rate_in(totals: Longs) -> Floats:
            wholes, rests, pairs, neighbours = (totals[nodes] for nodes in steps)
            # A long episode may be too rare in the copies to give a rate by itself.
            of_pair = pairs / np.maximum(neighbours, 1)
            own = (wholes + _PRIOR_WEIGHT * of_pair) / (rests + _PRIOR_WEIGHT)
            return np.asarray(np.maximum(of_pair, own))

        # Shifting keeps a label's own repeats, so only shuffling can test them.
        is_mixed = self._tree.parent[steps.pairs] != self._tree.suffix[steps.pairs]
        shifted, shuffled, _ = self._found
        return np.asarray(np.maximum(rate_in(shuffled), rate_in(shifted) * is_mixed))

    def _common_lift(self, probes: Ints) -> float:
        """The lift that even the weak pairs have. What all labels share is no pattern.

        The lower quartile is little moved by real links. Noise alone puts it 0.67 deviations low,
        and the square root of a count has a deviation of a half.
        """
        due = self._due(probes)
        usable = due >= _LEAST_PROBE_COUNT
        lifts = (np.sqrt(self._tree.count[probes[usable]]) + 0.67 / 2) ** 2 / due[usable]
        return float(np.quantile(lifts, 0.25, method="lower")) if len(lifts) > 2 else 1.0


def _tail(hits: Floats, trials: Floats, rate: Floats, copies: int) -> Floats:
    """The chance that the log gets so many of the hits that it and its copies have in all.

    This is the one-sided G-test with Yates's correction. It stays close to Fisher's exact test,
    and takes counts that are not whole.
    """
    trials = np.maximum(trials, 1)
    in_log = np.maximum(hits - 0.5, 0) / trials
    in_copies = np.minimum(rate + 0.5 / (trials * copies), 1)
    pooled = (in_log + copies * in_copies) / (1 + copies)

    def divergence(share: Floats) -> Floats:
        return _relative_entropy(share, pooled) + _relative_entropy(1 - share, 1 - pooled)

    g = 2 * trials * (divergence(in_log) + copies * divergence(in_copies))
    # scipy has these two functions, but numba would then load it at every start.
    tails = np.fromiter(map(math.erfc, np.sqrt(np.maximum(g, 0) / 2).tolist()), np.float64, len(g))
    return np.where(in_log > in_copies, tails / 2, 1.0)


def _relative_entropy(share: Floats, other: Floats) -> Floats:
    tiny = np.finfo(np.float64).tiny
    return np.asarray(share * (np.log(np.maximum(share, tiny)) - np.log(np.maximum(other, tiny))))
