"""The inspector's page for a difference: when it occurs on each side, and how long it takes."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from episode_studio.events.arrays import Floats, Longs
from episode_studio.events.axis_marks import time_ticks
from episode_studio.events.clock import Clock
from episode_studio.gui import theme
from episode_studio.gui.state import Selected, State
from episode_studio.gui.widgets import described, paint, row_in
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import Chart
from episode_studio.model.columns import percent_text

_BINS = 40
_SHARES = np.linspace(0, 1, 101)
_SLOWEST_SHOWN = 95  # percent; a long tail would squeeze the rest into a corner


@dataclass(frozen=True, eq=False)
class BothSides:
    """Lists are by side."""

    clock: Clock
    time_range: tuple[int, int]
    counts: list[Longs]  # in equal parts of that range
    outside: int  # the occurrences that lie beyond it
    quantiles: list[Floats | None]  # of the ticks from the first step to the last

    @staticmethod
    def of(
        clock: Clock, time_range: tuple[int, int], times: list[Longs], durations: list[Longs]
    ) -> "BothSides":
        first, length = time_range[0], time_range[1] - time_range[0] + 1
        counts = [np.histogram((each - first) / length, _BINS, (0, 1))[0] for each in times]
        quantiles = [np.quantile(each, _SHARES) if len(each) else None for each in durations]
        outside = sum(map(len, times)) - int(np.sum(counts))
        return BothSides(clock, time_range, counts, outside, quantiles)

    @property
    def longest(self) -> float:
        return max((each[_SLOWEST_SHOWN] for each in self.quantiles if each is not None), default=0)


@dataclass(frozen=True, eq=False)
class SelectedDifference(Selected):
    both_sides: BothSides | None = None


class BothSidesPage(paint.Plot):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.shown: BothSides | None = None
        self.times, self.durations = Chart(self), Chart(self)
        row = row_in(self, spacing=0)
        row.addWidget(self.times, 1)
        row.addWidget(self.durations, 1)
        tip = (
            "When it occurs: side 1 above the line, and side 2 below. Beside that, the share of "
            "each side's occurrences that are over within a given time; further right is slower."
        )
        described(self, "Both sides", tip)
        state.selection.located.connect(self._show)
        theme.signals.changed.connect(self._show)

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        charts = [chart for chart in (self.times, self.durations) if not chart.isHidden()]
        for place, chart in enumerate(charts):
            width = rect.width() / len(charts)
            part = QRectF(rect.left() + place * width, rect.top(), width, rect.height())
            chart.paint_figure(painter, part)

    def _show(self) -> None:
        item = self._state.selection.first
        self.shown = sides = item.both_sides if isinstance(item, SelectedDifference) else None
        self.times.show_plot(partial(_plot_times, sides) if sides else None)
        durations = partial(_plot_durations, sides) if sides and sides.longest else None
        self.durations.show_plot(durations)


def _plot_times(sides: BothSides, chart: Chart) -> None:
    first, last = map(Fraction, sides.time_range)
    ticks = time_ticks(sides.clock, first, last + 1, chart.width() / paint.MARK_WIDTH)
    title = ticks.title + f"; {sides.outside:,} far outside" * bool(sides.outside)
    top = max(int(max(each.max() for each in sides.counts)), 1)
    marks = [(0.0, "0"), (top, f"{top:,}"), (-top, f"{top:,}")]
    chart.set_axes(
        Axis(0, 1, title, marks=ticks.marks, zooms=False, mark_room=30),
        Axis(-1.1 * top, 1.1 * top, marks=marks, zooms=False, mark_room=12),
        [(theme.series_colour(side), f"Side {side + 1}") for side in (0, 1)],
    )
    edges = np.linspace(0, 1, _BINS + 1)
    for side, counts in enumerate(sides.counts):
        used = np.flatnonzero(counts)
        heights = counts[used] * (1, -1)[side]
        lows, highs = np.minimum(heights, 0), np.maximum(heights, 0)
        chart.add_bars(theme.series_colour(side), edges[used], edges[used + 1], lows, highs)


def _plot_durations(sides: BothSides, chart: Chart) -> None:
    marks = [(share, percent_text(share)) for share in (0.0, 1.0, 0.5)]
    across = Axis.of_durations(sides.clock, 0, sides.longest * 1.08, "Done within")
    curves = [
        (theme.series_colour(side), quantiles)
        for side, quantiles in enumerate(sides.quantiles)
        if quantiles is not None
    ]
    middle = len(_SHARES) // 2
    medians = [(colour, sides.clock.duration_text(each[middle])) for colour, each in curves]
    chart.set_axes(across, Axis(0, 1.04, marks=marks, zooms=False, mark_room=12), medians)
    for colour, quantiles in curves:
        chart.add_curve(quantiles, _SHARES, colour, np.where(_SHARES == 0.5, 7, 0))
