"""The sweep's counts against k, a line for each row of its table."""

import math
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from episode_studio.events.ticks import Ticks
from episode_studio.gui import plots, theme
from episode_studio.gui.plots import LINE, faded, pen, smooth


@dataclass(frozen=True)
class Counts:
    ks: list[str]
    lines: dict[str, list[int | None]]  # None: unavailable for this way of counting
    complete: list[bool]


def line_colour(line: int) -> QColor:
    return theme.series_colour(line - 1) if line else theme.colour("muted")


class SweepPlot(plots.Plot):
    clicked = Signal(int)  # the place of a k

    def __init__(self) -> None:
        super().__init__()
        self.counts: Counts | None = None
        self.message = ""
        self.current: int | None = None  # the place of the k in use
        self.setMinimumWidth(150)

    @property
    def area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(38, LINE + 10, -6, -LINE - 2)

    def place_at(self, point: QPointF) -> int | None:
        if self.counts is None:
            return None
        count = len(self.counts.ks)
        place = math.floor((point.x() - self.area.left()) / self.area.width() * count)
        return place if 0 <= place < count else None

    def tip_at(self, point: QPointF) -> str:
        if self.counts is None or (place := self.place_at(point)) is None:
            return ""
        values = {name: line[place] for name, line in self.counts.lines.items()}
        lines = [f"{name}: {value:,}" for name, value in values.items() if value is not None]
        return "\n".join([f"Click to mine with k = {self.counts.ks[place]}", *lines])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self.place_at(event.position())
        if place is not None and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(place)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if (counts := self.counts) is None:
            plots.draw_message(painter, rect, self.message)
            return
        area, step = self.area, self.area.width() / len(counts.ks)
        # Zero has no logarithm, and stands half a decade below 1.
        decades = len(str(max(max(n or 0 for n in line) for line in counts.lines.values())))
        marks = [
            (0.0, "0"),
            *(((n + 0.5) / (decades + 0.5), _power(n)) for n in range(decades + 1)),
        ]
        if self.current is not None:
            band = QRectF(area.left() + self.current * step, area.top(), step, area.height())
            painter.fillRect(band, theme.colour("selection", 150))
        plots.draw_y_axis(painter, area, Ticks(tuple(marks)), rect.left())
        title = QRectF(rect.left() + 8, rect.top() + 4, rect.width() - 8, LINE)
        plots.draw_text(painter, title, "Patterns (log scale) by k")
        every = math.ceil((max(plots.text_width(painter, k) for k in counts.ks) + 4) / step)
        for place in range(0, len(counts.ks), every):
            box = QRectF(0, area.bottom() + 1, step * every, LINE)
            box.moveLeft(area.left() + (place + 0.5) * step - box.width() / 2)
            plots.draw_text(painter, box, counts.ks[place], align=plots.CENTRE)

        def point(place: int, count: int) -> QPointF:
            share = (math.log10(count) + 0.5) / (decades + 0.5) if count else 0
            return QPointF(
                area.left() + (place + 0.5) * step, area.bottom() - share * area.height()
            )

        for index, line in enumerate(counts.lines.values()):
            points = [point(place, count) for place, count in enumerate(line) if count is not None]
            with smooth(painter):
                painter.setPen(pen(faded(line_colour(index), 0.85), 1.4))
                for start, end in pairwise(points):
                    painter.drawLine(start, end)
            for each in points:
                plots.draw_dot(painter, each, 2.4, line_colour(index))


def _power(exponent: int) -> str:
    return f"{10 ** (exponent % 3)}{('', 'k', 'M', 'G')[exponent // 3]}"
