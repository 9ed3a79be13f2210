"""A worker's progress, with a button that ends the job."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from episode_studio.gui.widgets import described, icon_button, row_in, text_label
from episode_studio.gui.worker import Worker

_STEPS = 1000
_MS_BEFORE_SHOWING = 150  # a shorter job would only make it flicker


class ProgressBar(QProgressBar):
    def __init__(self, width: int, height: int) -> None:
        super().__init__(textVisible=False)
        described(self, "Progress", "How far the job is")
        self.setFixedSize(width, height)

    def show_fraction(self, fraction: float | None) -> None:
        self.setUpdatesEnabled(False)  # or each value would repaint the window at once
        self.setMaximum(0 if fraction is None else _STEPS)
        self.setValue(round((fraction or 0) * _STEPS))
        self.setUpdatesEnabled(True)


class Progress(QWidget):
    """Hidden while the worker is idle."""

    def __init__(self, worker: Worker, end: Callable[[], None], tip: str) -> None:
        super().__init__()
        self.stage = text_label(role="muted")
        self.bar = ProgressBar(120, 6)
        self.button = icon_button("close", "Cancel", tip)
        self.button.setFixedSize(20, 20)  # a taller one would shift the views each time it appears
        self.button.clicked.connect(end)
        row = row_in(self)
        for part in (self.stage, self.bar, self.button):
            row.addWidget(part)
        self._delay = QTimer(self, singleShot=True, interval=_MS_BEFORE_SHOWING)
        self._delay.timeout.connect(self.show)
        worker.progress.connect(self._advance)
        worker.busy_changed.connect(self._follow)
        self.hide()
        self._follow(worker.busy)

    def _follow(self, is_busy: bool) -> None:
        if is_busy:
            self._advance("", None)
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _advance(self, stage: str, fraction: float | None) -> None:
        self.stage.setText(stage)
        self.bar.show_fraction(fraction)
