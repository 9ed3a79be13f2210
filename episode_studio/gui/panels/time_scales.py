"""The time scales that stand out in the log, each a click away."""

from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from episode_studio.events.log import EventLog
from episode_studio.events.round_gaps import Gap
from episode_studio.gui.state import State
from episode_studio.gui.widgets import described, push_button, row_in
from episode_studio.gui.worker import Worker
from episode_studio.mining.suggestion.delays import TimeScales, time_scales

_MOST_OFFERED = 4


class TimeScaleButtons(QWidget):
    chosen = Signal(str)  # a value for k
    changed = Signal()  # `gaps`

    def __init__(self, state: State) -> None:
        super().__init__()
        self._episodes, self._worker = state.episodes, Worker(self)
        self._log: EventLog | None = None
        self.gaps: tuple[Gap, ...] = ()
        self._buttons = [push_button("", "", "scale") for _ in range(_MOST_OFFERED)]
        row = row_in(self, spacing=2)
        for place, button in enumerate(self._buttons):
            button.setCheckable(True)
            button.clicked.connect(lambda _=False, place=place: self._choose(place))
            row.addWidget(button)
        row.addStretch()
        state.episodes.result_changed.connect(self._follow_result)

    def _follow_result(self) -> None:
        result = self._episodes.result
        if (log := None if result is None else result.log) is not self._log:
            self._log, self.gaps = log, ()
            self._worker.cancel()
            if log is not None:
                self._worker.run(partial(time_scales, log), self._take)
        self._show()

    def _take(self, scales: TimeScales) -> None:
        self.gaps = scales.standing_out[:_MOST_OFFERED]
        self._show()

    def _choose(self, place: int) -> None:
        self.chosen.emit(self.gaps[place].text)
        self._show()

    def _show(self) -> None:
        result = self._episodes.result
        for button, gap in zip_longest(self._buttons, self.gaps):
            button.setVisible(gap is not None)
            if gap is not None and result is not None:
                button.setText(gap.text)
                button.setChecked(gap.ticks == result.resolved.k)
                tip = f"Delays stand out up to {gap.text}. Mine with this as the largest gap."
                described(button, f"Time scale {gap.text}", tip)
        self.changed.emit()
