"""The delays of the selected link, against all other delays between its two labels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF

from episode_studio.analyses.links.explaining import Delays
from episode_studio.analyses.links.findings import Links
from episode_studio.drawing.titles import shortened
from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.inspector.measure_worker import MeasureWorker
from episode_studio.gui.state import Selected, State
from episode_studio.gui.widgets import described
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import GESTURES, Chart, ChartPlot
from episode_studio.job import Job
from episode_studio.wording import counted


class Histogram(NamedTuple):
    cause: str
    effect: str
    clock: Clock
    delays: Delays


class DelaysPlot(ChartPlot):
    def __init__(self, state: State, links: Callable[[], Links | None]) -> None:
        super().__init__()
        self._links = links
        self.histogram = MeasureWorker(state, self, self._measure)
        self.histogram.changed.connect(self._show)
        tip = "The time from each cause to each effect in its case. A link rises above the rest."
        described(self, "Delays against the background", f"{tip} {GESTURES}")

    def tip_at(self, point: QPointF) -> str:
        if self.histogram.value is None:
            return ""
        _, _, clock, (edges, background, linked) = self.histogram.value
        at = int(np.searchsorted(edges, self.chart.values_at(point)[0] + 0.5, side="right")) - 1
        if not 0 <= at < len(linked):
            return ""
        span = " to under ".join(clock.duration_text(int(edge)) for edge in edges[at : at + 2])
        return f"{span}: {counted(background[at] + linked[at], 'pair')}, {linked[at]:,} of a link"

    def _measure(self, log: EventLog, item: Selected, job: Job) -> Histogram | str:
        links = self._links()
        if links is None or links.log is not log or len(item.labels) != 2:
            return "Select a link."
        cause, effect = map(log.label_names.index, item.labels)
        return Histogram(item.labels[0], item.labels[1], log.clock, links.histogram(cause, effect))

    def _show(self) -> None:
        self.chart.show_plot(self._plot if self.histogram.value else None)

    def _plot(self, chart: Chart) -> None:
        if self.histogram.value is None:
            return
        cause, effect, clock, (edges, background, linked) = self.histogram.value
        title = f"From {shortened(cause, 24)} to {shortened(effect, 24)}"
        sides = edges - 0.5  # so that a bar of one tick stands on its value
        top = max(int((background + linked).max()), 1) * 1.08
        across = Axis.of_durations(clock, sides[0], sides[-1], title)
        grey, colour = theme.colour("disabled"), theme.series_colour(0)
        legend = [(colour, "the link")] * bool(linked.any()) + [(grey, "background")]
        chart.set_axes(across, Axis(0, top, "Pairs", finest=1), legend)
        chart.add_bars(grey, sides[:-1], sides[1:], 0, background)
        chart.add_bars(colour, sides[:-1], sides[1:], background, background + linked)
        chart.add_line([0, 0], [0, top], "text")
