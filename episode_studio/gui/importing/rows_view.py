"""The preview's read-only tables, in which the columns that have a role are tinted."""

from collections.abc import Mapping
from typing import Any

import polars as pl
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout, QHeaderView, QTableView, QWidget

from episode_studio.gui import theme
from episode_studio.gui.widgets import described, text_label
from episode_studio.reading.options import LENGTH_ROLES, ROLES, ReadOptions
from episode_studio.reading.preview import SHOWN_ROWS, FilePreview

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

_WIDEST_COLUMN = 220
_MEASURED_ROWS = 30
_ANSWERED = {Role.DisplayRole, Role.ToolTipRole, Role.ForegroundRole, Role.BackgroundRole}


def role_colour(role: str, alpha: int = 255) -> QColor:
    colour = theme.series_colour(ROLES.index(role) if role in ROLES else len(ROLES))
    colour.setAlpha(alpha)
    return colour


def plain_table(view: QTableView) -> None:
    """The look that the tables of both dialogs share."""
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setCornerButtonEnabled(False)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setDefaultAlignment(
        Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
    )
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 8)


class _RowsModel(QAbstractTableModel):
    def __init__(self, parent: QTableView, missing: str) -> None:
        super().__init__(parent)
        self.frame = pl.DataFrame()
        self.tints: list[str | None] = []  # the role of each column
        self._missing = missing

    def rowCount(self, parent: Index | None = None) -> int:
        return self.frame.height

    def columnCount(self, parent: Index | None = None) -> int:
        return self.frame.width

    def text(self, row: int, column: int) -> str:
        cell = self.frame.item(row, column)
        return self._missing if cell is None else str(cell)[:300].replace("\n", " ↵ ")

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ANSWERED:  # Qt asks for seven roles of every cell that it paints
            return None
        row, column = index.row(), index.column()
        if role == Role.DisplayRole:
            return self.text(row, column)
        if role == Role.ToolTipRole:
            return theme.plain(self.text(row, column))
        if role == Role.ForegroundRole and self.frame.item(row, column) is None:
            return theme.colour("danger")
        if role == Role.BackgroundRole and (tint := self.tints[column]):
            return role_colour(tint, 30)
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role != Role.DisplayRole:
            return None
        return (
            section + 1 if orientation == Qt.Orientation.Vertical else self.frame.columns[section]
        )


class _RowNumbers(QHeaderView):
    def sizeHint(self) -> QSize:
        """Qt would ask the model several questions about each row."""
        return self.sectionSizeFromContents(self.count() - 1) if self.count() else QSize(0, 0)


class RowsView(QTableView):
    def __init__(self, missing: str = "") -> None:
        """`missing` is shown in place of an empty cell."""
        super().__init__()
        self._model = _RowsModel(self, missing)
        self.setVerticalHeader(_RowNumbers(Qt.Orientation.Vertical, self))
        self.setModel(self._model)
        plain_table(self)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setStyleSheet("QTableCornerButton::section { background: transparent; border: 0 }")

    def show_rows(self, frame: pl.DataFrame, roles: Mapping[str, str]) -> int:
        """`roles` maps columns to their roles. Returns the width that would show all."""
        tints = list(map(roles.get, frame.columns))
        if tints != self._model.tints or not frame.equals(self._model.frame):
            self._model.beginResetModel()
            self._model.frame, self._model.tints = frame, tints
            self._model.endResetModel()
        # Qt's own fitting asks for every role of every cell, which is slow on a wide file.
        metrics, total = self.fontMetrics(), 0
        for column, name in enumerate(frame.columns[:60]):
            texts = [self._model.text(row, column) for row in range(frame.height)[:_MEASURED_ROWS]]
            widest = max(map(metrics.horizontalAdvance, [name, *sorted(texts, key=len)[-3:]]))
            self.setColumnWidth(column, min(widest + 18, _WIDEST_COLUMN))
            total += min(widest + 18, _WIDEST_COLUMN)
        first = min((frame.get_column_index(name) for name in roles if name in frame), default=0)
        if self.columnViewportPosition(first) + self.columnWidth(first) > self.viewport().width():
            self.updateGeometries()
            self.horizontalScrollBar().setValue(self.horizontalHeader().sectionPosition(first))
        return total


class PreviewTables(QWidget):
    """A file's first rows, and beside them the events that they give."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.raw_rows = described(
            RowsView(), "Rows in the file", "The first rows, as they are written."
        )
        self.events = described(
            RowsView("not readable"), "Events", "The same rows, as they will be read."
        )
        self.events.verticalHeader().hide()
        self.events.horizontalHeader().setStretchLastSection(True)
        self.raw_rows.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.raw_rows.verticalScrollBar().valueChanged.connect(
            self.events.verticalScrollBar().setValue
        )
        self.events.verticalScrollBar().valueChanged.connect(
            self.raw_rows.verticalScrollBar().setValue
        )
        self._raw_heading = text_label("In the file", "heading")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(6)
        grid.addWidget(self._raw_heading, 0, 0)
        grid.addWidget(self.raw_rows, 1, 0)
        grid.addWidget(text_label("As events", "heading"), 0, 1)
        grid.addWidget(self.events, 1, 1)
        grid.setColumnStretch(0, 1)

    def present(self, preview: FilePreview) -> None:
        options = preview.draft.options if preview.draft else ReadOptions()
        roles = {name: role for role in LENGTH_ROLES + ROLES for name in getattr(options, role)}
        rows = preview.table.frame.head(SHOWN_ROWS) if preview.table else pl.DataFrame()
        self.raw_rows.show_rows(rows, roles)
        self._raw_heading.setText(
            f"In the file ({preview.table.format_name})" if preview.table else "In the file"
        )
        events = (pl.DataFrame() if preview.events is None else preview.events).rename(str.title)
        width = self.events.show_rows(events, {role.title(): role for role in (*ROLES, "state")})
        self.events.setFixedWidth(min(max(width + 24, 260), self.width() // 2))
        if "Event" in events and (surplus := width + 24 - self.events.width()) > 0:
            column = events.get_column_index("Event")
            self.events.setColumnWidth(column, max(self.events.columnWidth(column) - surplus, 90))
