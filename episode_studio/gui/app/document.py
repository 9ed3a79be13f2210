"""The open work as a whole: opening, saving and closing it without losing anything."""

from __future__ import annotations

from collections.abc import Callable, Sequence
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
from episode_studio.model.settings import Search
from episode_studio.reading.load import Loaded
from episode_studio.saving.project import (
    PROJECT_SUFFIX,
    Project,
    is_project,
    open_project,
    save_project,
)

Then = Callable[[], object]


class Document(QObject):
    changed = Signal()  # another origin, or none
    view_opened = Signal(object)  # the view that a project holds
    said = Signal(str)  # for the status bar

    def __init__(self, state: State, window: QWidget, view: Callable[[], dict[str, Any]]) -> None:
        super().__init__(window)
        self._state, self._window, self._view = state, window, view
        self.origin: Origin | None = None
        self.opener, self.saver = Worker(self), Worker(self)
        self.recovery = Recovery(state, self)
        self.recovery.failed.connect(self.said)

    @property
    def is_unsaved(self) -> bool:
        return self.origin is not None and not self._state.undo_stack.isClean()

    @property
    def project_path(self) -> str | None:
        paths = () if self.origin is None else self.origin.paths
        return paths[0] if paths and is_project(paths[0]) else None

    def project(self) -> Project:
        state = self._state
        assert state.loaded is not None
        return Project(
            state.loaded.log,
            state.loaded.paths,
            state.loaded.options,
            state.preparation,
            state.search,
            state.quality,
            state.stars,
            state.notes,
            self._view(),
            state.shape,
        )

    def choose_files(self) -> None:
        prompts.ask_files(self._window, self.open_paths)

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
        self.when_safe(partial(self._begin, None, None))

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
        path = path if is_project(path) else path + PROJECT_SUFFIX
        project = self.project()
        saved = partial(self._saved, project, Origin((path,)), then)
        self.saver.run(partial(save_project, project, path), saved)

    def _saved(self, project: Project, origin: Origin, then: Then | None, _: None) -> None:
        state = self._state
        self.said.emit(f"Saved {origin.paths[0]}")
        if state.loaded is None or state.loaded.log is not project.log:
            return
        self._set_origin(origin)
        kept = ("preparation", "search", "quality", "stars", "notes")
        if all(getattr(state, name) == getattr(project, name) for name in kept):
            state.undo_stack.setClean()
        else:  # it was changed while it was being saved
            state.undo_stack.resetClean()
            self.recovery.flush()
        if then is not None:
            self.when_safe(then)

    def _open(self, origin: Origin) -> None:
        if origin.paths and is_project(origin.paths[0]):
            self.opener.run(partial(open_project, origin.paths[0]), partial(self._resume, origin))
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

    def _begin(self, origin: Origin | None, loaded: Loaded | None) -> None:
        self.opener.cancel()
        # Cases without times are a sequence database, whose question is how many hold a pattern.
        by_case = loaded is not None and loaded.log.clock.is_order and loaded.log.case_count > 1
        self._state.set_loaded(loaded, Search("sequences" if by_case else "serial"))
        self._start(origin)

    def _resume(self, origin: Origin, project: Project) -> None:
        self._state.set_project(project)
        self._start(origin)
        self.view_opened.emit(project.view)

    def _start(self, origin: Origin | None) -> None:
        self._set_origin(origin)
        for marks in leftovers():
            if marks.origin == origin:
                self._state.add_marks(marks.stars, marks.notes, "recover stars and notes")
                self.recovery.finish()  # they are on disk again before their old file goes
                marks.path.unlink(missing_ok=True)
                self.said.emit("Recovered the stars and notes that had not been saved.")
        self._state.mine()

    def _set_origin(self, origin: Origin | None) -> None:
        self.origin = origin
        self.recovery.start(origin)
        if origin is not None:
            origins.remember(origin)
        self.changed.emit()
