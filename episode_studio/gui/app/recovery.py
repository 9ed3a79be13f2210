"""Keeps unsaved stars and notes on disk, so that a crash does not lose them."""

import json
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QSettings, QTimer, Signal

from episode_studio.gui.app.origin import Origin
from episode_studio.gui.state import State
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern
from episode_studio.saving.atomic import atomic_path
from episode_studio.saving.checked_json import from_plain
from episode_studio.saving.marks import marks_from_json, marks_to_json

_MS_BETWEEN_WRITES = 300


@dataclass(frozen=True)
class Marks:
    """The stars and notes of one log, and the file that holds them."""

    path: Path
    origin: Origin
    stars: frozenset[Pattern]
    notes: Mapping[Pattern, str]


class Recovery(QObject):
    """Each window writes its own file, and holds a lock beside it for as long as it lives."""

    failed = Signal(str)

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self._state = state
        self._origin: Origin | None = None
        self._path = _folder() / f"{uuid.uuid4().hex}.json"
        self._lock = _lock_of(self._path)
        self._writer = Worker(self)
        self._delay = QTimer(self, singleShot=True, interval=_MS_BETWEEN_WRITES)
        self._delay.timeout.connect(self.flush)
        state.stars_changed.connect(self._write_soon)
        state.notes_changed.connect(self._write_soon)

    def start(self, origin: Origin | None) -> None:
        """Drop what was kept, which is saved or given up, and keep changes to this log."""
        self._origin = origin
        self._delay.stop()
        self._writer.wait()
        with suppress(OSError):
            self._path.unlink()
        self._lock.unlock()

    def flush(self) -> None:
        self._delay.stop()
        state = self._state
        if self._origin is None or (state.undo_stack.isClean() and not self._lock.isLocked()):
            return
        with suppress(OSError):  # the write then says what is wrong
            self._path.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        marks = Marks(self._path, self._origin, state.stars, state.notes)
        self._writer.run(partial(_write, marks), lambda _: None, self._report)

    def finish(self) -> None:
        """Write what is due, and wait for it."""
        if self._delay.isActive():
            self.flush()
        self._writer.wait()

    def _write_soon(self) -> None:
        if not self._delay.isActive():
            self._delay.start()

    def _report(self, error: Exception) -> None:
        self.failed.emit(f"Stars and notes are not protected against a crash. {error}")


def leftovers() -> list[Marks]:
    """What windows that did not close properly have left behind."""
    found = []
    for path in sorted(_folder().glob("[!.]*.json")):
        lock = _lock_of(path)
        if lock.tryLock(0):
            lock.unlock()
            with suppress(OSError, ValueError, KeyError, TypeError):  # not a file of ours
                stored = json.loads(path.read_bytes())
                origin = from_plain(Origin, stored["origin"], "origin")
                found.append(Marks(path, origin, *marks_from_json(stored["marks"])))
    return found


def _write(marks: Marks, job: Job) -> None:
    if not marks.stars and not marks.notes:
        with suppress(OSError):
            marks.path.unlink()
        return
    stored = {"origin": asdict(marks.origin), "marks": marks_to_json(marks.stars, marks.notes)}
    with atomic_path(marks.path) as temporary:
        temporary.write_text(json.dumps(stored), encoding="utf-8")


def _folder() -> Path:
    return Path(QSettings().fileName()).parent / "recovery"


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale once its process is gone, never through age
    return lock
