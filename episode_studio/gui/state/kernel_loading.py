"""Gets the miner ready in the background, so that neither import nor compiler stalls the window."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence

from episode_studio.job import Job

_COMPILE = "from episode_studio.run.warmup import compile_kernels; compile_kernels(*{stages!r})"
_POLL_SECONDS = 0.05

_is_settled = threading.Event()  # clear while a warm-up is under way
_is_settled.set()
_is_compiling = threading.Event()


def warm_kernels(may_begin: threading.Event, job: Job) -> None:
    """The compiler holds the GIL for long stretches, so children fill numba's cache on disk.

    If one fails, the same fault is met and reported when this process compiles.
    """
    _is_settled.clear()
    children: list[subprocess.Popen[bytes]] = []

    def wait_for_children(is_needed: Callable[[], object]) -> None:
        while any(child.poll() is None for child in children) and is_needed():
            job.check()
            time.sleep(_POLL_SECONDS)

    try:
        while not may_begin.wait(_POLL_SECONDS):
            job.check()
        from episode_studio.run.warmup import FIRST_SCREEN, QUEUES, compile_kernels, not_cached

        children += [_compiling(stages) for stages in map(not_cached, QUEUES) if stages]
        if not_cached(FIRST_SCREEN):
            _is_compiling.set()
            wait_for_children(lambda: not_cached(FIRST_SCREEN))
        compile_kernels(*FIRST_SCREEN, job=job)
        _is_settled.set()
        wait_for_children(lambda: True)
    finally:
        _is_compiling.clear()
        _is_settled.set()
        for child in children:
            child.kill()
            child.wait()


def wait_for_kernels(job: Job) -> None:
    """Wait for a warm-up that is under way, rather than compile the same kernels beside it."""
    while not _is_settled.wait(_POLL_SECONDS):
        job.check()
        first_start = "Compiling the miner for this computer; only the first start needs this"
        job.report(first_start if _is_compiling.is_set() else "Loading the miner")


def _compiling(stages: Sequence[str]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _COMPILE.format(stages=stages)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
