"""Results go to standard output; guesses, notices and errors go to standard error."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from episode_studio.api.terminal import printable_lines
from episode_studio.errors import InputError


def replace_missing_streams() -> None:
    """A program that was started without a console, or with a stream closed, has None for it."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


def say(*messages: str) -> None:
    if messages:
        print(printable_lines(*messages), file=sys.stderr, flush=True)


@contextmanager
def output() -> Iterator[BinaryIO]:
    """Standard output, for UTF-8. A terminal gets no control codes; a program gets every byte."""
    stream = sys.stdout.buffer
    try:
        if stream.isatty():
            yield (held := io.BytesIO())
            stream.write(printable_lines(held.getvalue().decode()).encode())
        else:
            yield stream
        stream.flush()
    except OSError as error:
        # Windows reports a pipe whose reader has gone as an invalid argument.
        if isinstance(error, BrokenPipeError) or error.errno == errno.EINVAL:
            raise BrokenPipeError from error
        discard(sys.stdout)
        raise InputError(f"Cannot write the output: {error.strerror}.") from error


def discard(stream: TextIO) -> None:
    """Keep Python from failing on a stream again when it flushes it on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
