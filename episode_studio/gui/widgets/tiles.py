"""A finding's numbers side by side, each above its name."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent

from episode_studio.gui.widgets import paint
from episode_studio.model.columns import MISSING, Column

_HEIGHT, _GAP = 32, 12


class Tiles(paint.Plot):
    """Where the plain names do not fit on one line, the symbols stand in for them."""

    def __init__(self) -> None:
        super().__init__()
        self.values: Mapping[Column, str] = {}
        self.setFixedHeight(_HEIGHT)

    def show_values(self, values: Mapping[Column, str]) -> None:
        self.values = {column: text for column, text in values.items() if text != MISSING}
        self.setAccessibleName(", ".join(f"{c.full_title}: {t}" for c, t in self.values.items()))
        self.setVisible(bool(self.values))
        self.update()

    def tip_at(self, point: QPointF) -> str:
        near = (column for column, (_, box) in self._boxes().items() if box.contains(point))
        return next((f"{column.full_title}\n{column.meaning}" for column in near), "")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            bold = self.font()
            bold.setBold(True)
            for column, (name, box) in self._boxes().items():
                box.setHeight(_HEIGHT / 2)
                painter.setFont(bold)
                paint.draw_text(painter, box, self.values[column], "text")
                painter.setFont(paint.plot_font(self.font()))
                paint.draw_text(painter, box.translated(0, box.height()), name)

    def _boxes(self) -> dict[Column, tuple[str, QRectF]]:
        small, large = QFontMetricsF(paint.plot_font(self.font())), self.fontMetrics()
        for names in ([c.title for c in self.values], [c.name for c in self.values]):
            boxes, x = {}, 0.0
            for (column, text), name in zip(self.values.items(), names, strict=True):
                width = max(small.horizontalAdvance(name), large.horizontalAdvance(text) * 1.15)
                boxes[column] = name, QRectF(x, 0, width + _GAP, _HEIGHT)
                x += width + _GAP
            if x - _GAP <= self.width():
                break
        return {c: each for c, each in boxes.items() if each[1].right() - _GAP <= self.width()}
