"""The sweep's counts against k, a line for each column of its table."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter

from episode_studio.analyses.sweep import Sweep
from episode_studio.gui import theme
from episode_studio.gui.widgets import paint
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import Chart, ChartPlot

_FLOOR = 10**-0.5  # zero has no logarithm, and stands half a decade below 1


def line_colour(line: int) -> QColor:
    return theme.series_colour(line - 1) if line else theme.colour("muted")


class SweepPlot(ChartPlot):
    """The k of row r stands at r."""

    clicked = Signal(int)  # the row of a k

    def __init__(self) -> None:
        super().__init__()
        self._sweep: Sweep | None = None
        self.current: int | None = None  # the row of the k in use
        self.setMinimumWidth(150)
        self.chart.clicked.connect(self._click)

    def show_sweep(self, sweep: Sweep | None, current: int | None) -> None:
        self._sweep, self.current = sweep, current
        self.chart.show_plot(None if sweep is None else self._plot)

    def row_at(self, point: QPointF) -> int | None:
        row = round(self.chart.values_at(point)[0])
        return row if self._sweep is not None and 0 <= row < len(self._sweep) else None

    def tip_at(self, point: QPointF) -> str:
        if self._sweep is None or (row := self.row_at(point)) is None:
            return ""
        cells = self._sweep.frame(np.array([row])).row(0, named=True)
        lines = [f"{column.title}: {cells[column.name]:,}" for column in self._sweep.columns]
        return "\n".join([f"Click to mine with k = {cells['k']}", *lines])

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        columns = [] if self._sweep is None else self._sweep.columns
        entries = [(line_colour(line), column.title) for line, column in enumerate(columns)]
        height = paint.draw_whole_legend(painter, rect, entries)
        super().paint_figure(painter, rect.adjusted(0, height, 0, 0))

    def _click(self, point: QPointF) -> None:
        if (row := self.row_at(point)) is not None:
            self.clicked.emit(row)

    def _plot(self, chart: Chart) -> None:
        if (sweep := self._sweep) is None:
            return
        rows, lines = np.arange(len(sweep)), [sweep.values(each.name) for each in sweep.columns]
        decades = len(f"{np.max(lines):.0f}")
        ks = sorted(enumerate(sweep.titles(rows)), key=lambda mark: mark[0] != self.current)
        powers = [(_FLOOR, "0"), *((10.0**n, _power(n)) for n in range(decades + 1))]
        up = Axis(_FLOOR / 1.3, 10**decades, "Patterns (log scale)", is_log=True, marks=powers)
        chart.set_axes(Axis(-0.5, len(rows) - 0.5, "Largest gap, k", marks=ks), up)
        if (row := self.current) is not None:
            chart.add_bars(theme.colour("selection", 150), row - 0.5, row + 0.5, up.low, up.high)
        for number, line in enumerate(lines):
            chart.add_curve(rows, np.maximum(line, _FLOOR), line_colour(number))


def _power(exponent: int) -> str:
    return f"{10 ** (exponent % 3)}{('', 'k', 'M', 'G')[exponent // 3]}"
