"""One side's rates against the other's: every label in grey, and the differences in colour."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Signal

from episode_studio.drawing.titles import fitted
from episode_studio.events.arrays import Longs
from episode_studio.gui import theme
from episode_studio.gui.widgets import described
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import GESTURES, Chart, ChartPlot
from episode_studio.gui.widgets.paint import faded
from episode_studio.model.columns import number_text

if TYPE_CHECKING:
    from episode_studio.analyses.comparison.findings import Comparison

_REACH = 9  # pixels
_LONGEST_NAME = 28
_NAME_HEIGHT = 0.2  # of the axis: the room that keeps a name clear of the next
_FURTHEST_NAMED = 4  # labels, if there is no difference to name


class RatesPlot(ChartPlot):
    picked = Signal(object)  # rows of the findings

    def __init__(self) -> None:
        super().__init__()
        self._findings: Comparison | None = None
        self._names: list[str] = []  # of the rows, then of the labels
        self._rates = np.empty((2, 0))
        self._chosen: list[int] = []
        tip = "What lies on the dashed line is as frequent on both sides. Grey dots are labels."
        described(self, "One side against the other", f"{tip} {GESTURES}")
        self.setMinimumWidth(170)
        self.chart.clicked.connect(self._pick)

    def show_findings(self, findings: Comparison | None) -> None:
        self._findings, self._chosen = findings, []
        if findings is not None:
            rows, labels = np.arange(len(findings)), findings.label_rates()
            occurring = np.flatnonzero(labels.any(axis=0))
            self._rates = np.hstack([findings.rates(rows), labels[:, occurring]])
            self._names = [
                *findings.titles(rows),
                *(findings.log.label_names[x] for x in occurring),
            ]
        self.chart.show_plot(None if findings is None else self._plot)

    def show_chosen(self, rows: Longs) -> None:
        if rows.tolist() != self._chosen:
            self._chosen = rows.tolist()
            self.chart.replot()

    def point_of(self, index: int) -> QPointF:
        return self.chart.point_of(*self._placed()[:, index])

    def tip_at(self, point: QPointF) -> str:
        index = self._index_at(point)
        if index is None or self._findings is None:
            return ""
        first, second = map(number_text, self._rates[:, index])
        return f"{self._names[index]}: {first} against {second} {self._findings.rate_unit}"

    def _placed(self) -> np.ndarray:
        assert self._findings is not None
        return np.asarray(10 ** self._findings.axis.places(self._rates))

    def _index_at(self, point: QPointF) -> int | None:
        """A row within reach goes before any label."""
        if self._findings is None:
            return None
        chart = self.chart
        mouse = chart.getViewBox().mapSceneToView(point)
        offsets = np.log10(self._placed()) - [[mouse.x()], [mouse.y()]]
        pixels = np.hypot(*(offsets / np.array(chart.getViewBox().viewPixelSize())[:, None]))
        for count in (len(self._findings), len(pixels)):
            if count and pixels[:count].min() <= _REACH:
                return int(pixels[:count].argmin())
        return None

    def _pick(self, point: QPointF) -> None:
        index = self._index_at(point)
        if index is not None and index < len(self._findings or ()):
            self.picked.emit(np.array([index]))

    def _plot(self, chart: Chart) -> None:
        findings = self._findings
        assert findings is not None
        scale, count, rates = findings.axis, len(findings), self._placed()
        marks = [(10.0**place, text) for place, text in scale.marks]
        room = int(max(chart.text_width(text) for _, text in marks)) + 16
        across, up = (
            Axis(10**scale.low, 10**scale.high, title, is_log=True, marks=marks, mark_room=room)
            for title in _titles(findings, chart)
        )
        chart.set_axes(across, up)
        chart.add_line([across.low, across.high], [up.low, up.high], "muted")
        grey = faded(theme.colour("muted"), 0.5)
        chart.add_points(rates[0, count:], rates[1, count:], grey, 5 if count else 7)
        sides = (self._rates[1, :count] > self._rates[0, :count]).astype(np.int64)
        sizes = np.where(np.isin(np.arange(count), self._chosen), 12, 8)
        for side in (0, 1):
            xs, ys = rates[:, :count][:, sides == side]
            if len(xs):
                chart.add_points(xs, ys, theme.series_colour(side), sizes[sides == side])
        apart = np.abs(np.diff(np.sqrt(self._rates), axis=0))[0]
        named = self._chosen[:1] if count else np.argsort(-apart)[:_FURTHEST_NAMED].tolist()
        heights: list[float] = []
        for row in named:
            x, y = rates[:, row]
            height = scale.share(np.log10(y))
            if any(abs(height - other) < _NAME_HEIGHT for other in heights):
                continue
            heights.append(height)
            # The name is anchored as far along itself as the dot is along the axis, so it fits.
            is_above = height < 0.15 or (y > x and height < 0.85)  # away from the dashed line
            anchor = scale.share(np.log10(x)), 1.5 if is_above else -0.5
            chart.add_text(fitted(self._names[row], _LONGEST_NAME), x, y, anchor)


def _titles(findings: Comparison, chart: Chart) -> tuple[str, str]:
    """The sides by name, if there is room."""
    (first, second), unit = findings.side_titles, findings.rate_unit
    named = f"Side 1 ({first}), {unit}", f"Side 2 ({second})"
    has_room = max(map(chart.text_width, named)) < chart.width() - 60
    return named if has_room else (f"Side 1, {unit}", "Side 2")
