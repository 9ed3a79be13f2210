"""Keeps one of the inspector's plots supplied with a measure of the selection, from a worker."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from episode_studio.errors import InputError
from episode_studio.gui.state import State
from episode_studio.gui.widgets.paint import Plot
from episode_studio.gui.worker import Worker
from episode_studio.job import Job

Value = TypeVar("Value")

NEVER_OCCURS = "This pattern does not occur in the log."


class MeasureWorker(QObject, Generic[Value]):
    """`plan` gives the work to do for the first selected pattern, or the reason that there is
    none, which becomes the plot's message. The work waits until the plot is shown, unless `eager`.
    """

    changed = Signal()

    def __init__(
        self,
        state: State,
        plot: Plot,
        plan: Callable[[], Callable[[Job], Value] | str],
        *,
        eager: bool = False,
    ) -> None:
        super().__init__(plot)
        self._state, self._plot, self._plan, self._is_eager = state, plot, plan, eager
        self._worker = Worker(self)
        self._is_due = True
        self.value: Value | None = None
        state.occurrences_changed.connect(self.refresh)
        plot.appeared.connect(self._catch_up)

    def refresh(self) -> None:
        self._worker.cancel()
        self._is_due = not (self._is_eager or self._plot.isVisible())
        work = self._plan() if self._state.occurrences else ""
        self._take(work if isinstance(work, str) else "")
        if not isinstance(work, str) and not self._is_due:
            self._worker.run(work, self._take, self._take)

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
