from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from episode_studio.events.occurrences import Occurrences
from episode_studio.gui.state import Selected
from episode_studio.gui.timeline.view import TimelineView
from tests.gui.hands import save_figure, shown, texts_of


class Timeline:
    """A shown timeline, and ways to find things in it as a user would."""

    def __init__(self, qtbot, state, settle):
        self.view = shown(qtbot, TimelineView(state), 900, 330)
        self.canvas, self.toolbar = self.view.canvas, self.view.toolbar
        self._qtbot, self._state, self._settle = qtbot, state, settle

    def rest(self):
        """Wait for the workers and for the end of any glide."""
        self._settle()
        self._qtbot.waitUntil(lambda: self.view.modes.plot.shown == self.view.modes.plot.viewport)

    def press(self, key):
        QTest.keyClick(self.view.modes.plot, key)
        self.rest()

    def select_events(self, name, rows, **fields):
        """As a tab selects a finding with these occurrences; with none, it selects nothing."""
        if rows:
            found, log = Occurrences.of_rows(np.array(rows)), self._state.log
            steps = tuple((log.label_names[label],) for label in log.labels[found[0]])
            item = Selected(name, found, steps, **fields)
            self._state.selection.show("a tab", lambda _: [item])
        else:
            self._state.selection.clear()
        self.rest()

    @property
    def lanes(self):
        frame = self.canvas.frame()
        return [frame.scene.log.label_names[label] for label in frame.labels]

    @property
    def texts(self):
        return texts_of(self.canvas)

    def figure_texts(self):
        with TemporaryDirectory() as folder:
            save_figure(self.view, path := Path(folder, "figure.svg"))
            return [each.text for each in ElementTree.parse(path).findall(".//{*}text")]

    def at(self, label, tick):
        frame = self.canvas.frame()
        y = frame.lane_rect(self.lanes.index(label)).center().y()
        return QPointF(np.floor(frame.x(tick)), y).toPoint()

    def sees(self, tick):
        return 0 <= self.canvas.shown.share(tick) <= 1


@pytest.fixture
def timeline(qtbot, state, settle):
    return Timeline(qtbot, state, settle)
