"""Slow work for a script or the command line: a bar on a terminal, and a prompt Ctrl-C."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any, TypeVar

from episode_studio.api.terminal import printable
from episode_studio.job import Job

Value = TypeVar("Value")

_REFRESH_SECONDS = 0.2
_SECONDS_TO_STOP = 0.5


def with_progress(work: Callable[[Job], Value]) -> Value:
    """Run `work` in another thread, since Python sees no Ctrl-C while it is within a kernel."""
    bar = _Bar()
    job = Job(bar.note)
    outcome: Future[Value] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(job))
        except BaseException as error:
            outcome.set_exception(error)

    thread = Thread(target=run, daemon=True)
    thread.start()
    try:
        while not wait([outcome], _REFRESH_SECONDS).done:
            bar.draw()
    except KeyboardInterrupt:
        job.cancel()
        thread.join(_SECONDS_TO_STOP)  # compiling cannot be cancelled, and is not waited for
        raise
    finally:
        bar.close()
    return outcome.result()


class _Bar:
    def __init__(self) -> None:
        self._latest: tuple[str, float | None] = ("Working", None)
        self._bar: Any = None

    def note(self, stage: str, fraction: float | None) -> None:
        self._latest = stage, fraction

    def draw(self) -> None:
        if sys.stderr is None or not sys.stderr.isatty():
            return
        from tqdm import tqdm

        stage, fraction = self._latest
        if self._bar is None:
            self._bar = tqdm(total=1, leave=False, dynamic_ncols=True, bar_format=" ")
        middle = "…" if fraction is None else " {percentage:3.0f}% |{bar:30}|"
        self._bar.bar_format = "{desc}" + middle + " {elapsed}"
        self._bar.n = min(max(fraction or 0, 0), 1)
        self._bar.set_description_str(printable(stage))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
