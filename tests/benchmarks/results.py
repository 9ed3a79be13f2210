"""How soon the result views answer, among a hundred thousand and a million episodes.

    python -m tests.benchmarks.results

Each time runs from a real input event until the workers have ended and the view is painted.
A stall is the longest that the GUI thread was kept from its events meanwhile.
"""

import gc
import os
import sys
from itertools import count

import numpy as np

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from episode_studio.gui import theme
from episode_studio.gui.panels.quality import QualityPanel
from episode_studio.gui.state import State
from episode_studio.gui.tabs.episodes.map_view import MapView
from episode_studio.gui.tabs.episodes.table import PatternTable
from episode_studio.gui.tabs.rules.view import RuleView
from episode_studio.model.settings import Quality, Search
from episode_studio.run.project import Project
from tests.benchmarks.clock import until_shown
from tests.gui.driving import CONTROL, LEFT, Key, click, click_heading, press, slide
from tests.planted.streams import uniform

RUNS = 7


def actions_of(view, panel):
    turns = count()
    yield "threshold", lambda: slide(panel.thresholds["conf"].slider, 0.01 + next(turns) % 2 / 100)
    if isinstance(view, PatternTable):
        yield "sort by coh", lambda: click_heading(view.grid, "coh")
        yield "sort by name", lambda: click_heading(view.grid, "item")
        yield "threshold, sorted", lambda: press(panel.thresholds["conf"].slider, Key.Key_Right)
        yield "select a row", lambda: press(view.grid, Key.Key_Down)
        yield "select all", lambda: press(view.grid, Key.Key_A, CONTROL)
        yield "scroll a page", lambda: press(view.grid.verticalScrollBar(), Key.Key_PageDown)
        yield "maximal", lambda: click(panel.switches["maximal"])
    elif isinstance(view, RuleView):
        press(view.tree, Key.Key_Home)
        yield (
            "open a branch",
            lambda: press(view.tree, (Key.Key_Left, Key.Key_Right)[next(turns) % 2]),
        )
        yield "sort the list", lambda: click_heading(view.list, "fr")
        yield "select a rule", lambda: press(view.list, Key.Key_Down)
        yield "select all", lambda: press(view.list, Key.Key_A, CONTROL)
    else:
        yield (
            "hover",
            lambda: QTest.mouseMove(
                view.plot.chart.viewport(), view.plot.rect().center() / (1 + next(turns) / 50)
            ),
        )
        yield "lasso", lambda: lasso(view.plot)


def lasso(plot):
    box, plot = plot.chart.area.toRect(), plot.chart.viewport()
    QTest.mousePress(plot, LEFT, pos=box.topLeft())
    QTest.mouseMove(plot, box.topRight())
    QTest.mouseMove(plot, box.bottomRight())
    QTest.mouseRelease(plot, LEFT, pos=box.bottomRight())


def measure(log, search):
    state = State()
    state.open(Project(log, search=search), mines=False)
    panel = QualityPanel(state)
    panel.show()
    until_shown(state.episodes.mine)
    result = state.episodes.result
    print(f"\n{f'{len(result):,} episodes':36}{'median':>8}{'worst':>8}{'stall':>8}  (ms)")
    for view_class in (PatternTable, RuleView, MapView):
        state.selection.select([])
        until_shown(lambda: state.work.edit("set", quality=Quality()))
        view = view_class(state)
        # The rules need this much to show both their tree and their list.
        view.resize(1600 if view_class is RuleView else 900, 500)
        until_shown(view.show)
        for name, action in actions_of(view, panel):
            times, stalls = np.transpose([until_shown(action) for _ in range(RUNS)])
            title = f"{view_class.__name__}: {name}"
            print(f"{title:36}{np.median(times):8.0f}{times.max():8.0f}{stalls.max():8.0f}")
        view.close()
    panel.close()


def main():
    application = QApplication([])
    theme.apply("light")
    gc.disable()  # these two as in the application
    sys.setswitchinterval(0.0002)
    log = uniform(3000, labels=10)
    for size in (5, 6):
        measure(log, Search(k="10", min_fr=1, max_size=size))
    application.shutdown()


if __name__ == "__main__":
    main()
