"""Hands the work over: exports, figures, and copies for the clipboard."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication

from episode_studio.errors import InputError
from episode_studio.events.arrays import Ints
from episode_studio.gui.app.document import Document
from episode_studio.gui.app.figures import Figure, draw_figure
from episode_studio.gui.app.workspace import Workspace
from episode_studio.gui.dialogs import prompts
from episode_studio.gui.dialogs.export import Choice, ExportDialog, Scope
from episode_studio.gui.state import State
from episode_studio.gui.state.many_patterns import ManyPatterns
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.mining.rules import Rules, find_rules
from episode_studio.model.pattern import Pattern, Rule
from episode_studio.model.settings import Quality
from episode_studio.saving.atomic import check_writable
from episode_studio.saving.copy_as import as_command, as_python
from episode_studio.saving.export import FORMATS, Export, clipboard_text, write_export

_FIGURE_FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF"}


class Exporter(QObject):
    said = Signal(str)  # for the status bar

    def __init__(self, state: State, document: Document, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state, self._document, self._workspace = state, document, workspace
        self.writer, self._copier, self._figure_writer = Worker(self), Worker(self), Worker(self)

    def export(self) -> None:
        if self.writer.busy:
            prompts.tell(self._workspace, "An export is still running. Wait for it, or cancel it.")
            return
        dialog = ExportDialog(self._state, self._workspace.shows_rules, self._workspace)
        dialog.accepted.connect(lambda: self._ask_for_file(dialog.choice))
        prompts.present(dialog)

    def copy_table(self) -> None:
        rules = self._workspace.shows_rules
        gather = self._gatherer(Choice("selected" if self._state.selection else "shown", rules))
        copy = partial(self._copy, "Copied a table to paste into a spreadsheet.")
        self._copier.run(lambda job: clipboard_text(gather(job), job), copy)

    def copy_as(self, language: Literal["command", "Python"]) -> None:
        """The search that gave what is on screen, even if the panel has moved on since."""
        result = self._state.result
        assert result is not None
        project = replace(
            self._document.project(), search=result.search, rules=self._workspace.shows_rules
        )
        write = as_command if language == "command" else as_python
        saved_at = self._document.project_path
        copy = partial(self._copy, f"Copied as {language}.")
        self._copier.run(lambda _: write(project, saved_at), copy)

    def save_figure(self, name: str, view: Figure) -> None:
        def save(path: str) -> None:
            try:
                check_writable(path, self._inputs())
                write = draw_figure(view, path)
            except InputError as error:
                prompts.tell(self._workspace, str(error))
            else:
                said = f"Saved {path}"
                self._figure_writer.run(lambda _: write(), lambda _: self.said.emit(said))

        self._workspace.bring_up(view)  # a hidden view does not keep up with the result
        stem = self._stem(name.lower().replace(" ", "-"))
        prompts.ask_where_to_save(self._workspace, "Save figure", stem, _FIGURE_FORMATS, save)

    def _ask_for_file(self, choice: Choice) -> None:
        if self._state.result is None:
            return
        gather = self._gatherer(choice)

        def write(path: str) -> None:
            self.writer.run(
                lambda job: write_export(gather(job), path, job, choice.occurrences),
                partial(self._written, path),
            )

        noun = "rules" if choice.rules else "occurrences" if choice.occurrences else "patterns"
        formats = {choice.suffix: FORMATS[choice.suffix]}
        prompts.ask_where_to_save(self._workspace, "Export", self._stem(noun), formats, write)

    def _written(self, path: str, omissions: tuple[str, ...]) -> None:
        self.said.emit(f"Exported to {path}")
        if omissions:
            prompts.tell(self._workspace, "\n\n".join([f"Exported to {path}.", *omissions]))

    def _gatherer(self, choice: Choice) -> Callable[[Job], Export]:
        """Takes what is on screen now; a worker can turn it into the export later."""
        state, result = self._state, self._state.result
        assert result is not None
        selection = state.selection
        scopes: dict[Scope, Ints | Sequence[Pattern]] = {
            "selected": selection.nodes if isinstance(selection, ManyPatterns) else selection,
            "starred": sorted(state.stars, key=lambda pattern: pattern.steps),
            "shown": self._workspace.table.shown_nodes(),
        }
        marks = (state.stars, state.notes, self._inputs(), state.preparation, state.shape)
        export = Export(result, state.quality, scopes[choice.scope], *marks)
        if not (choice.rules and result.has_rules):
            return lambda _: export
        view = self._workspace.rules
        listed = {"selected": view.selected_rules, "shown": view.shown_rules}.get(choice.scope)
        if self._workspace.shows_rules and listed is not None and (rules := listed()):
            return lambda _: replace(export, patterns=rules)
        if choice.scope == "shown":
            return lambda job: replace(export, patterns=find_rules(result, export.quality, job))
        return partial(_with_rules, export, state.rule if choice.scope == "selected" else None)

    def _inputs(self) -> tuple[str, ...]:
        loaded, origin = self._state.loaded, self._document.origin
        return (*(loaded.paths if loaded else ()), *(origin.paths if origin else ()))

    def _stem(self, what: str) -> str:
        origin = self._document.origin
        return what if origin is None else f"{origin.stem}-{what}"

    def _copy(self, message: str, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.said.emit(message)


def _with_rules(export: Export, rule: Rule | None, job: Job) -> Export:
    """The rules that cut the export's patterns, or that one rule, whatever the other filters."""
    result, wholes = export.result, export.patterns
    assert not isinstance(wholes, Rules)
    if not isinstance(wholes, np.ndarray):
        wholes = np.array([node for node in map(result.find, wholes) if node is not None], np.int32)
    rules = find_rules(result, Quality(min_conf=None if rule else export.quality.min_conf), job)
    is_wanted = np.isin(rules.whole, wholes)
    if rule is not None:
        is_wanted &= rules.pre == result.find(rule.pre)
    if not is_wanted.any():
        raise InputError(
            "These patterns make no rule: a rule needs a frequent pattern of two steps or more, "
            "and must reach the threshold for conf."
        )
    return replace(export, patterns=rules.take(np.flatnonzero(is_wanted)))
