"""One undoable step: a value replaced by another."""

from collections.abc import Callable, Hashable
from typing import Any

from PySide6.QtGui import QUndoCommand


class Edit(QUndoCommand):
    """Consecutive edits with the same `run` are one step: a slider's drag, or typing a note."""

    def __init__(self, text: str, put: Callable[[Any], None], old: Any, new: Any, run: Hashable):
        super().__init__(text)
        self._put, self._old, self._new, self._run = put, old, new, run

    def redo(self) -> None:
        self._put(self._new)

    def undo(self) -> None:
        self._put(self._old)

    def id(self) -> int:
        return -1 if self._run is None else 0

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, Edit) or other._run != self._run:
            return False
        self._new = other._new
        self.setObsolete(self._new == self._old)
        return True
