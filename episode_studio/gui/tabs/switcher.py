"""The row of tabs, and the stack of views that it switches between."""

from importlib import import_module

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QTabBar, QWidget

from episode_studio.analyses import MINED
from episode_studio.gui import theme
from episode_studio.gui.panels.notice_bar import NoticeBar
from episode_studio.gui.state import State
from episode_studio.gui.tabs import VIEWS, ViewEntry
from episode_studio.gui.tabs.base import View
from episode_studio.gui.widgets import (
    column_in,
    push_button,
    row_in,
    toggle_button,
    with_native_keys,
)
from episode_studio.gui.widgets.fields import Switch

_ENTRIES = {entry.name: entry for entry in VIEWS}
_OF_MINING = ("Episodes", "Rules")  # the tabs that the side bar's settings are for
# The others wait until they are wanted, since each widget slows the start and a change of theme.
BUILT_AHEAD = [each.name for each in VIEWS if each.tab in (VIEWS[0].tab, *_OF_MINING)]


def view_class(entry: ViewEntry) -> type[View]:
    module, name = entry.maker.split(":")
    found: type[View] = getattr(import_module(f"{__package__}.{module}"), name)
    return found


class Switcher(QWidget):
    """`pages` is laid out apart, so that the tabs can span the inspector too."""

    changed = Signal()  # the view on show
    built = Signal(object)  # a new view

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.views: dict[str, View] = {}  # those that have been built
        self.current_name = VIEWS[0].name
        self.pages = QStackedWidget()
        self.bar = QTabBar(drawBase=False, expanding=False)
        self.bar.setAccessibleName("Questions")
        self._last_in_tab: dict[str, str] = {}
        for entry in VIEWS:
            if self._last_in_tab.setdefault(entry.tab, entry.name) == entry.name:
                tip = theme.plain(with_native_keys(f"{entry.tip} ({entry.keys})"))
                self.bar.setTabToolTip(self.bar.addTab(entry.tab), tip)
        self.switch = Switch(
            {e.name: (e.title, f"{e.tip} ({e.keys})") for e in VIEWS if e.tab == "Episodes"}
        )
        self.switch.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.enlarge = toggle_button(
            "arrow-expand-all", "Whole window", "Give this tab the whole window, or end that (F11)"
        )
        self.export = push_button("Export…", "Write this tab's rows to a file (Ctrl+E)", "flat")
        self.export.setIcon(theme.icon("tray-arrow-down", "accent"))
        self.notices = NoticeBar(state)
        self._lay_out()

        self.bar.currentChanged.connect(self._show_tab)
        self.switch.edited.connect(self.show_view)
        state.tab_wanted.connect(self._show_analysis)
        state.motif_wanted.connect(lambda _: self.show_view("episodes"))
        state.episodes.result_changed.connect(self._name_the_patterns)

    @property
    def current(self) -> View:
        return self.view(self.current_name)

    def __contains__(self, name: str) -> bool:
        return name in _ENTRIES

    def view(self, name: str) -> View:
        if name not in self.views:
            self.views[name] = view_class(_ENTRIES[name])(self._state)
            self.pages.addWidget(self.views[name])
            self.built.emit(self.views[name])
        return self.views[name]

    def show_view(self, name: str) -> None:
        tab, view = _ENTRIES[name].tab, self.view(name)
        self.current_name = self._last_in_tab[tab] = name
        with QSignalBlocker(self.bar):
            self.bar.setCurrentIndex(list(self._last_in_tab).index(tab))
        self.switch.setVisible(name in self.switch.buttons)
        if name in self.switch.buttons:
            self.switch.set_value(name)
        self.notices.set_on_mining(tab in _OF_MINING)
        if view.analysis in MINED:  # what `mine PROJECT` is to list
            self._state.work.fill_in(rules=view.analysis == "rules")
        self.pages.setCurrentWidget(view)
        self.changed.emit()

    def _lay_out(self) -> None:
        top = QFrame()
        top.setObjectName("tabs")
        row = row_in(top, margins=(0, 0, 4, 0))
        row.addWidget(self.bar)
        row.addSpacing(12)
        row.addWidget(self.switch)
        row.addStretch()
        row.addWidget(self.export)
        row.addWidget(self.enlarge)
        column = column_in(self, spacing=0)
        column.addWidget(top)
        column.addWidget(self.notices)

    def _show_tab(self, index: int) -> None:
        self.show_view(list(self._last_in_tab.values())[index])

    def _show_analysis(self, name: str) -> None:
        is_there = name == "episodes" and _ENTRIES[self.current_name].tab in _OF_MINING
        if name in self and not is_there:
            self.show_view(name)

    def _name_the_patterns(self) -> None:
        result = self._state.episodes.result
        is_by_case = result is not None and result.search.kind == "sequences"
        place = list(self._last_in_tab).index("Episodes")
        self.bar.setTabText(place, "Sequences" if is_by_case else "Episodes")
