"""The part of the state that says what is selected in the result, and where it occurs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from episode_studio.events.arrays import Ints
from episode_studio.gui.state import steps
from episode_studio.gui.state.many_patterns import MOST_AS_OBJECTS, ManyPatterns
from episode_studio.gui.state.marking import Marking
from episode_studio.gui.worker import Worker

if TYPE_CHECKING:
    from episode_studio.mining.queries.rule_exceptions import Exceptions
    from episode_studio.mining.result import Result
    from episode_studio.model.pattern import Pattern, Rule

Stepping = Literal["occurrences", "not_followed", "already_counted"]

MOST_HIGHLIGHTED = 8  # of the selected patterns; more colours would be hard to tell apart


class Selecting(Marking):
    selection_changed = Signal()  # selection or rule
    occurrences_changed = Signal()  # occurrences or exceptions
    current_changed = Signal()  # stepping or current

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.selection: Sequence[Pattern] = ()  # a tuple, or ManyPatterns
        self.rule: Rule | None = None
        self.occurrences: tuple[Ints, ...] = ()  # of selection[:MOST_HIGHLIGHTED], once found
        self.exceptions: Exceptions | None = None  # of the rule, once found
        self.stepping: Stepping = "occurrences"
        self.current: int | None = None  # a row of `stops`
        self._filtered = steps.Filtered()
        self._locator = Worker(self)

    @property
    def result(self) -> Result | None:
        return self._filtered.result

    @property
    def stops(self) -> Ints | None:
        """What next and previous step through, a row of events each: the occurrences of the
        first selected pattern, or one kind of exception to the rule."""
        if self.stepping != "occurrences" and self.exceptions is not None:
            exceptions: Ints = getattr(self.exceptions, self.stepping)
            return exceptions
        return self.occurrences[0] if self.occurrences else None

    def select(self, patterns: Iterable[Pattern], rule: Rule | None = None) -> None:
        """Select patterns, frequent or not. With a rule, the first of them is its whole."""
        selection = patterns if isinstance(patterns, ManyPatterns) else tuple(patterns)
        if self.result is not None and (selection, rule) != (self.selection, self.rule):
            self._hold(selection, rule)
            self._announce_selection()

    def select_rule(self, rule: Rule) -> None:
        self.select([rule.whole], rule)

    def select_nodes(self, nodes: Ints) -> None:
        """Select nodes of the result, however many."""
        if self.result is not None:
            patterns = ManyPatterns(self.result, nodes)
            self.select(patterns if len(nodes) > MOST_AS_OBJECTS else patterns[:])

    @property
    def selected_nodes(self) -> Ints:
        """The nodes of those selected patterns that the result has."""
        if isinstance(self.selection, ManyPatterns):
            return self.selection.nodes
        found = map(self.result.find, self.selection) if self.result is not None else ()
        return np.array([node for node in found if node is not None], np.int32)

    def set_current(self, index: int | None, stepping: Stepping | None = None) -> None:
        """Go to a row of `stops`, after changing what is stepped through if that is given."""
        self.stepping = stepping or self.stepping
        stops = self.stops
        self.current = (
            None if index is None or stops is None or not len(stops) else index % len(stops)
        )
        self.current_changed.emit()

    def step(self, by: int) -> None:
        """Go to the next (1) or previous (-1) row of `stops`, around the ends."""
        self.set_current(min(by, 0) if self.current is None else self.current + by)

    def _hold(self, selection: Sequence[Pattern], rule: Rule | None) -> None:
        self._locator.cancel()
        self.selection, self.rule = selection, rule
        self.occurrences, self.exceptions = (), None
        self.stepping, self.current = "occurrences", None

    def _keep_what_can_be_selected(self) -> None:
        result = self.result
        if result is None or any(each.kind != result.search.kind for each in self.selection[:1]):
            self._hold((), None)
        elif isinstance(self.selection, ManyPatterns):  # its nodes are the old result's
            self._hold(self.selection[:MOST_HIGHLIGHTED], None)
        else:
            self._hold(self.selection, self.rule)

    def _announce_selection(self) -> None:
        if self.result is not None and self.selection:
            highlighted = tuple(self.selection[:MOST_HIGHLIGHTED])
            self._locator.run(
                partial(steps.locate, self.result, highlighted, self.rule), self._located
            )
        for signal in (self.selection_changed, self.occurrences_changed, self.current_changed):
            signal.emit()

    def _located(self, found: tuple[tuple[Ints, ...], Exceptions | None]) -> None:
        self.occurrences, self.exceptions = found
        self.occurrences_changed.emit()
