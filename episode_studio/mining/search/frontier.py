"""A batch of patterns of one size, with what a search needs to extend them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.mining.tree import ROOT

# The columns of `Frontier.table`.
PARENT = 0  # a row of the parent frontier
ITEM = 1  # as in `Tree`
BEGIN = 2  # the pattern's entries are entries[BEGIN:END]
END = 3
WORK = 4  # a measure of what extending the pattern costs
COUNT = 5
BOUND = 6  # no pattern that grows from this one is more frequent
NODE = 7  # the collector's number for the pattern
COLUMNS = 8

EVENT = 0x7FFFFFFF  # masks an entry's event; as an event, it marks the end of a list

_ROOT_TABLE = np.zeros((1, COLUMNS), np.int64)
_ROOT_TABLE[0, [BOUND, NODE]] = EVENT, ROOT


@dataclass(frozen=True, eq=False)
class Frontier:
    parent: "Frontier | None"
    size: int
    table: Longs
    entries: Longs  # their meaning is the grower's
    tokens: Ints | None = None  # for projection alone: the items that its entries point into

    def __len__(self) -> int:
        return len(self.table)

    def take(self, rows: Longs | slice) -> "Frontier":
        # `take` is several times faster than indexing with an array.
        table = self.table[rows] if isinstance(rows, slice) else self.table.take(rows, axis=0)
        return Frontier(self.parent, self.size, table, self.entries, self.tokens)

    def where(self, kept: Bools) -> "Frontier":
        return self if kept.all() else self.take(kept.nonzero()[0])

    def best_first(self) -> "Frontier":
        return self.take(np.argsort(-self.table[:, BOUND], kind="stable"))

    @property
    def parent_table(self) -> Longs:
        return _ROOT_TABLE if self.parent is None else self.parent.table

    def item_rows(self) -> Ints:
        """Each pattern's items, as a row."""
        items = np.empty((len(self), self.size), np.int32)
        frontier: Frontier | None = self
        rows = np.arange(len(self))
        while frontier is not None:
            items[:, frontier.size - 1] = frontier.table[rows, ITEM]
            rows, frontier = frontier.table[rows, PARENT], frontier.parent
        return items

    def label_rows(self) -> Ints:
        return self.item_rows() >> 1


class Grower(Protocol):
    """What differs between the kinds of pattern that one search finds."""

    # The ways to extend a pattern: 0 adds a step and 1, if there are two, joins the last step.
    moves: int

    def seed(self, min_count: int) -> Frontier:
        """The patterns of one label."""

    def extend(self, parents: Frontier, move: int, min_count: int) -> tuple[Frontier, int]:
        """The possible children of the first n parents, and n, which is as many as fit a batch."""

    def count(self, patterns: Frontier) -> None:
        """Fill in COUNT and BOUND."""
