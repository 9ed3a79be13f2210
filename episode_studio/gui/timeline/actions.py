"""What the timeline's keys, buttons and menu entries do."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from episode_studio.gui import theme
from episode_studio.gui.state import State
from episode_studio.gui.timeline.modes import Modes
from episode_studio.gui.timeline.pointing import point_across, point_along

_FOR_LANES = ("F", "R", "M", "[", "]", "C", "Shift+Left", "Shift+Right", "Shift+Up", "Shift+Down")
_FOR_SEVERAL_CASES = ("V", "[", "]", "C")
_FOR_STOPS = ("P", "N", "F")


class Actions:
    def __init__(self, state: State, modes: Modes, parent: QObject) -> None:
        self._state, self._modes, self._parent = state, modes, parent
        self.of_key: dict[str, QAction] = {}
        lanes, navigator, add = modes.lanes, modes.navigator, self._add
        add("A row for each case", "view-sequential", "V", "", self._switch_mode)
        add("Previous occurrence", "chevron-left", "P", "Shift+F3", lambda: modes.step(-1))
        add("Next occurrence", "chevron-right", "N", "F3", lambda: modes.step(1))
        add("Fit selection", "crop-free", "F", "Ctrl+9", navigator.fit_selection)
        add("Fit all", "arrow-expand-horizontal", "Home", "Ctrl+0", lambda: modes.plot.fit_all())
        add("Thin rows, to see more", "arrow-collapse-vertical", "T", "", self._switch_thin)
        add("Colour by motif", "palette-outline", "G", "", self._switch_colours)
        add("Zoom in", "magnify-plus-outline", "+", "Ctrl++; Ctrl+=", lambda: modes.plot.zoom(2))
        add("Zoom out", "magnify-minus-outline", "-", "Ctrl+-", lambda: modes.plot.zoom(0.5))
        add("Pan left", "arrow-left", "Left", "", lambda: modes.plot.pan(-0.2))
        add("Pan right", "arrow-right", "Right", "", lambda: modes.plot.pan(0.2))
        for text, icon, key, move, by in (
            ("Point at the previous event", "left", "Shift+Left", point_along, -1),
            ("Point at the next event", "right", "Shift+Right", point_along, 1),
            ("Point at the lane above", "up", "Shift+Up", point_across, -1),
            ("Point at the lane below", "down", "Shift+Down", point_across, 1),
        ):
            add(text, f"menu-{icon}", key, "", partial(move, lanes, by))
        add("Measure or mark a range", "ruler", "R", "", self._switch_ruler)
        add("Mark the time on show", "select", "M", "", self._mark_shown)
        add("Previous case", "chevron-up", "[", "", lambda: navigator.step_case(-1))
        add("Next case", "chevron-down", "]", "", lambda: navigator.step_case(1))
        add("All cases", "layers-outline", "C", "", lambda: navigator.show_case(None))
        for key in ("V", "T", "G", "R"):
            self.of_key[key].setCheckable(True)

    def follow(self) -> None:
        """Enable and tick the actions to match what is on show."""
        modes, scene = self._modes, self._modes.lanes.scene
        unusable = {
            *_FOR_LANES * modes.shows_cases,
            *_FOR_SEVERAL_CASES * (scene is None or scene.log.case_count == 1),
            *_FOR_STOPS * (not self._state.selection.stops),
            *("G",) * (self._state.overlay.current.groups is None),
        }
        for key, action in self.of_key.items():
            action.setEnabled(scene is not None and key not in unusable)
        self.of_key["V"].setChecked(modes.shows_cases)
        self.of_key["T"].setChecked(modes.is_thin)
        self.of_key["G"].setChecked(modes.highlighting.colours_groups)

    def _add(self, text: str, icon: str, key: str, shortcut: str, call: Callable[[], None]) -> None:
        action = self.of_key[key] = QAction(theme.icon(icon), text, self._parent)
        action.setShortcuts(QKeySequence.listFromString(shortcut) if shortcut else [])
        action.setToolTip(f"{text} ({key})")
        action.triggered.connect(call)

    def _switch_mode(self) -> None:
        self._modes.show_cases(not self._modes.shows_cases)

    def _switch_thin(self) -> None:
        self._modes.make_thin(not self._modes.is_thin)

    def _switch_colours(self) -> None:
        self._modes.highlighting.colour_groups(not self._modes.highlighting.colours_groups)

    def _switch_ruler(self) -> None:
        self._modes.lanes.is_measuring = self.of_key["R"].isChecked()

    def _mark_shown(self) -> None:
        lanes = self._modes.lanes
        if lanes.scene is not None:
            lanes.set_range(lanes.viewport.whole_ticks(lanes.scene.events.index.last))
