"""Keeps one of the inspector's plots supplied with a measure of the selection, from a worker."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.gui.state import Selected, State
from episode_studio.gui.widgets.paint import Plot
from episode_studio.gui.worker import Worker
from episode_studio.job import Job

Value = TypeVar("Value")

NEVER_OCCURS = "This pattern does not occur in the log."


class MeasureWorker(QObject, Generic[Value]):
    """`measure` runs in the worker on the first selected finding. If it gives a text, that is
    the reason why there is nothing to draw. It waits until the plot is shown, unless `eager`.
    """

    changed = Signal()

    def __init__(
        self,
        state: State,
        plot: Plot,
        measure: Callable[[EventLog, Selected, Job], Value | str],
        *,
        eager: bool = False,
    ) -> None:
        super().__init__(plot)
        self._state, self._plot, self._measure, self._is_eager = state, plot, measure, eager
        self._worker = Worker(self)
        self._is_due = True
        self.value: Value | None = None
        state.selection.located.connect(self.refresh)
        plot.appeared.connect(self._catch_up)

    def refresh(self) -> None:
        self._worker.cancel()
        self._take("")
        self._is_due = not (self._is_eager or self._plot.isVisible())
        log, item = self._state.log, self._state.selection.first
        if log is not None and item is not None and not self._is_due:
            self._worker.run(lambda job: self._measure(log, item, job), self._take, self._take)

    def _catch_up(self) -> None:
        if self._is_due:
            self.refresh()

    def _take(self, value: Value | str | InputError) -> None:
        if isinstance(value, str | InputError):
            self.value, self._plot.message = None, str(value)
        else:
            self.value, self._plot.message = value, ""
        self._plot.update()
        self.changed.emit()
