"""The table of patterns, with its filters and stars."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent, QMouseEvent

from episode_studio.errors import InputError
from episode_studio.events.arrays import Bools, Ints
from episode_studio.gui.state import MOST_HIGHLIGHTED, State
from episode_studio.gui.state.many_patterns import MOST_AS_OBJECTS
from episode_studio.gui.tabs.base import (
    Footer,
    ResultView,
    bar,
    noun,
    pass_text,
    toggle_button,
    why_no_patterns,
)
from episode_studio.gui.tabs.episodes.filter_bar import ShapeBar
from episode_studio.gui.widgets import described, icon_button
from episode_studio.gui.widgets.columns import INDEXES
from episode_studio.gui.widgets.grid.rows import ITEM, STAR, Listing, Ranks
from episode_studio.gui.widgets.grid.sortable import SortedGrid
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Shape

if TYPE_CHECKING:
    from episode_studio.mining.result import Result


class PatternGrid(SortedGrid):
    """Its first column stars a pattern."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.addAction(star := QAction("Star or unstar", self))
        star.triggered.connect(self._star_selection)

    def stripe(self, key: int) -> int | None:
        highlighted = self._state.selection[:MOST_HIGHLIGHTED]
        pattern = self.listing and self.listing.item(key)
        return highlighted.index(pattern) if pattern in highlighted else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(int(event.position().y()))
        is_on_star = row >= 0 and self.name_at(event.position().x()) == STAR
        if self.listing is None or not is_on_star or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        elif isinstance(pattern := self.listing.item(int(self.ids[row])), Pattern):
            self._state.toggle_stars([pattern])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_S and not event.modifiers():
            self._star_selection()
        else:
            super().keyPressEvent(event)

    def _star_selection(self) -> None:
        self._state.toggle_stars(self._state.selection)


