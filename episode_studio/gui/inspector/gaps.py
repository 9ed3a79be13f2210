"""A histogram of each gap between the steps, against k."""

from collections.abc import Callable
from itertools import pairwise

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from episode_studio.errors import InputError
from episode_studio.events.ticks import duration_ticks
from episode_studio.gui import plots, theme
from episode_studio.gui.inspector.measures import Gaps, measure_gaps, steps_of
from episode_studio.gui.inspector.page import NEVER_OCCURS, MeasuredPlot
from episode_studio.gui.plots import LINE
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described
from episode_studio.job import Job

_LOWEST_PANEL = 36
_WIDE = 500  # enough to give the scale of the bars too
_AXIS = 2 * LINE


class GapsPlot(MeasuredPlot[Gaps]):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "How long each step took. Bars that pile up against k suggest a larger k."
        described(self, "Gaps", tip)

    def measure(self) -> Callable[[Job], Gaps] | str:
        state = self._state
        result, pattern, found = state.result, state.selection[0], state.occurrences[0]
        if result is None or not len(found):
            return NEVER_OCCURS
        if len(steps_of(pattern)) < 2:
            return "A single step has no gaps. Select a longer pattern."
        return lambda _: measure_gaps(result.log, pattern, found, result.plan.k)

    def show_value(self, value: Gaps | str | InputError) -> None:
        super().show_value(value)
        self.setMinimumHeight(len(self.value.names) * _LOWEST_PANEL + _AXIS if self.value else 0)

    def draw_value(self, painter: QPainter, rect: QRectF, value: Gaps) -> None:
        assert self._state.result is not None
        clock, k = self._state.result.log.clock, self._state.result.plan.k
        area = rect.adjusted(16, 0, -16, -_AXIS)
        low, high = float(value.edges[0]), float(value.edges[-1])
        xs = (area.left() + (value.edges - low) / (high - low) * area.width()).tolist()
        ticks = duration_ticks(clock, low, high, area.width() / 48)
        limit = "" if k is None else f"dashed: k = {clock.duration_text(k)}"
        plots.draw_titled_axis(
            painter, area.adjusted(0, area.height() - 1, 0, 3), ticks, "Gap", limit
        )
        height = area.height() / len(value.names)
        for number, counts in enumerate(value.counts.tolist()):
            line = QRectF(area.left(), area.top() + number * height + 1, area.width(), LINE)
            panel = QRectF(area.left(), line.bottom(), area.width(), height - LINE - 1)
            median = f"median {clock.duration_text(value.medians[number])}"
            if area.width() > _WIDE:
                median += f", tallest bar {max(counts):,} of {sum(counts):,}"
            plots.draw_text(painter, line, median, align=plots.RIGHT)
            line.setWidth(line.width() - plots.text_width(painter, median) - 8)
            plots.draw_text(painter, line, value.names[number], "text")
            base = round(panel.bottom())
            painter.fillRect(QRectF(area.left(), base, area.width(), 1), theme.colour("border"))
            for (left, right), count in zip(pairwise(map(round, xs)), counts, strict=True):
                rise = count and max(round(count / max(counts) * panel.height()), 1)
                width = min(right - left - 1, 24)
                bar = QRectF((left + right - width) // 2, base - rise, width, rise)
                painter.fillRect(bar, theme.series_colour(0))
            if k is not None:
                plots.draw_threshold(
                    painter, panel, area.left() + (k - low) / (high - low) * area.width()
                )
