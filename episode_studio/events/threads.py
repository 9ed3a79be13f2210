"""Spreads calls that release the GIL, as those of polars and numpy do, over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

_THREADS = min(os.cpu_count() or 1, 8)


def in_threads(
    function: Callable[[Item], Value], items: Iterable[Item], spare: int = 0
) -> Iterator[Value]:
    """Like `map`. It takes only a few items ahead, so they may be the blocks of a huge file.

    `spare` threads keep the cores busy if the calls often wait, as they do for a query of polars.
    """
    items, threads = iter(items), _THREADS + spare
    first = list(islice(items, 2))
    if len(first) < 2:  # not worth starting a thread
        yield from map(function, first)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Value]] = deque()
        for item in chain(first, items):
            running.append(pool.submit(function, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
