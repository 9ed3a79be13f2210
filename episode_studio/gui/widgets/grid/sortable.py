"""A grid whose columns sort, in a worker."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QMenu

from episode_studio.gui.widgets.grid.rows import ITEM, Listing
from episode_studio.gui.widgets.grid.view import Grid
from episode_studio.gui.worker import Worker

_LEAST_FIRST = (ITEM, "p")


class SortedGrid(Grid):
    listed = Signal()  # the rows or their order have changed

    def __init__(self) -> None:
        super().__init__()
        self._unsorted: Listing | None = None
        self._sorter = Worker(self)
        self.header.setSectionsClickable(True)
        self.header.sectionClicked.connect(self._header_clicked)

    def set_listing(self, listing: Listing | None, message: str = "") -> None:
        """Show the rows in the order that the user chose, or else as they come."""
        self._unsorted, order = listing, self.header.order
        self._sorter.cancel()
        if listing is None or order is None or order[0] not in listing.names:
            self._show(listing, message)
            return
        self._sorter.run(lambda _: listing.sorted_by(*order), partial(self._show, message=message))

    def sort_by(self, name: str) -> None:
        """Best first; asking for the same column again turns the order around."""
        first_way = name, name not in _LEAST_FIRST
        self.header.order = (
            (name, not first_way[1]) if self.header.order == first_way else first_way
        )
        self.scrollToTop()
        self.set_listing(self._unsorted, self.message)

    def saved_order(self) -> list[Any] | None:
        return None if self.header.order is None else list(self.header.order)

    def restore_order(self, saved: object) -> None:
        match saved:
            case [str(name), bool(descending)]:
                self.header.order = name, descending
            case _:
                self.header.order = None
        self.set_listing(self._unsorted, self.message)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.listing is None:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.actions())
        sorting = menu.addMenu("Sort by")
        for name in self.listing.names:
            sorting.addAction(self.listing.full_heading(name), partial(self.sort_by, name))
        menu.popup(event.globalPos())

    def _header_clicked(self, column: int) -> None:
        if self.listing is not None:
            self.sort_by(self.listing.names[column])

    def _show(self, listing: Listing | None, message: str) -> None:
        self.show_listing(listing, message)
        self.listed.emit()
