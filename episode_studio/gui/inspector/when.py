"""At which hours of the day and on which days of the week the occurrences begin."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from episode_studio.events.arrays import Longs
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.inspector.measure_worker import NEVER_OCCURS, MeasureWorker
from episode_studio.gui.inspector.measures import HOURS, by_hour_of_week
from episode_studio.gui.state import Selected, State
from episode_studio.gui.widgets import described, paint, row_in
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import Chart
from episode_studio.job import Job
from episode_studio.wording import counted

_DAY_NAMES = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_HOURS_SHARE = 0.58  # of the width


class WhenPlot(paint.Plot):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.hours, self.days = Chart(self), Chart(self)
        row = row_in(self, spacing=0)
        row.addWidget(self.hours, round(100 * _HOURS_SHARE))
        row.addWidget(self.days, round(100 * (1 - _HOURS_SHARE)))
        self.counts = MeasureWorker(state, self, _measure)
        self.counts.changed.connect(self._show)
        theme.signals.changed.connect(self._show)
        tip = "When the occurrences begin. The line is how all events are spread, to their scale."
        described(self, "Time of day and day of the week", tip)

    def tip_at(self, point: QPointF) -> str:
        if self.counts.value is None:
            return ""
        by_day = self.days.isVisible() and point.x() >= self.days.x()
        chart, counts = self.days if by_day else self.hours, self.counts.value[0].sum(int(by_day))
        place = int(np.clip(chart.values_at(point - QPointF(chart.pos()))[0], 0, len(counts) - 1))
        name = _DAY_NAMES[place] if by_day else f"{place:02}:00 to {place + 1:02}:00"
        return f"{name}: {counted(int(counts[place]), 'occurrence')}"

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        if self.counts.value is None:
            self.draw(painter, rect)
            return
        width = rect.width() * (1 if self.days.isHidden() else _HOURS_SHARE)
        self.hours.paint_figure(painter, rect.adjusted(0, 0, width - rect.width(), 0))
        if not self.days.isHidden():
            self.days.paint_figure(painter, rect.adjusted(width, 0, 0, 0))

    def _show(self) -> None:
        counts, log = self.counts.value, self._state.log
        if counts is None or log is None:
            self.hours.show_plot(None)
            self.days.show_plot(None)
            return
        marks = [(float(hour), f"{hour:02}") for hour in (0, 12, 24, 6, 18, 3, 9, 15, 21)]
        hours = Axis(0, HOURS, "Hour of the day", marks=marks, zooms=False)
        self.hours.show_plot(partial(_plot, hours, "Occurrences", *(n.sum(0) for n in counts)))
        marks = [(day + 0.5, name[0]) for day, name in enumerate(_DAY_NAMES)]
        days = Axis(0, len(marks), "Day of the week", marks=marks, zooms=False, mark_room=8)
        by_day = partial(_plot, days, "", *(n.sum(1) for n in counts))
        self.days.show_plot(None if log.clock.lacks else by_day)


def _measure(log: EventLog, item: Selected, job: Job) -> tuple[Longs, Longs] | str:
    if not len(item.occurrences):
        return NEVER_OCCURS
    if not log.clock.is_date:
        return "This log's times are not dates."
    return by_hour_of_week(log, item.occurrences), by_hour_of_week(log)


def _plot(across: Axis, heading: str, counts: Longs, events: Longs, chart: Chart) -> None:
    usual, edges = events / events.sum() * counts.sum(), np.arange(len(counts) + 1)
    top = max(counts.max(), usual.max()) * 1.06
    chart.set_axes(across, Axis(0, top, finest=1, zooms=False))
    chart.add_heading(heading, "line: all events" * bool(heading))
    chart.add_bars(theme.series_colour(0), edges[:-1], edges[1:], 0, counts)
    chart.add_line(np.repeat(edges, 2)[1:-1], np.repeat(usual, 2), "text", dashed=False)
