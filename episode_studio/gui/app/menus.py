"""Ties the declared commands to what they do, and keeps each enabled only when it can be done."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QAbstractScrollArea, QWidget

from episode_studio.gui import theme
from episode_studio.gui.app.commands import COMMANDS, MENUS, Command, build_menus
from episode_studio.gui.app.examples import EXAMPLES
from episode_studio.gui.app.origin import Origin, recent
from episode_studio.gui.dialogs import help as pages
from episode_studio.gui.tabs import VIEWS

if TYPE_CHECKING:
    from episode_studio.gui.app.window import MainWindow
    from episode_studio.gui.app.workspace import Workspace

_THEMES: dict[theme.Choice, str] = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}


def apply_chosen_theme() -> None:
    theme.apply(_chosen_theme())


def _chosen_theme() -> theme.Choice:
    return next((each for each in _THEMES if each == QSettings().value("theme")), "system")


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, state = window, window.state
        self.actions, self.submenus = build_menus(window, window.menuBar().addMenu, self._calls())
        for key, example in EXAMPLES.items():
            self._add("examples", example.title, partial(window.document.open, Origin(example=key)))
        themes = QActionGroup(self)
        for choice, text in _THEMES.items():
            action = themes.addAction(self._add("theme", text, partial(_choose_theme, choice)))
            action.setCheckable(True)
            action.setChecked(choice == _chosen_theme())
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        window.document.changed.connect(self._list_recent)
        for signal in (
            state.episodes.result_changed,
            state.selection.changed,
            state.episodes.status_changed,
            state.work.history_changed,
        ):
            signal.connect(self._enable)
        self._list_recent()
        self._enable()

    def add_views(self, workspace: Workspace) -> None:
        self.submenus["timeline"].addActions(workspace.timeline.actions())
        for title, name in workspace.figures.items():
            save = partial(self._window.exporter.save_figure, title, name)
            self._add("figures", f"{title}…", save)
        self._enable()

    def _calls(self) -> dict[str, Callable[[], object]]:
        # The lambdas look up the workspace and the exporter, which do not exist yet.
        window, state, document = self._window, self._window.state, self._window.document
        views = (*(view.name for view in VIEWS), "timeline")
        return {
            "open": document.choose_files,
            "generate": document.generate,
            "apply": document.apply_to_new_data,
            "then_and_now": window.show_then_and_now,
            "save": document.save,
            "save_as": document.save_as,
            "export": lambda: window.exporter.export(),
            "close": document.close,
            "quit": window.close,
            "undo": state.work.undo_stack.undo,
            "redo": state.work.undo_stack.redo,
            "copy": lambda: window.exporter.copy_table(),
            "copy_command": lambda: window.exporter.copy_as("command"),
            "copy_python": lambda: window.exporter.copy_as("Python"),
            "star": lambda: state.work.toggle_stars(state.selection.patterns),
            "deselect": state.selection.clear,
            "mine": lambda: window.workspace.mining.mine.click(),
            "suggest": lambda: window.workspace.mining.suggest.click(),
            "chance": state.episodes.add_chance,
            "stop": state.episodes.stop,
            "columns": document.change_columns,
            "prepare": lambda: window.workspace.ask_for_preparation(),
            **{f"show_{name}": partial(self._go_to, name) for name in views},
            "sidebar": lambda: window.workspace.toggle_sidebar(),
            "whole_window": lambda: window.workspace.toggle_whole_window(),
            "reset_layout": lambda: window.workspace.reset_layout(),
            "help": lambda: pages.essentials(window).show(),
            "shortcuts": lambda: pages.shortcut_sheet(window, self.keys()).show(),
            "about": lambda: pages.about(window).show(),
        }

    def keys(self) -> dict[str, list[tuple[list[str], str]]]:
        """For each group of the shortcut sheet, its keys and what they do."""
        groups = {
            title.replace("&", ""): [
                _keys_of(self.actions[entry.name])
                for entry in entries
                if isinstance(entry, Command)
            ]
            for title, entries in MENUS.items()
        }
        if self._window.is_ready:
            actions = self._window.workspace.timeline.toolbar.action_of_key
            groups["Timeline (single keys need the focus there)"] = [
                _keys_of(action, key) for key, action in actions.items()
            ]
        return {title: [row for row in rows if row[0]] for title, rows in groups.items()}

    def _go_to(self, name: str) -> None:
        workspace = self._window.workspace
        view: QWidget = workspace[name]
        workspace.bring_up(view)
        lists = [each for each in view.findChildren(QAbstractScrollArea) if each.isVisible()]
        (lists[0] if lists and view.focusProxy() is None else view).setFocus()

    def _add(self, submenu: str, text: str, call: Callable[[], object]) -> QAction:
        action = self.submenus[submenu].addAction(text)
        action.triggered.connect(lambda: call())
        return action

    def _list_recent(self) -> None:
        menu = self.submenus["recent"]
        for action in menu.actions():
            menu.removeAction(action)
            action.deleteLater()  # one of them may be what is opening a file right now
        for origin in recent():
            opening = partial(self._window.document.open, origin)
            action = self._add("recent", origin.title.replace("&", "&&"), opening)
            action.setStatusTip(origin.paths[0])
        menu.setEnabled(not menu.isEmpty())

    def _enable(self) -> None:
        state, stack = self._window.state, self._window.state.work.undo_stack
        is_open = self._window.is_ready and state.log is not None
        have = {
            "nothing": True,
            "log": is_open,
            "untested": is_open and state.episodes.lacks_chance and not state.episodes.miner.busy,
            "selection": bool(state.selection),
            "job": state.episodes.miner.busy or state.prepared.worker.busy,
            "files": is_open and bool(state.project.read_options),
            "earlier": is_open and state.project.earlier is not None,
        }
        for name, command in COMMANDS.items():
            self.actions[name].setEnabled(have[command.needs])
        for name in ("figures", "timeline"):
            self.submenus[name].setEnabled(is_open)
        for name, step in (("undo", stack.undoText()), ("redo", stack.redoText())):
            self.actions[name].setEnabled(bool(step))
            self.actions[name].setText(f"{COMMANDS[name].text}: {step}".removesuffix(": "))

    def _follow_system(self) -> None:
        apply_chosen_theme()


def _choose_theme(choice: theme.Choice) -> None:
    QSettings().setValue("theme", choice)
    theme.apply(choice)


def _keys_of(action: QAction, *single: str) -> tuple[list[str], str]:
    native = QKeySequence.SequenceFormat.NativeText
    keys = [*single, *(key.toString(native) for key in action.shortcuts())]
    return keys, action.iconText().partition(":")[0].rstrip("…")
