"""What is selected, where it occurs, and which of those places the user has stepped to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from episode_studio.events.arrays import Ints
from episode_studio.events.occurrences import Occurrences
from episode_studio.gui.state.episodes import Episodes
from episode_studio.gui.state.many_patterns import MOST_AS_OBJECTS, ManyPatterns
from episode_studio.gui.state.selected import Selected, locate
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern, Rule

Stepping = Literal["occurrences", "not_followed", "already_counted"]
Finder = Callable[[Job], Sequence[Selected]]

MOST_HIGHLIGHTED = 8  # of the selected patterns; more colours would be hard to tell apart


class Selection(QObject):
    """Patterns, counted as the mining counts them; or findings of the analysis `source`."""

    changed = Signal()  # source, patterns or rule
    located = Signal()  # items
    current_changed = Signal()  # stepping or current

    def __init__(self, episodes: Episodes, parent: QObject) -> None:
        super().__init__(parent)
        self._episodes = episodes
        self._finder = Worker(self)
        self.source: str | None = None
        self.patterns: Sequence[Pattern] = ()  # a tuple, or ManyPatterns; stars go to these
        self.rule: Rule | None = None
        self.items: tuple[Selected, ...] = ()  # the first few, once they have been found
        self.failure = ""  # why they could not be
        self.stepping: Stepping = "occurrences"
        self.current: int | None = None  # an index into `stops`

    def __bool__(self) -> bool:
        return self.source is not None or bool(self.patterns)

    @property
    def first(self) -> Selected | None:
        """The one that the inspector shows."""
        return self.items[0] if self.items else None

    @property
    def stops(self) -> Occurrences | None:
        """What next and previous step through: the first item's occurrences, or its exceptions."""
        first = self.first
        return None if first is None else first.exceptions.get(self.stepping, first.occurrences)

    @property
    def nodes(self) -> Ints:
        """Those of the selected patterns that the mining has found."""
        result = self._episodes.result
        if isinstance(self.patterns, ManyPatterns):
            return self.patterns.nodes
        found = () if result is None or self.source else map(result.find, self.patterns)
        return np.array([node for node in found if node is not None], np.int32)

    def select(self, patterns: Iterable[Pattern], rule: Rule | None = None) -> None:
        """Select patterns, frequent or not. With a rule, the first of them is its whole."""
        patterns = patterns if isinstance(patterns, ManyPatterns) else tuple(patterns)
        is_new = (None, patterns, rule) != (self.source, self.patterns, self.rule)
        if is_new and (self._episodes.result is not None or not patterns):
            self._hold(None, patterns, rule)
            self.announce()

    def select_rule(self, rule: Rule) -> None:
        self.select([rule.whole], rule)

    def select_nodes(self, nodes: Ints) -> None:
        """Select nodes of the result, however many."""
        if (result := self._episodes.result) is not None:
            patterns = ManyPatterns(result, nodes)
            self.select(patterns if len(nodes) > MOST_AS_OBJECTS else patterns[:])

    def show(self, source: str, find: Finder, patterns: Iterable[Pattern] = ()) -> None:
        """Select findings of an analysis. `find` runs in a worker, and gives at least one."""
        self._hold(source, tuple(patterns), None)
        self._finder.run(find, self._take, self._refuse)
        self.announce()

    def clear(self) -> None:
        self.select(())

    def set_current(self, index: int | None, stepping: Stepping | None = None) -> None:
        """Go to one of `stops`, after changing what is stepped through if that is given."""
        self.stepping = stepping or self.stepping
        self.current = None if index is None or not self.stops else index % len(self.stops)
        self.current_changed.emit()

    def step(self, by: int) -> None:
        """Go to the next (1) or previous (-1) of `stops`, around the ends."""
        self.set_current(min(by, 0) if self.current is None else self.current + by)

    def forget(self) -> None:
        """Drop everything without a signal, as the log is about to change."""
        self._hold(None, (), None)

    def follow_result(self) -> None:
        """Keep what a new result can count, without a signal. `announce` must follow."""
        result, patterns = self._episodes.result, self.patterns
        if result is None or any(each.kind != result.search.kind for each in patterns[:1]):
            self._hold(None, (), None)
        elif isinstance(patterns, ManyPatterns):  # its nodes are the old result's
            self._hold(None, patterns[:MOST_HIGHLIGHTED], None)
        else:
            self._hold(None, patterns, self.rule)

    def announce(self) -> None:
        self.measure_again()
        for signal in (self.changed, self.located, self.current_changed):
            signal.emit()

    def measure_again(self) -> None:
        """For a result that has gained columns."""
        if self.source is None and self.patterns and (result := self._episodes.result) is not None:
            first_few = tuple(self.patterns[:MOST_HIGHLIGHTED])
            finding = partial(locate, result, first_few, self.rule)
            self._finder.run(finding, self._take, self._refuse)

    def _hold(self, source: str | None, patterns: Sequence[Pattern], rule: Rule | None) -> None:
        self._finder.cancel()
        self.source, self.patterns, self.rule = source, patterns, rule
        self.items, self.failure = (), ""
        self.stepping, self.current = "occurrences", None

    def _take(self, items: Sequence[Selected]) -> None:
        self.items = tuple(items[:MOST_HIGHLIGHTED])
        self.located.emit()

    def _refuse(self, error: Exception) -> None:
        self.failure = str(error)
        self.located.emit()
