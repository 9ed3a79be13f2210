"""The timeline's two plots, of which one is on show, and what is done to whichever that is."""

import math
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from episode_studio.gui.state import State
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.cases.canvas import CaseCanvas
from episode_studio.gui.timeline.cases.navigator import CaseNavigator
from episode_studio.gui.timeline.frame import NAMED_HEIGHT
from episode_studio.gui.timeline.highlights import Highlighting
from episode_studio.gui.timeline.navigator import Navigator
from episode_studio.gui.timeline.panning import PanningPlot


class Modes(QStackedWidget):
    changed = Signal()  # the mode, or anything that either plot shows

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.highlighting = Highlighting(state, self)
        self.lanes, self.cases = Canvas(), CaseCanvas()
        self.navigator = Navigator(state, self.lanes, self.highlighting)
        self.case_navigator = CaseNavigator(state, self.cases, self.highlighting)
        for plot in (self.lanes, self.cases):
            self.addWidget(plot)
            plot.changed.connect(self.changed)
        self.setFocusProxy(self.lanes)
        self.cases.opened.connect(self._open_case)

    @property
    def shows_cases(self) -> bool:
        return self.currentWidget() is self.cases

    @property
    def plot(self) -> PanningPlot:
        return self.cases if self.shows_cases else self.lanes

    @property
    def is_thin(self) -> bool:
        """Whether as many lanes or rows are on show as can be."""
        if self.shows_cases:
            return self.cases.row_height == 0
        return self.lanes.least_height < NAMED_HEIGHT

    def show_cases(self, is_on: bool) -> None:
        """A log of one case has only lanes."""
        log, had_focus = self._state.log, self.plot.hasFocus()
        is_on = is_on and log is not None and log.case_count > 1
        self.setCurrentWidget(self.cases if is_on else self.lanes)
        self.setFocusProxy(self.plot)
        if had_focus:
            self.setFocus()
        self.case_navigator.set_active(is_on)
        self.changed.emit()

    def make_thin(self, is_thin: bool) -> None:
        if self.shows_cases:
            self.cases.fit_rows(is_thin)
        else:
            self.lanes.choose(replace(self.lanes.choice, compact=is_thin))

    def step(self, by: int) -> None:
        (self.case_navigator if self.shows_cases else self.navigator).step(by)

    def scroll_to(self, place: int) -> None:
        (self.cases if self.shows_cases else self.lanes).scroll_to(place)

    def scrolling(self) -> tuple[int, int, int]:
        """The first lane or row on show, the most that this can be, and how many are on show."""
        if self.shows_cases and (rows := self.cases.frame()) is not None:
            shown = rows.row_range
            last = len(rows.picture.rows) - rows.area.height() / rows.row_height
            return shown.start, max(math.ceil(last - 1e-6), 0), len(shown)
        if not self.shows_cases and (lanes := self.lanes.frame()) is not None:
            return self.lanes.first_lane, lanes.last_scroll, len(lanes.labels)
        return 0, 0, 1

    def _open_case(self, case: int) -> None:
        self.navigator.show_case(case)
        self.show_cases(False)
