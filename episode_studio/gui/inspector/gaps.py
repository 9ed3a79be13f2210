"""A histogram of each gap between the steps, against k."""

from collections.abc import Callable
from functools import partial

import numpy as np

from episode_studio.events.axis_marks import Ticks, duration_ticks
from episode_studio.events.round_gaps import round_gaps
from episode_studio.gui import theme
from episode_studio.gui.inspector.measure_worker import NEVER_OCCURS, MeasureWorker
from episode_studio.gui.inspector.measures import Gaps, measure_gaps, steps_of
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described
from episode_studio.gui.widgets.chart import Chart, ChartPlot
from episode_studio.gui.widgets.paint import LINE
from episode_studio.job import Job

_LOWEST_PANEL = 36
_WIDEST_BAR = 24
_MARK_WIDTH = 48
_WIDE = 500  # enough to give the scale of the bars too


class GapsPlot(ChartPlot):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.gaps = MeasureWorker(state, self, self._plan)
        self.gaps.changed.connect(self._show)
        tip = "How long each step took. Bars that pile up against k suggest a larger k."
        described(self, "Gaps", tip)

    def _plan(self) -> Callable[[Job], Gaps] | str:
        state = self._state
        result, pattern, found = state.result, state.selection[0], state.occurrences[0]
        if result is None or not len(found):
            return NEVER_OCCURS
        if len(steps_of(pattern)) < 2:
            return "A single step has no gaps. Select a longer pattern."
        return lambda _: measure_gaps(result.log, pattern, found, result.plan.k)

    def _show(self) -> None:
        gaps = self.gaps.value
        self.setMinimumHeight(len(gaps.names) * _LOWEST_PANEL + 2 * LINE if gaps else 0)
        self.chart.show_plot(partial(_plot, gaps) if gaps else None)


def _plot(gaps: Gaps, chart: Chart) -> None:
    """The histograms stand one above the other, each under a line of text."""
    clock, k = gaps.clock, gaps.k
    title = "Gap, log scale" if gaps.is_log else "Gap"
    chart.set_axes(_ticks(gaps, chart.width() / _MARK_WIDTH), Ticks(()), title, grid=False)
    area, bins = chart.area, gaps.counts.shape[1]
    text = (LINE + 3) / max(area.height(), 1)
    panel = (1 + text) / len(gaps.names)
    width = min(1 / bins - 1 / area.width(), _WIDEST_BAR / area.width())
    for number, counts in enumerate(gaps.counts):
        top = 1 - number * panel
        base = top - panel + text
        median = f"median {clock.duration_text(gaps.medians[number])}"
        if area.width() > _WIDE:
            median += f", tallest bar {counts.max():,} of {counts.sum():,}"
        chart.add_heading(gaps.names[number], median, top)
        used = np.flatnonzero(counts)
        heights = np.maximum(counts[used] / counts.max() * (top - base), text / LINE)
        chart.add_line([0, 1], [base, base], "border", dashed=False)
        middles = (used + 0.5) / bins
        chart.add_bars(theme.series_colour(0), x=middles, y0=base, width=width, height=heights)
        if k is not None:
            chart.add_line([gaps.share(k)] * 2, [base, top], "text")
    if k is not None:
        chart.write(f"dashed: k = {clock.duration_text(k)}", 1, 0, (1, -1.4))


def _ticks(gaps: Gaps, most: float) -> Ticks:
    if not gaps.is_log:
        return duration_ticks(gaps.clock, gaps.edges[0], gaps.edges[-1], most)
    marks = [(0.5 / gaps.counts.shape[1], "0")] * gaps.has_zeros
    # 1 min before 10 min, and that before 5 min, wherever there is room.
    for gap in sorted(round_gaps(gaps.clock), key=lambda gap: _roughness(gap.text)):
        share = gaps.share(gap.ticks)
        if 0 <= share <= 1 and all(abs(share - taken) > 1 / most for taken, _ in marks):
            marks.append((share, gaps.clock.duration_text(gap.ticks)))
    return Ticks(tuple(marks))


def _roughness(text: str) -> tuple[bool, int]:
    digits = "".join(filter(str.isdigit, text))
    return digits.strip("0") != "1", len(digits)
