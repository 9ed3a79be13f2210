"""A histogram of each gap between the steps, against k."""

from functools import partial

import numpy as np

from episode_studio.events.log import EventLog
from episode_studio.events.round_gaps import round_gaps
from episode_studio.gui import theme
from episode_studio.gui.inspector.measure_worker import NEVER_OCCURS, MeasureWorker
from episode_studio.gui.inspector.measures import Gaps, measure_gaps
from episode_studio.gui.state import Selected, State
from episode_studio.gui.widgets import described
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import GESTURES, Chart, ChartPlot
from episode_studio.gui.widgets.paint import LINE
from episode_studio.job import Job

_LOWEST_PANEL = 36
_WIDE = 500  # enough to give the scale of the bars too


class GapsPlot(ChartPlot):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.gaps = MeasureWorker(state, self, _measure)
        self.gaps.changed.connect(self._show)
        tip = "How long each step took. Bars that pile up against k suggest a larger k."
        described(self, "Gaps", f"{tip} {GESTURES}")

    def _show(self) -> None:
        gaps = self.gaps.value
        self.setMinimumHeight(len(gaps.names) * _LOWEST_PANEL + 2 * LINE if gaps else 0)
        self.chart.show_plot(partial(_plot, gaps) if gaps else None)


def _measure(log: EventLog, item: Selected, job: Job) -> Gaps | str:
    if not len(item.occurrences):
        return NEVER_OCCURS
    return measure_gaps(log, item) or "A single step has no gaps. Select a longer pattern."


def _plot(gaps: Gaps, chart: Chart) -> None:
    """The histograms stand one above the other, each under a line of text."""
    clock, k, across = gaps.clock, gaps.k, _axis(gaps)
    chart.set_axes(across, Axis(0, 1, marks=(), zooms=False), grid=False)
    text = (LINE + 3) / max(chart.area.height(), 1)
    panel = (1 + text) / len(gaps.names)
    for number, counts in enumerate(gaps.counts):
        top = 1 - number * panel
        base = top - panel + text
        median = f"median {clock.duration_text(gaps.medians[number])}"
        if chart.area.width() > _WIDE:
            median += f", tallest bar {counts.max():,} of {counts.sum():,}"
        chart.add_heading(gaps.names[number], median, top)
        used = np.flatnonzero(counts)
        tops = base + np.maximum(counts[used] / counts.max() * (top - base), 2.5 * text / LINE)
        chart.add_bars(theme.series_colour(0), gaps.edges[used], gaps.edges[used + 1], base, tops)
        chart.add_line([across.low, across.high], [base, base], "border", dashed=False)
        if k is not None:
            chart.add_line([k, k], [base, top], "text")
    if k is not None:
        chart.write(f"dashed: k = {clock.duration_text(k)}", 1, 0, (1, -1.4))


def _axis(gaps: Gaps) -> Axis:
    low, high = gaps.edges[[0, -1]].tolist()
    if not gaps.is_log:
        return Axis.of_durations(gaps.clock, low, high + (high - low) / 100, "Gap")
    marks = [(float(np.sqrt(low * gaps.edges[1])), "0")] * gaps.has_zeros
    # 1 min before 10 min, and that before 5 min, wherever there is room.
    ticks = [gap.ticks for gap in sorted(round_gaps(gaps.clock), key=lambda g: _roughness(g.text))]
    marks += [(gap, gaps.clock.duration_text(gap)) for gap in ticks if gap >= low]
    return Axis(low, high * 1.05, "Gap, log scale", is_log=True, marks=marks)


def _roughness(text: str) -> tuple[bool, int]:
    digits = "".join(filter(str.isdigit, text))
    return digits.strip("0") != "1", len(digits)
