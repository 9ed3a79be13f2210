"""Gets the miner ready in the background, so that neither import nor compiler stalls the window."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence

from episode_studio.job import Job

_COMPILE = "from episode_studio.run.warmup import compile_kernels; compile_kernels({stage!r})"
_POLL_SECONDS = 0.05

_is_settled = threading.Event()  # clear while a warm-up is under way
_is_settled.set()
_is_compiling = threading.Event()


def warm_kernels(job: Job) -> None:
    _is_settled.clear()
    try:
        from episode_studio.run.warmup import FIRST_SCREEN, LATER, compile_kernels, not_cached

        if missing := not_cached(FIRST_SCREEN):
            _is_compiling.set()
            _compile_in_children(missing, job)
        compile_kernels(*FIRST_SCREEN, job=job)
    finally:
        _is_compiling.clear()
        _is_settled.set()
    _compile_in_children(not_cached(LATER), job)


def wait_for_kernels(job: Job) -> None:
    """Wait for a warm-up that is under way, rather than compile the same kernels beside it."""
    while not _is_settled.wait(_POLL_SECONDS):
        job.check()
        first_start = "Compiling the miner for this computer; only the first start needs this"
        job.report(first_start if _is_compiling.is_set() else "Loading the miner")


def _compile_in_children(stages: Sequence[str], job: Job) -> None:
    """The compiler holds the GIL for long stretches. Children fill numba's cache on disk instead.

    If one fails, the same fault is met and reported when this process compiles.
    """
    children = [
        subprocess.Popen(
            [sys.executable, "-P", "-c", _COMPILE.format(stage=stage)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for stage in stages
    ]
    while not job.cancelled and any(child.poll() is None for child in children):
        time.sleep(_POLL_SECONDS)
    for child in children:
        child.kill()
        child.wait()
    job.check()
