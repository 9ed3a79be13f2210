"""The views around an open log, and how they share the window."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSplitter, QTabWidget, QWidget

from episode_studio.errors import InputError
from episode_studio.gui import theme
from episode_studio.gui.app.figures import Figure
from episode_studio.gui.dialogs.prompts import present
from episode_studio.gui.importing import PreparationDialog
from episode_studio.gui.inspector.view import InspectorView
from episode_studio.gui.panels.event_types import EventTypesPanel
from episode_studio.gui.panels.mining import MiningPanel
from episode_studio.gui.panels.notice_bar import NoticeBar
from episode_studio.gui.panels.quality import QualityPanel
from episode_studio.gui.panels.section import Section
from episode_studio.gui.state import MOST_HIGHLIGHTED, State
from episode_studio.gui.tabs.episodes.ask_view import AskView
from episode_studio.gui.tabs.episodes.map_view import MapView
from episode_studio.gui.tabs.episodes.sweep_view import SweepView
from episode_studio.gui.tabs.episodes.table import PatternTable
from episode_studio.gui.tabs.rules.view import RuleView
from episode_studio.gui.timeline.view import TimelineView
from episode_studio.gui.widgets import column_in, push_button
from episode_studio.model.pattern import Rule
from episode_studio.saving.marks import marks_from_json, marks_to_json

_USUAL_SIZES = {"columns": (288, 992), "rows": (4_300, 5_700), "results": (6_300, 3_700)}


class Workspace(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._view_to_restore: dict[str, Any] | None = None
        self.tabs = QTabWidget()
        self.sections: dict[str, Section] = {}
        self._splitters = {
            name: QSplitter(way, handleWidth=1, childrenCollapsible=False)
            for name, way in (
                ("columns", Qt.Orientation.Horizontal),
                ("rows", Qt.Orientation.Vertical),
                ("results", Qt.Orientation.Horizontal),
            )
        }

    def build(self) -> Iterator[None]:
        """Make the views, yielding between them so that the window can answer meanwhile."""
        state = self._state
        self.mining = MiningPanel(state)
        yield
        self.quality, self.event_types = QualityPanel(state), EventTypesPanel(state)
        yield
        self.timeline, self.notices = TimelineView(state), NoticeBar(state)
        yield
        self.table, self.rules = PatternTable(state), RuleView(state)
        yield
        self.map, self.sweep, self.ask = MapView(state), SweepView(state), AskView(state)
        yield
        self.inspector = InspectorView(state)
        yield
        self._fill_sidebar()
        self._fill_tabs()
        yield
        self._lay_out()
        self.event_types.preparation_wanted.connect(self.ask_for_preparation)
        state.log_changed.connect(self._forget_view_of_another_log)
        state.result_changed.connect(self._follow_result)
        self._follow_result()
        for part in (self.sidebar, self.timeline, self.tabs, self.inspector):
            yield
            part.ensurePolished()

    @property
    def shows_rules(self) -> bool:
        result = self._state.result
        return self.tabs.currentWidget() is self.rules and result is not None and result.has_rules

    @property
    def figures(self) -> dict[str, Figure]:
        return {
            "Timeline": self.timeline,
            "Inspector": self.inspector,
            "Rule tree": self.rules,
            "Map": self.map,
        }

    def bring_up(self, view: object) -> None:
        if isinstance(view, QWidget) and self.tabs.indexOf(view) >= 0:
            self.tabs.setCurrentWidget(view)

    def ask_for_preparation(self) -> None:
        state = self._state
        if state.loaded is not None:
            dialog = PreparationDialog(state.loaded.log, state.preparation, self)
            dialog.accepted.connect(lambda: state.set_preparation(dialog.preparation))
            present(dialog)

    # The view, which a project keeps

    def saved_view(self) -> dict[str, Any]:
        if self._view_to_restore is not None:
            return self._view_to_restore
        state = self._state
        return {
            "tab": self.tabs.currentIndex(),
            "selection": [marks_to_json({each}, {}) for each in state.selection[:MOST_HIGHLIGHTED]],
            "cut": None if state.rule is None else state.rule.cut,
            **{name: view.saved_view() for name, view in self._views_that_save().items()},
        }

    def restore_view(self, view: dict[str, Any]) -> None:
        """Takes effect once there is a result to look at."""
        self._view_to_restore, self._view_belongs_to = view, self._state.loaded
        self._follow_result()

    def _views_that_save(self) -> dict[str, Any]:
        names = ("timeline", "table", "rules", "map", "sweep", "ask")
        return {name: getattr(self, name) for name in names}

    def _forget_view_of_another_log(self) -> None:
        if self._view_to_restore is not None and self._view_belongs_to is not self._state.loaded:
            self._view_to_restore = None

    def _follow_result(self) -> None:
        result, saved = self._state.result, self._view_to_restore
        is_by_case = result is not None and result.search.kind == "sequences"
        self.tabs.setTabText(0, "Sequences" if is_by_case else "Episodes")
        self.export.setEnabled(result is not None)
        if result is None or saved is None:
            return
        self._view_to_restore = None
        # A view that is damaged is passed over: it holds no work.
        with suppress(InputError, KeyError, TypeError, ValueError, OverflowError):
            self.tabs.setCurrentIndex(int(saved["tab"]))
            patterns = [each for mark in saved["selection"] for each in marks_from_json(mark)[0]]
            if patterns and all(pattern.kind == result.search.kind for pattern in patterns):
                is_rule = saved["cut"] in range(1, len(patterns[0].steps))
                self._state.select(
                    patterns, Rule(patterns[0], int(saved["cut"])) if is_rule else None
                )
        for name, view in self._views_that_save().items():
            if isinstance(saved.get(name), dict):
                view.restore_view(saved[name])

    # The layout, which this computer keeps

    def save_layout(self) -> None:
        settings = QSettings()
        for name, splitter in self._splitters.items():
            settings.setValue(f"layout/{name}", splitter.saveState())
        for name, section in self.sections.items():
            settings.setValue(f"layout/{name}", section.header.isChecked())

    def reset_layout(self) -> None:
        self.sidebar.show()
        for name, splitter in self._splitters.items():
            splitter.setSizes(list(_USUAL_SIZES[name]))
        for section in self.sections.values():
            section.header.setChecked(section is not self.mining.more)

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
            ("mining", "Mining", self.mining),
            ("quality", "Quality, Q_f", self.quality),
            ("event_types", "Event types", self.event_types),
        ):
            section = self.sections[name] = Section(title)
            section.fill(panel)
            column.addWidget(section, panel is self.event_types)
        self.sections["more"] = self.mining.more
        self.sidebar = _Sidebar(widgetResizable=True)
        self.sidebar.setFrameShape(QFrame.Shape.NoFrame)
        self.sidebar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.sidebar.setWidget(content)

    def _fill_tabs(self) -> None:
        for view, title, tip in (
            (self.table, "Episodes", "Every pattern that passes, with its indexes (Ctrl+1)"),
            (self.rules, "Rules", "What follows an event, or what leads to it (Ctrl+2)"),
            (self.map, "Map", "The patterns plotted by two indexes (Ctrl+3)"),
            (self.sweep, "Sweep", "How the number of patterns depends on k (Ctrl+4)"),
            (self.ask, "Ask", "Count any pattern, frequent or not (Ctrl+5)"),
        ):
            self.tabs.setTabToolTip(self.tabs.addTab(view, title), theme.plain(tip))
        self.tabs.tabBar().setAccessibleName("Views of the result")
        self.export = push_button("Export…", "Write patterns or rules to a file (Ctrl+E)", "flat")
        self.export.setIcon(theme.icon("tray-arrow-down", "accent"))
        self.tabs.setCornerWidget(self.export)

    def _lay_out(self) -> None:
        columns, rows, results = self._splitters.values()
        lower = QWidget()
        for container, parts in ((lower, (self.notices, results)), (self, (columns,))):
            column = column_in(container, spacing=0)
            for part in parts:
                column.addWidget(part, part is not self.notices)
        for splitter, first, second in (
            (columns, self.sidebar, rows),
            (rows, self.timeline, lower),
            (results, self.tabs, self.inspector),
        ):
            splitter.addWidget(first)
            splitter.addWidget(second)
        columns.setStretchFactor(1, 1)
        self._restore_layout()


class _Sidebar(QScrollArea):
    """Scrolls up and down, and is always wide enough for its content."""

    def minimumSizeHint(self) -> QSize:
        content = self.widget()
        width = 0 if content is None else content.minimumSizeHint().width()
        return QSize(width + self.verticalScrollBar().sizeHint().width(), 0)
