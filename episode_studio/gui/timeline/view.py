"""The timeline with its controls."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any, get_args

from PySide6.QtCore import QPoint, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QGridLayout, QMenu, QScrollBar, QStackedLayout, QWidget

from episode_studio.gui.state import State
from episode_studio.gui.timeline.cases.chosen_bar import ChosenBar
from episode_studio.gui.timeline.cases.figure import paint_cases
from episode_studio.gui.timeline.cases.rows import CaseChoice
from episode_studio.gui.timeline.cases.sorting import Sort
from episode_studio.gui.timeline.figure import paint_timeline
from episode_studio.gui.timeline.lane_menu import SORTS, fill_lane_menu
from episode_studio.gui.timeline.lanes import LaneChoice
from episode_studio.gui.timeline.modes import Modes
from episode_studio.gui.timeline.overview import Overview
from episode_studio.gui.timeline.popups import Popups
from episode_studio.gui.timeline.range_bar import RangeBar
from episode_studio.gui.timeline.toolbar import Toolbar
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.widgets import described, empty_state

_OTHER_KEYS = {"W": "+", "=": "+", "S": "-", "A": "Left", "D": "Right"}


class TimelineView(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._loaded = state, state.work.loaded
        self.modes = Modes(state)
        self.canvas, self.cases = self.modes.lanes, self.modes.cases
        self.navigator = self.modes.navigator
        self.toolbar = Toolbar(state, self.modes)
        self.chosen_bar = ChosenBar(state, self.cases)
        self.overview = Overview(self.canvas)
        self.range_bar = RangeBar(state, self.canvas)
        self.popups = Popups(state, self.canvas)
        self.lane_menu = QMenu(self)
        self.scroll_bar = described(QScrollBar(), "Scroll the rows", "Scroll the rows")
        self.message = empty_state()
        self.addActions(self.toolbar.actions())
        self.setFocusProxy(self.modes)
        self._lay_out()

        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(self._offer_lane_menu)
        self.modes.changed.connect(self._follow_canvas)
        self.scroll_bar.valueChanged.connect(self.modes.scroll_to)
        state.log_changed.connect(self._log_changed)
        self._follow_canvas()

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
        if self.modes.shows_cases:
            paint_cases(self.cases, painter, rect)
        else:
            paint_timeline(self.canvas, painter, rect)

    def saved_view(self) -> dict[str, Any]:
        choice, viewport, log = self.canvas.choice, self.canvas.viewport, self._state.log
        case, shown = self.navigator.case, [round(viewport.start), round(viewport.end)]
        return {
            "search": choice.search,
            "sort": choice.sort,
            "pinned": list(choice.pinned),
            "hidden": sorted(choice.hidden),
            "thin": choice.compact,
            "case": None if log is None or case is None else log.case_names[case],
            "shown": None if self.canvas.scene is None else shown,
            "by_motif": self.modes.highlighting.colours_groups,
            "cases": {
                "shown": self.modes.shows_cases,
                "row_height": self.cases.row_height,
                **asdict(self.modes.case_navigator.choice),
            },
        }

    def restore_view(self, saved: dict[str, Any]) -> None:
        """A saved view that is damaged is passed over: it holds no work."""
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            sort = next((each for each in SORTS if each == saved["sort"]), LaneChoice().sort)
            pinned, hidden = tuple(map(str, saved["pinned"])), frozenset(map(str, saved["hidden"]))
            thin = None if saved["thin"] is None else bool(saved["thin"])
            self.canvas.choose(LaneChoice(str(saved["search"]), sort, pinned, hidden, thin))
            if (log := self._state.log) is not None:
                name = saved["case"]
                case = None if name is None else log.case_names.index_of(str(name))
                first, last = map(int, saved["shown"])
                self.navigator.show_case(case, Viewport.around(first, last, margin=0))
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            self.modes.highlighting.colour_groups(bool(saved["by_motif"]))
            self._restore_cases(saved["cases"])

    def _restore_cases(self, saved: dict[str, Any]) -> None:
        anchor, column = (saved[key] and str(saved[key]) for key in ("anchor", "column"))
        sort = next((each for each in get_args(Sort) if each == saved["sort"]), CaseChoice().sort)
        choice = CaseChoice(bool(saved["by_time"]), anchor or None, sort, column or None)
        self.modes.case_navigator.choose(choice)
        self.cases.row_height = max(0.0, float(saved["row_height"]))
        self.modes.show_cases(bool(saved["shown"]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Single keys work while the timeline has the focus; the actions' shortcuts, anywhere."""
        key = QKeySequence(event.key()).toString()
        actions = self.toolbar.action_of_key
        action = actions.get(_OTHER_KEYS.get(key, key))
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            action = actions.get(f"Shift+{key}", action)
        if action is None or event.modifiers() == Qt.KeyboardModifier.ControlModifier:
            super().keyPressEvent(event)
        else:
            action.trigger()

    def _lay_out(self) -> None:
        lanes = QWidget()
        grid = QGridLayout(lanes)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self.toolbar, 0, 0, 1, 2)
        grid.addWidget(self.modes, 1, 0)
        grid.addWidget(self.scroll_bar, 1, 1)
        grid.addWidget(self.overview, 2, 0, 1, 2)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(0, 1)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.message)
        self._pages.addWidget(lanes)

    def _log_changed(self) -> None:
        shows_cases = self.modes.shows_cases
        if (loaded := self._state.work.loaded) is not self._loaded:
            # Without times, all cases would lie on top of each other in the lanes.
            self._loaded, shows_cases = loaded, loaded is not None and loaded.clock.is_order
            self.cases.row_height = 0
            self.canvas.choose(LaneChoice())
            self.modes.case_navigator.choose(CaseChoice())
        self.modes.show_cases(shows_cases)

    def _follow_canvas(self) -> None:
        is_open = self._state.log is not None
        self.message.setText("Laying out the events…" if is_open else "Open a log to see it here.")
        self._pages.setCurrentIndex(self.canvas.scene is not None)
        self.overview.setVisible(not self.modes.shows_cases)
        first, last, count = self.modes.scrolling()
        with QSignalBlocker(self.scroll_bar):
            self.scroll_bar.setRange(0, last)
            self.scroll_bar.setPageStep(count)
            self.scroll_bar.setValue(first)
        self.scroll_bar.setVisible(last > 0)

    def _offer_lane_menu(self, place: QPoint) -> None:
        if (frame := self.canvas.frame()) is not None:
            row = frame.row_at(place.y())
            label = None if row is None else frame.scene.log.label_names[frame.labels[row]]
            fill_lane_menu(self.lane_menu, self.canvas, label)
            self.lane_menu.popup(self.canvas.mapToGlobal(place))