class PatternTable(ResultView):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._starred: list[Pattern] = []  # by id, while only they are listed
        self._counter = Worker(self)
        self.filters = ShapeBar(state)
        self.only_starred = toggle_button(
            "star-outline", "Starred", "List the starred patterns, also those no longer frequent."
        )
        self.grid = described(
            PatternGrid(state),
            "Patterns",
            "Click a row to see where it occurs, with Ctrl or Shift for several. S stars them.",
        )
        self.summary = Footer()
        self.clear_filters = icon_button(
            "filter-remove-outline", "Clear the filters", "Empty all the filters of this row."
        )
        self.column.addWidget(bar(self.only_starred, self.filters, self.clear_filters))
        self.column.addWidget(self.grid, 1)
        self.column.addWidget(bar(self.summary))

        self.only_starred.toggled.connect(self.refresh)
        self.clear_filters.clicked.connect(self.filters.clear)
        self.filters.problem_changed.connect(self._summarise)
        self.grid.fitted.connect(self._summarise)
        self.grid.picked.connect(self._select)
        self.grid.listed.connect(self._mark_selection)
        state.selection_changed.connect(self._reveal_selection)
        state.stars_changed.connect(self.invalidate)

    def shown_nodes(self) -> Ints:
        """The state's shown nodes, in the order of the table if it is listing them."""
        is_listing = self.isVisible() and not self.only_starred.isChecked()
        ids, shown = self.grid.ids, self.state.shown
        return ids if is_listing and len(ids) == len(shown) else shown

    def saved_view(self) -> dict[str, Any]:
        return {"order": self.grid.saved_order(), "only_starred": self.only_starred.isChecked()}

    def restore_view(self, view: dict[str, Any]) -> None:
        self.grid.restore_order(view.get("order"))
        self.only_starred.setChecked(view.get("only_starred") is True)

    def refresh(self) -> None:
        state, result = self.state, self.state.result
        self._counter.cancel()
        self.only_starred.setEnabled(result is not None)
        self.filters.setEnabled(result is not None and not self.only_starred.isChecked())
        if result is None:
            self._list(None, why_no_patterns(state))
        elif self.only_starred.isChecked():
            if not self._starred:  # the rows on show are nodes, perhaps of an earlier result
                self.grid.set_listing(None)
            stars = [each for each in state.stars if each.kind == result.search.kind]
            self._counter.run(partial(_count, result, stars), partial(self._list_starred, result))
        else:
            ranks: Ranks = {
                ITEM: lambda: result.text_ranks,
                STAR: partial(_mask, result, state.stars),
            }
            title = noun(state).capitalize()
            listing = Listing(
                result.log, title, state.shown, result.pattern, result.columns, ranks, state.stars
            )
            self._list(listing, self._why_empty())

    def _list(self, listing: Listing | None, message: str, starred: Iterable[Pattern] = ()) -> None:
        if listing and self.grid.listing and listing.item != self.grid.listing.item:
            self.grid.set_listing(None)  # the old ids must not be picked while the new are sorted
        self._starred = list(starred)
        self.grid.set_listing(listing, message)
        self._summarise()

    def _list_starred(self, result: Result, values: dict[Pattern, dict[str, float]]) -> None:
        patterns = sorted(values, key=str)
        ids = np.arange(len(patterns), dtype=np.int32)
        columns = {
            name: np.array([values[each].get(name, np.nan) for each in patterns], np.float64)
            for name in result.columns
        }
        ranks: Ranks = {ITEM: lambda: ids, STAR: lambda: np.zeros(len(ids))}
        title = f"Starred {noun(self.state)}"
        listing = Listing(result.log, title, ids, patterns.__getitem__, columns, ranks)
        self._list(
            replace(listing, stars=self.state.stars).sorted_by(result.count_name, True),
            "Nothing is starred. Go back to the whole table, and click a star or press S.",
            patterns,
        )

    def _why_empty(self) -> str:
        state = self.state
        if reason := why_no_patterns(state) or state.quality_error:
            return reason
        if not len(state.passing):
            return f"No {noun(state)} passes. Lower or switch off a condition under Quality."
        return f"No {noun(state)} that passes fits the filters above. Loosen or clear them."

    def _summarise(self) -> None:
        problem = self.filters.problem
        self.clear_filters.setEnabled(bool(problem) or self.state.shape != Shape())
        self.summary.say(
            problem or " · ".join(self._summary_parts()), "danger" if problem else "muted"
        )

    def _summary_parts(self) -> Iterable[str]:
        state, result = self.state, self.state.result
        if result is None:
            return
        if self.only_starred.isChecked():
            yield f"{len(self._starred):,} starred"
            if others := len(state.stars) - len(self._starred):
                yield f"{others:,} more under another kind of pattern"
        else:
            yield pass_text(state)
            if len(state.shown) < len(state.passing):
                yield f"{len(state.shown):,} shown"
        if len(state.selection) > 1:
            yield f"{len(state.selection):,} selected"
        if not result.complete:
            kept = "maximal" if state.quality.maximal else "closed" if state.quality.closed else ""
            yield f"{kept} among those found" if kept else "the search was cut short"
        lacking = [name for name in INDEXES if name not in result.columns]
        if lacking and result.search.kind == "serial":
            yield f"{' and '.join(lacking)} unavailable for this count"
        if self.grid.folded:
            yield f"widen to see {' and '.join(self.grid.folded)}"

    def _select(self, ids: Ints) -> None:
        if self._starred:
            self.state.select(self._starred[key] for key in ids.tolist())
        else:
            self.state.select_nodes(ids)

    def _mark_selection(self, reveal: bool = False) -> None:
        if self._starred:
            selected = set(self.state.selection[: MOST_AS_OBJECTS + len(self._starred)])
            ids = np.flatnonzero([each in selected for each in self._starred]).astype(np.int32)
        else:
            ids = self.state.selected_nodes
        self.grid.set_chosen(ids, reveal=reveal)

    def _reveal_selection(self) -> None:
        self._mark_selection(reveal=True)
        self._summarise()


def _mask(result: Result, patterns: Iterable[Pattern]) -> Bools:
    mask = np.zeros(len(result.tree), bool)
    mask[[node for node in map(result.find, patterns) if node is not None]] = True
    return mask


def _count(result: Result, patterns: list[Pattern], job: Job) -> dict[Pattern, dict[str, float]]:
    """The values of each pattern, counted afresh if the result lacks it."""
    from episode_studio.mining.queries.asking import ask

    values = {}
    for pattern in patterns:
        job.check()
        if (node := result.find(pattern)) is not None:
            values[pattern] = result.values(node)
            continue
        try:
            values[pattern] = ask(result, Quality(), pattern, job).values
        except InputError:  # one of its labels has been left out of the log
            values[pattern] = {"size": len(pattern), result.count_name: 0}
    return values
