"""The rule tree as rows: which branches a search and a threshold leave, and which are open."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from episode_studio.events.arrays import Bools, Ints
from episode_studio.gui.widgets.label_edit import SEPARATOR, labels_holding
from episode_studio.job import Job
from episode_studio.model.settings import Quality

if TYPE_CHECKING:
    from episode_studio.mining.result import Result

# Branches open by themselves until they have added this many rows.
_ROWS_OPENED, _ROWS_OPENED_BY_SEARCH = 10, 200

Place = tuple[int, int]  # a row's top node, and its own


class Question(NamedTuple):
    """All that the tree depends on, apart from its slider."""

    result: Result
    quality: Quality  # selects the whole patterns
    search: str
    backward: bool


@dataclass(frozen=True, eq=False)
class Branches:
    """Arrays by node. Beneath a node stand the patterns with one more step: at their end or, in
    the backward tree, at their start. Either way counts never rise downward."""

    question: Question
    above: Ints
    matches: Bools  # the search
    best: Ints  # the highest count of a selected match at or beneath the node, or 0
    best_beneath: Ints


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


def matching(result: Result, search: str) -> Bools:
    """By node, whether for each typed word it holds a label that is that word, or else has it."""
    names, tree = result.log.label_names, result.tree
    matches = np.ones(len(tree), bool)
    for phrase in set(SEPARATOR.split(search)) if search not in names else [search]:
        phrase = phrase.strip(' "')
        for word in [phrase] if phrase and labels_holding(phrase, names) else phrase.split():
            meant = {word} if word in names else set(labels_holding(word, names))
            is_meant = np.array([name in meant for name in names])
            matches &= tree.with_descendants(is_meant[tree.label])
    return matches


def grow(question: Question, job: Job) -> Branches:
    from episode_studio.mining.filters.quality import selected

    result, tree = question.result, question.result.tree
    above = tree.suffix if question.backward else tree.prefix
    matches = matching(result, question.search)
    best = np.where(matches & selected(result, question.quality, job), tree.count, 0)
    beneath = np.zeros(len(tree) + 2, np.int32)  # the last two take what has no node above it
    for level in reversed(list(tree.levels())):
        np.maximum(best[level], beneath[level], out=best[level])
        np.maximum.at(beneath, above[level], best[level])
    return Branches(question, above, matches, best, beneath[:-2])


def outline(branches: Branches, least: float, opened: Mapping[Place, bool], job: Job) -> Outline:
    """The rows that lead to a rule whose count is at least the share `least` of its top's."""
    from episode_studio.mining.filters.quality import by_count

    result, is_search = branches.question.result, bool(branches.question.search)
    counts = result.tree.count

    def reaches(best: Ints, count: Ints) -> Bools:
        return (best > 0) & (best / np.maximum(count, 1) >= least)

    tops = by_count(result, np.flatnonzero(reaches(branches.best_beneath, counts)))
    rank = result.tree.size[tops] + result.tree.depth * ~branches.matches[tops]
    tops = tops[np.argsort(rank.astype(np.uint16), kind="stable")]

    rows: list[tuple[int, int, int, bool, bool]] = []  # but for the tops; as the fields of Outline
    budget = _ROWS_OPENED_BY_SEARCH if is_search else _ROWS_OPENED

    def is_open(top: int, node: int) -> bool:
        by_itself = len(rows) < budget and (node == top or not branches.matches[node])
        return opened.get((top, node), by_itself)

    def add_beneath(top: int) -> None:
        stack = [(top, 0)]
        while stack:
            node, depth = stack.pop()
            can_open = bool(reaches(branches.best_beneath[node], counts[top]))
            opens = not depth or (can_open and is_open(top, node))
            if depth:
                rows.append((top, node, depth, can_open, opens))
            if opens:
                job.check()
                beneath = np.flatnonzero(branches.above == node)
                children = by_count(result, beneath[reaches(branches.best[beneath], counts[top])])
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
