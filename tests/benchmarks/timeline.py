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
from episode_studio.gui.state.overlay import Overlay
from episode_studio.gui.timeline.cases.rows import CaseChoice
from episode_studio.gui.timeline.view import TimelineView
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Search
from episode_studio.run.project import Project
from tests.benchmarks.clock import until_shown
from tests.gui.hands import turn_wheel
from tests.planted.streams import planted

SHAPES = {"20 labels": (20, 1), "7,000 labels": (7_000, 1), "500,000 cases": (20, 500_000)}
SIZE = (1400, 500)


def frame_times(application, canvas, rounds=60, scrolls=False):
    """Zoom from the whole month down to seconds, dragging a little at every scale."""
    times, middle = [], canvas.rect().center()
    canvas.move_to(canvas.whole)

    def timed(act, *arguments, **keywords):
        start = time.thread_time()
        act(*arguments, **keywords)
        application.processEvents()
        times.append((time.thread_time() - start) * 1000)

    for _ in range(rounds):
        timed(turn_wheel, canvas, middle, 90)
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=middle)
        for shift in (10, 20, 30, 10):
            timed(QTest.mouseMove, canvas, middle + QPoint(shift, shift * scrolls))
        QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=middle + QPoint(10, 0))
    return np.percentile(times, [50, 95, 100])


def scroll_time(table):
    """The 95th percentile of jumps through the inspector's rows, each to an unread page."""
    bar = table.verticalScrollBar()
    places = np.linspace(0, bar.maximum(), 50, dtype=int).tolist()
    return np.percentile([until_shown(partial(bar.setValue, place))[0] for place in places], 95)


def report(name, times, shown=None):
    rest = "" if shown is None else f"{shown[0]:13.0f}{shown[1]:15.0f}"
    print(f"  {name:26}" + "".join(f"{each:8.1f}" for each in times) + rest, flush=True)


def time_cases(application, view):
    modes, cases = view.modes, view.cases
    shown = until_shown(partial(modes.show_cases, True))
    report("cases by order", frame_times(application, cases, 8, True), shown)
    modes.make_thin(False)
    report("cases by order, named", frame_times(application, cases, 8, True))
    modes.make_thin(True)
    shown = until_shown(partial(modes.case_navigator.choose, CaseChoice(True, "1", "duration")))
    report("cases by time, aligned", frame_times(application, cases), shown)
    modes.show_cases(False)


def main():
    events = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
    application = QApplication([])
    theme.apply("light")
    gc.disable()  # these two as in the application
    sys.setswitchinterval(0.0002)
    print(f"{events:,} events, {SIZE[0]} x {SIZE[1]} px, times in ms")
    print(f"{'':28}{'median':>8}{'95%':>8}{'worst':>8}{'until shown':>13}{'longest stall':>15}")
    for name, shape in SHAPES.items():
        print(name)
        log, state = planted(events, *shape), State()
        view = TimelineView(state)
        view.resize(*SIZE)
        view.show()
        application.processEvents()
        search = Search(k="100ms", min_fr=events // 20, max_size=3)
        wait, stall = until_shown(partial(state.open, Project(log, search=search), mines=False))
        until_shown(state.episodes.mine)
        select = partial(state.selection.select, [Pattern.of("serial", "012")])
        shown = wait, max(stall, until_shown(select)[1])
        assert len(view.canvas.scene.chains[0].occurrences) >= events // 11
        report("lanes", frame_times(application, view.canvas), shown)
        if log.case_count > 1:
            time_cases(application, view)
        groups = np.random.default_rng(0).integers(-3, 10, events, np.int32).clip(-1)
        shown = until_shown(partial(state.overlay.show, Overlay(groups, tuple("abcdefghij"))))
        report("lanes by motif", frame_times(application, view.canvas), shown)
        inspector = InspectorView(state)
        inspector.tabs.setCurrentWidget(inspector.rows)
        inspector.resize(380, 330)
        until_shown(inspector.show)
        print(f"  {'inspector rows':34}{scroll_time(inspector.rows):8.1f}")
        state.open(None, mines=False)
        view.close()
        inspector.close()


if __name__ == "__main__":
    main()
