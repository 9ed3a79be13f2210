"""The sweep's counts against k, a line for each row of its table."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent

from episode_studio.events.axis_marks import Ticks
from episode_studio.gui import theme
from episode_studio.gui.widgets.chart import Chart, ChartPlot


@dataclass(frozen=True)
class Counts:
    ks: list[str]
    lines: dict[str, list[int | None]]  # None: unavailable for this way of counting
    complete: list[bool]


def line_colour(line: int) -> QColor:
    return theme.series_colour(line - 1) if line else theme.colour("muted")


class SweepPlot(ChartPlot):
    clicked = Signal(int)  # the place of a k

    def __init__(self) -> None:
        super().__init__()
        self.counts: Counts | None = None
        self.current: int | None = None  # the place of the k in use
        self.setMinimumWidth(150)

    def refresh(self) -> None:
        self.chart.show_plot(self._plot if self.counts else None)
        self.update()

    def place_at(self, point: QPointF) -> int | None:
        if self.counts is None:
            return None
        count = len(self.counts.ks)
        place = math.floor(self.chart.share_at(point) * count)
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

    def _plot(self, chart: Chart) -> None:
        if (counts := self.counts) is None:
            return
        lines = np.array(list(counts.lines.values()), np.float64)
        decades = len(f"{np.nanmax(lines):.0f}")
        # Zero has no logarithm, and stands half a decade below 1.
        heights = (np.log10(np.maximum(lines, 10**-0.5)) + 0.5) / (decades + 0.5)
        powers = (((n + 0.5) / (decades + 0.5), _power(n)) for n in range(decades + 1))
        step = 1 / len(counts.ks)
        xs = (np.arange(len(counts.ks)) + 0.5) * step
        every = math.ceil((max(map(chart.text_width, counts.ks)) + 12) / (step * chart.width()))
        first = (self.current or 0) % every
        across = Ticks(tuple(zip(xs.tolist(), counts.ks, strict=True))[first::every])
        chart.set_axes(across, Ticks(((0, "0"), *powers)))
        chart.add_heading("Patterns (log scale) by k")
        if self.current is not None:
            chart.add_bars(theme.colour("selection", 150), x=xs[self.current], width=step, height=1)
        for index, line in enumerate(heights):
            if not np.isnan(line).any():
                chart.add_curve(xs, line, line_colour(index))


def _power(exponent: int) -> str:
    return f"{10 ** (exponent % 3)}{('', 'k', 'M', 'G')[exponent // 3]}"
