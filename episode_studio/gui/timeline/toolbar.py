"""The timeline's controls, and the actions behind them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QPushButton, QToolButton, QWidget

from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.timeline.canvas import Canvas
from episode_studio.gui.timeline.case_picker import CasePicker
from episode_studio.gui.timeline.lane_menu import fill_lane_menu
from episode_studio.gui.timeline.navigator import Navigator
from episode_studio.gui.timeline.pointing import point_across, point_along
from episode_studio.gui.widgets import described, icon_button, text_label

_NOUNS = {
    "occurrences": "",
    "not_followed": " not followed",
    "already_counted": " already counted",
}


class Toolbar(QWidget):
    def __init__(self, state: State, canvas: Canvas, navigator: Navigator) -> None:
        super().__init__()
        self._state, self._canvas, self._navigator = state, canvas, navigator
        self.action_of_key: dict[str, QAction] = {}
        self.buttons: dict[str, QToolButton] = {}
        self.search = QLineEdit(placeholderText="Find lanes", clearButtonEnabled=True)
        self.search.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        described(self.search, "Find lanes", "Show only the lanes whose names hold this text.")
        self.lanes = icon_button("sort", "Lanes", "Sort, pin and hide lanes")
        self.lanes.setMenu(QMenu(self.lanes))
        self.lanes.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.lanes.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        self.case = CasePicker()
        self.all_time = QPushButton(theme.icon("close"), "Range only")
        self.counter = text_label()
        self.counter.setAccessibleName("Current occurrence")
        self._declare_actions()
        self._lay_out()

        self.search.textEdited.connect(self._find_lanes)
        self.lanes.menu().aboutToShow.connect(self._fill_menu)
        self.case.picked.connect(navigator.show_case)
        self.all_time.clicked.connect(self._mine_all_time)
        canvas.changed.connect(self._follow)
        for signal in (state.selection.located, state.selection.current_changed, state.log_changed):
            signal.connect(self._follow)
        state.prepared.failure_changed.connect(
            self._follow
        )  # a range without events changes no log
        self._follow()

    def _declare_actions(self) -> None:
        canvas, navigator = self._canvas, self._navigator
        add = self._add_action
        self._stepping = [
            add("Previous occurrence", "chevron-left", "P", "Shift+F3", lambda: navigator.step(-1)),
            add("Next occurrence", "chevron-right", "N", "F3", lambda: navigator.step(1)),
            add("Fit selection", "crop-free", "F", "Ctrl+9", navigator.fit_selection),
        ]
        add("Fit all", "arrow-expand-horizontal", "Home", "Ctrl+0", self._fit_all)
        add("Zoom in", "magnify-plus-outline", "+", "Ctrl++; Ctrl+=", lambda: canvas.zoom(2))
        add("Zoom out", "magnify-minus-outline", "-", "Ctrl+-", lambda: canvas.zoom(0.5))
        add("Pan left", "arrow-left", "Left", "", lambda: canvas.pan(-0.2))
        add("Pan right", "arrow-right", "Right", "", lambda: canvas.pan(0.2))
        for text, icon, key, move, by in (
            ("Point at the previous event", "left", "Shift+Left", point_along, -1),
            ("Point at the next event", "right", "Shift+Right", point_along, 1),
            ("Point at the lane above", "up", "Shift+Up", point_across, -1),
            ("Point at the lane below", "down", "Shift+Down", point_across, 1),
        ):
            add(text, f"menu-{icon}", key, "", partial(move, canvas, by))
        self._ruler = add("Measure or mark a range", "ruler", "R", "", self._toggle_ruler)
        self._ruler.setCheckable(True)
        add("Mark the time on show", "select", "M", "", self._mark_shown)
        self._cases = [
            add("Previous case", "chevron-up", "[", "", lambda: navigator.step_case(-1)),
            add("Next case", "chevron-down", "]", "", lambda: navigator.step_case(1)),
            add("All cases", "layers-outline", "C", "", lambda: navigator.show_case(None)),
        ]

    def _add_action(
        self, text: str, icon: str, key: str, shortcut: str, call: Callable[[], None]
    ) -> QAction:
        action = QAction(theme.icon(icon), text, self)
        action.setShortcuts(QKeySequence.listFromString(shortcut) if shortcut else [])
        action.setToolTip(f"{text} ({key})")
        action.triggered.connect(call)
        self.action_of_key[key] = action
        self.addAction(action)
        return action

    def _lay_out(self) -> None:
        row = QHBoxLayout(self)
        row.setContentsMargins(6, 3, 6, 3)
        row.setSpacing(3)
        for field in (self.search, self.case):
            field.setMinimumWidth(90)
            field.setMaximumWidth(170)
        row.addWidget(self.search, 4)
        row.addWidget(self.lanes)
        row.addWidget(self.case, 4)
        row.addWidget(self.all_time)
        row.addStretch(1)
        for key in ("R", "Home", "F", "P"):
            row.addWidget(self._button(key))
        row.insertSpacing(row.count() - 1, 10)
        row.addWidget(self.counter)
        row.addWidget(self._button("N"))

    def _button(self, key: str) -> QToolButton:
        action = self.action_of_key[key]
        button = self.buttons[action.text()] = QToolButton(autoRaise=True)
        button.setAccessibleName(action.text())
        button.setDefaultAction(action)
        return button

    def _follow(self) -> None:
        state, scene = self._state, self._canvas.scene
        total = len(state.selection.stops or ())
        has_cases = scene is not None and scene.log.case_count > 1
        for action in self.actions():
            needs = total if action in self._stepping else has_cases if action in self._cases else 1
            action.setEnabled(scene is not None and bool(needs))
        self.counter.setText(self._counter_text(total))
        self.counter.setEnabled(total > 0)
        self.case.setVisible(has_cases)
        if scene is not None:
            self.case.show_case(scene.log, self._navigator.case)
        if self.search.text() != self._canvas.choice.search:
            self.search.setText(self._canvas.choice.search)
        start, end = state.project.preparation.start, state.project.preparation.end
        self.all_time.setVisible(bool(start or end))
        tip = f"Only {start or 'the start'} to {end or 'the end'} is mined. Click to mine it all."
        described(self.all_time, "Mine all of the time", tip)

    def _counter_text(self, total: int) -> str:
        selection = self._state.selection
        if not selection:
            return "Select a pattern"
        if selection.stops is None:
            return "Finding…"
        noun = _NOUNS[selection.stepping]
        if selection.current is not None:
            return f"{selection.current + 1:,} of {total:,}{noun}"
        return f"{total:,}{noun or (' occurrence' if total == 1 else ' occurrences')}"

    def _find_lanes(self, text: str) -> None:
        self._canvas.choose(replace(self._canvas.choice, search=text))

    def _fill_menu(self) -> None:
        fill_lane_menu(self.lanes.menu(), self._canvas)

    def _fit_all(self) -> None:
        self._canvas.move_to(self._canvas.whole, glide=True)

    def _toggle_ruler(self) -> None:
        self._canvas.is_measuring = self._ruler.isChecked()

    def _mark_shown(self) -> None:
        if (scene := self._canvas.scene) is not None:
            self._canvas.set_range(self._canvas.viewport.whole_ticks(scene.events.index.last))

    def _mine_all_time(self) -> None:
        preparation = replace(self._state.project.preparation, start=None, end=None)
        self._state.work.set_preparation(preparation, "mine all of the time")
