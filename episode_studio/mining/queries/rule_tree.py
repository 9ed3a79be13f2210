"""The rule tree as rows: which branches a search and a threshold leave, and which are open."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.filters.quality import selected
from episode_studio.mining.queries.label_search import matching
from episode_studio.mining.result import Result
from episode_studio.mining.rules import Rules, condition_on_rules, find_rules
from episode_studio.mining.tree import ROOT
from episode_studio.model.pattern import Pattern, Rule
from episode_studio.model.settings import Quality

# Branches open by themselves until they have added this many rows.
_ROWS_OPENED, _ROWS_OPENED_BY_SEARCH = 10, 200

Place = tuple[int, int]  # a row's top node, and its own


class Question(NamedTuple):
    """All that the tree depends on, apart from the least share that a branch must reach."""

    result: Result
    quality: Quality  # as for `find_rules`
    search: str = ""
    backward: bool = False  # start from an outcome, and see what led to it


@dataclass(frozen=True, eq=False)
class Branches:
    """Arrays by node. Beneath a node stand the patterns with one more step: at their end or, in
    the backward tree, at their start. Either way counts never rise downward."""

    question: Question
    above: Ints
    matches: Bools  # the search
    best: Ints  # the highest count of a selected match at or beneath the node, or 0
    best_beneath: Ints
    # Where it depends on the top which rules pass, those two are not by node but by this sorted
    # list of (top << 32 | node).
    places: Longs | None = None

    def under(self, tops: Ints | int, nodes: Ints | int, values: Ints) -> Ints:
        """The nodes' `best` or `best_beneath`, as they stand under their tops."""
        if self.places is None:
            return values[nodes]
        keys = _keys(tops, nodes)
        index = np.searchsorted(self.places[:-1], keys)
        return np.where(self.places[index] == keys, values[index], 0)

    def reaches(self, least: float, tops: Ints | int, nodes: Ints | int, values: Ints) -> Bools:
        """Whether those values are at least the share `least` of their tops' counts."""
        best = self.under(tops, nodes, values)
        return (best > 0) & (best / np.maximum(self.question.result.tree.count[tops], 1) >= least)


@dataclass(frozen=True, eq=False)
class Outline:
    """Arrays by row. A row of depth 0 is an antecedent, or an outcome; each other is a rule."""

    top: Ints
    node: Ints
    depth: Ints
    can_open: Bools
    is_open: Bools

    def place(self, row: int) -> Place:
        return int(self.top[row]), int(self.node[row])

    def rows_at(self, place: Place) -> Ints:
        return np.flatnonzero((self.top == place[0]) & (self.node == place[1])).astype(np.int32)


def rule_at(question: Question, place: Place) -> Rule:
    """The rule of a row that is not a top."""
    top, whole = map(question.result.pattern, place)
    steps = len(top.steps)
    return Rule(whole, len(whole.steps) - steps if question.backward else steps)


def place_of(question: Question, item: Pattern | Rule) -> Place | None:
    whole = item.whole if isinstance(item, Rule) else item
    top = (item.post if question.backward else item.pre) if isinstance(item, Rule) else item
    top_node, node = map(question.result.find_any, (top, whole))
    return None if top_node is None or node is None else (top_node, node)


def way_to(branches: Branches, item: Pattern | Rule | None) -> dict[Place, bool]:
    """The rows that must be open for this one to be listed."""
    if item is None or (place := place_of(branches.question, item)) is None:
        return {}
    top, node = place
    opened = {(top, top): True}
    while (node := int(branches.above[node])) > top:
        opened[top, node] = True
    return opened


def grow(question: Question, job: Job) -> Branches:
    result, quality, tree = question.result, question.quality, question.result.tree
    above = tree.suffix if question.backward else tree.prefix
    matches = matching(result, question.search)
    if quality.min_conf is not None or condition_on_rules(result, quality):
        rules = find_rules(result, quality, job)
        rules = rules.take(np.flatnonzero(matches[rules.whole]))
        return Branches(question, above, matches, *_best_by_place(rules, above, question.backward))
    best = np.where(matches & selected(result, quality, job, rules=True), tree.count, 0)
    beneath = np.zeros(len(tree) + 2, np.int32)  # the last two take what has no node above it
    for level in reversed(list(tree.levels())):
        np.maximum(best[level], beneath[level], out=best[level])
        np.maximum.at(beneath, above[level], best[level])
    return Branches(question, above, matches, best, beneath[:-2])


