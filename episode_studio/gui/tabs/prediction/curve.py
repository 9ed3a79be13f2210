"""Precision against recall, as the rules are added one by one."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF

from episode_studio.gui import theme
from episode_studio.gui.widgets import described
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import Chart, ChartPlot
from episode_studio.model.columns import percent_text
from episode_studio.wording import counted

if TYPE_CHECKING:
    from episode_studio.analyses.prediction.findings import Prediction

_MARKS = tuple((share, percent_text(share)) for share in (0.0, 1.0, 0.5, 0.25, 0.75))
_REACH, _NAME_ROOM = 14, 34  # pixels

Point = tuple[int, float, float]  # the number of rules, their recall and their precision


class Curve(ChartPlot):
    def __init__(self) -> None:
        super().__init__()
        self.points: list[Point] = []
        self.message = "No alert could be scored."
        tip = "Point n is the first n rules together. The dashed line is alerts at random."
        described(self, "Precision against recall", tip)
        self.setMinimumWidth(170)

    def show_findings(self, findings: Prediction | None) -> None:
        scores = enumerate(() if findings is None else findings.curve, 1)
        self.points = [(n, each.recall, each.precision or 0) for n, each in scores if each.alerts]
        random = 0 if findings is None else findings.random_precision
        self.chart.show_plot(partial(_plot, self.points, random) if self.points else None)

    def tip_at(self, point: QPointF) -> str:
        return "\n".join(
            f"With {counted(count, 'rule')}: precision {percent_text(precision)}, "
            f"recall {percent_text(recall)}"
            for count, recall, precision in self.points
            if (self.chart.point_of(recall, precision) - point).manhattanLength() <= _REACH
        )


def _plot(points: list[Point], random: float, chart: Chart) -> None:
    across, up = (Axis(-0.04, 1.05, title, marks=_MARKS) for title in ("Recall", "Precision"))
    chart.set_axes(across, up)
    chart.add_line([across.low, across.high], [random, random], "muted")
    chart.add_text("random alerts", 0, random, (0, 1.1 if random < 0.8 else -0.1), "muted")
    _, recalls, precisions = zip(*points, strict=True)
    chart.add_curve(recalls, precisions, theme.series_colour(0), 8)
    named: list[QPointF] = []
    for count, recall, precision in (points[-1], *points[:-1]):
        place = chart.point_of(recall, precision)
        if all((place - other).manhattanLength() > _NAME_ROOM for other in named):
            text = str(count) if named else counted(count, "rule")
            chart.add_text(text, recall, precision, (recall, -0.4 if precision > 0.5 else 1.4))
            named.append(place)
