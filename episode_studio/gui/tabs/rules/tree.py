"""The rule tree: opens lazily, and works out the delays of the rows that come into view."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent, QShowEvent

from episode_studio.events.arrays import Ints
from episode_studio.gui.state import State
from episode_studio.gui.tabs.rules.tree_rows import DELAY, HANDLE_WIDTH, INDENT, TreeRows, tree_rows
from episode_studio.gui.widgets.grid.view import NO_IDS, Grid
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.mining.queries.empty_lists import why_no_rules
from episode_studio.mining.queries.occurrences import typical_delay
from episode_studio.mining.queries.rule_tree import (
    Branches,
    Place,
    Question,
    grow,
    outline,
    place_of,
    way_to,
)
from episode_studio.mining.result import Result
from episode_studio.model.pattern import Pattern, Rule

_ROWS_AHEAD = 24  # whose delays are worked out at the least: enough for a figure


class RuleTree(Grid):
    def __init__(self, state: State) -> None:
        super().__init__(picks_many=False, wraps=False)
        self._state = state
        self._question: Question | None = None
        self._least = 0.0
        self._reveals = False  # whether the next rows scroll to the selection
        self._branches: Branches | None = None
        self._shown_for: tuple[Question, float] | None = None  # with the least share
        self._opened: dict[Place, bool] = {}  # by the user
        self._delays: dict[int, float | None] = {}
        self._grower, self._timer = Worker(self), Worker(self)
        self.picked.connect(self._select)
        state.selection.changed.connect(self._follow_selection)

    @property
    def tree_rows(self) -> TreeRows | None:
        return self.rows if isinstance(self.rows, TreeRows) else None

    def clear(self, message: str = "") -> None:
        self._grower.cancel()
        self._timer.cancel()
        self._question = self._branches = self._shown_for = None
        self._opened, self._delays, self._reveals = {}, {}, True
        self.show_rows(None, message)

    def ask(self, question: Question, least: float) -> None:
        old = self._question
        if (old, self._least) == (question, least):
            return
        tree, backward = question.result.tree, question.backward
        if old is None or old.result.tree is not tree or old.backward != backward:
            self.clear()
        elif old.search != question.search:
            self._opened = {}
            self.scrollToTop()
        self._question, self._least = question, least
        self._grow()

    def _grow(self) -> None:
        if (question := self._question) is None:
            return
        known, least, opened, delays = self._branches, self._least, dict(self._opened), self._delays
        shown = self.tree_rows if self._shown_for == (question, least) else None
        wanted = self._selected() if self._reveals else None

        def work(job: Job) -> tuple[Branches, TreeRows, str]:
            branches = known if known and known.question == question else grow(question, job)
            earlier = None if shown is None else shown.outline
            rows = outline(branches, least, opened | way_to(branches, wanted), job, earlier)
            why = "" if len(rows.node) else _why_empty(question, least, job)
            return branches, tree_rows(question, rows, delays), why

        show = partial(self._show, least, wanted)
        self._grower.run(work, show, lambda error: self.clear(str(error)))

    def _show(
        self, least: float, wanted: Pattern | Rule | None, grown: tuple[Branches, TreeRows, str]
    ) -> None:
        old, row = self.tree_rows, self.currentIndex().row()
        self._branches, rows, why_empty = grown
        self._shown_for = self._branches.question, least
        self._opened |= way_to(self._branches, wanted)
        self._reveals &= wanted != self._selected()
        self.show_rows(rows, why_empty)
        place = self._selected_place()
        self.set_chosen(NO_IDS if place is None else rows.outline.rows_at(place))
        if wanted is not None:
            for chosen in self.chosen.tolist():
                if chosen not in self.visible_rows()[:-2]:
                    self.verticalScrollBar().setValue(chosen - min(rows.outline.depth[chosen], 3))
        elif old is not None and row >= 0:
            for same in rows.outline.rows_at(old.outline.place(row)).tolist():
                self.move_cursor(same, reveal=False)

    def set_open(self, row: int, is_open: bool) -> None:
        if self.tree_rows is None or not self.tree_rows.outline.can_open[row]:
            return
        # What opened by itself stays as it is, so that no row moves from under the mouse.
        shown = self.tree_rows.outline
        settled = np.flatnonzero(shown.is_open).tolist()
        self._opened |= {shown.place(each): True for each in settled}
        self._opened[shown.place(row)], self._reveals = is_open, False
        self._grow()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(int(event.position().y()))
        if self.tree_rows is not None and row >= 0:
            shown = self.tree_rows.outline
            x = event.position().x() - self.columnViewportPosition(0)
            if shown.can_open[row] and x <= INDENT * shown.depth[row] + HANDLE_WIDTH:
                self.set_open(row, not shown.is_open[row])
                return
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.tree_rows is not None and (row := self.rowAt(int(event.position().y()))) >= 0:
            self.set_open(row, not self.tree_rows.outline.is_open[row])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.currentIndex().row(), event.key()
        if self.tree_rows is None or row < 0 or key not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
            return
        shown = self.tree_rows.outline
        if key == Qt.Key.Key_Right or shown.is_open[row]:
            self.set_open(row, key == Qt.Key.Key_Right)
        elif shown.depth[row]:
            self.move_cursor(above := int(np.flatnonzero(shown.depth[:row] < shown.depth[row])[-1]))
            self.pick(above)

    def _select(self, rows: Ints) -> None:
        item = self.tree_rows.item(int(rows[0])) if self.tree_rows and len(rows) else None
        if isinstance(item, Rule):
            self._state.selection.select_rule(item)
        else:
            self._state.selection.select([item] if isinstance(item, Pattern) else [])

    def _selected(self) -> Pattern | Rule | None:
        selection = self._state.selection
        if selection.source or not selection:
            return None
        return selection.rule or selection.patterns[0]

    def _selected_place(self) -> Place | None:
        item, branches = self._selected(), self._branches
        return None if item is None or branches is None else place_of(branches.question, item)

    def _follow_selection(self) -> None:
        """Open the way to what was selected in another view, and bring it into sight."""
        place, rows = self._selected_place(), self.tree_rows
        if rows is not None and place is None:
            self.set_chosen(NO_IDS)
        elif rows is None or place not in [*map(rows.outline.place, self.chosen)]:
            self._reveals = True
            if self.isVisible():
                self._grow()

    def showEvent(self, event: QShowEvent) -> None:
        if self._reveals:
            self._grow()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self._find_delays()
        if (context := self._top_out_of_view()) != self.header.context:
            self.header.context = context
            self.header.viewport().update()

    def _top_out_of_view(self) -> str:
        """The antecedent or the outcome of the first row on show, if that row is a rule."""
        rows, first = self.tree_rows, self.visible_rows().start
        if rows is None or not len(rows.ids) or not rows.outline.depth[first]:
            return ""
        top = rows.result.pattern(int(rows.outline.top[first]))
        return f"… ⇒ {top}" if rows.backward else f"{top} ⇒ …"

    def _find_delays(self) -> None:
        if (rows := self.tree_rows) is None or self._timer.busy:
            return
        visible = self.visible_rows()
        near = slice(visible.start, max(visible.stop, visible.start + _ROWS_AHEAD))
        nodes = rows.outline.node[near][rows.outline.depth[near] > 0].tolist()
        if missing := [node for node in nodes if node not in self._delays]:
            self._timer.run(partial(_delays, rows.result, missing, rows.backward), self._add_delays)

    def _add_delays(self, delays: dict[int, float | None]) -> None:
        self._delays.update(delays)
        self.update_column(DELAY)

    def figure_legend(self) -> str:
        assert self.rows is not None
        share, _, count = self.rows.columns
        return (
            f"{share}: a rule's {count} over that of its unindented row. "
            "delay: median time to the neighbouring step."
        )


def _why_empty(question: Question, least: float, job: Job) -> str:
    bound: dict[str, Any] = {"min_conf_b" if question.backward else "min_conf": least or None}
    why = why_no_rules(question.result, replace(question.quality, **bound), question.search, job)
    return why or "No branch reaches the slider. Lower it."


def _delays(result: Result, nodes: list[int], backward: bool, job: Job) -> dict[int, float | None]:
    return {
        node: typical_delay(result, result.pattern(node), job, at_start=backward) for node in nodes
    }
