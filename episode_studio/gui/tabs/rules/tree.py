"""The rule tree: opens lazily, and works out the delays of the rows that come into view."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QShowEvent

from episode_studio.events.arrays import Ints
from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.tabs.rules.branches import Branches, Place, Question, grow, outline
from episode_studio.gui.tabs.rules.tree_rows import HANDLE_WIDTH, INDENT, TreeListing, tree_listing
from episode_studio.gui.widgets.grid.header import draw_heading
from episode_studio.gui.widgets.grid.rows import ITEM, cells
from episode_studio.gui.widgets.grid.sizes import ROW_HEIGHT, column_widths
from episode_studio.gui.widgets.grid.view import NO_IDS, Grid
from episode_studio.gui.widgets.paint import LINE, draw_message, draw_text
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.pattern import Rule

if TYPE_CHECKING:
    from episode_studio.mining.result import Result

_ROWS_AHEAD = 24  # whose delays are worked out at the least: enough for a figure


class RuleTree(Grid):
    def __init__(self, state: State) -> None:
        super().__init__(picks_many=False, wraps=False)
        self._state = state
        self._question: Question | None = None
        self._least = 0.0
        self._reveals = False  # whether the next rows scroll to the selection
        self._branches: Branches | None = None
        self._opened: dict[Place, bool] = {}  # by the user
        self._delays: dict[int, float | None] = {}
        self._grower, self._timer = Worker(self), Worker(self)
        self.picked.connect(self._select)
        state.selection_changed.connect(self._follow_selection)

    @property
    def rows(self) -> TreeListing | None:
        return self.listing if isinstance(self.listing, TreeListing) else None

    def clear(self, message: str = "") -> None:
        self._grower.cancel()
        self._timer.cancel()
        self._question = self._branches = None
        self._opened, self._delays = {}, {}
        self.show_listing(None, message)

    def ask(self, question: Question, least: float, if_empty: str) -> None:
        old = self._question
        if (
            old is None
            or old.result.tree is not question.result.tree
            or old.backward != question.backward
        ):
            self.clear()
        elif old.search != question.search:
            self._opened = {}
            self.scrollToTop()
        self._question, self._least, self.message = question, least, if_empty
        self._grow()

    def _grow(self) -> None:
        if (question := self._question) is None:
            return
        known, least, opened, delays = self._branches, self._least, dict(self._opened), self._delays

        def work(job: Job) -> tuple[Branches, TreeListing]:
            branches = known if known and known.question == question else grow(question, job)
            rows = outline(branches, least, opened, job)
            return branches, tree_listing(question.result, rows, question.backward, delays)

        self._grower.run(work, self._show, lambda error: self.clear(str(error)))

    def _show(self, grown: tuple[Branches, TreeListing]) -> None:
        old, row = self.rows, self.currentIndex().row()
        self._branches, rows = grown
        self.show_listing(rows, self.message)
        if old is None:
            self._follow_selection()
        place = self._selected_place()
        self.set_chosen(NO_IDS if place is None else rows.outline.rows_at(place))
        if old is not None and self._reveals:
            self._reveals = False
            for chosen in self.chosen.tolist():
                if chosen not in self.visible_rows()[:-2]:
                    self.verticalScrollBar().setValue(chosen - min(rows.outline.depth[chosen], 3))
        elif old is not None and row >= 0:
            for same in rows.outline.rows_at(old.outline.place(row)).tolist():
                self.move_cursor(same, reveal=False)

    def set_open(self, row: int, is_open: bool) -> None:
        if self.rows is None or not self.rows.outline.can_open[row]:
            return
        # What opened by itself stays as it is, so that no row moves from under the mouse.
        shown = self.rows.outline
        settled = np.flatnonzero(shown.is_open).tolist()
        self._opened |= {shown.place(each): True for each in settled}
        self._opened[shown.place(row)] = is_open
        self._grow()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(int(event.position().y()))
        if self.rows is not None and row >= 0:
            shown = self.rows.outline
            x = event.position().x() - self.columnViewportPosition(0)
            if shown.can_open[row] and x <= INDENT * shown.depth[row] + HANDLE_WIDTH:
                self.set_open(row, not shown.is_open[row])
                return
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.rows is not None and (row := self.rowAt(int(event.position().y()))) >= 0:
            self.set_open(row, not self.rows.outline.is_open[row])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.currentIndex().row(), event.key()
        if self.rows is None or row < 0 or key not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
            return
        shown = self.rows.outline
        if key == Qt.Key.Key_Right or shown.is_open[row]:
            self.set_open(row, key == Qt.Key.Key_Right)
        elif shown.depth[row]:
            self.move_cursor(above := int(np.flatnonzero(shown.depth[:row] < shown.depth[row])[-1]))
            self.pick(above)

    def _select(self, rows: Ints) -> None:
        item = self.rows.item(int(rows[0])) if self.rows and len(rows) else None
        if isinstance(item, Rule):
            self._state.select_rule(item)
        else:
            self._state.select([] if item is None else [item])

    def _selected_place(self) -> Place | None:
        rows, state = self.rows, self._state
        return rows.place_of(state.rule or state.selection[0]) if rows and state.selection else None

    def _follow_selection(self) -> None:
        """Open the way to what was selected in another view, and bring it into sight."""
        place, rows = self._selected_place(), self.rows
        if rows is None or self._branches is None or place is None:
            self.set_chosen(NO_IDS)
        elif place not in map(rows.outline.place, self.chosen):
            top, node = place
            self._opened[top, top] = True
            while (node := int(self._branches.above[node])) > top:
                self._opened[top, node] = True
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
        rows, first = self.rows, self.visible_rows().start
        if rows is None or not len(rows.ids) or not rows.outline.depth[first]:
            return ""
        top = rows.result.pattern(int(rows.outline.top[first]))
        return f"… ⇒ {top}" if rows.backward else f"{top} ⇒ …"

    def _find_delays(self) -> None:
        if (rows := self.rows) is None or self._timer.busy:
            return
        visible = self.visible_rows()
        near = slice(visible.start, max(visible.stop, visible.start + _ROWS_AHEAD))
        nodes = rows.outline.node[near][rows.outline.depth[near] > 0].tolist()
        if missing := [node for node in nodes if node not in self._delays]:
            self._timer.run(partial(_delays, rows.result, missing, rows.backward), self._add_delays)

    def _add_delays(self, delays: dict[int, float | None]) -> None:
        self._delays.update(delays)
        self.viewport().update()

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        """As many rows as fit, from the first that is in view."""
        if (rows := self.rows) is None or not len(rows.ids):
            draw_message(painter, rect, self.message)
            return
        first = self.visible_rows().start
        last = min(first + int((rect.height() - LINE) // ROW_HEIGHT) - 1, len(rows.ids))
        widths = column_widths(rows, QFontMetricsF(painter.font()), rect.width(), 0, None)
        widths = {name: width * 3 // 2 for name, width in widths.items() if name != ITEM}
        widths = {ITEM: int(rect.width()) - sum(widths.values())} | widths
        line = QRectF(rect.left(), rect.top(), rect.width(), ROW_HEIGHT)
        named = replace(rows, title=self._top_out_of_view() or rows.title)
        for name, cell in cells(line, widths):
            draw_heading(painter, cell, named, name)
        for row in range(first, last):
            line.translate(0, ROW_HEIGHT)
            if row % 2:
                painter.fillRect(line, theme.colour("alternate"))
            rows.draw_row(painter, line, row, widths)
        share, _, count = rows.columns
        legend = (
            f"{share}: a rule's {count} over that of its unindented row. delay: median time to the "
            f"neighbouring step. Rows {first + 1:,}–{last:,} of {len(rows.ids):,}."
        )
        draw_text(painter, QRectF(rect.left() + 6, line.bottom(), rect.width() - 6, LINE), legend)


def _delays(result: Result, nodes: list[int], backward: bool, job: Job) -> dict[int, float | None]:
    from episode_studio.mining.queries.occurrences import typical_delay

    return {
        node: typical_delay(result, result.pattern(node), job, at_start=backward) for node in nodes
    }
