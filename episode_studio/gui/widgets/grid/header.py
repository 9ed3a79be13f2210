"""The headings of a grid."""

from dataclasses import replace

from PySide6.QtCore import (
    QPointF,
    QRect,
    QRectF,
    QSize,
    Qt,
)
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView

from episode_studio.gui import theme
from episode_studio.gui.widgets.grid.model import ListingModel
from episode_studio.gui.widgets.grid.rows import ITEM, STAR, Listing
from episode_studio.gui.widgets.paint import CENTRE, LEFT, RIGHT, draw_text, pen, smooth

_HEIGHT = 25


class Header(QHeaderView):
    """Marks the sorted column above its name, where the mark takes no width from narrow columns."""

    def __init__(self, model: ListingModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self.order: tuple[str, bool] | None = None  # the column, and whether it descends
        self.context = ""  # stands in for the heading of the patterns
        self.setMinimumSectionSize(20)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, _HEIGHT if self._model.names else 0)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        if (listing := self._model.listing) is None:
            return
        name, box = self._model.names[section], QRectF(rect)
        painter.fillRect(rect, theme.colour("base"))
        if name == ITEM and self.context:
            draw_heading(painter, box, replace(listing, title=self.context), name, "text")
            return
        if self.order is None or self.order[0] != name:
            draw_heading(painter, box, listing, name)
            return
        draw_heading(painter, box, listing, name, "accent")
        half = painter.fontMetrics().horizontalAdvance(listing.heading(name)) / 2
        x = {ITEM: box.left() + 6 + half, STAR: box.center().x()}.get(name, box.right() - 6 - half)
        edge, tip = (2, 5) if self.order[1] else (5, 2)
        with smooth(painter):
            painter.setPen(pen(theme.colour("accent"), 1.2))
            painter.drawPolyline([QPointF(x - 3, edge), QPointF(x, tip), QPointF(x + 3, edge)])


def draw_heading(
    painter: QPainter, rect: QRectF, listing: Listing, name: str, role: str = "muted"
) -> None:
    text = rect.adjusted(6 if name == ITEM else 0, 3, 0 if name == STAR else -6, 0)
    align = {ITEM: LEFT, STAR: CENTRE}.get(name, RIGHT)
    draw_text(painter, text.translated(name == STAR, 0), listing.heading(name), role, align)
    line = QRectF(rect.left(), rect.bottom() - 1, rect.width(), 1)
    painter.fillRect(line, theme.colour("border"))
