"""The inspector's page for a warning: how long before their targets its right alerts came."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from episode_studio.events.arrays import Longs
from episode_studio.events.clock import Clock
from episode_studio.gui import theme
from episode_studio.gui.state import Selected, State
from episode_studio.gui.widgets import described
from episode_studio.gui.widgets.axis import Axis
from episode_studio.gui.widgets.chart import GESTURES, Chart, ChartPlot

_BINS = 24


@dataclass(frozen=True, eq=False)
class SelectedAlerts(Selected):
    horizon: int = 1
    lead_counts: Longs = field(default_factory=lambda: np.zeros(1, np.int64))

    @staticmethod
    def of(item: Selected, leads: Longs, horizon: int) -> "SelectedAlerts":
        counts = np.bincount((leads - 1) // _bin_width(horizon))
        return SelectedAlerts(**vars(item), horizon=horizon, lead_counts=counts)


class LeadsPage(ChartPlot):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        described(self, "Leads", f"The time from each right alert to its target. {GESTURES}")
        state.selection.located.connect(self._show)

    def _show(self) -> None:
        item, log = self._state.selection.first, self._state.log
        self.message = "" if item is None else "Only a right alert has a lead."
        if isinstance(item, SelectedAlerts) and log is not None and item.lead_counts.any():
            self.chart.show_plot(partial(_plot, item, log.clock))
        else:
            self.chart.show_plot(None)
        self.update()


def _bin_width(horizon: int) -> int:
    """Whole ticks, or some bins would hold one more than others. The first is 1 to this."""
    return -(-horizon // _BINS)


def _plot(item: SelectedAlerts, clock: Clock, chart: Chart) -> None:
    counts, horizon = item.lead_counts, item.horizon
    up = Axis(0, counts.max() * 1.06, finest=1, zooms=False)
    chart.set_axes(Axis.of_durations(clock, 0, horizon * 1.04 + 0.5, "Time to the target"), up)
    chart.add_heading("Right alerts", f"dashed: horizon {clock.duration_text(horizon)}")
    edges = np.minimum(np.arange(len(counts) + 1) * _bin_width(horizon), horizon) + 0.5
    used = np.flatnonzero(counts)
    chart.add_bars(theme.colour("good"), edges[used], edges[used + 1], 0, counts[used])
    chart.add_line([horizon, horizon], [0, up.high], "text")
