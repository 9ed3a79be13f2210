"""Tables of occurrences, read a page at a time so that a million rows cost no more than ten."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QTableView

from episode_studio.gui import theme
from episode_studio.gui.inspector.event_rows import NO_ROWS, EventRows
from episode_studio.gui.state import State, Stepping
from episode_studio.gui.widgets import described, paint
from episode_studio.gui.widgets.grid.model import Index

Role = Qt.ItemDataRole
Command = QItemSelectionModel.SelectionFlag

_PAGE = 64
_PAGES_KEPT = 16
_WIDEST_COLUMN = 190
_ROWS_MEASURED = 24
_NO_INDEX = QModelIndex()
_TIP, _BACKGROUND = int(Role.ToolTipRole), int(Role.BackgroundRole)
_TEXT_ROLES = (int(Role.DisplayRole), _TIP)


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.listing = NO_ROWS
        self._page = lru_cache(_PAGES_KEPT)(self._read_page)

    def set_listing(self, listing: EventRows) -> None:
        self.beginResetModel()
        self.listing = listing
        self._page.cache_clear()
        self.endResetModel()

    def rowCount(self, parent: Index = _NO_INDEX) -> int:
        return 0 if parent.isValid() else self.listing.length

    def columnCount(self, parent: Index = _NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.listing.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        is_name = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.listing.headers[section] if is_name else None

    def data(self, index: Index, role: int = 0) -> object:
        if not index.isValid():
            return None
        if role in _TEXT_ROLES:
            text = self.cells(index.row())[index.column()] or ""
            return theme.plain(text) if role == _TIP else text
        if role == _BACKGROUND and self.listing.occurrence_at(index.row()) % 2:
            return theme.colour("alternate")
        return None

    def cells(self, row: int) -> tuple[str | None, ...]:
        return self._page(row // _PAGE)[row % _PAGE]

    def _read_page(self, page: int) -> list[tuple[str | None, ...]]:
        rows = np.arange(page * _PAGE, min((page + 1) * _PAGE, self.listing.length))
        return self.listing.read(rows)


class EventTable(QTableView):
    """Its current row and the state's current stop follow each other."""

    def __init__(self, state: State, name: str, tip: str) -> None:
        super().__init__()
        self._selection, self._model = state.selection, _Model(self)
        self._stepping: Stepping = "occurrences"
        self._is_following = False
        self.setModel(self._model)
        self.setFont(paint.plot_font(self.font()))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(paint.LINE)
        self.verticalHeader().setDefaultSectionSize(paint.LINE)
        header = self.horizontalHeader()
        header.setFont(self.font())
        header.setDefaultAlignment(paint.LEFT | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        described(self, name, tip)
        self.selectionModel().selectionChanged.connect(self._row_chosen)
        state.selection.current_changed.connect(self._follow)

    def show_rows(self, listing: EventRows, stepping: Stepping = "occurrences") -> None:
        self._stepping = stepping
        self._model.set_listing(listing)
        if self.isVisible():
            self._fit_columns()
        self._follow()

    @property
    def rows(self) -> EventRows:
        return self._model.listing

    def selectionCommand(self, index: Index, event: QEvent | None = None) -> Command:
        """With Ctrl held, Qt would move without selecting, and the timeline would not follow."""
        return Command.ClearAndSelect | Command.Rows

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Qt's own way would ask the model for each cell many times over."""
        listing, metrics = self._model.listing, self.fontMetrics()
        rows = [*range(min(listing.length, _ROWS_MEASURED))]
        rows += [listing.rows_of(listing.occurrence_at(listing.length - 1))[0]] if rows else []
        columns = zip(listing.headers, *map(self._model.cells, rows), strict=True)
        for column, texts in enumerate(columns):
            width = max(metrics.horizontalAdvance((text or "")[:60]) for text in set(texts))
            self.setColumnWidth(column, min(width + 14, _WIDEST_COLUMN))

    def _row_chosen(self) -> None:
        if not self._is_following and self.selectionModel().hasSelection():
            row = self.selectionModel().selectedRows()[0].row()
            self._selection.set_current(self._model.listing.occurrence_at(row), self._stepping)

    def _follow(self) -> None:
        selection, listing = self._selection, self._model.listing
        self._is_following = True
        if selection.current is None or selection.stepping != self._stepping or not listing.length:
            self.clearSelection()
        else:
            rows, chosen = listing.rows_of(selection.current), self.currentIndex().row()
            if chosen not in rows:
                self.scrollTo(self._model.index(rows[-1], 0))
                chosen = rows[0]
            self.selectRow(chosen)
        self._is_following = False
