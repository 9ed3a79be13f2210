"""The model through which Qt sees a listing."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
)

from episode_studio.gui import theme
from episode_studio.gui.widgets.grid.rows import Listing

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_DISPLAY = Qt.ItemDataRole.DisplayRole


class ListingModel(QAbstractTableModel):
    """Gives the text of each cell, for tooltips and screen readers. The grid paints for itself."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.listing: Listing | None = None
        self.names: tuple[str, ...] = ()

    def show(self, listing: Listing | None) -> None:
        self.beginResetModel()
        self.listing, self.names = listing, () if listing is None else listing.names
        self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if self.listing is None or parent.isValid() else len(self.listing.ids)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if self.listing is None or not index.isValid():
            return None
        if role == _DISPLAY:
            return self.listing.text(index.row(), self.names[index.column()])
        if role == Qt.ItemDataRole.ToolTipRole:
            return theme.plain(self.listing.tip(index.row()))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if self.listing is not None and orientation == Qt.Orientation.Horizontal:
            if role == _DISPLAY:
                return self.listing.heading(self.names[section])
            if role == Qt.ItemDataRole.ToolTipRole:
                return theme.plain(self.listing.heading_tip(self.names[section]))
        return None
