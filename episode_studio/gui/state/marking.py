"""The part of the state that outlives every result: stars, notes and the undo stack."""

from collections.abc import Iterable, Mapping
from itertools import islice

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from episode_studio.gui.state.edits import Edit
from episode_studio.gui.worker import courier
from episode_studio.model.pattern import Pattern

MOST_STARRED_AT_ONCE = 2_000


class Marking(QObject):
    stars_changed = Signal()
    notes_changed = Signal()
    history_changed = Signal()  # unlike the undo stack's own signals, never sent as it is destroyed

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.stars: frozenset[Pattern] = frozenset()
        self.notes: Mapping[Pattern, str] = {}
        self.undo_stack = QUndoStack(self)
        self.undo_stack.indexChanged.connect(self.history_changed)
        self.undo_stack.cleanChanged.connect(self.history_changed)

    def add_marks(self, stars: frozenset[Pattern], notes: Mapping[Pattern, str], text: str) -> None:
        """Both at once, as one undoable step with this name."""
        self.undo_stack.beginMacro(text)
        self.undo_stack.push(Edit(text, self._put_stars, self.stars, self.stars | stars))
        self.undo_stack.push(Edit(text, self._put_notes, self.notes, {**self.notes, **notes}))
        self.undo_stack.endMacro()

    def toggle_stars(self, patterns: Iterable[Pattern]) -> None:
        """Star the patterns or, if all of them are starred, unstar them."""
        chosen = frozenset(islice(patterns, MOST_STARRED_AT_ONCE + 1))
        if len(chosen) > MOST_STARRED_AT_ONCE:
            courier.refused.emit(f"Star at most {MOST_STARRED_AT_ONCE:,} patterns at a time.")
        elif chosen:
            text, stars = (
                ("unstar", self.stars - chosen)
                if chosen <= self.stars
                else ("star", self.stars | chosen)
            )
            self.undo_stack.push(Edit(text, self._put_stars, self.stars, stars))

    def _put_stars(self, stars: frozenset[Pattern]) -> None:
        self.stars = stars
        self.stars_changed.emit()

    def set_note(self, pattern: Pattern, text: str) -> None:
        """Call it at each keystroke if need be: they make one undoable step."""
        notes = {key: note for key, note in {**self.notes, pattern: text}.items() if note}
        if notes != self.notes:
            self.undo_stack.push(Edit("write a note", self._put_notes, self.notes, notes, pattern))

    def _put_notes(self, notes: Mapping[Pattern, str]) -> None:
        self.notes = notes
        self.notes_changed.emit()
