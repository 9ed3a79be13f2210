"""What a search found: arrays by node of one prefix tree, never an object for each pattern."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Floats, Ints
from episode_studio.events.log import EventLog
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.resolved_search import ResolvedSearch
from episode_studio.mining.search.ordering import sorted_by
from episode_studio.mining.spelling import Speller
from episode_studio.mining.tree import Tree
from episode_studio.model.columns import COLUMNS
from episode_studio.model.pattern import Pattern, unknown_label
from episode_studio.model.settings import SIGNIFICANCE_LEVEL, Search

Columns = dict[str, Ints | Floats]


@dataclass(frozen=True, eq=False)
class Result:
    search: Search  # with any suggested values filled in
    indexed: IndexedLog
    tree: Tree
    is_found: Bools  # by node; the other nodes are only prefixes or suffixes of these
    columns: Columns  # by node, in display order; NaN where a value is missing
    complete: bool
    notices: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def log(self) -> EventLog:
        return self.indexed.log

    @property
    def resolved(self) -> ResolvedSearch:
        return self.indexed.resolved

    @property
    def count_name(self) -> str:
        return self.resolved.method.count_name

    @property
    def threshold_name(self) -> str:
        return self.resolved.method.threshold_name

    @property
    def has_rules(self) -> bool:
        return "rules" not in self.resolved.method.lacks

    @cached_property
    def nodes(self) -> Ints:
        """Every pattern found, smallest first."""
        return np.flatnonzero(self.is_found).astype(np.int32)

    @cached_property
    def strongest_first(self) -> Ints:
        """Every pattern found: long, frequent, reliable chains first, and single events last.

        Those that chance explains, if that was tested, come after all that it does not.
        """
        tree = self.tree
        nodes = self.by_count(self.nodes)
        strength = tree.count[nodes] * (tree.size[nodes] - 1.0)
        for name in ("conf", "coh"):
            if name in self.columns:
                strength *= np.nan_to_num(self.columns[name][nodes], nan=1.0)
        # Else a chattering label would fill the top with ever longer runs of itself.
        strength /= np.where(tree.repeats[nodes], tree.size[nodes], 1)
        order = np.argsort(-strength, kind="stable")
        is_weak = self.is_at_chance[nodes] | (strength == 0)
        return nodes[order[np.argsort(is_weak[order], kind="stable")]]

    @cached_property
    def is_at_chance(self) -> Bools:
        """By node: it was tested against chance, and chance explains it."""
        return self.columns.get("p", np.zeros(len(self.tree))) > SIGNIFICANCE_LEVEL

    def by_count(self, nodes: np.ndarray) -> Ints:
        """The nodes from the highest count down; equal counts keep their order."""
        counts = self.tree.count.take(nodes)
        order, _ = sorted_by(counts.max(initial=0) - counts, np.arange(len(nodes), dtype=np.int32))
        return np.asarray(nodes, np.int32).take(order)

    @cached_property
    def text_ranks(self) -> Ints:
        """By node, its place when the patterns are in the order of their labels."""
        return self.tree.preorder()

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.tree, self.log.label_names, self.search.kind)

    def pattern(self, node: int) -> Pattern:
        return self.speller.pattern(node)

    def find(self, pattern: Pattern) -> int | None:
        """The pattern's node, if it is among those found."""
        node = self.find_any(pattern)
        return node if node is not None and self.is_found[node] else None

    def find_any(self, pattern: Pattern) -> int | None:
        """The pattern's node, even if it only leads to those found."""
        if pattern.kind != self.search.kind:
            return None
        try:
            return self.tree.find(items_of(self.log, pattern))
        except InputError:
            return None

    def values(self, node: int) -> dict[str, float]:
        return {name: column[node].item() for name, column in self.columns.items()}

    def texts(self, nodes: ArrayLike) -> pl.Series:
        return self.speller.texts(np.asarray(nodes, np.int32))

    def frame(self, nodes: ArrayLike) -> pl.DataFrame:
        """A row for each node, under the names that JSON uses; missing values are null."""
        rows = np.asarray(nodes, np.int32)
        key = self.resolved.method.labels_key
        frame = pl.DataFrame(
            {key: self.speller.lists(rows)}
            | {name: column[rows] for name, column in self.columns.items() if name != "size"},
            nan_to_null=True,
        )
        if self.search.kind == "sequences":
            return frame
        # Episodes have the same keys however they are counted.
        indexes = [name for name, column in COLUMNS.items() if column.measure]
        absent = [pl.lit(None, pl.Float64).alias(name) for name in indexes if name not in frame]
        leading = (key, self.count_name, *indexes)
        return frame.with_columns(absent).select(*leading, pl.exclude(leading))


def items_of(log: EventLog, pattern: Pattern) -> Ints:
    """The pattern as a path in a tree over this log."""
    items = []
    for step in pattern.steps:
        for place, name in enumerate(sorted(step)):
            if (label := log.label_index(name)) is None:
                raise unknown_label(name, log.label_names)
            items.append(2 * label + (place > 0))
    if not items:
        raise InputError("Name at least one event.")
    return np.array(items, np.int32)
