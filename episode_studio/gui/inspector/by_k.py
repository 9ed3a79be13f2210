"""How often the selected pattern would be counted at other values of k."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF

from episode_studio.events.arrays import Longs
from episode_studio.events.ticks import duration_ticks, number_ticks
from episode_studio.gui import plots, theme
from episode_studio.gui.inspector.measures import steps_of
from episode_studio.gui.inspector.page import MeasuredPlot
from episode_studio.gui.plots import LINE
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described
from episode_studio.job import Job

Curve = tuple[Longs, Longs]  # k in ticks, and the count at each

_COUNT_TITLES = {"fr": "Frequency", "sup": "Support"}


class FrequencyPlot(MeasuredPlot[Curve]):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        tip = "The pattern's count at each k. Where the curve levels off, k is long enough."
        described(self, "Frequency against k", tip)

    def measure(self) -> Callable[[Job], Curve] | str:
        result, pattern = self._state.result, self._state.selection[0]
        if result is None or len(steps_of(pattern)) < 2:
            return "The count of a single step does not depend on k. Select a longer pattern."

        def count(job: Job) -> Curve:
            from episode_studio.mining.sweep import frequency_by_k  # not loaded at start-up

            return frequency_by_k(result, pattern, job)

        return count

    def draw_value(self, painter: QPainter, rect: QRectF, value: Curve) -> None:
        result, (ks, counts) = self._state.result, value
        assert result is not None
        clock, k, least = result.log.clock, result.plan.k, result.plan.min_count
        widest, top = max(float(ks.max()), 1), max(int(counts.max()), least) * 1.08
        area = self._area(rect, counts)

        def point(ticks: float, count: float) -> QPointF:
            x = area.left() + ticks / widest * area.width()
            return QPointF(x, area.bottom() - count / top * area.height())

        plots.draw_y_axis(painter, area, number_ticks(0, top, area.height() / 24, 1), rect.left())
        ticks = duration_ticks(clock, 0, widest, area.width() / 48)
        plots.draw_titled_axis(painter, area, ticks, "Largest gap, k")
        heading = QRectF(rect.left() + 6, rect.top(), rect.width() - 18, LINE + 2)
        plots.draw_text(painter, heading, _COUNT_TITLES[result.count_name], "text")
        threshold = f"min_{result.count_name} = {least:,}"
        now = "" if k is None else f"k = {clock.duration_text(k)}, "
        plots.draw_text(painter, heading, f"dashed: {now}{threshold}", align=plots.RIGHT)
        painter.setPen(plots.pen(theme.colour("muted"), dashed=True))
        painter.drawLine(QLineF(point(0, least), point(widest, least)))
        if k is not None:
            plots.draw_threshold(painter, area, point(k, 0).x())
        points = list(map(point, ks.tolist(), counts.tolist()))
        with plots.smooth(painter):
            painter.setPen(plots.pen(theme.series_colour(0), 2))
            painter.drawPolyline(QPolygonF(points))
        for ticks_at, centre in zip(ks.tolist(), points, strict=True):
            plots.draw_dot(painter, centre, 4 if ticks_at == k else 1.8, theme.series_colour(0))

    def tip_at(self, point: QPointF) -> str:
        if self.value is None or (result := self._state.result) is None:
            return ""
        ks, counts = self.value
        area = self._area(QRectF(self.rect()), counts)
        near = np.abs(ks - (point.x() - area.left()) / area.width() * ks.max()).argmin()
        k = result.log.clock.duration_text(int(ks[near]))
        return f"{result.count_name} = {counts[near]:,} at k = {k}"

    def _area(self, rect: QRectF, counts: Longs) -> QRectF:
        left = 16 + 7 * max(len(f"{counts.max():,}"), 3)
        return rect.adjusted(left, LINE + 6, -16, -2 * LINE)
