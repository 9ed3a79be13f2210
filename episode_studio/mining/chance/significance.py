"""How often each serial episode would occur by chance, and whether every step earns its place."""

import math
from dataclasses import replace

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.events.clock import LONGEST_GAP
from episode_studio.job import Job
from episode_studio.mining.chance.surrogates import Surrogates
from episode_studio.mining.counting import COUNTINGS
from episode_studio.mining.result import Columns, Result
from episode_studio.mining.search.finding import true_counts
from episode_studio.mining.search.frontier import END
from episode_studio.mining.search.lists import EVENT, Lists
from episode_studio.mining.search.threads import work_through
from episode_studio.mining.track import Track
from episode_studio.mining.tree import ROOT, Tree, TreeBuilder, tree_of_all_parts
from episode_studio.model.settings import SIGNIFICANCE_LEVEL

_COPIES, _COPIES_OF_A_LARGE_LOG, _LARGE_LOG = 20, 8, 200_000
_EVENTS_AT_ONCE = 25_000_000  # over all the copies that are being counted
_PROBE_LABELS = 12
_LEAST_PROBE_COUNT = 5
_PAIRS_PART = 0.8
_PRIOR_WEIGHT = 20  # occurrences of a pair that its chance rate is worth for a longer episode


def add_chance(result: Result, job: Job | None = None) -> Result:
    """The result with the columns `expected`, `lift` and `p`."""
    if result.search.kind != "serial":
        raise InputError("Only serial episodes can be tested against chance.")
    columns = chance_columns(result.track, result.tree, result.search.seed, job or Job())
    search = replace(result.search, chance=True)
    return replace(result, search=search, columns=result.columns | columns)


def chance_columns(track: Track, tree: Tree, seed: int, job: Job) -> Columns:
    """By node; NaN for single events. `p` is corrected for a search among the tree's nodes."""
    job.report("Testing against chance", 0.0)
    parts, moved = tree_of_all_parts(tree)
    parts, moved_again, probes = _with_probes(parts, track)
    nodes = moved_again[moved]
    parts.count[:] = true_counts(track, parts, job)
    copies = _COPIES if len(track.log) < _LARGE_LOG else _COPIES_OF_A_LARGE_LOG
    # Half an occurrence is added, since none in a few copies does not mean never.
    expected = (_total_in_copies(track, parts, copies, seed, job) + 0.5) / copies
    p = _p_values(track, parts, expected, probes, copies)
    expected[parts.size == 1] = p[parts.size == 1] = np.nan
    return {"expected": expected[nodes], "lift": tree.count / expected[nodes], "p": p[nodes]}


def _with_probes(tree: Tree, track: Track) -> tuple[Tree, Ints, Ints]:
    """Add every pair of the commonest labels; also says where the old nodes and the pairs are."""
    common = 2 * track.log.labels_by_count[:_PROBE_LABELS]
    extra_items = [np.repeat(common, len(common)), np.tile(common, len(common))]
    levels = [*tree.levels(), *[slice(0, 0)] * (2 - tree.depth)]
    builder = TreeBuilder()
    moved = np.full(len(tree) + 1, ROOT, np.int32)
    probes = np.full(len(common) ** 2, ROOT, np.int32)
    for level in levels:
        parents, items = moved[tree.parent[level]], tree.item[level]
        if extra_items:
            nodes = builder.add_level(
                np.append(parents, probes), np.append(items, extra_items.pop(0))
            )
            moved[level], probes = np.split(nodes, [len(items)])
        else:
            moved[level] = builder.add_level(parents, items)
    return builder.finish(), moved, probes


