"""Gets the miner ready in the background, so that neither import nor compiler stalls the window."""

import os
import subprocess
import sys
import threading

from episode_studio.job import Job

_COMPILE = "from episode_studio.run.warmup import compile_kernels; compile_kernels()"
_POLL_SECONDS = 0.05

_is_settled = threading.Event()  # clear while a warm-up is under way
_is_settled.set()
_is_compiling = threading.Event()


def warm_kernels(job: Job) -> None:
    _is_settled.clear()
    try:
        from episode_studio.run.warmup import compile_kernels, kernels_are_cached

        if not kernels_are_cached():
            _is_compiling.set()
            _compile_in_child(job)
        compile_kernels(job)
    finally:
        _is_compiling.clear()
        _is_settled.set()


def wait_for_kernels(job: Job) -> None:
    """Wait for a warm-up that is under way, rather than compile the same kernels beside it."""
    while not _is_settled.wait(_POLL_SECONDS):
        job.check()
        first_start = "Compiling the miner for this computer; only the first start needs this"
        job.report(first_start if _is_compiling.is_set() else "Loading the miner")


def _compile_in_child(job: Job) -> None:
    """The compiler holds the GIL for long stretches. A child fills numba's cache on disk instead.

    If the child fails, the caller meets the same fault in this process and reports it.
    """
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _COMPILE],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as child:
        while not job.cancelled:
            try:
                child.wait(_POLL_SECONDS)
                return
            except subprocess.TimeoutExpired:
                continue
        child.kill()
    job.check()
