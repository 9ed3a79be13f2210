"""Keeps unsaved stars and notes on disk, so that a crash does not lose them."""

import json
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QSettings, QTimer, Signal

from episode_studio.events.preparing import Preparation
from episode_studio.gui.app.origin import Origin
from episode_studio.gui.state import State
from episode_studio.gui.worker import Worker
from episode_studio.job import Job
from episode_studio.model.marks import Marks
from episode_studio.saving.atomic import atomic_path
from episode_studio.saving.checked_json import from_plain
from episode_studio.saving.marks import marks_from_json, marks_to_json

_MS_BETWEEN_WRITES = 300


@dataclass(frozen=True)
class Leftover:
    """The stars and notes of one log, and the file that holds them."""

    path: Path
    origin: Origin
    marks: Marks
    preparation: Preparation  # whose renaming the marks follow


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
        state.work.marks_changed.connect(self._write_soon)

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
        if self._origin is None or (state.work.undo_stack.isClean() and not self._lock.isLocked()):
            return
        with suppress(OSError):  # the write then says what is wrong
            self._path.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        kept = Leftover(self._path, self._origin, state.project.marks, state.project.preparation)
        self._writer.run(partial(_write, kept), lambda _: None, self._report)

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


def leftovers() -> list[Leftover]:
    """What windows that did not close properly have left behind."""
    found = []
    for path in sorted(_folder().glob("[!.]*.json")):
        lock = _lock_of(path)
        if lock.tryLock(0):
            lock.unlock()
            with suppress(OSError, ValueError, KeyError, TypeError):  # not a file of ours
                stored = json.loads(path.read_bytes())
                origin = from_plain(Origin, stored["origin"], "origin")
                preparation = from_plain(Preparation, stored.get("preparation", {}), "preparation")
                found.append(Leftover(path, origin, marks_from_json(stored["marks"]), preparation))
    return found


def _write(kept: Leftover, job: Job) -> None:
    if not kept.marks:
        with suppress(OSError):
            kept.path.unlink()
        return
    stored = {
        "origin": asdict(kept.origin),
        "preparation": asdict(kept.preparation),
        "marks": marks_to_json(kept.marks),
    }
    with atomic_path(kept.path) as temporary:
        temporary.write_text(json.dumps(stored), encoding="utf-8")


def _folder() -> Path:
    return Path(QSettings().fileName()).parent / "recovery"


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale once its process is gone, never through age
    return lock
