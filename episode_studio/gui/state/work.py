"""The project as it stands, and the history of the user's changes to it."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import fields, replace
from itertools import islice
from typing import Any, Literal

import numpy as np
import polars as pl
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from episode_studio.events.clock import Clock
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.events.source import Source
from episode_studio.gui.state.edits import Edit
from episode_studio.gui.worker import courier
from episode_studio.model.pattern import Pattern
from episode_studio.run.preparing import with_preparation
from episode_studio.run.project import Project

MOST_STARRED_AT_ONCE = 2_000

_NO_LOG = EventLog(
    times=np.empty(0, np.int64),
    labels=np.empty(0, np.int32),
    rows=np.empty(0, np.int32),
    case_starts=np.zeros(1, np.int64),
    label_names=(),
    case_names=pl.Series([], dtype=pl.String),
    clock=Clock(),
    ties="simultaneous",
    source=Source(()),
)


class Work(QObject):
    """Every change is a step of `undo_stack`, whose clean state is the saved one."""

    preparation_changed = Signal()
    search_changed = Signal()
    quality_changed = Signal()
    shape_changed = Signal()
    analyses_changed = Signal()  # any analysis's parameters or listing
    marks_changed = Signal()
    history_changed = Signal()  # unlike the undo stack's own signals, never sent as it is destroyed

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project = Project(_NO_LOG)
        self.undo_stack = QUndoStack(self)
        self.undo_stack.indexChanged.connect(self.history_changed)
        self.undo_stack.cleanChanged.connect(self.history_changed)

    @property
    def loaded(self) -> EventLog | None:
        """The log before any preparation."""
        return None if self.project.log is _NO_LOG else self.project.log

    def begin(self, project: Project | None) -> None:
        """Without a signal: `announce` must follow, once the other models agree."""
        self.project = project or Project(_NO_LOG)

    def announce(self) -> None:
        self.undo_stack.clear()
        for name in ("preparation", "search", "quality", "shape", "analyses", "marks"):
            getattr(self, f"{name}_changed").emit()

    def edit(self, text: str, merges_by: Hashable = None, **values: Any) -> None:
        """Replace fields of the project, as one step that the Edit menu calls `text`."""
        if new := {key: each for key, each in values.items() if each != getattr(self.project, key)}:
            old = {key: getattr(self.project, key) for key in new}
            self.undo_stack.push(Edit(text, self._put, old, new, merges_by))

    def fill_in(self, **values: Any) -> None:
        """A change that is not the user's work, such as a suggestion: no step, nothing to save."""
        self._put(values)

    def _put(self, values: Mapping[str, Any]) -> None:
        changed = [name for name, value in values.items() if value != getattr(self.project, name)]
        self.project = replace(self.project, **values)
        for name in changed:
            if signal := getattr(self, f"{name}_changed", None):
                signal.emit()

    # Settings

    def set_preparation(self, preparation: Preparation, text: str = "prepare the log") -> None:
        """Marks and settings follow the labels that it renames."""
        new = with_preparation(self.project, preparation)
        following = ("preparation", "marks", "search", "shape", "analyses")
        self.edit(text, **{name: getattr(new, name) for name in following})

    def change(self, name: Literal["search", "quality", "shape"], **changes: Any) -> None:
        """Successive changes of the same fields, as in a drag or in typing, are one step."""
        old = getattr(self.project, name)
        new = replace(old, **changes)
        text = "change the " + {"shape": "filters"}.get(name, name)
        self.edit(text, (name, *_differences(old, new)), **{name: new})

    def change_parameters(self, analysis: str, **changes: Any) -> None:
        old = self.project.parameters(analysis)
        if differences := _differences(old, new := replace(old, **changes)):
            analyses = self.project.with_parameters(analysis, new).analyses
            self.edit("change the settings", (analysis, *differences), analyses=analyses)

    def change_listing(self, analysis: str, **changes: Any) -> None:
        old = self.project.listing(analysis)
        if (new := replace(old, **changes)) != old:
            text = "sort" if "sort" in changes else "change the filters"
            self.edit(text, analyses=self.project.with_listing(analysis, new).analyses)

    def look_at(self, analysis: str, sort: str | None = None) -> None:
        """From the first look on, an analysis belongs to the project, in this order at first."""
        if analysis not in self.project.analyses:
            listing = replace(self.project.listing(analysis), sort=sort)
            self.fill_in(analyses=self.project.with_listing(analysis, listing).analyses)

    # Marks

    def toggle_stars(self, patterns: Iterable[Pattern]) -> None:
        """Star the patterns or, if all of them are starred, unstar them."""
        chosen, marks = frozenset(islice(patterns, MOST_STARRED_AT_ONCE + 1)), self.project.marks
        if len(chosen) > MOST_STARRED_AT_ONCE:
            courier.refused.emit(f"Star at most {MOST_STARRED_AT_ONCE:,} patterns at a time.")
        elif chosen <= marks.stars:
            self.edit("unstar", marks=replace(marks, stars=marks.stars - chosen))
        else:
            self.edit("star", marks=replace(marks, stars=marks.stars | chosen))

    def write(self, kind: Literal["notes", "names"], pattern: Pattern, text: str) -> None:
        """Call it at each keystroke if need be: they make one step."""
        old = getattr(self.project.marks, kind)
        texts: Any = {key: each for key, each in {**old, pattern: text}.items() if each}
        marks = replace(self.project.marks, **{str(kind): texts})
        self.edit(f"write a {kind[:-1]}", (kind, pattern), marks=marks)


def _differences(old: Any, new: Any) -> list[str]:
    return [key.name for key in fields(old) if getattr(old, key.name) != getattr(new, key.name)]
