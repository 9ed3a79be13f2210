"""Says why a run is slow when it has to compile."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

from episode_studio.cli.streams import say


class _Announcer(event.Listener):  # type: ignore[misc]
    has_spoken = False

    def on_start(self, _: Any) -> None:
        if not self.has_spoken:
            self.has_spoken = True
            from tqdm import tqdm

            with tqdm.external_write_mode(sys.stderr):  # above the progress bar, if there is one
                say("Compiling for this computer, which takes some seconds. Later runs reuse it.")

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def announcing_compilation() -> Iterator[None]:
    """Numba sends this event only for code that it did not find on disk."""
    with event.install_listener("numba:compile", _Announcer()):
        yield
