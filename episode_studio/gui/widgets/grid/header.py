"""The headings of a grid."""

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
from episode_studio.gui.widgets.grid.model import RowsModel
from episode_studio.gui.widgets.grid.rows import ITEM, STAR
from episode_studio.gui.widgets.paint import CENTRE, LEFT, RIGHT, draw_text, pen, plot_font, smooth

HEIGHT = 32


class Header(QHeaderView):
    """Marks the sorted column above its name, where the mark takes no width from narrow columns."""

    def __init__(self, model: RowsModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self.order: tuple[str, bool] | None = None  # the column, and whether it descends
        self.context = ""  # stands in for the heading of the patterns
        self.setMinimumSectionSize(20)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, HEIGHT if self._model.names else 0)

    def heading(self, name: str) -> tuple[str, str]:
        assert self._model.rows is not None
        return (
            (self.context, "") if name == ITEM and self.context else self._model.rows.heading(name)
        )

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        if self._model.rows is None:
            return
        name, box = self._model.names[section], QRectF(rect)
        painter.fillRect(rect, theme.colour("base"))
        painter.setFont(plot_font(self.font()))
        is_sorted = self.order is not None and self.order[0] == name
        draw_heading(painter, box, self.heading(name), name, "accent" if is_sorted else "text")
        if self.order is not None and is_sorted:
            half = painter.fontMetrics().horizontalAdvance(self.heading(name)[0]) / 2
            xs = {ITEM: box.left() + 6 + half, STAR: box.center().x()}
            x, (edge, tip) = (
                xs.get(name, box.right() - 6 - half),
                (1, 4) if self.order[1] else (4, 1),
            )
            with smooth(painter):
                painter.setPen(pen(theme.colour("accent"), 1.2))
                painter.drawPolyline([QPointF(x - 3, edge), QPointF(x, tip), QPointF(x + 3, edge)])


def draw_heading(
    painter: QPainter, rect: QRectF, lines: tuple[str, str], name: str, role: str = "text"
) -> None:
    box = rect.adjusted(6 if name == ITEM else 2 * (name == STAR), 4, -6 * (name != STAR), -2)
    align = {ITEM: LEFT, STAR: CENTRE}.get(name, RIGHT)
    box.setHeight(box.height() / (2 if lines[1] else 1))
    draw_text(painter, box, lines[0], role, align)
    draw_text(painter, box.translated(0, box.height()), lines[1], "muted", align)
    line = QRectF(rect.left(), rect.bottom() - 1, rect.width(), 1)
    painter.fillRect(line, theme.colour("border"))
