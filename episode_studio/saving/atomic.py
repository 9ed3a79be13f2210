"""Writing a file so that a full disk, an error or a kill leaves the old one whole."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from episode_studio.errors import InputError

AnyPath = str | os.PathLike[str]

_unfinished: set[Path] = set()


@contextmanager
def atomic_path(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> Iterator[Path]:
    """Give an empty file with the same extension, which replaces `path` if the block succeeds.

    A failure of the file system, in the block or after it, becomes an `InputError`.
    """
    check_writable(path, inputs)
    target = Path(path).resolve()  # write through a link, not over it
    temporary = target.with_name(f".saving-{secrets.token_hex(6)}{Path(path).suffix}")
    _unfinished.add(temporary)
    try:
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise _refusal(path, error.strerror or str(error)) from error
    finally:
        _remove(temporary)


def remove_unfinished() -> None:
    """For a process that is about to end while another of its threads is writing."""
    for temporary in list(_unfinished):
        _remove(temporary)


def check_writable(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> None:
    """Refuse a path that cannot or must not be written. Quick, so it can precede slow work."""
    target = Path(path)
    try:
        if not target.parent.is_dir():
            raise _refusal(path, "its folder does not exist")
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(target.stat().st_mode):
                raise _refusal(path, "it is a folder or a device, not a file")
            if any(_is_same_file(target, each) for each in inputs):
                raise _refusal(path, "it is one of the input files. Choose another name")
            if not os.access(target, os.W_OK):
                raise _refusal(path, "it is read-only")
        if not os.access(target.resolve().parent, os.W_OK):
            raise _refusal(path, "its folder is read-only")
    except OSError as error:
        raise _refusal(path, error.strerror or str(error)) from error


def _remove(temporary: Path) -> None:
    with suppress(OSError):
        temporary.unlink()
    _unfinished.discard(temporary)


def _is_same_file(path: Path, other: AnyPath) -> bool:
    try:
        return path.samefile(other)
    except (OSError, ValueError):  # an input that is gone cannot be overwritten
        return False


def _refusal(path: AnyPath, cause: str) -> InputError:
    return InputError(f"Cannot write {os.fspath(path)}: {cause}.")
