"""One threshold of Q_f: a switch, a number, and a slider that carries the index's histogram."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QSlider, QWidget

from episode_studio.events.arrays import Floats, Ints, Longs
from episode_studio.gui import theme
from episode_studio.gui.widgets import described
from episode_studio.gui.widgets.paint import draw_dot
from episode_studio.model.columns import COLUMNS

STEPS = 100
BINS = 25
_RADIUS = 5.5


def histogram(values: Floats | Ints) -> Longs:
    known = values[~np.isnan(values)]
    return np.bincount(np.minimum(known * BINS, BINS - 1).astype(np.intp), minlength=BINS)


class ShareSlider(QSlider):
    """From 0 to 1 in hundredths. What lies to the right of the handle passes, and is coloured."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(STEPS)
        self.counts: Longs | None = None
        self.is_on = False
        self.setFixedHeight(24)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_share(self, share: float | None) -> None:
        self.is_on = share is not None
        with QSignalBlocker(self):
            self.setValue(round((share or 0) * STEPS))
        self.update()

    def x_of(self, share: float) -> float:
        return _RADIUS + 2 + share * (self.width() - 2 * _RADIUS - 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            share = (event.position().x() - self.x_of(0)) / (self.x_of(1) - self.x_of(0))
            self.setValue(round(share * STEPS))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()  # scrolling the panel must not set a threshold

    def paintEvent(self, event: QPaintEvent) -> None:
        left, right, handle = self.x_of(0), self.x_of(1), self.x_of(self.value() / STEPS)
        base = self.height() // 2 if self.counts is None else self.height() - 7
        ink = "accent" if self.is_on else "disabled" if self.isEnabled() else "border"
        with QPainter(self) as painter:
            for start, end, role, alpha in ((0, handle, "border", 255), (handle, right, ink, 150)):
                painter.setClipRect(QRectF(start, 0, end - start, self.height()))
                painter.fillRect(QRectF(left, base - 1, right - left, 2), theme.colour(role))
                for box in self._bars(base - 1):
                    painter.fillRect(box, theme.colour(role, alpha))
            painter.setClipping(False)
            centre = QPointF(handle, base)
            if self.hasFocus():
                draw_dot(painter, centre, _RADIUS + 2, theme.colour("accent", 90))
            draw_dot(painter, centre, _RADIUS, theme.colour(ink))
            draw_dot(painter, centre, _RADIUS - 2, theme.colour("base"))

    def _bars(self, base: float) -> list[QRectF]:
        if self.counts is None or not self.counts.any():
            return []
        # The square root keeps the few good patterns visible beside the many poor ones.
        heights = np.ceil(np.sqrt(self.counts / self.counts.max()) * (base - 3))
        edges = [round(self.x_of(edge / BINS)) for edge in range(BINS + 1)]
        return [
            QRectF(edges[at], base - height, edges[at + 1] - edges[at] - 1, height)
            for at, height in enumerate(heights.tolist())
        ]


class _ShareBox(QDoubleSpinBox):
    def __init__(self) -> None:
        super().__init__(decimals=6, maximum=1, singleStep=0.05)
        self.setKeyboardTracking(False)
        self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setSpecialValueText("off")
        self.setFixedWidth(48)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def textFromValue(self, value: float) -> str:
        return np.format_float_positional(value, min_digits=2)

    def valueFromText(self, text: str) -> float:
        return super().valueFromText(self._local(text))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        """Takes a point or a comma, whatever the locale."""
        return super().validate(self._local(text), position)[0], text, position

    def _local(self, text: str) -> str:
        point = self.locale().decimalPoint()
        return text.replace(",", point).replace(".", point)


class Threshold(QWidget):
    changed = Signal(object)  # the least value, or None for no threshold

    def __init__(self, index: str, usual: float) -> None:
        super().__init__()
        self._last = usual  # what switching it on goes back to
        name, meaning = COLUMNS[index].title, COLUMNS[index].meaning
        self.switch = described(QCheckBox(COLUMNS[index].full_title), name, meaning)
        tip = f"The least {name.lower()} that passes."
        self.number = described(_ShareBox(), f"Least {name.lower()}", tip)
        tip += " The bars show how it is spread over all the patterns found."
        self.slider = described(ShareSlider(), f"{name} slider", tip)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(0)
        grid.addWidget(self.switch, 0, 0, 1, 2)
        grid.addWidget(self.slider, 1, 0)
        grid.addWidget(self.number, 1, 1)
        self.switch.clicked.connect(lambda is_on: self.changed.emit(self._last if is_on else None))
        self.number.valueChanged.connect(self._set)
        self.slider.valueChanged.connect(lambda steps: self._set(steps / STEPS))

    def show_value(self, value: float | None) -> None:
        self._last = value or self._last
        self.switch.setChecked(value is not None)
        self.slider.show_share(value)
        with QSignalBlocker(self.number):
            self.number.setValue(value or 0)

    def show_histogram(self, counts: Longs | None) -> None:
        self.slider.counts = np.zeros(BINS, np.int64) if counts is None else counts
        self.slider.update()

    def _set(self, value: float) -> None:
        self.changed.emit(round(value, 6) or None)
