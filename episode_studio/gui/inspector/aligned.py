"""Every occurrence as a row of dots, lined up on one of the steps."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPalette, QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QListWidget, QListWidgetItem, QWidget

from episode_studio.drawing.titles import told_apart
from episode_studio.events.arrays import Longs
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.inspector.measure_worker import NEVER_OCCURS, MeasureWorker
from episode_studio.gui.inspector.measures import Alignment, align
from episode_studio.gui.state import MOST_HIGHLIGHTED, Selected, State
from episode_studio.gui.widgets import described, paint, text_label
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import GESTURES, Chart, ChartPlot
from episode_studio.job import Job
from episode_studio.wording import counted

NOTHING_TO_ALIGN = "A single step, at one time, has nothing to be aligned with."
_WIDEST_LIST, _CUT_LIST = 0.44, 0.34  # of the page; the second if names are cut anyway


def step_colours(log: EventLog, item: Selected) -> list[QColor]:
    """Each step takes its label's colour or, if an earlier step has that, a free one."""
    colours: list[QColor] = []
    for number, step in enumerate(item.steps):
        own = theme.label_colour(log, log.label_index(step[0]) or 0)
        offered = [own, *(theme.series_colour(number + shift) for shift in range(MOST_HIGHLIGHTED))]
        colours.append(next((each for each in offered if each not in colours), own))
    return colours


class AlignedPlot(ChartPlot):
    """Row r stands at the height -r, so that the shortest is on top."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._selection = state.selection
        self.anchor: int | None = None  # until the user picks one
        # Eager, since its figure can be saved from any tab.
        self.alignment = MeasureWorker(state, self, self._align, eager=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        tip = "A row for each occurrence, the shortest on top. Click one to see it in the timeline."
        described(self, "Aligned occurrences", f"{tip} {GESTURES}")
        self.alignment.changed.connect(self._show)
        self.chart.clicked.connect(self._go_to_point)
        state.selection.current_changed.connect(self.chart.replot)

    @property
    def value(self) -> Alignment | None:
        return self.alignment.value

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        if (value := self.value) is None:
            paint.draw_message(painter, rect, self.message or "No pattern is selected.")
            return
        entries = zip(step_colours(value.log, value.item), value.item.step_names, strict=True)
        height = paint.draw_whole_legend(painter, rect, list(entries))
        self.chart.paint_figure(painter, rect.adjusted(0, height, 0, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        by = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if by is None or self.value is None:
            super().keyPressEvent(event)
        else:
            row = self._current_row()
            self._go_to(0 if row is None else row + by)

    def _align(self, log: EventLog, item: Selected, job: Job) -> Alignment | str:
        if not len(item.occurrences):
            return NEVER_OCCURS
        if (log.times[item.occurrences.firsts] == log.times[item.occurrences.lasts]).all():
            return NOTHING_TO_ALIGN
        return align(log, item, self.anchor)

    def _show(self) -> None:
        self.chart.show_plot(self._plot if self.value else None)

    def _plot(self, chart: Chart) -> None:
        if (value := self.value) is None:
            return
        count, clock, (low, high) = len(value.order), value.log.clock, value.whole
        title = f"Time from {value.item.step_names[value.anchor]}"
        across = Axis.of_durations(clock, *value.bulk, title)
        across = replace(across, low=low, high=high, opens_on=value.bulk if value.outside else None)
        margin = max(count / 50, 0.5)
        chart.set_axes(across, Axis(1 - count - margin, margin, marks=(), zooms=False))
        beyond = f"{value.outside:,} cut off at the edge" if value.outside else ""
        rows = np.arange(0, count, value.every)
        sample = f"{len(rows):,} of " * (value.every > 1)
        heading = sample + counted(count, "occurrence")
        is_cramped = chart.text_width(heading + beyond) + 8 > chart.area.width()
        chart.add_heading(f"{sample}{count:,}" if is_cramped else heading, beyond)
        size = float(np.clip(chart.area.height() / len(rows) * 0.9, 2.6, 7))
        if (row := self._current_row()) is not None:
            half = max(0.5, 4 * count / max(chart.area.height(), 1))
            chart.add_bars(theme.colour("selection"), low, high, -row - half, half - row)
        _add_rows(chart, value, rows, size)
        if row is not None:
            offsets, heights, _ = value.dots(np.array([row]))
            chart.add_points(offsets, -heights, theme.colour("text"), 10)
            _add_rows(chart, value, np.array([row]), 7.2)

    def _go_to_point(self, point: QPointF) -> None:
        self.setFocus()
        self._go_to(round(-self.chart.values_at(point)[1]))

    def _go_to(self, row: int) -> None:
        if self.value is not None:
            occurrence = self.value.order[min(max(row, 0), len(self.value.order) - 1)]
            self._selection.set_current(int(occurrence), "occurrences")

    def _current_row(self) -> int | None:
        selection = self._selection
        if self.value is None or selection.current is None or selection.stepping != "occurrences":
            return None
        return int(self.value.rows[selection.current])


def _add_rows(chart: Chart, value: Alignment, rows: Longs, size: float) -> None:
    offsets, heights, steps = value.dots(rows)
    starts = np.searchsorted(heights, rows)
    ends = np.stack([each.reduceat(offsets, starts) for each in (np.minimum, np.maximum)], axis=1)
    line = theme.colour("border" if size > 4 else "grid")
    chart.add_segments(ends.ravel(), -np.repeat(rows, 2), line)
    for step, colour in enumerate(step_colours(value.log, value.item)):
        chart.add_points(offsets[steps == step], -heights[steps == step], colour, size)


class AlignedPage(QWidget):
    """The list of steps is the plot's legend, and chooses what to align on."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._listed: object = None
        state.selection.located.connect(self._list_steps)  # before the plot reads its anchor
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
        self.plot.alignment.changed.connect(self._mark_anchor)
        theme.signals.changed.connect(self._list_steps)
        self._list_steps()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_list()

    def _fit_list(self) -> None:
        wanted = max(self.steps.sizeHintForColumn(0) + 16, self._heading.sizeHint().width())
        fits = wanted <= self.width() * _WIDEST_LIST
        self.steps.setFixedWidth(wanted if fits else int(self.width() * _CUT_LIST))

    def _list_steps(self) -> None:
        log, item = self._state.log, self._state.selection.first
        steps = [] if item is None else item.step_names
        if item is not None and steps != self._listed:
            self._listed, self.plot.anchor = steps, None
        with QSignalBlocker(self.steps):
            self.steps.clear()
            colours = step_colours(log, item) if log and item else []
            for step, name, colour in zip(steps, told_apart(steps), colours, strict=True):
                row = QListWidgetItem(paint.dot_icon(colour), name, self.steps)
                row.setToolTip(theme.plain(f"Align on {step}"))
        self._mark_anchor()
        for part in (self._heading, self.steps):
            part.setVisible(len(steps) > 1)
        self._fit_list()

    def _mark_anchor(self) -> None:
        if self.plot.value is not None:
            with QSignalBlocker(self.steps):
                self.steps.setCurrentRow(self.plot.value.anchor)

    def _align_on(self, step: int) -> None:
        self.plot.anchor = step
        self.plot.alignment.refresh()