def _best_by_place(rules: Rules, above: Ints, backward: bool) -> tuple[Ints, Ints, Longs]:
    """The last three fields of `Branches`, found by climbing from each rule to its top."""
    tree = rules.result.tree
    tops = rules.post if backward else rules.pre
    tops, nodes = tops[tops > ROOT], rules.whole[tops > ROOT]
    counts = tree.count[nodes]
    climbed = [(_keys(tops, nodes), counts)]
    while len(nodes):
        nodes = above[nodes]
        climbed.append((_keys(tops, nodes), counts))
        goes_on = (nodes != tops) & (nodes > ROOT)
        tops, nodes, counts = tops[goes_on], nodes[goes_on], counts[goes_on]
    keys, counts = map(np.concatenate, zip(*climbed, strict=True))
    # One more place stands for all that are not listed.
    places, index = np.unique(np.append(keys, np.iinfo(np.int64).max), return_inverse=True)
    best, beneath = np.zeros((2, len(places)), np.int32)
    rule_count = len(climbed[0][0])
    np.maximum.at(best, index[:-1], counts)
    np.maximum.at(beneath, index[rule_count:-1], counts[rule_count:])
    return best, beneath, places


def _keys(tops: Ints | int, nodes: Ints | int) -> Longs:
    return np.asarray(tops, np.int64) << 32 | nodes


def _tops(branches: Branches, least: float) -> Ints:
    result = branches.question.result
    every = np.arange(len(result.tree), dtype=np.int32)
    tops = result.by_count(every[branches.reaches(least, every, every, branches.best_beneath)])
    leads_beyond_chance = np.zeros(len(every) + 2, np.bool_)  # padded as in `grow`
    leads_beyond_chance[branches.above[result.is_found & ~result.is_at_chance]] = True
    rank = result.tree.size[tops] + result.tree.depth * ~branches.matches[tops]
    rank = 2 * rank + ~leads_beyond_chance[tops]
    return tops[np.argsort(rank.astype(np.uint16), kind="stable")]


def outline(
    branches: Branches,
    least: float,
    opened: Mapping[Place, bool],
    job: Job,
    earlier: Outline | None = None,
) -> Outline:
    """The rows that lead to a rule whose count is at least the share `least` of its top's.

    Among their like, rules at chance level come last, and so do tops with no other next step.
    An `earlier` outline of the same branches and share saves finding the tops again.
    """
    result, is_search = branches.question.result, bool(branches.question.search)
    tops = _tops(branches, least) if earlier is None else earlier.top[earlier.depth == 0]
    reaches = partial(branches.reaches, least)

    rows: list[tuple[int, int, int, bool, bool]] = []  # but for the tops; as the fields of Outline
    budget = _ROWS_OPENED_BY_SEARCH if is_search else _ROWS_OPENED

    def is_open(top: int, node: int) -> bool:
        by_itself = len(rows) < budget and (node == top or not branches.matches[node])
        return opened.get((top, node), by_itself)

    def add_beneath(top: int) -> None:
        stack = [(top, 0)]
        while stack:
            node, depth = stack.pop()
            can_open = bool(reaches(top, node, branches.best_beneath))
            opens = not depth or (can_open and is_open(top, node))
            if depth:
                rows.append((top, node, depth, can_open, opens))
            if opens:
                job.check()
                beneath = np.flatnonzero(branches.above == node).astype(np.int32)
                children = result.by_count(beneath[reaches(top, beneath, branches.best)])
                children = children[np.argsort(result.is_at_chance[children], kind="stable")]
                stack += [(child, depth + 1) for child in children[::-1].tolist()]

    may_be_open = np.isin(tops, [top for top, _ in opened])
    may_be_open[:budget] = True
    tops_open = np.zeros(len(tops), bool)
    places: list[int] = []  # for each of `rows`, the top that it stands before
    for place in np.flatnonzero(may_be_open).tolist():
        if is_open(top := int(tops[place]), top):
            tops_open[place] = True
            add_beneath(top)
            places += [place + 1] * (len(rows) - len(places))
    of_tops = tops, tops, np.zeros_like(tops), np.ones_like(tops_open), tops_open
    of_rows = np.array(rows, np.int32).reshape(-1, 5).T
    fields = (np.insert(a, np.array(places, int), b) for a, b in zip(of_tops, of_rows, strict=True))
    return Outline(*fields)
