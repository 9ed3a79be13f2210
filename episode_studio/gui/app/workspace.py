"""The views around an open log, and how they share the window."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtWidgets import QApplication, QFrame, QScrollArea, QSplitter, QWidget

from episode_studio.errors import InputError
from episode_studio.gui.app.figures import Figure
from episode_studio.gui.dialogs.prompts import present
from episode_studio.gui.importing import PreparationDialog
from episode_studio.gui.inspector.view import InspectorView
from episode_studio.gui.panels.event_types import EventTypesPanel
from episode_studio.gui.panels.mining import MiningPanel
from episode_studio.gui.panels.quality import QualityPanel
from episode_studio.gui.panels.section import Section
from episode_studio.gui.state import MOST_HIGHLIGHTED, State
from episode_studio.gui.tabs import VIEWS
from episode_studio.gui.tabs.analysis_tab import AnalysisTab
from episode_studio.gui.tabs.base import View
from episode_studio.gui.tabs.switcher import BUILT_AHEAD, Switcher, view_class
from episode_studio.gui.timeline.view import TimelineView
from episode_studio.gui.widgets import column_in
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import Rule
from episode_studio.saving.marks import marks_from_json, marks_to_json

_USUAL_SIZES = {"columns": (288, 992), "rows": (3_500, 6_500), "results": (6_400, 3_600)}


class Workspace(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._view_to_restore: dict[str, Any] | None = None
        self._alone: QWidget | None = None  # the part that has the whole window
        self._wants_sidebar = True
        self.sections: dict[str, Section] = {}
        self._splitters = {
            name: QSplitter(handleWidth=1, childrenCollapsible=False) for name in _USUAL_SIZES
        }
        self._splitters["rows"].setOrientation(Qt.Orientation.Vertical)

    def build(self) -> Iterator[None]:
        """Make the views, yielding between them so that the window can answer meanwhile."""
        state = self._state
        self.mining = MiningPanel(state)
        yield
        self.quality, self.event_types = QualityPanel(state), EventTypesPanel(state)
        yield
        self.timeline = TimelineView(state)
        yield
        self.inspector, self.tabs = InspectorView(state), Switcher(state)
        yield
        self._fill_sidebar()
        self._lay_out()  # before the views are added, since a new parent makes Qt style them anew
        self.tabs.built.connect(self._add_pages_of)
        for name in BUILT_AHEAD:
            yield
            self.tabs.view(name)
        yield
        self._restore_layout()
        self.event_types.preparation_wanted.connect(self.ask_for_preparation)
        self.tabs.enlarge.clicked.connect(lambda: self.toggle_whole_window(self.tabs.pages))
        state.opened.connect(self._open_view)
        state.episodes.result_changed.connect(self._restore_rest)
        state.selection.changed.connect(self._show_parts)
        self._open_view()
        for part in (self.sidebar, self.timeline, self.tabs.pages, self.inspector):
            yield
            part.ensurePolished()

    def __getitem__(self, name: str) -> Any:
        """The timeline, the inspector, or the view of this name in `VIEWS`."""
        parts = {"timeline": self.timeline, "inspector": self.inspector}
        return parts[name] if name in parts else self.tabs.view(name)

    @property
    def figures(self) -> dict[str, str]:
        """The title and the name of each part that can be saved as a figure."""
        views = {e.menu_text: e.name for e in VIEWS if issubclass(view_class(e), Figure)}
        return {"Timeline": "timeline", "Inspector": "inspector", **views}

    def bring_up(self, view: object) -> None:
        for name, each in self.tabs.views.items():
            if each is view:
                self.tabs.show_view(name)
        if isinstance(view, QWidget) and self._alone is not None and not view.isVisible():
            self.toggle_whole_window()

    def ask_for_preparation(self) -> None:
        work = self._state.work
        if work.loaded is not None:
            dialog = PreparationDialog(work.loaded, work.project.preparation, self)
            dialog.accepted.connect(lambda: work.set_preparation(dialog.preparation))
            present(dialog)

    def _add_pages_of(self, view: View) -> None:
        for page in view.pages if isinstance(view, AnalysisTab) else ():
            self.inspector.add_page(view.analysis, page)

    # The view, which a project keeps

    def saved_view(self) -> dict[str, Any]:
        if self._view_to_restore:
            return self._view_to_restore | {"tab": self.tabs.current_name}
        selection = self._state.selection
        patterns = () if selection.source else selection.patterns[:MOST_HIGHLIGHTED]
        return {
            "tab": self.tabs.current_name,
            "selection": [marks_to_json(Marks(frozenset({each}))) for each in patterns],
            "cut": None if selection.rule is None else selection.rule.cut,
            **{name: self[name].saved_view() for name in ("timeline", *self.tabs.views)},
        }

    def _open_view(self) -> None:
        """The tab at once, and the rest when there is a result to look at."""
        project = self._state.project
        self._view_to_restore, tab = project.view, project.view.get("tab")
        if not isinstance(tab, str) or tab not in self.tabs:
            tab = "rules" if project.rules else self._state.first_analysis
        if project.rules and tab == "episodes":  # the command line has changed it since
            tab = "rules"
        self.tabs.show_view(tab if tab in self.tabs else VIEWS[0].name)
        self._restore_rest()

    def _restore_rest(self) -> None:
        result, saved = self._state.episodes.result, self._view_to_restore
        if result is None or not saved:
            return
        self._view_to_restore = None
        # A view that is damaged is passed over: it holds no work.
        with suppress(InputError, KeyError, TypeError, ValueError, OverflowError):
            patterns = [p for mark in saved["selection"] for p in marks_from_json(mark).stars]
            if patterns and all(pattern.kind == result.search.kind for pattern in patterns):
                is_rule = saved["cut"] in range(1, len(patterns[0].steps))
                rule = Rule(patterns[0], int(saved["cut"])) if is_rule else None
                self._state.selection.select(patterns, rule)
        for name in ("timeline", *(each.name for each in VIEWS)):
            if isinstance(saved.get(name), dict):
                self[name].restore_view(saved[name])

    # The layout, which this computer keeps

    def toggle_whole_window(self, part: QWidget | None = None) -> None:
        """Give the window to a part, by default the one with the keyboard; or take it back."""
        focus, parts = QApplication.focusWidget(), (self.timeline, self.inspector)
        focused = (each for each in parts if focus is not None and each.isAncestorOf(focus))
        self._alone = None if self._alone else part or next(focused, self.tabs.pages)
        self._show_parts()

    def toggle_sidebar(self) -> None:
        self._wants_sidebar, self._alone = not self.sidebar.isVisible(), None
        self._show_parts()

    def save_layout(self) -> None:
        settings = QSettings()
        for name, splitter in self._splitters.items():
            settings.setValue(f"layout/{name}", splitter.saveState())
        for name, section in self.sections.items():
            settings.setValue(f"layout/{name}", section.header.isChecked())

    def reset_layout(self) -> None:
        self._wants_sidebar, self._alone = True, None
        self._show_parts()
        for name, splitter in self._splitters.items():
            splitter.setSizes(list(_USUAL_SIZES[name]))
        for section in self.sections.values():
            section.header.setChecked(section is not self.mining.more)

    def _show_parts(self) -> None:
        """The inspector takes no room while nothing is selected."""
        is_selected = bool(self._state.selection)
        if self._alone is self.inspector and not is_selected:
            self._alone = None
        alone, pages = self._alone, self.tabs.pages
        self.sidebar.setVisible(alone is None and self._wants_sidebar)
        self.timeline.setVisible(alone in (None, self.timeline))
        self._lower.setVisible(alone is not self.timeline)
        for part in (self.tabs, pages):
            part.setVisible(alone in (None, pages))
        self.inspector.setVisible(alone in (None, self.inspector) and is_selected)
        self.tabs.enlarge.setChecked(alone is pages)

    def _restore_layout(self) -> None:
        self.reset_layout()
        settings = QSettings()
        for name, splitter in self._splitters.items():
            if isinstance(saved := settings.value(f"layout/{name}"), QByteArray):
                splitter.restoreState(saved)
        for name, section in self.sections.items():
            is_open = settings.value(f"layout/{name}", section.header.isChecked(), bool)
            section.header.setChecked(bool(is_open))

    def _fill_sidebar(self) -> None:
        content = QWidget()
        column = column_in(content, spacing=0)
        self.quality.setContentsMargins(10, 2, 10, 8)
        for name, title, panel in (
            ("mining", "Mining episodes", self.mining),
            ("quality", "Quality of episodes, Q_f", self.quality),
            ("event_types", "Event types", self.event_types),
        ):
            self.sections[name] = Section(title, panel)
            column.addWidget(self.sections[name], panel is self.event_types)
        self.sections["more"] = self.mining.more
        self.sidebar = _Sidebar(widgetResizable=True)
        self.sidebar.setFrameShape(QFrame.Shape.NoFrame)
        self.sidebar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.sidebar.setWidget(content)

    def _lay_out(self) -> None:
        columns, rows, results = self._splitters.values()
        self._lower = QWidget()
        lower = column_in(self._lower, spacing=0)
        lower.addWidget(self.tabs)
        lower.addWidget(results, 1)
        column_in(self).addWidget(columns)
        for splitter, first, second in (
            (columns, self.sidebar, rows),
            (rows, self.timeline, self._lower),
            (results, self.tabs.pages, self.inspector),
        ):
            splitter.addWidget(first)
            splitter.addWidget(second)
        columns.setStretchFactor(1, 1)


class _Sidebar(QScrollArea):
    """Scrolls up and down, and is always wide enough for its content."""

    def minimumSizeHint(self) -> QSize:
        content = self.widget()
        width = 0 if content is None else content.minimumSizeHint().width()
        return QSize(width + self.verticalScrollBar().sizeHint().width(), 0)
