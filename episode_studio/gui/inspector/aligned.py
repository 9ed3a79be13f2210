"""Every occurrence as a row of dots, lined up on one of the steps."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPalette,
    QResizeEvent,
)
from PySide6.QtWidgets import QFrame, QGridLayout, QListWidget, QListWidgetItem, QWidget

from episode_studio.events.axis_marks import duration_ticks, number_ticks
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.inspector.measure_worker import NEVER_OCCURS, MeasureWorker
from episode_studio.gui.inspector.measures import GRID, Alignment, align, steps_of
from episode_studio.gui.state import MOST_HIGHLIGHTED, State
from episode_studio.gui.widgets import described, paint, text_label
from episode_studio.gui.widgets.paint import LINE
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern

_WIDEST_LIST = 0.36  # of the page
_LEGEND_ENTRIES = 5  # in a line of a figure


def step_colours(log: EventLog, steps: list[Pattern]) -> list[QColor]:
    """Each step takes its label's colour or, if an earlier step has that, a free one."""
    colours: list[QColor] = []
    for number, step in enumerate(steps):
        own = theme.label_colour(log, log.label_index(step.labels[0]) or 0)
        offered = [own, *(theme.series_colour(number + shift) for shift in range(MOST_HIGHLIGHTED))]
        colours.append(next((each for each in offered if each not in colours), own))
    return colours


