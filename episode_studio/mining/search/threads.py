"""Spreads tasks, which may make further tasks, over the cores."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from episode_studio.events.arrays import Longs
from episode_studio.job import Job

Task = TypeVar("Task")

_REPORT_EVERY = 0.05  # seconds
_THREAD_NAME = "mining"
_MOST_SPARE = 1 << 20


class Scratch(threading.local):
    """Work arrays that each thread keeps from one task to the next."""

    def __init__(self) -> None:
        self._arrays: dict[str, NDArray[Any]] = {}

    def zeros(self, name: str, length: int, dtype: DTypeLike = np.int32) -> NDArray[Any]:
        """An array of at least this length, zeroed only when it is new."""
        if name not in self._arrays or len(self._arrays[name]) < length:
            self._arrays[name] = np.zeros(length, dtype)
        return self._arrays[name]

    def empty(self, name: str, length: int, dtype: DTypeLike = np.int32) -> NDArray[Any]:
        """An array of this length that may hold anything."""
        if name not in self._arrays or len(self._arrays[name]) < length:
            # Memory costs time when it is first touched, so room to spare is cheaper than a move.
            self._arrays[name] = np.empty(length + min(length, _MOST_SPARE), dtype)
        return self._arrays[name][:length]


def in_parts(work: Longs, most_work: int, fewest: int = 1) -> list[slice]:
    """Cut a row of items into parts of about equal work, each of at least one item."""
    done = work.cumsum()
    total = int(done[-1])
    count = max(fewest, -(-total // most_work))
    if count == 1:
        return [slice(0, len(work))]
    full = done.searchsorted(np.arange(1, count) * (total / count)) + 1
    cuts = list(dict.fromkeys([0, *full.tolist(), len(work)]))
    return list(map(slice, cuts, cuts[1:]))


def work_through(
    tasks: Sequence[Task],
    handle: Callable[[Task], Sequence[Task]],
    threads: int,
    job: Job,
    report: Callable[[], None],
) -> None:
    """Handle the tasks in order, and first any that they return, until done or cancelled.

    Taking the newest task first keeps a search deep and narrow, which bounds its memory.
    """
    stack = _Stack(tasks, handle, job)
    if threads == 1 and threading.current_thread().name.startswith(_THREAD_NAME):
        stack.work()  # this is itself a task, whose caller reports and watches for Ctrl-C
        return
    with ThreadPoolExecutor(threads, _THREAD_NAME) as pool:
        try:
            workers = [pool.submit(stack.work) for _ in range(threads)]
            while wait(workers, _REPORT_EVERY).not_done:
                report()
        except BaseException:  # Ctrl-C must not wait for the whole search
            job.cancel()
            raise
    for worker in workers:
        worker.result()


class _Stack(Generic[Task]):
    def __init__(
        self, tasks: Sequence[Task], handle: Callable[[Task], Sequence[Task]], job: Job
    ) -> None:
        self._tasks = list(reversed(tasks))
        self._handle = handle
        self._job = job
        self._busy = 0
        self._failed = False
        self._changed = threading.Condition()

    def work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._tasks or not self._busy)
                if not self._tasks or self._failed or self._job.cancelled:
                    return
                task = self._tasks.pop()
                self._busy += 1
            more: Sequence[Task] = ()
            try:
                more = self._handle(task)
            except BaseException:
                self._failed = True
                raise
            finally:
                with self._changed:
                    self._tasks.extend(reversed(more))
                    self._busy -= 1
                    self._changed.notify_all()
