"""Progress and cancelling, shared by every slow call."""

from collections.abc import Callable

import numpy as np

from episode_studio.errors import Cancelled

ProgressListener = Callable[[str, float | None], None]


class Job:
    """Lets one thread follow and cancel the work of another."""

    def __init__(self, listener: ProgressListener | None = None) -> None:
        self._listener = listener
        # An array, so that compiled kernels can watch it without the GIL.
        self.stop_flag = np.zeros(1, np.uint8)

    @property
    def cancelled(self) -> bool:
        return bool(self.stop_flag[0])

    def cancel(self) -> None:
        self.stop_flag[0] = 1

    def check(self) -> None:
        """Raise `Cancelled` if the job was cancelled."""
        if self.cancelled:
            raise Cancelled

    def report(self, stage: str, fraction: float | None = None) -> None:
        """Say what is being done and, if known, how much of that stage is behind."""
        if self._listener is not None:
            self._listener(stage, fraction)

    def part(self, stage: str, index: int, parts: int) -> "Job":
        """A job for one of several equal parts of this one; cancelling either cancels both."""
        part = Job(lambda _, done: self.report(stage, (index + (done or 0)) / parts))
        part.stop_flag = self.stop_flag
        return part
