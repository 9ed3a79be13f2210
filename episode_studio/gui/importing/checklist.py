"""A list of names with their counts, to tick and to search, that copes with a million of them."""

from typing import Any

import polars as pl
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView, QVBoxLayout, QWidget

from episode_studio.gui import theme
from episode_studio.gui.importing.rows_view import Index, Role, plain_table
from episode_studio.gui.widgets import described

_NAME, _COUNT, _NEW_NAME = range(3)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ChecklistModel(QAbstractTableModel):
    """`flipped` holds the names whose tick differs from `ticked_at_first`."""

    edited = Signal()

    def __init__(self, parent: QWidget, headings: tuple[str, ...], ticked_at_first: bool) -> None:
        super().__init__(parent)
        self.shown = pl.DataFrame(schema={"name": pl.String, "count": pl.Int64})
        self.flipped: set[str] = set()
        self.new_names: dict[str, str] = {}
        self._headings = headings
        self._ticked_at_first = ticked_at_first

    def rowCount(self, parent: Index | None = None) -> int:
        return self.shown.height

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._headings)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole and section == _COUNT:
            return _RIGHT
        return self._headings[section] if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        own = {_NAME: Qt.ItemFlag.ItemIsUserCheckable, _NEW_NAME: Qt.ItemFlag.ItemIsEditable}
        return super().flags(index) | own.get(index.column(), Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        (name, count), column = self.shown.row(index.row()), index.column()
        if role in (Role.DisplayRole, Role.EditRole):
            return (name or "(empty)", f"{count:,}", self.new_names.get(name, ""))[column]
        if role == Role.CheckStateRole and column == _NAME:
            is_ticked = (name in self.flipped) != self._ticked_at_first
            return Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
        if role == Role.ToolTipRole and column == _NAME:
            return theme.plain(name[:1000])
        return _RIGHT if role == Role.TextAlignmentRole and column == _COUNT else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        name = self.shown.item(index.row(), "name")
        if role == Role.CheckStateRole:
            is_ticked = Qt.CheckState(value) == Qt.CheckState.Checked
            (self.flipped.discard if is_ticked == self._ticked_at_first else self.flipped.add)(name)
        elif value.strip() in ("", name):
            self.new_names.pop(name, None)
        else:
            self.new_names[name] = value.strip()
        self.dataChanged.emit(index, index)
        self.edited.emit()
        return True


class Checklist(QWidget):
    def __init__(self, what: str, *, ticked_at_first: bool = False, renames: bool = False) -> None:
        super().__init__()
        headings = (what, "Events", "Rename to")[: 2 + renames]
        self.model = ChecklistModel(self, headings, ticked_at_first)
        self._all = self.model.shown
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        described(self.search, f"Search: {what}", "Show only the names that hold this text.")
        self.search.textChanged.connect(self._narrow)
        self.table = described(QTableView(), what, "Space ticks the chosen row.")
        self.table.setModel(self.model)
        plain_table(self.table)
        self.table.verticalHeader().hide()
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setEditTriggers(QTableView.EditTrigger.AllEditTriggers)
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(_COUNT, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(_COUNT, self.fontMetrics().horizontalAdvance("00,000,000") + 12)
        layout = QVBoxLayout(self)
        layout.setSpacing(6)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.search)
        layout.addWidget(self.table)

    def fill(self, counts: pl.DataFrame, flipped: set[str]) -> None:
        """`counts` has the columns `name` and `count`. Ticks change `flipped` in place."""
        self._all, self.model.flipped = counts, flipped
        self._narrow()

    def _narrow(self) -> None:
        wanted = self.search.text().strip()
        is_found = pl.col("name").str.contains(f"(?i){pl.escape_regex(wanted)}")
        self.model.beginResetModel()
        self.model.shown = self._all.filter(is_found) if wanted else self._all
        self.model.endResetModel()
