"""Hands the work over: exports, figures, and copies for the clipboard."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from episode_studio.analyses import MINED
from episode_studio.analyses.episodes import Episodes
from episode_studio.analyses.rules import RuleFindings
from episode_studio.errors import InputError
from episode_studio.gui.app.document import Document
from episode_studio.gui.app.figures import Figure, FigureSize, draw_figure
from episode_studio.gui.app.workspace import Workspace
from episode_studio.gui.dialogs import prompts
from episode_studio.gui.dialogs.export import ROWS, RULES, ExportDialog, Scope
from episode_studio.gui.dialogs.figure_size import FigureSizeDialog
from episode_studio.gui.inspector.event_table import EventTable
from episode_studio.gui.state import State
from episode_studio.gui.state.many_patterns import ManyPatterns
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern, Rule
from episode_studio.run.running import Run, run
from episode_studio.saving.atomic import check_writable
from episode_studio.saving.copy_as import as_command, as_python
from episode_studio.saving.export import FORMATS, clipboard_text, write_export

RunMaker = Callable[[Job], Run]

_FIGURE_FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF"}
_NOTHING_YET = "This tab has no rows yet."


class Exporter(QObject):
    """All of it is about the analysis whose tab is on show."""

    said = Signal(str)  # for the status bar

    def __init__(self, state: State, document: Document, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._state, self._document, self._workspace = state, document, workspace
        self.writer, self._copier, self._figure_writer = Worker(self), Worker(self), Worker(self)

    def export(self) -> None:
        if self.writer.busy:
            prompts.tell(self._workspace, "An export is still running. Wait for it, or cancel it.")
        elif (shown := self._shown()) is None:
            prompts.tell(self._workspace, _NOTHING_YET)
        else:
            heading = self._state.project.heading
            dialog = ExportDialog(shown, self._counts(shown), heading, self._workspace)
            dialog.accepted.connect(lambda: self._ask_for_file(dialog))
            prompts.present(dialog)

    def copy_table(self) -> None:
        """The inspector's table if that has the keyboard; else the selected rows, or all."""
        copy = partial(self._copy, "Copied a table to paste into a spreadsheet.")
        if isinstance(focus := QApplication.focusWidget(), EventTable):
            self._copier.run(focus.rows.clipboard_text, copy)
        elif (shown := self._shown()) is None:
            self.said.emit(_NOTHING_YET)
        else:
            scope: Scope = "selected" if self._counts(shown)["selected"] else "shown"
            make = self._maker(shown.name, scope)
            self._copier.run(lambda job: clipboard_text(make(job), job), copy)

    def copy_as(self, language: Literal["command", "Python"]) -> None:
        """The settings that gave what is on screen, even if the panel has moved on since."""
        if (shown := self._shown()) is None:
            self.said.emit(_NOTHING_YET)
            return
        write = as_command if language == "command" else as_python
        is_part = self._workspace.tabs.current.shown_rows() is not None
        but = ", without the search or grouping" * is_part
        copy = partial(self._copy, f"Copied as {language}{but}.")
        saved_at = self._document.project_path
        self._copier.run(lambda _: write(shown.project, shown.name, saved_at), copy)

    def save_figure(self, title: str, name: str) -> None:
        view: Figure = self._workspace[name]

        def save(size: FigureSize, path: str) -> None:
            try:
                check_writable(path, self._inputs())
                write = draw_figure(view, path, size)
            except InputError as error:
                prompts.tell(self._workspace, str(error))
            else:
                said = f"Saved {path}"
                self._figure_writer.run(lambda _: write(), lambda _: self.said.emit(said))

        def ask_for_file() -> None:
            stem, then = self._stem(title.lower()), partial(save, dialog.figure_size)
            prompts.ask_where_to_save(self._workspace, "Save figure", stem, _FIGURE_FORMATS, then)

        self._workspace.bring_up(view)  # a hidden view does not keep up with the result
        dialog = FigureSizeDialog(self._workspace)
        dialog.accepted.connect(ask_for_file)
        prompts.present(dialog)

    def _shown(self) -> Run | None:
        name = self._workspace.tabs.current.analysis
        listed = (self._state.episodes if name == "episodes" else self._state.analyses[name]).listed
        return None if listed is None else listed.run

    def _counts(self, shown: Run) -> dict[Scope, int]:
        view, selection = self._workspace.tabs.current, self._state.selection
        example = shown.findings.pattern(0) if len(shown.findings) else None
        kind = shown.project.search.kind if shown.name in MINED else example and example.kind
        patterns = selection.patterns if shown.name in MINED and not selection.source else ()
        rows = view.shown_rows()
        return {
            "selected": len(view.chosen_rows()) or len(patterns),
            "starred": sum(each.kind == kind for each in self._state.project.marks.stars),
            "shown": len(shown if rows is None else rows),
        }

    def _ask_for_file(self, dialog: ExportDialog) -> None:
        choice, state = dialog.choice, self._state
        state.work.edit("write the title and conclusion", heading=dialog.heading)
        if (shown := self._shown()) is None:
            return
        name = "rules" if choice.content == RULES else shown.name
        make, inputs = self._maker(name, choice.scope), self._inputs()
        table = None if choice.content in (ROWS, RULES) else choice.content
        others = self._others(name) if choice.suffix == ".html" else []

        def write(path: str, job: Job) -> tuple[str, ...]:
            check_writable(path, inputs)
            return write_export(make(job), path, job, table, [other(job) for other in others])

        def start(path: str) -> None:
            self.writer.run(partial(write, path), partial(self._written, path))

        stem = self._stem(shown.findings.noun if choice.content == ROWS else choice.content)
        formats = {choice.suffix: FORMATS[choice.suffix]}
        prompts.ask_where_to_save(self._workspace, "Export", stem, formats, start, FORMATS)

    def _others(self, name: str) -> list[RunMaker]:
        """The other analyses that have been looked at, for a report."""
        is_mined = self._state.episodes.listed is not None
        return [
            analysis.run_maker()
            for other, analysis in self._state.analyses.items()
            if other != name and (analysis.is_current or (other == "episodes" and is_mined))
        ]

    def _written(self, path: str, omissions: tuple[str, ...]) -> None:
        self.said.emit(f"Exported to {path}")
        if omissions:
            prompts.tell(self._workspace, "\n\n".join([f"Exported to {path}.", *omissions]))

    def _maker(self, name: str, scope: Scope) -> RunMaker:
        """Takes what is on screen now; a worker can turn it into the run later."""
        state, view, shown = self._state, self._workspace.tabs.current, self._shown()
        assert shown is not None
        project = state.project
        marked = replace(shown.project, marks=project.marks, heading=project.heading)
        shown = replace(shown, project=marked)
        if scope == "shown" and name != shown.name:
            return state.analyses[name].run_maker()
        if scope == "shown":
            rows = view.shown_rows()
            return lambda _: shown if rows is None else shown.take(rows)
        if scope == "selected" and name == shown.name and len(chosen := view.chosen_rows()):
            return lambda _: shown.take(chosen)
        if scope == "starred":
            stars = [each for each in project.marks.patterns if each in project.marks.stars]
            return partial(_run_for, shown, name, stars, None)
        rule = state.selection.rule if name == "rules" else None
        return partial(_run_for, shown, name, state.selection.patterns, rule)

    def _inputs(self) -> tuple[str, ...]:
        origin = self._document.origin
        return (*self._state.project.inputs, *(origin.paths if origin else ()))

    def _stem(self, what: str) -> str:
        origin = self._document.origin
        return what if origin is None else f"{origin.stem}-{what}"

    def _copy(self, message: str, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.said.emit(message)


def _run_for(
    shown: Run, name: str, patterns: Sequence[Pattern], rule: Rule | None, job: Job
) -> Run:
    """The rows of these patterns, or of this one rule, whether or not they are listed."""
    findings, project = shown.findings, shown.project
    if isinstance(patterns, ManyPatterns) and isinstance(findings, Episodes) and name == shown.name:
        return shown.take(shown.rows[np.isin(findings.nodes[shown.rows], patterns.nodes)])
    if name not in MINED:
        return shown.take(shown.rows[np.isin(shown.rows, findings.rows_of(patterns)[0])])
    if rule is not None:
        project = replace(project, quality=replace(project.quality, min_conf=None))
    found = run(project, name, shown.log, job, result=findings.result, patterns=patterns[:])  # type: ignore[attr-defined]
    if isinstance(rules := found.findings, RuleFindings) and rule is not None:
        found = found.take(np.array([row for row in found.rows if rules.rule(row) == rule]))
    if not len(found):
        raise InputError(" ".join(found.findings.notices) or "There is nothing to export.")
    return found
