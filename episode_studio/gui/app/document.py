"""The open work as a whole: opening, saving and closing it without losing anything."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from episode_studio.events.generator import Model, generate
from episode_studio.events.log import EventLog
from episode_studio.gui.app import origin as origins
from episode_studio.gui.app.examples import EXAMPLES
from episode_studio.gui.app.origin import Origin
from episode_studio.gui.app.recovery import Recovery, leftovers
from episode_studio.gui.dialogs import prompts
from episode_studio.gui.dialogs.generator import GeneratorDialog
from episode_studio.gui.state import State
from episode_studio.gui.worker import Worker
from episode_studio.model.marks import Marks
from episode_studio.model.settings import Search
from episode_studio.reading.load import Loaded
from episode_studio.run.new_data import carried_over, on_new_data
from episode_studio.run.preparing import marks_under
from episode_studio.run.project import Project
from episode_studio.saving.project_file import (
    PROJECT_SUFFIX,
    is_project,
    open_project,
    save_project,
)

Then = Callable[[], object]

_WORK = ("preparation", "search", "quality", "shape", "analyses", "marks", "heading")


class Document(QObject):
    changed = Signal()  # another origin, or none
    applied = Signal()  # the work has been carried over to new data
    said = Signal(str)  # for the status bar

    def __init__(self, state: State, window: QWidget, view: Callable[[], dict[str, Any]]) -> None:
        super().__init__(window)
        self._state, self._window, self._view = state, window, view
        self.origin: Origin | None = None
        self._on_disk = state.project  # as it was when last opened or saved
        self.opener, self.saver = Worker(self), Worker(self)
        self.recovery = Recovery(state, self)
        self.recovery.failed.connect(self.said)

    @property
    def is_unsaved(self) -> bool:
        return self.origin is not None and not self._state.work.undo_stack.isClean()

    @property
    def project_path(self) -> str | None:
        paths = () if self.origin is None else self.origin.paths
        return paths[0] if paths and is_project(paths[0]) else None

    def choose_files(self) -> None:
        prompts.ask_files(self._window, "Open logs or a project", self.open_paths)

    def apply_to_new_data(self) -> None:
        choose = partial(prompts.ask_files, self._window, "Apply to new data", self._apply_to)
        self.when_safe(choose)

    def change_columns(self) -> None:
        from episode_studio.gui.importing import ImportDialog

        project = self._state.project
        dialog = ImportDialog(project.paths, self._window, options=project.read_options)
        dialog.loaded.connect(self._reread)
        prompts.present(dialog)

    def open_paths(self, paths: Sequence[str]) -> None:
        if len(paths) > 1 and any(map(is_project, paths)):
            prompts.tell(self._window, "A project opens on its own. Choose it alone, or only logs.")
        elif paths:
            self.open(Origin(tuple(str(Path(path).absolute()) for path in paths)))

    def open(self, origin: Origin) -> None:
        self.when_safe(partial(self._open, origin))

    def generate(self) -> None:
        self.when_safe(self._ask_for_model)

    def close(self) -> None:
        self.when_safe(partial(self._start, None, None))

    def when_safe(self, then: Then) -> None:
        """Go on at once or, if there is unsaved work, once the user has saved or given it up."""
        if self.origin is None or not self.is_unsaved:
            then()
        else:
            prompts.ask_to_save(self._window, self.origin.title, partial(self.save, then), then)

    def save(self, then: Then | None = None) -> None:
        if self.project_path is None:
            self.save_as(then)
        else:
            self._save_to(then, self.project_path)

    def save_as(self, then: Then | None = None) -> None:
        assert self.origin is not None
        formats, save = {PROJECT_SUFFIX: "Episode Studio project"}, partial(self._save_to, then)
        prompts.ask_where_to_save(self._window, "Save project", self.origin.stem, formats, save)

    def _save_to(self, then: Then | None, path: str) -> None:
        """Over its own file, the marks that another window has saved there meanwhile are kept."""
        project, old = replace(self._state.project_to_save(), view=self._view()), self._on_disk
        since = marks_under(old.marks, old.log, old.preparation, project.preparation)
        is_own = self.project_path is not None and Path(path) == Path(self.project_path)
        saving = partial(save_project, project, path, since=since if is_own else None)
        self.saver.run(saving, partial(self._saved, self._state.project, Origin((path,)), then))

    def _saved(self, before: Project, origin: Origin, then: Then | None, written: Project) -> None:
        work = self._state.work
        others = " The stars and notes that were saved there meanwhile are kept."
        self.said.emit(f"Saved {origin.paths[0]}{others * (written.marks != before.marks)}")
        if work.loaded is not before.log:
            return
        self._on_disk = written
        self._set_origin(origin)
        is_unchanged = all(getattr(work.project, name) == getattr(before, name) for name in _WORK)
        work.edit("take in marks", marks=work.project.marks.merged(written.marks, before.marks))
        if is_unchanged:
            work.undo_stack.setClean()
        else:  # it was changed while it was being saved
            self._keep_as_unsaved()
        if then is not None:
            self.when_safe(then)

    def _apply_to(self, paths: Sequence[str]) -> None:
        origin = Origin(tuple(str(Path(path).absolute()) for path in paths))
        project = self._state.project
        if self.project_path is not None:
            project = replace(project, other_inputs=(*project.other_inputs, self.project_path))
        view = {"tab": self._view().get("tab")}
        applying = partial(on_new_data, project, origin.paths)
        self.opener.run(applying, lambda new: self._applied(origin, replace(new, view=view)))

    def _reread(self, loaded: Loaded) -> None:
        old = replace(self._state.project, search=self._state.episodes.own_search)
        view, on_disk = {"tab": self._view().get("tab")}, self._on_disk
        is_saved = not self.is_unsaved and self.project_path is None
        self._start(self.origin, replace(carried_over(old, Project.of(loaded)), view=view))
        self._on_disk = on_disk
        if not is_saved:
            self._keep_as_unsaved()

    def _keep_as_unsaved(self) -> None:
        self._state.work.undo_stack.resetClean()
        self.recovery.flush()

    def _applied(self, origin: Origin, project: Project) -> None:
        self._start(origin, project)
        self._keep_as_unsaved()
        self.applied.emit()

    def _open(self, origin: Origin) -> None:
        if origin.paths and is_project(origin.paths[0]):
            self.opener.run(partial(open_project, origin.paths[0]), partial(self._start, origin))
        elif origin.paths:
            from episode_studio.gui.importing import ImportDialog

            dialog = ImportDialog(list(origin.paths), self._window)
            dialog.loaded.connect(partial(self._begin, origin))
            prompts.present(dialog)
        else:
            example = EXAMPLES.get(origin.example or "")
            make = partial(generate, origin.model or Model()) if example is None else example.make
            self.opener.run(lambda _: make(), partial(self._begin_generated, origin))

    def _ask_for_model(self) -> None:
        model = None if self.origin is None else self.origin.model
        dialog = GeneratorDialog(model or Model(), self._window)
        dialog.generated.connect(lambda model, log: self._begin_generated(Origin(model=model), log))
        prompts.present(dialog)

    def _begin_generated(self, origin: Origin, log: EventLog) -> None:
        self._begin(origin, Loaded(log, (), (), ()))

    def _begin(self, origin: Origin, loaded: Loaded) -> None:
        # Cases without times are a sequence database, whose question is how many hold a pattern.
        by_case = loaded.log.clock.is_order and loaded.log.case_count > 1
        search = Search("sequences" if by_case else "serial")
        self._start(origin, replace(Project.of(loaded), search=search))

    def _start(self, origin: Origin | None, project: Project | None) -> None:
        self.opener.cancel()
        self._state.open(project)
        self._on_disk, work = self._state.project, self._state.work
        self._set_origin(origin)
        for left in leftovers():
            if left.origin == origin:
                now = work.project
                marks = marks_under(left.marks, now.log, left.preparation, now.preparation)
                work.edit("recover stars and notes", marks=now.marks.merged(marks, Marks()))
                self.recovery.finish()  # they are on disk again before their old file goes
                left.path.unlink(missing_ok=True)
                self.said.emit("Recovered the stars and notes that had not been saved.")

    def _set_origin(self, origin: Origin | None) -> None:
        self.origin = origin
        self.recovery.start(origin)
        if origin is not None:
            origins.remember(origin)
        self.changed.emit()
