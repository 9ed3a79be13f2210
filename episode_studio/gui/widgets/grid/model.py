"""The model through which Qt sees the rows."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
)

from episode_studio.gui import theme
from episode_studio.gui.widgets.grid.rows import Rows

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_DISPLAY = Qt.ItemDataRole.DisplayRole


class RowsModel(QAbstractTableModel):
    """Gives the text of each cell, for tooltips and screen readers. The grid paints for itself."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: Rows | None = None
        self.names: tuple[str, ...] = ()

    def show(self, rows: Rows | None) -> None:
        self.beginResetModel()
        self.rows, self.names = rows, () if rows is None else rows.names
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if self.rows is None or parent.isValid() else len(self.rows.ids)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if self.rows is None or not index.isValid():
            return None
        if role == _DISPLAY:
            return self.rows.text(index.row(), self.names[index.column()])
        if role == Qt.ItemDataRole.ToolTipRole:
            return theme.plain(self.rows.tip(index.row()))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if self.rows is not None and orientation == Qt.Orientation.Horizontal:
            if role == _DISPLAY:
                return self.rows.full_heading(self.names[section])
            if role == Qt.ItemDataRole.ToolTipRole:
                return theme.plain(self.rows.heading_tip(self.names[section]))
        return None
