"""Opens the installed window on its example, and fails unless that shows the planted chains."""

import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from episode_studio.gui import worker
from episode_studio.gui.app.origin import Origin
from episode_studio.gui.app.window import MainWindow
from episode_studio.resource_files import RESOURCES

PATIENCE_MS = 300_000

application = QApplication([])
window = MainWindow()
window.show()
window.document.open(Origin(example="chains"))


def end_when_shown():
    if window.is_ready and len(window.state.episodes.shown):
        chains = set(window.state.episodes.result.texts(window.state.episodes.shown))
        has_icon = (RESOURCES / "episode-studio.svg").exists()
        application.exit(0 if has_icon and {"L → M → N", "E → F → G → H"} <= chains else 1)


timer = QTimer(interval=100)
timer.timeout.connect(end_when_shown)
timer.start()
QTimer.singleShot(PATIENCE_MS, lambda: application.exit(1))
status = application.exec()
worker.join_all()
sys.exit(status)
