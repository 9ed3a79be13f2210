"""What the inspector's plots share: they measure the selection in a worker, or say why not."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QShowEvent

from episode_studio.errors import InputError
from episode_studio.gui import plots
from episode_studio.gui.state import State
from episode_studio.gui.worker import Worker
from episode_studio.job import Job

Value = TypeVar("Value")

NEVER_OCCURS = "This pattern does not occur in the log."


class MeasuredPlot(plots.Plot, Generic[Value]):
    waits_until_shown = True

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._worker = Worker(self)
        self._is_due = True
        self.value: Value | None = None
        self.message = ""
        state.occurrences_changed.connect(self.refresh)

    def measure(self) -> Callable[[Job], Value] | str:
        """The work to do for the first selected pattern, or the reason that there is none."""
        raise NotImplementedError

    def draw_value(self, painter: QPainter, rect: QRectF, value: Value) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        self._worker.cancel()
        self._is_due = self.waits_until_shown and not self.isVisible()
        work = self.measure() if self._state.occurrences else ""
        self.show_value(work if isinstance(work, str) else "")
        if not isinstance(work, str) and not self._is_due:
            self._worker.run(work, self.show_value, self.show_value)

    def show_value(self, value: Value | str | InputError) -> None:
        if isinstance(value, str | InputError):
            self.value, self.message = None, str(value)
        else:
            self.value = value
        self.update()

    def draw(self, painter: QPainter, rect: QRectF) -> None:
        if self.value is None:
            plots.draw_message(painter, rect, self.message)
        else:
            self.draw_value(painter, rect, self.value)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_due:
            self.refresh()