def _total_in_copies(track: Track, tree: Tree, copies: int, seed: int, job: Job) -> Longs:
    plan = track.plan
    surrogates = Surrogates(track.log, plan.reach)
    at_once = int(np.clip(_EVENTS_AT_ONCE // len(track.log), 1, min(plan.threads, copies)))
    plan = replace(plan, threads=plan.threads // at_once)
    counts: list[Longs] = []

    def count_copy(copy: int) -> tuple[()]:
        log = surrogates.draw(np.random.default_rng([seed, copy]))
        counts.append(true_counts(Track(log, plan), tree, job).astype(np.int64))
        return ()

    def report() -> None:
        job.report("Testing against chance", len(counts) / copies)

    work_through(range(copies), count_copy, at_once, job, report)
    job.check()
    return sum(counts, np.zeros(len(tree), np.int64))


def _p_values(track: Track, tree: Tree, expected: Floats, probes: Ints, copies: int) -> Floats:
    """An episode is as significant as its weakest step, at either end of any contiguous part."""
    common_lift = _common_lift(tree.count[probes], expected[probes])
    burstiness = _burstiness(track)
    p = np.zeros(len(tree))
    first_pair, last_pair = np.tile(np.arange(len(tree)), (2, 1))
    tried = int((track.log.label_counts >= track.plan.min_count).sum()) ** 2

    def step_test(nodes: slice, rests: Ints, pairs: Longs, neighbours: Ints) -> Floats:
        """Does the step complete the rest of the episode more often than it would by chance?"""
        pair_rate = expected[pairs] / expected[neighbours]
        own_rate = (expected[nodes] * copies + _PRIOR_WEIGHT * pair_rate) / (
            expected[rests] * copies + _PRIOR_WEIGHT
        )
        rate = np.minimum(np.maximum(pair_rate, own_rate), 1 - 1e-9)
        rate = rate * common_lift / (1 + rate * (common_lift - 1))
        leader, follower = tree.label[tree.parent[pairs]], tree.label[pairs]
        both_burst = burstiness[leader] * burstiness[follower] * (leader != follower)
        spread = (1 + 1 / copies) * (1 + both_burst) / (1 - both_burst)
        return _binomial_tail(tree.count[nodes], tree.count[rests], rate, spread)

    for size, level in enumerate(list(tree.levels())[1:], start=2):
        prefixes, suffixes = tree.parent[level], tree.suffix[level]
        if size > 2:
            first_pair[level], last_pair[level] = first_pair[prefixes], last_pair[suffixes]
        own = step_test(level, prefixes, last_pair[level], tree.parent[last_pair[level]])
        if "conf_b" in COUNTINGS[track.plan.counting].indexes:
            backward = step_test(level, suffixes, first_pair[level], tree.suffix[first_pair[level]])
            # A pair has a single step, which the rarer of its labels tests best.
            rarer = np.where(tree.count[prefixes] <= tree.count[suffixes], own, backward)
            own = rarer if size == 2 else np.maximum(own, backward)
        # Each size takes its part of the error rate, and shares that among all that it could try.
        part = _PAIRS_PART if size == 2 else (1 - _PAIRS_PART) / ((size - 1) * (size - 2))
        corrected = own * max(tried, 1) / part
        p[level] = np.minimum(np.max([corrected, p[prefixes], p[suffixes]], axis=0), 1)
        # The next size can only try a significant episode that another carries on by one step.
        passed = p[level] <= SIGNIFICANCE_LEVEL
        tried = int(np.bincount(prefixes[passed], minlength=len(tree))[suffixes[passed]].sum())
    return p


def _common_lift(counts: Ints, expected: Floats) -> float:
    """The lift that even the weak pairs have. What all labels share is a rhythm, and no pattern.

    The lower quartile is little moved by real links. Noise alone puts it 0.67 deviations low, and
    the square root of a count has a deviation of a half.
    """
    usable = expected >= _LEAST_PROBE_COUNT
    lifts = (np.sqrt(counts[usable]) + 0.67 / 2) ** 2 / expected[usable]
    return max(float(np.quantile(lifts, 0.25, method="lower")), 1.0) if len(lifts) > 2 else 1.0


def _burstiness(track: Track) -> Floats:
    """By label, the share of its events that it repeats within k, beyond what its rate explains.

    Two bursts that meet make many occurrences, but are only one piece of evidence.
    """
    lists = Lists(track).seed(1)
    by_label = lists.entries[1 : lists.table[:, END].max() + 1] & EVENT
    is_event = by_label[:-1] != EVENT
    events, repeats = by_label[:-1][is_event], by_label[1:][is_event]
    gap = track.plan.reach
    within_k, within_2k = (
        np.bincount(track.labels[events], repeats < ends[events]) / track.log.label_counts
        for ends in (track.beyond(gap), track.beyond(min(2 * gap, LONGEST_GAP)))
    )
    by_rate = np.minimum((within_2k - within_k) / (1 - within_k), 0.999)
    return np.asarray(np.maximum(within_k - by_rate, 0) / (1 - by_rate))


def _binomial_tail(hits: Ints, trials: Ints, rate: Floats, spread: Floats) -> Floats:
    """The chance of so many hits or more, with the variance multiplied by `spread`.

    This is the saddlepoint approximation, which stays within a few percent far into the tail.
    """
    tries = np.maximum(trials, 1)
    share = np.clip((hits - 0.5) / tries, 1e-12, 1 - 1e-12)
    divergence = share * np.log(share / rate) + (1 - share) * np.log((1 - share) / (1 - rate))
    z = np.sign(share - rate) * np.sqrt(2 * tries * np.maximum(divergence, 0) / spread)
    far = z > 1
    odds_ratio = np.sqrt(share * (1 - rate) / (rate * (1 - share)))
    score = (odds_ratio - 1 / odds_ratio) * np.sqrt(tries * share * (1 - share) / spread)
    z[far] += np.log(score[far] / z[far]) / z[far]
    return np.fromiter(map(math.erfc, (z / math.sqrt(2)).tolist()), np.float64, len(z)) / 2
