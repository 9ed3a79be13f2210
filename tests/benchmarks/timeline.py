"""Frame times of the timeline while panning and zooming, with an episode highlighted.

    python -m tests.benchmarks.timeline [events]

Set QT_SCALE_FACTOR=2 for a HiDPI screen. Times are the GUI thread's own processor time for a
real input event and the repaint that follows it.
"""

import gc
import os
import sys
import time

import numpy as np
import polars as pl

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from episode_studio.events.clock import Clock
from episode_studio.gui import theme, worker
from episode_studio.gui.inspector.view import InspectorView
from episode_studio.gui.state import State
from episode_studio.gui.timeline.view import TimelineView
from episode_studio.mining.mine import mine
from episode_studio.mining.pattern import Pattern
from episode_studio.mining.settings import Search
from episode_studio.reading.load import Loaded
from tests.gui.timeline.hands import turn_wheel
from tests.logs import log_of_columns

NANOSECOND_DATES = Clock(decimals=9, origin=1_700_000_000 * 10**9, unit="s", is_date=True)
SHAPES = {"20 labels": (20, 1), "7,000 labels": (7_000, 1), "500,000 cases": (20, 500_000)}
SIZE = (1400, 500)


def planted_log(events, labels, cases):
    """A month of noise, in which 0 → 1 → 2 makes three events in ten."""
    random = np.random.default_rng(0)
    chains, noise = events // 10, events - events // 10 * 3
    month = 30 * 86_400 * 10**9
    planted = random.integers(0, month, chains)[:, None]
    planted = planted + random.integers(10**7, 10**8, (chains, 3)).cumsum(axis=1)
    times = np.concatenate([planted.ravel(), random.integers(0, month, noise)])
    codes = np.concatenate([np.tile([0, 1, 2], chains), random.integers(0, labels, noise)])
    owners = np.concatenate(
        [random.integers(0, cases, chains).repeat(3), random.integers(0, cases, noise)]
    )
    return log_of_columns(times, pl.Series(codes), pl.Series(owners), clock=NANOSECOND_DATES)


def settle(application):
    """Returns the longest that the GUI thread was kept from its events, in milliseconds."""
    longest = 0.0
    while not worker.all_idle():
        start = time.perf_counter()
        time.sleep(0.001)
        application.processEvents()
        longest = max(longest, time.perf_counter() - start)
    return longest * 1000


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


def scroll_time(application, table):
    """The 95th percentile of jumps through the inspector's rows, each to an unread page."""
    bar, times = table.verticalScrollBar(), []
    for place in np.linspace(0, bar.maximum(), 50):
        start = time.perf_counter()
        bar.setValue(int(place))
        application.processEvents()
        times.append((time.perf_counter() - start) * 1000)
    return np.percentile(times, 95)


def main():
    events = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    application = QApplication([])
    theme.apply("light")
    gc.disable()  # as in the application
    print(f"{events:,} events, {SIZE[0]} x {SIZE[1]} px, times in ms")
    print(f"{'':16}{'median':>8}{'95%':>8}{'worst':>8}", end="")
    print(f"{'until shown':>13}{'longest stall':>15}{'scroll rows':>14}")
    for name, shape in SHAPES.items():
        log, state = planted_log(events, *shape), State()
        result = mine(log, Search(k="100ms", min_fr=events // 20, max_size=3))
        view = TimelineView(state)
        view.resize(*SIZE)
        view.show()
        inspector = InspectorView(state)
        inspector.tabs.setCurrentWidget(inspector.rows)
        inspector.resize(380, 330)
        inspector.show()
        application.processEvents()
        start = time.perf_counter()
        state.set_loaded(Loaded(log, (), (), ()))
        stall = settle(application)
        shown = (time.perf_counter() - start) * 1000
        state.set_result(result)
        settle(application)
        state.select([Pattern.of("serial", "012")])
        stall = max(stall, settle(application))
        assert len(view.canvas.scene.chains[0].events) >= events // 11
        median, high, worst = frame_times(application, view)
        rows = scroll_time(application, inspector.rows)
        print(
            f"{name:16}{median:8.1f}{high:8.1f}{worst:8.1f}{shown:13.0f}{stall:15.0f}{rows:14.1f}"
        )
        state.set_loaded(None)
        view.close()
        inspector.close()


if __name__ == "__main__":
    main()