class AlignedPlot(paint.Plot):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self.anchor = state, 0
        # Eager, since its figure can be saved from any tab.
        self.alignment = MeasureWorker(state, self, self._plan, eager=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        tip = "A row for each occurrence, the shortest on top. Click one to see it in the timeline."
        described(self, "Aligned occurrences", tip)
        state.current_changed.connect(self.update)

    @property
    def value(self) -> Alignment | None:
        return self.alignment.value

    def _plan(self) -> Callable[[Job], Alignment] | str:
        log, pattern, found = self._state.log, self._state.selection[0], self._state.occurrences[0]
        if log is None or not len(found):
            return NEVER_OCCURS
        if len(steps_of(pattern)) < 2:
            return "A single step has nothing to be aligned with. Select a longer pattern."
        anchor = self.anchor
        return lambda _: align(log, pattern, found, anchor)

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if (value := self.value) is None:
            super().draw(painter, rect)
            return
        area = self._area(rect)
        if (row := self._current_row()) is not None:
            band = QRectF(0, 0, area.width(), max(area.height() / len(value.order), 7))
            band.moveCenter(QPointF(area.center().x(), _y(area, value, row)))
            painter.fillRect(band, theme.colour("selection"))
        _draw_alignment(painter, area, value)
        if row is not None:
            for colour, offset in zip(_colours(value), value.offsets[row].tolist(), strict=True):
                centre = QPointF(_x(area, value, offset), _y(area, value, row))
                paint.draw_dot(painter, centre, 5, theme.colour("text"))
                paint.draw_dot(painter, centre, 3.6, colour)

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        if (value := self.value) is None:
            paint.draw_message(painter, rect, self.message or "No pattern is selected.")
            return
        entries = list(zip(_colours(value), map(str, value.steps), strict=True))
        area = rect.adjusted(70, 0, -8, -2 * LINE)
        for first in range(0, len(entries), _LEGEND_ENTRIES):
            line = QRectF(area.left(), area.top(), area.width(), LINE)
            paint.draw_legend(painter, line, entries[first : first + _LEGEND_ENTRIES])
            area.setTop(line.bottom())
        area.setTop(area.top() + 4)
        marks = number_ticks(0.5, len(value.order) + 0.5, area.height() / 40, finest=1).marks
        for share, text in marks:
            box = QRectF(rect.left(), area.top() + share * area.height() - LINE / 2, 64, LINE)
            paint.draw_text(painter, box, text, align=paint.RIGHT)
        painter.save()
        painter.translate(rect.left(), area.bottom())
        painter.rotate(-90)
        title = f"{len(value.order):,} occurrences, by length"
        paint.draw_text(painter, QRectF(0, 0, area.height(), LINE), title, "text", paint.CENTRE)
        painter.restore()
        _draw_alignment(painter, area, value)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.value is not None:
            area = self._area(QRectF(self.rect()))
            self._go_to(int((event.position().y() - area.top()) / area.height() * self._row_count))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        by = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if by is None or self.value is None:
            super().keyPressEvent(event)
        else:
            row = self._current_row()
            self._go_to(0 if row is None else row + by)

    @property
    def _row_count(self) -> int:
        return 0 if self.value is None else len(self.value.order)

    def _area(self, rect: QRectF) -> QRectF:
        return rect.adjusted(10, 6, -12, -2 * LINE + 2)

    def _go_to(self, row: int) -> None:
        if self.value is not None:
            occurrence = self.value.order[min(max(row, 0), self._row_count - 1)]
            self._state.set_current(int(occurrence), "occurrences")

    def _current_row(self) -> int | None:
        state = self._state
        if self.value is None or state.current is None or state.stepping != "occurrences":
            return None
        return int(self.value.rows[state.current])


class AlignedPage(QWidget):
    """The list of steps is the plot's legend, and chooses what to align on."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._pattern: Pattern | None = None
        self.plot = AlignedPlot(state)
        self.steps = QListWidget()
        self.steps.setFrameShape(QFrame.Shape.NoFrame)
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.steps.setIconSize(QSize(10, 10))
        self.steps.setFont(paint.plot_font(self.font()))
        described(self.steps, "Align on", "The step that every occurrence is lined up on.")
        self._heading = text_label("Align on", "muted")
        self._heading.setFont(self.steps.font())
        self._heading.setMargin(3)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        grid = QGridLayout(self)
        grid.setContentsMargins(4, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self._heading, 0, 0)
        grid.addWidget(self.steps, 1, 0)
        grid.addWidget(self.plot, 0, 1, 2, 1)
        grid.setColumnStretch(1, 1)
        self.steps.currentRowChanged.connect(self._align_on)
        state.selection_changed.connect(self._list_steps)
        theme.signals.changed.connect(self._list_steps)
        self._list_steps()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_list()

    def _fit_list(self) -> None:
        wanted = max(self.steps.sizeHintForColumn(0) + 16, self._heading.sizeHint().width())
        self.steps.setFixedWidth(min(wanted, int(self.width() * _WIDEST_LIST)))

    def _list_steps(self) -> None:
        log, pattern = self._state.log, next(iter(self._state.selection), None)
        if pattern != self._pattern:
            self._pattern, self.plot.anchor = pattern, 0
        steps = [] if pattern is None else steps_of(pattern)
        with QSignalBlocker(self.steps):
            self.steps.clear()
            for step, colour in zip(steps, step_colours(log, steps) if log else [], strict=True):
                item = QListWidgetItem(paint.dot_icon(colour), str(step), self.steps)
                item.setToolTip(theme.plain(f"Align on {step}"))
            self.steps.setCurrentRow(self.plot.anchor)
        for part in (self._heading, self.steps):
            part.setVisible(len(steps) > 1)
        self._fit_list()

    def _align_on(self, step: int) -> None:
        self.plot.anchor = step
        self.plot.alignment.refresh()


def _colours(value: Alignment) -> list[QColor]:
    return step_colours(value.log, value.steps)


def _x(area: QRectF, value: Alignment, offset: float) -> float:
    return area.left() + (offset - value.low) / (value.high - value.low) * area.width()


def _y(area: QRectF, value: Alignment, row: int) -> float:
    return area.top() + (row + 0.5) / len(value.order) * area.height()


def _draw_alignment(painter: QPainter, area: QRectF, value: Alignment) -> None:
    ticks = duration_ticks(value.log.clock, value.low, value.high, area.width() / 40)
    strip = QRectF(area.left() - 10, area.bottom(), area.width() + 20, LINE)
    paint.draw_x_axis(painter, area, ticks, strip)
    title = paint.axis_title(f"Time from {value.steps[value.anchor]}", ticks)
    paint.draw_text(painter, strip.translated(0, LINE - 3), title, "text", paint.CENTRE)
    if value.cells is not None:
        for cells, colour in zip(value.cells, _colours(value), strict=True):
            shades = np.ceil(np.sqrt(cells / cells.max()) * 255).astype(np.uint8)
            image = QImage(shades.data, GRID[1], GRID[0], GRID[1], QImage.Format.Format_Indexed8)
            image.setColorTable(
                [paint.faded(colour, n and 0.25 + n / 340).rgba() for n in range(256)]
            )
            painter.drawImage(area, image)
        return
    radius = min(max(area.height() / len(value.order) * 0.45, 1.3), 3.5)
    with paint.smooth(painter):
        if radius > 2:
            painter.setPen(paint.pen(theme.colour("border")))
            for row, offsets in enumerate(value.offsets.tolist()):
                left, right, y = min(offsets), max(offsets), _y(area, value, row)
                painter.drawLine(QLineF(_x(area, value, left), y, _x(area, value, right), y))
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, offsets in zip(_colours(value), value.offsets.T.tolist(), strict=True):
            painter.setBrush(colour)
            for row, offset in enumerate(offsets):
                centre = QPointF(_x(area, value, offset), _y(area, value, row))
                painter.drawEllipse(centre, radius, radius)
