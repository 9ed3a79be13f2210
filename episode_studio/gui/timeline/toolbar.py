"""The timeline's controls. Those that the mode or the log has no use for are hidden."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QToolButton, QWidget

from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.timeline.actions import Actions
from episode_studio.gui.timeline.case_picker import CasePicker
from episode_studio.gui.timeline.cases.controls import CaseControls
from episode_studio.gui.timeline.lane_menu import fill_lane_menu
from episode_studio.gui.timeline.modes import Modes
from episode_studio.gui.widgets import described, icon_button, row_in, text_label
from episode_studio.gui.widgets.fields import Switch

_NOUNS = {"not_followed": " not followed", "already_counted": " already counted"}


class Toolbar(QWidget):
    def __init__(self, state: State, modes: Modes) -> None:
        super().__init__()
        self._state, self._modes, self._canvas = state, modes, modes.lanes
        self._actions = Actions(state, modes, self)
        self.action_of_key = self._actions.of_key
        self.addActions(list(self.action_of_key.values()))
        self.buttons: dict[str, QToolButton] = {}
        self.mode = Switch(
            {
                "lanes": ("By type", "A lane for each event type, along the log's own time (V)"),
                "cases": ("By case", "A row for each case, lined up to compare them (V)"),
            }
        )
        self.search = QLineEdit(placeholderText="Find lanes", clearButtonEnabled=True)
        self.search.addAction(theme.icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        described(self.search, "Find lanes", "Show only the lanes whose names hold this text.")
        self.lanes = icon_button("sort", "Lanes", "Sort, pin and hide lanes")
        self.lanes.setMenu(QMenu(self.lanes))
        self.lanes.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.lanes.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        self.case = CasePicker()
        self.cases = CaseControls(state, modes.case_navigator)
        self.all_time = QPushButton(theme.icon("close"), "Range only")
        self.counter = text_label()
        self.counter.setAccessibleName("Current occurrence")
        self._lay_out()

        self.mode.edited.connect(lambda mode: modes.show_cases(mode == "cases"))
        self.search.textEdited.connect(self._find_lanes)
        self.lanes.menu().aboutToShow.connect(self._fill_menu)
        self.case.picked.connect(modes.navigator.show_case)
        self.all_time.clicked.connect(self._mine_all_time)
        for signal in (
            modes.changed,
            modes.highlighting.changed,
            state.selection.located,
            state.selection.current_changed,
            state.log_changed,
            state.prepared.failure_changed,  # a range without events changes no log
        ):
            signal.connect(self._follow)
        self._follow()

    def _lay_out(self) -> None:
        row = row_in(self, spacing=3, margins=(6, 3, 6, 3))
        for field in (self.search, self.case):
            field.setMinimumWidth(90)
            field.setMaximumWidth(170)
        row.addWidget(self.mode)
        row.addSpacing(6)
        for part, stretch in ((self.search, 4), (self.lanes, 0), (self.case, 4), (self.cases, 0)):
            row.addWidget(part, stretch)
        row.addWidget(self.all_time)
        row.addStretch(1)
        for key in ("G", "R", "T", "Home", "F", "P"):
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
        state, scene, shows_cases = self._state, self._canvas.scene, self._modes.shows_cases
        has_cases = scene is not None and scene.log.case_count > 1
        self._actions.follow()
        for key in ("G", "R", "F"):
            action = self.action_of_key[key]
            self.buttons[action.text()].setVisible(action.isEnabled())
        self.counter.setText(self._counter_text())
        self.counter.setEnabled(bool(state.selection.stops))
        self.mode.set_value("cases" if shows_cases else "lanes")
        for part, is_wanted in (
            (self.mode, has_cases),
            (self.search, not shows_cases),
            (self.lanes, not shows_cases),
            (self.case, has_cases and not shows_cases),
            (self.cases, shows_cases),
        ):
            part.setVisible(is_wanted)
        if scene is not None:
            self.case.show_case(scene.log, self._modes.navigator.case)
        if self.search.text() != self._canvas.choice.search:
            self.search.setText(self._canvas.choice.search)
        start, end = state.project.preparation.start, state.project.preparation.end
        self.all_time.setVisible(bool(start or end))
        tip = f"Only {start or 'the start'} to {end or 'the end'} is mined. Click to mine it all."
        described(self.all_time, "Mine all of the time", tip)

    def _counter_text(self) -> str:
        selection, marked = self._state.selection, self._modes.highlighting.marked
        if not selection:
            return "Select a pattern"
        if selection.first is None or selection.stops is None:
            return "Nothing found" if selection.failure else "Finding…"
        total, noun = len(selection.stops), _NOUNS.get(selection.stepping, "")
        if any(each.name == selection.first.name for each in marked):
            noun = f" {selection.first.name.lower()}"
        if selection.current is not None:
            return f"{selection.current + 1:,} of {total:,}{noun}"
        return f"{total:,}{noun or (' occurrence' if total == 1 else ' occurrences')}"

    def _find_lanes(self, text: str) -> None:
        self._canvas.choose(replace(self._canvas.choice, search=text))

    def _fill_menu(self) -> None:
        fill_lane_menu(self.lanes.menu(), self._canvas)

    def _mine_all_time(self) -> None:
        preparation = replace(self._state.project.preparation, start=None, end=None)
        self._state.work.set_preparation(preparation, "mine all of the time")
