"""A grid of an analysis's rows. Its order and its stars are the project's."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from episode_studio.gui.state import State
from episode_studio.gui.state.listed import Listed
from episode_studio.gui.widgets.grid.rows import ITEM, STAR, Item, Rows
from episode_studio.gui.widgets.grid.view import Grid
from episode_studio.gui.widgets.pattern_menu import add_pattern_actions
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Pattern

if TYPE_CHECKING:
    from episode_studio.run.running import Run

_SORT_KEYS = {ITEM: "pattern", STAR: "starred"}


@dataclass(frozen=True, eq=False, kw_only=True)
class FindingRows(Rows):
    """Its ids are rows of `run.findings`."""

    run: Run

    @classmethod
    def of(cls, listed: Listed, title: str, marks: Marks, **more: Any) -> Self:
        run, findings = listed.run, listed.run.findings
        takes_stars = len(findings) and findings.pattern(0) is not None
        declared = {column.name: column for column in findings.columns}
        given: Any = {
            "item": _Items(findings),
            "columns": listed.values,
            "declared": declared,
            "places": listed.places,
        } | more
        return cls(
            findings.log, title, run.rows, marks=marks if takes_stars else None, run=run, **given
        )

    def pattern(self, key: int) -> Pattern | None:
        return self.run.findings.pattern(key)


@dataclass(frozen=True)
class _Items:
    """Equal for the same findings, so that a grid keeps its chosen rows when they are sorted."""

    findings: Any

    def __call__(self, row: int) -> Item:
        find = getattr(self.findings, "rule", self.findings.pattern)
        item: Item = find(row) or self.findings.titles(np.array([row]))[0]
        return item


class FindingsGrid(Grid):
    menu_opening = Signal(object)  # the QMenu, to which more can be added

    def __init__(self, state: State, analysis: str) -> None:
        super().__init__()
        self._state, self._analysis = state, analysis
        self.header.setSectionsClickable(True)
        self.header.sectionClicked.connect(self._header_clicked)

    def show_findings(self, rows: FindingRows | None, message: str = "") -> None:
        if rows is not None:
            sort = rows.run.project.listing(self._analysis).sort or ""
            key, _, way = sort.partition(":")
            name = next((name for name in rows.names if _SORT_KEYS.get(name, name) == key), None)
            descends = way == "desc" if way else name is not None and _descends_first(rows, name)
            self.header.order = None if name is None else (name, descends)
        self.show_rows(rows, message)

    def sort_by(self, name: str | None) -> None:
        """Best first; the same column again turns the order around. None is by strength."""
        sort = "strength" if name is None else _SORT_KEYS.get(name, name)
        if name is not None and self.rows is not None:
            descends = _descends_first(self.rows, name)
            if self.header.order == (name, descends):
                sort += ":asc" if descends else ":desc"
        self.scrollToTop()
        self._state.work.change_listing(self._analysis, sort=sort)

    def stripe(self, key: int) -> int | None:
        selection, pattern = self._state.selection, self.rows and self.rows.pattern(key)
        for place, item in enumerate(selection.items):
            if item.pattern == pattern and (pattern or key in self.chosen[place : place + 1]):
                return place if item.colour is None else item.colour
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(int(event.position().y()))
        is_on_star = row >= 0 and self.name_at(event.position().x()) == STAR
        if self.rows is None or not is_on_star or event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        elif pattern := self.rows.pattern(int(self.ids[row])):
            self._state.work.toggle_stars([pattern])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_S and not event.modifiers():
            self._state.work.toggle_stars(self._state.selection.patterns)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.rows is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_pattern_actions(menu, self._state)
        self.menu_opening.emit(menu)
        sorting = menu.addMenu("Sort by")
        sorting.addAction("Strength", partial(self.sort_by, None))
        for name in self.rows.names:
            if name not in self.rows.drawn:
                sorting.addAction(self.rows.full_heading(name), partial(self.sort_by, name))
        menu.popup(event.globalPos())

    def _header_clicked(self, column: int) -> None:
        if self.rows is not None and (name := self.rows.names[column]) not in self.rows.drawn:
            self.sort_by(name)


def _descends_first(rows: Rows, name: str) -> bool:
    return name != ITEM and (name == STAR or not rows.declared[name].least_is_best)
