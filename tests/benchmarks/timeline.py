"""Frame times of the timeline while panning and zooming, with an episode highlighted.

    python -m tests.benchmarks.timeline [events]

Set QT_SCALE_FACTOR=2 for a HiDPI screen. Times are the GUI thread's own processor time for a
real input event and the repaint that follows it.
"""

import gc
import os
import sys
import time
from functools import partial

import numpy as np

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from episode_studio.gui import theme
from episode_studio.gui.inspector.view import InspectorView
from episode_studio.gui.state import State
from episode_studio.gui.timeline.view import TimelineView
from episode_studio.mining.mine import mine
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Search
from episode_studio.reading.load import Loaded
from tests.benchmarks.clock import until_shown
from tests.gui.hands import turn_wheel
from tests.planted.streams import planted

SHAPES = {"20 labels": (20, 1), "7,000 labels": (7_000, 1), "500,000 cases": (20, 500_000)}
SIZE = (1400, 500)


def frame_times(application, view):
    """Zoom from the whole month down to seconds, dragging a little at every scale."""
    canvas, times = view.canvas, []
    middle = canvas.rect().center()

    def timed(act, *arguments, **keywords):
        start = time.thread_time()
        act(*arguments, **keywords)
        application.processEvents()
        times.append((time.thread_time() - start) * 1000)

    for _ in range(60):
        timed(turn_wheel, canvas, middle, 90)
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=middle)
        for shift in (10, 20, 30, 10):
            timed(QTest.mouseMove, canvas, middle + QPoint(shift, 0))
        QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=middle + QPoint(10, 0))
    return np.percentile(times, [50, 95, 100])


def scroll_time(table):
    """The 95th percentile of jumps through the inspector's rows, each to an unread page."""
    bar = table.verticalScrollBar()
    places = np.linspace(0, bar.maximum(), 50, dtype=int).tolist()
    return np.percentile([until_shown(partial(bar.setValue, place))[0] for place in places], 95)


def main():
    events = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    application = QApplication([])
    theme.apply("light")
    gc.disable()  # these two as in the application
    sys.setswitchinterval(0.0002)
    print(f"{events:,} events, {SIZE[0]} x {SIZE[1]} px, times in ms")
    print(f"{'':16}{'median':>8}{'95%':>8}{'worst':>8}", end="")
    print(f"{'until shown':>13}{'longest stall':>15}{'scroll rows':>14}")
    for name, shape in SHAPES.items():
        log, state = planted(events, *shape), State()
        result = mine(log, Search(k="100ms", min_fr=events // 20, max_size=3))
        view = TimelineView(state)
        view.resize(*SIZE)
        view.show()
        inspector = InspectorView(state)
        inspector.tabs.setCurrentWidget(inspector.rows)
        inspector.resize(380, 330)
        inspector.show()
        application.processEvents()
        shown, stall = until_shown(partial(state.set_loaded, Loaded(log, (), (), ())))
        until_shown(partial(state.set_result, result))
        stall = max(
            stall, until_shown(partial(state.selection.select, [Pattern.of("serial", "012")]))[1]
        )
        assert len(view.canvas.scene.chains[0].events) >= events // 11
        median, high, worst = frame_times(application, view)
        rows = scroll_time(inspector.rows)
        print(
            f"{name:16}{median:8.1f}{high:8.1f}{worst:8.1f}{shown:13.0f}{stall:15.0f}{rows:14.1f}"
        )
        state.set_loaded(None)
        view.close()
        inspector.close()


if __name__ == "__main__":
    main()
