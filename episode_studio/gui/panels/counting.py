"""The choice of how occurrences are counted, each way shown on the same small log."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QRadioButton, QWidget

from episode_studio.gui import theme
from episode_studio.gui.widgets import described, text_label
from episode_studio.model.settings import CountingName

PICTURED_EVENTS = "AAABB"


@dataclass(frozen=True)
class Way:
    title: str
    line: str
    links: tuple[tuple[int, int], ...]  # the occurrences of A → B among PICTURED_EVENTS


WAYS: dict[CountingName, Way] = {
    "non-redundant": Way(
        "Non-redundant", "An event serves once; occurrences may interleave.", ((0, 3), (1, 4))
    ),
    "non-overlapped": Way(
        "Non-overlapped", "Each starts after the last has ended (TDMiner).", ((0, 3),)
    ),
    "head": Way("Head", "Every start counts, within a span (SPMF).", ((0, 3), (1, 3), (2, 3))),
}


class CountingChoice(QWidget):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Counting")
        self.buttons: dict[str, QRadioButton] = {}
        grid = QGridLayout(self)
        grid.setVerticalSpacing(0)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(0, 1)
        for index, (name, way) in enumerate(WAYS.items()):
            tip = f"{way.line} In the picture, A → B counts {len(way.links)}."
            button = self.buttons[name] = described(QRadioButton(way.title), way.title, tip)
            button.clicked.connect(lambda _=False, name=name: self.edited.emit(name))
            line = text_label(way.line, "muted", wrap=True)
            line.setContentsMargins(20, 0, 0, 6)
            grid.addWidget(button, 2 * index, 0)
            grid.addWidget(line, 2 * index + 1, 0)
            grid.addWidget(described(_Picture(way), way.title, tip), 2 * index, 1, 2, 1)

    def set_value(self, name: str) -> None:
        self.buttons[name].setChecked(True)


class _Picture(QWidget):
    def __init__(self, way: Way) -> None:
        super().__init__()
        self._way = way
        self.setFixedSize(70, 40)

    def paintEvent(self, event: QPaintEvent) -> None:
        step, floor = self.width() / len(PICTURED_EVENTS), self.height() - 17
        places = [QPointF((index + 0.5) * step, floor) for index in range(len(PICTURED_EVENTS))]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for first, last in self._way.links:
                arc, lift = QPainterPath(places[first]), QPointF(0, -7 * (last - first) - 4)
                arc.cubicTo(places[first] + lift, places[last] + lift, places[last])
                painter.strokePath(arc, QPen(theme.colour("accent"), 1.3))
            used = {index for link in self._way.links for index in link}
            for index, (label, place) in enumerate(zip(PICTURED_EVENTS, places, strict=True)):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour("accent" if index in used else "disabled"))
                painter.drawEllipse(place, 2.5, 2.5)
                painter.setPen(theme.colour("muted"))
                below = QRectF(place.x() - step / 2, floor + 3, step, 14)
                painter.drawText(below, Qt.AlignmentFlag.AlignCenter, label)
