"""The one search: depth first, in batches, on all cores, for every kind of pattern."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from episode_studio.events.arrays import Bools
from episode_studio.job import Job
from episode_studio.mining.search.frontier import BOUND, WORK, Frontier, Grower
from episode_studio.mining.search.threads import in_parts, work_through

# Large enough to hide the cost of Python, small enough to stay in a core's cache.
_TASK_WORK = 1 << 19


class Collector(Protocol):
    """Steers a search and keeps what it finds. Called from several threads at once."""

    min_count: int
    max_size: int

    def admit(self, patterns: Frontier) -> Frontier:
        """Those worth counting."""

    def record(self, patterns: Frontier) -> Frontier:
        """Keep the counted patterns; returns those worth extending."""


class _Task(NamedTuple):
    parents: Frontier
    move: int
    share: float  # of the whole search, for the progress bar


def explore(
    grower: Grower, collector: Collector, threads: int, job: Job, report: Callable[[float], None]
) -> None:
    """Run until the collector wants nothing extended, or the job is cancelled."""
    shares_done: list[float] = []
    first_limits = collector.min_count, collector.max_size

    def settle(children: Frontier) -> Frontier:
        children = collector.admit(children)
        grower.count(children)
        if job.cancelled:  # a kernel may have stopped in mid-count
            return children.take(slice(0))
        return collector.record(children)

    def handle(task: _Task) -> list[_Task]:
        parents = task.parents
        if (collector.min_count, collector.max_size) != first_limits:
            parents = parents.where(_still_frequent(parents, collector))
        if len(parents) == 0:
            shares_done.append(task.share)
            return []
        children, extended = grower.extend(parents, task.move, collector.min_count)
        share = task.share * extended / len(parents)
        tasks = _split(settle(children), grower.moves, share * 0.75)
        shares_done.append(share * 0.25 if tasks else share)
        if extended < len(parents):
            rest = parents.take(slice(extended, None))
            tasks.append(_Task(rest, task.move, task.share - share))
        return tasks

    singles = settle(grower.seed(collector.min_count)).best_first()
    tasks = _split(singles, grower.moves, 1.0, fewest=threads)
    work_through(tasks, handle, threads, job, lambda: report(sum(shares_done)))


def _still_frequent(parents: Frontier, collector: Collector) -> Bools:
    """The collector may have raised its threshold or lowered its size since the task was made."""
    return (parents.table[:, BOUND] >= collector.min_count) & (parents.size < collector.max_size)


def _split(patterns: Frontier, moves: int, share: float, fewest: int = 1) -> list[_Task]:
    if len(patterns) == 0:
        return []
    work = patterns.table[:, WORK] + 1
    parts = in_parts(work, _TASK_WORK, fewest)
    share /= moves * len(parts)
    return [_Task(patterns.take(part), move, share) for part in parts for move in range(moves)]
