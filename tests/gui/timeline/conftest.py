import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from episode_studio.gui.timeline.view import TimelineView
from tests.gui.hands import shown, texts_of


class Timeline:
    """A shown timeline, and ways to find things in it as a user would."""

    def __init__(self, qtbot, state, settle):
        self.view = shown(qtbot, TimelineView(state), 900, 330)
        self.canvas, self.toolbar = self.view.canvas, self.view.toolbar
        self._qtbot, self._settle = qtbot, settle

    def rest(self):
        """Wait for the workers and for the end of any glide."""
        self._settle()
        self._qtbot.waitUntil(lambda: self.canvas.shown == self.canvas.viewport)

    def press(self, key):
        QTest.keyClick(self.canvas, key)
        self.rest()

    @property
    def lanes(self):
        frame = self.canvas.frame()
        return [frame.scene.log.label_names[label] for label in frame.labels]

    @property
    def texts(self):
        return texts_of(self.canvas)

    def at(self, label, tick):
        frame = self.canvas.frame()
        y = frame.lane_rect(self.lanes.index(label)).center().y()
        return QPointF(np.floor(frame.x(tick)), y).toPoint()

    def sees(self, tick):
        return 0 <= self.canvas.shown.share(tick) <= 1


@pytest.fixture
def timeline(qtbot, state, settle):
    return Timeline(qtbot, state, settle)
