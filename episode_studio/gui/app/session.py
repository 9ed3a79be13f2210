"""The life of the application: its set-up, its care for the GUI thread, and its end."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from episode_studio.gui import worker
from episode_studio.gui.app.window import MainWindow
from episode_studio.resource_files import RESOURCES
from episode_studio.wording import spoken_by

_INTERRUPTED = 130
_MS_BETWEEN_COLLECTIONS = 250


def run_session(application: QApplication, paths: list[str]) -> int:
    application.setOrganizationName("episode-studio")
    application.setApplicationName("episode-studio")
    application.setDesktopFileName("episode-studio")
    application.setWindowIcon(QIcon(str(RESOURCES / "episode-studio.svg")))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    # A worker that runs Python would otherwise keep each of Qt's many calls waiting for 5 ms.
    sys.setswitchinterval(0.0002)

    window = MainWindow()
    window.warmed.connect(gc.freeze)  # else each full collection would walk all of numba
    sys.excepthook = lambda _, error, __: window.show_fault(error)
    signal.signal(signal.SIGINT, lambda *_: application.exit(_INTERRUPTED))
    with collecting_on_gui_thread(), spoken_by("window"):
        window.show()
        window.document.open_paths(paths)
        try:
            return application.exec()
        finally:
            window.document.recovery.finish()
            worker.join_all()


@contextmanager
def collecting_on_gui_thread() -> Iterator[None]:
    """Python collects garbage on whichever thread allocates, but Qt's objects must die on theirs.

    The timer also lets Python see Ctrl-C while Qt waits for events.
    """
    timer = QTimer(interval=_MS_BETWEEN_COLLECTIONS)
    timer.timeout.connect(_collect)
    gc.disable()
    timer.start()
    try:
        yield
    finally:
        timer.stop()
        gc.enable()


def _collect() -> None:
    counts, thresholds = gc.get_count(), gc.get_threshold()
    if counts[0] > thresholds[0]:
        gc.collect(max(age for age in range(3) if counts[age] > thresholds[age]))
