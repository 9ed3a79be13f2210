"""How often the selected pattern would be counted at other values of k."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF

from episode_studio.events.arrays import Longs
from episode_studio.events.axis_marks import duration_ticks, number_ticks
from episode_studio.gui import theme
from episode_studio.gui.inspector.measure_worker import MeasureWorker
from episode_studio.gui.inspector.measures import steps_of
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described
from episode_studio.gui.widgets.chart import Chart, ChartPlot
from episode_studio.job import Job

Curve = tuple[Longs, Longs]  # k in ticks, and the count at each

_COUNT_TITLES = {"fr": "Frequency", "sup": "Support"}


class FrequencyPlot(ChartPlot):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.curve = MeasureWorker(state, self, self._plan)
        self.curve.changed.connect(self._show)
        tip = "The pattern's count at each k. Where the curve levels off, k is long enough."
        described(self, "Frequency against k", tip)

    def tip_at(self, point: QPointF) -> str:
        if self.curve.value is None or (result := self._state.result) is None:
            return ""
        ks, counts = self.curve.value
        near = np.abs(ks / ks.max() - self.chart.share_at(point)).argmin()
        k = result.log.clock.duration_text(int(ks[near]))
        return f"{result.count_name} = {counts[near]:,} at k = {k}"

    def _plan(self) -> Callable[[Job], Curve] | str:
        result, pattern = self._state.result, self._state.selection[0]
        if result is None or len(steps_of(pattern)) < 2:
            return "The count of a single step does not depend on k. Select a longer pattern."

        def count(job: Job) -> Curve:
            from episode_studio.mining.sweep import frequency_by_k  # not loaded at start-up

            return frequency_by_k(result, pattern, job)

        return count

    def _show(self) -> None:
        self.chart.show_plot(self._plot if self.curve.value else None)

    def _plot(self, chart: Chart) -> None:
        if self.curve.value is None or (result := self._state.result) is None:
            return
        ks, counts = self.curve.value
        clock, k, least = result.log.clock, result.plan.k, result.plan.min_count
        widest, top = int(ks.max()), max(int(counts.max()), least) * 1.08
        across = duration_ticks(clock, 0, widest, chart.width() / 56)
        chart.set_axes(across, number_ticks(0, top, chart.height() / 36, 1), "Largest gap, k")
        now = "" if k is None else f"k = {clock.duration_text(k)}, "
        remark = f"dashed: {now}min_{result.count_name} = {least:,}"
        chart.add_heading(_COUNT_TITLES[result.count_name], remark)
        chart.add_line([0, 1], [least / top] * 2, "muted")
        if k is not None and k <= widest:
            chart.add_line([k / widest] * 2, [0, 1], "text")
        chart.add_curve(ks / widest, counts / top, theme.series_colour(0), np.where(ks == k, 8, 4))
