"""Runs searches until the tree holds true counts: within the limit, capped, and with suffixes."""

from dataclasses import replace

import numpy as np

from episode_studio.events.arrays import Bools, Ints, Longs
from episode_studio.job import Job
from episode_studio.mining.counting import COUNTINGS
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.search.collectors import Finder, FoundPatterns, Recounter
from episode_studio.mining.search.constraints import Constraints
from episode_studio.mining.search.depth_first import explore
from episode_studio.mining.search.frontier import COUNT, ITEM, Grower
from episode_studio.mining.search.parallel import ParallelGrower, in_label_order
from episode_studio.mining.search.projection import ProjectionGrower
from episode_studio.mining.search.serial import SerialGrower
from episode_studio.mining.tree import MISSING, ROOT, Tree, tree_of_all_parts
from episode_studio.model.settings import Search


class Searcher:
    def __init__(
        self, indexed: IndexedLog, search: Search, job: Job, stage: str = "Mining"
    ) -> None:
        self._stage = stage
        self._indexed = indexed
        self._search = search
        self._job = job
        self._constraints = Constraints(indexed, search)
        self._label_bounds = _label_bounds(indexed, job)
        # Set if the limit cut the result short: the size up to which it is whole.
        self.whole_up_to: int | None = None

    def find(self, known: FoundPatterns | None = None) -> FoundPatterns:
        """The frequent patterns, or the top ones. After a cancel, those that are certain.

        `known` is what a whole search with the same settings has found already.
        """
        top = self._search.top
        if known is not None and known.is_found.sum() <= self._search.limit:
            return self._with_final_counts(known)
        if top is None:
            return self._find_frequent(self._indexed.resolved.min_count)
        found = self._with_final_counts(self.find_top().found())
        # The threshold may have risen on counts that the cap has since lowered, or past a tie.
        while found.is_found.sum() < top and found.min_count > 1 and self._may_go_on():
            found = self._find_frequent(found.min_count - max(1, found.min_count // 50))
        counts = found.tree.count[found.is_found]
        # Under head counting a higher threshold would also shut labels out.
        if len(counts) <= top or not self._may_go_on() or self._indexed.resolved.counting == "head":
            return found
        min_count = int(np.partition(counts, -top)[-top])
        return _trimmed(found._replace(min_count=min_count), found.tree.count >= min_count)

    def find_top(self, first_try: int | None = None, from_size: int = 1) -> Finder:
        """Lower the threshold until the top is full, stopping above a tie too large for the limit.

        Within each search the threshold rises again as the top fills. Starting from the lowest
        would waste most of the time on patterns that better ones then push out. Patterns below
        `from_size` are found too, but take no place in the top.
        """
        resolved, search = self._indexed.resolved, self._search
        top, floor = search.top or 1, resolved.min_count
        most = (
            self._indexed.log.case_count
            if resolved.kind == "sequences"
            else self._label_bounds.max()
        )
        min_count = max(floor, min(int(most) // 2, int(most) if first_try is None else first_try))
        while True:
            finder = self._run(
                self._stage, min_count, resolved.max_size, top, search.limit, from_size
            )
            if self._job.cancelled:
                return finder
            if finder.overflowed:
                min_count = floor = finder.min_count + 1
            elif finder.in_room >= top or min_count == floor:
                return finder
            else:
                step = np.clip((finder.in_room / top) ** 0.5, 0.25, 0.75)
                min_count = max(floor, int(min_count * step))

    def _may_go_on(self) -> bool:
        return self.whole_up_to is None and not self._job.cancelled

    def _find_frequent(self, min_count: int) -> FoundPatterns:
        limit = self._search.limit
        finder = self._run(self._stage, min_count, self._indexed.resolved.max_size, None, limit, 1)
        if not finder.overflowed or self._job.cancelled:
            return self._with_final_counts(finder.found())
        del finder
        return self._with_final_counts(self._find_smallest(min_count))

    def _find_smallest(self, min_count: int) -> FoundPatterns:
        """Fill the limit with the smallest patterns, so that every part of each is among them."""
        limit = self._search.limit
        best: FoundPatterns | None = None
        for size in range(1, self._indexed.resolved.max_size + 1):
            room = limit - (0 if best is None else int(best.is_found.sum()))
            stage = f"Over the limit; keeping the smallest patterns (size {size})"
            finder = self._run(stage, min_count, size, None, room, size)
            if self._job.cancelled and best is not None:
                return best
            best = finder.found()
            if finder.overflowed or self._job.cancelled:
                self.whole_up_to = size - 1
                return best._replace(is_found=best.is_found & (np.cumsum(best.is_found) <= limit))
            if best.tree.depth < size and size >= self._search.min_size and self._is_monotone():
                break
        assert best is not None
        return best

    def _is_monotone(self) -> bool:
        """Whether a search up to a size sees every start of the patterns beyond that size."""
        return self._search.kind != "parallel" and self._search.ends_with is None

    def _run(
        self, stage: str, min_count: int, max_size: int, top: int | None, room: int, from_size: int
    ) -> Finder:
        finder = Finder(
            self._constraints,
            self._label_bounds,
            min_count=min_count,
            max_size=max_size,
            top=top,
            room=room,
            room_from_size=from_size,
        )
        job = self._job
        job.report(stage, 0.0)
        grower = _grower(self._indexed, job, max_size)
        explore(
            grower,
            finder,
            self._indexed.resolved.threads,
            job,
            lambda done: job.report(stage, done),
        )
        return finder

    def _with_final_counts(self, found: FoundPatterns) -> FoundPatterns:
        tree, is_found, min_count = found
        if self._search.kind == "parallel":
            return FoundPatterns(*in_label_order(tree, is_found), min_count)
        counting = COUNTINGS[self._indexed.resolved.counting]
        if self._search.starts_with is not None and "conf_b" in self._indexed.resolved.columns:
            found = self._with_suffixes(_trimmed(found, is_found))
        if counting.is_capped:
            tree = replace(
                found.tree, count=capped(found.tree, found.tree.count, self._job.cancelled)
            )
            found = found._replace(tree=tree)
        return _trimmed(found, found.tree.count >= min_count)

    def _with_suffixes(self, found: FoundPatterns) -> FoundPatterns:
        parts, moved = tree_of_all_parts(found.tree)
        self._job.report("Counting the suffixes")
        parts.count[:] = recount(self._indexed, parts, self._job)
        if self._job.cancelled:
            return found
        is_found = np.zeros(len(parts), np.bool_)
        is_found[moved] = found.is_found
        return FoundPatterns(parts, is_found, found.min_count)


def true_counts(indexed: IndexedLog, tree: Tree, job: Job) -> Ints:
    """The count of each node in this log; the tree must hold every suffix of its patterns."""
    taken = recount(indexed, tree, job)
    return capped(tree, taken) if COUNTINGS[indexed.resolved.counting].is_capped else taken


def recount(indexed: IndexedLog, tree: Tree, job: Job) -> Ints:
    """How many occurrences of each node the counting selects in this log, before any cap."""
    recounter = Recounter(tree)
    grower = SerialGrower(indexed, job, joins=bool(tree.joins.any()))
    explore(grower, recounter, indexed.resolved.threads, job, lambda done: None)
    return recounter.counts


def capped(tree: Tree, taken: Ints, cancelled: bool = False) -> Ints:
    """Each count lowered to those of its prefix and large suffix.

    A missing suffix was not frequent. After a cancel it may be unknown instead, which is no loss
    to an episode of distinct labels, since the cap never lowers that.
    """
    counts = taken.copy()
    for level in list(tree.levels())[1:]:
        prefixes, suffixes = tree.prefix[level], tree.suffix[level]
        cap = np.where(suffixes == MISSING, 0, counts[np.maximum(suffixes, 0)])
        cap = np.where(prefixes == ROOT, counts[level], np.minimum(cap, counts[prefixes]))
        if cancelled:
            cap = np.where(tree.repeats[level], cap, counts[level])
        np.minimum(counts[level], cap, out=counts[level])
    return counts


def _trimmed(found: FoundPatterns, frequent: Bools) -> FoundPatterns:
    """Keep the found nodes that are frequent, with their ancestors and any frequent suffixes."""
    tree, is_found, min_count = found
    if frequent.all():
        return found
    is_found = is_found & frequent
    kept = tree.with_ancestors(frequent)
    return FoundPatterns(tree.keep(kept), is_found[kept], min_count)


def _grower(indexed: IndexedLog, job: Job, max_size: int) -> Grower:
    if indexed.resolved.kind == "parallel":
        return ParallelGrower(indexed, job, max_size)
    if indexed.resolved.kind == "sequences" and not indexed.resolved.bounds_time:
        return ProjectionGrower(indexed, max_size)
    return SerialGrower(indexed, job, joins=indexed.resolved.kind == "sequences")


def _label_bounds(indexed: IndexedLog, job: Job) -> Longs:
    if indexed.resolved.counting != "head":
        return indexed.log.label_counts
    grower = SerialGrower(indexed, job, joins=False)
    singles = grower.seed(1)
    grower.count(singles)
    return singles.table[:, COUNT].take(np.argsort(singles.table[:, ITEM]))
