"""How often the selected pattern would be counted at other values of k."""

import numpy as np
from PySide6.QtCore import QPointF

from episode_studio.events.arrays import Longs
from episode_studio.events.log import EventLog
from episode_studio.gui import theme
from episode_studio.gui.inspector.measure_worker import MeasureWorker
from episode_studio.gui.state import Selected, State
from episode_studio.gui.widgets import described
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import GESTURES, Chart, ChartPlot
from episode_studio.job import Job
from episode_studio.mining.sweep import frequency_by_k

Curve = tuple[Longs, Longs]  # k in ticks, and the count at each

_COUNT_TITLES = {"fr": "Frequency", "sup": "Support"}


class FrequencyPlot(ChartPlot):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._episodes = state.episodes
        self.curve = MeasureWorker(state, self, self._count)
        self.curve.changed.connect(self._show)
        tip = "The pattern's count at each k. Where the curve levels off, k is long enough."
        described(self, "Frequency against k", f"{tip} {GESTURES}")

    def tip_at(self, point: QPointF) -> str:
        if self.curve.value is None or (result := self._episodes.result) is None:
            return ""
        ks, counts = self.curve.value
        near = np.abs(ks - self.chart.values_at(point)[0]).argmin()
        k = result.log.clock.duration_text(int(ks[near]))
        return f"{result.count_name} = {counts[near]:,} at k = {k}"

    def _count(self, log: EventLog, item: Selected, job: Job) -> Curve | str:
        result = self._episodes.result
        if result is None or item.pattern is None or len(item.steps) < 2:
            return "The count of a single step does not depend on k. Select a longer pattern."
        return frequency_by_k(result, item.pattern, job)

    def _show(self) -> None:
        self.chart.show_plot(self._plot if self.curve.value else None)

    def _plot(self, chart: Chart) -> None:
        if self.curve.value is None or (result := self._episodes.result) is None:
            return
        ks, counts = self.curve.value
        clock, k, least = result.log.clock, result.resolved.k, result.resolved.min_count
        widest, top = max(int(ks.max()), 1) * 1.02, max(int(counts.max()), least) * 1.08
        across = Axis.of_durations(clock, 0, widest, "Largest gap, k")
        chart.set_axes(across, Axis(0, top, finest=1))
        now = "" if k is None else f"k = {clock.duration_text(k)}, "
        remark = f"dashed: {now}min_{result.count_name} = {least:,}"
        chart.add_heading(_COUNT_TITLES[result.count_name], remark)
        chart.add_line([0, widest], [least, least], "muted")
        if k is not None:
            chart.add_line([k, k], [0, top], "text")
        chart.add_curve(ks, counts, theme.series_colour(0), np.where(ks == k, 8, 4))
