"""The timeline with its controls."""

from contextlib import suppress
from typing import Any

from PySide6.QtCore import QPoint, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import QGridLayout, QMenu, QScrollBar, QStackedLayout, QWidget

from episode_studio.gui.state import State
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.figure import paint_timeline
from episode_studio.gui.timeline.lane_menu import SORTS, fill_lane_menu
from episode_studio.gui.timeline.lanes import LaneChoice
from episode_studio.gui.timeline.navigator import Navigator
from episode_studio.gui.timeline.overview import Overview
from episode_studio.gui.timeline.popups import Popups
from episode_studio.gui.timeline.range_bar import RangeBar
from episode_studio.gui.timeline.toolbar import Toolbar
from episode_studio.gui.timeline.viewport import Viewport
from episode_studio.gui.widgets import described, empty_state

_MOST_BY_NAME = 200  # lanes; of more, the first few by name would say nothing about the log
_OTHER_KEYS = {"W": "+", "=": "+", "S": "-", "A": "Left", "D": "Right"}


class TimelineView(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state, self._loaded = state, state.work.loaded
        self.canvas = Canvas()
        self.navigator = Navigator(state, self.canvas)
        self.toolbar = Toolbar(state, self.canvas, self.navigator)
        self.overview = Overview(self.canvas)
        self.range_bar = RangeBar(state, self.canvas)
        self.popups = Popups(state, self.canvas)
        self.lane_menu = QMenu(self)
        self.scroll_bar = described(QScrollBar(), "Scroll the lanes", "Scroll the lanes")
        self.message = empty_state()
        self.addActions(self.toolbar.actions())
        self.setFocusProxy(self.canvas)
        self._lay_out()

        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(self._offer_lane_menu)
        self.canvas.changed.connect(self._follow_canvas)
        self.scroll_bar.valueChanged.connect(self.canvas.scroll_to)
        state.log_changed.connect(self._log_changed)
        self._follow_canvas()

    def paint_figure(self, painter: QPainter, rect: QRectF) -> None:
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
        }

    def restore_view(self, saved: dict[str, Any]) -> None:
        """A saved view that is damaged is passed over: it holds no work."""
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            sort = next((each for each in SORTS if each == saved["sort"]), LaneChoice().sort)
            pinned, hidden = tuple(map(str, saved["pinned"])), frozenset(map(str, saved["hidden"]))
            self.canvas.choose(
                LaneChoice(str(saved["search"]), sort, pinned, hidden, bool(saved["thin"]))
            )
            if (log := self._state.log) is not None:
                case = (
                    None if saved["case"] is None else log.case_names.index_of(str(saved["case"]))
                )
                first, last = map(int, saved["shown"])
                self.navigator.show_case(case, Viewport.around(first, last, margin=0))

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
        grid.addWidget(self.canvas, 1, 0)
        grid.addWidget(self.scroll_bar, 1, 1)
        grid.addWidget(self.overview, 2, 0, 1, 2)
        grid.setRowStretch(1, 1)
        grid.setColumnStretch(0, 1)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.message)
        self._pages.addWidget(lanes)

    def _log_changed(self) -> None:
        if self._state.work.loaded is not self._loaded:
            self._loaded = self._state.work.loaded
            is_crowded = self._state.log and len(self._state.log.label_names) > _MOST_BY_NAME
            self.canvas.choose(LaneChoice(sort="count" if is_crowded else "name"))

    def _follow_canvas(self) -> None:
        frame, is_open = self.canvas.frame(), self._state.log is not None
        self.message.setText("Laying out the events…" if is_open else "Open a log to see it here.")
        self._pages.setCurrentIndex(frame is not None)
        if frame is not None:
            bar = self.scroll_bar
            with QSignalBlocker(bar):
                bar.setRange(0, frame.last_scroll)
                bar.setPageStep(len(frame.labels))
                bar.setValue(self.canvas.first_lane)
            bar.setVisible(frame.last_scroll > 0)

    def _offer_lane_menu(self, place: QPoint) -> None:
        if (frame := self.canvas.frame()) is not None:
            row = frame.row_at(place.y())
            label = None if row is None else frame.scene.log.label_names[frame.labels[row]]
            fill_lane_menu(self.lane_menu, self.canvas, label)
            self.lane_menu.popup(self.canvas.mapToGlobal(place))
