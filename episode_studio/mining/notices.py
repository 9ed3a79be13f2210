"""What a user should know about a result, and which setting to change."""

from dataclasses import replace

from episode_studio.job import Job
from episode_studio.mining.result import Result
from episode_studio.mining.search.searcher import Searcher
from episode_studio.model.settings import Search
from episode_studio.wording import counted

# Below the threshold, seeking the best of larger patterns could take far longer than the search.
_LARGEST_SOUGHT = 4


def notices_for(result: Result, whole_up_to: int | None, job: Job) -> tuple[str, ...]:
    if job.cancelled:
        return (
            "Incomplete: mining was cancelled. Every number shown is true, and those not yet "
            f"worked out are blank. To finish sooner, {_tighter(result)}.",
        )
    if whole_up_to is not None:
        whole = f" Those of size {whole_up_to} or less are all here." if whole_up_to else ""
        return (
            f"Incomplete: stopped at the limit of {result.search.limit:,} patterns.{whole} "
            f"For a complete result, {_tighter(result)}.",
        )
    largest = int(result.tree.size[result.nodes[-1]]) if len(result) else 0
    if largest == result.resolved.max_size and largest > 1:
        return (f"Some patterns reach the max size of {largest}; larger ones were not sought.",)
    if largest == 0 or (
        largest == 1 and result.resolved.max_size > 1 and result.search.top is None
    ):
        return (_what_is_in_the_way(result, job),)
    return ()


def percentage_notices(result: Result) -> tuple[str, ...]:
    """The count that a threshold given as a percentage comes to."""
    typed = result.search.min_sup
    if result.search.kind != "sequences" or typed is None or "%" not in typed:
        return ()
    cases = counted(result.log.all_case_count, "case")
    return (f"min_sup = {typed.strip()} comes to {result.resolved.min_count:,} of {cases}.",)


def _bound_name(search: Search) -> str:
    bounds = {"k": search.k, "the largest span": search.max_span}
    return " or ".join(name for name, value in bounds.items() if value is not None) or "k"


def _tighter(result: Result) -> str:
    search = result.search
    first = "ask for fewer top patterns" if search.top else f"raise {result.threshold_name}"
    bound = _bound_name(search)
    verb = "lower" if search.k or search.max_span else "set"
    return f"{first}, {verb} {bound} or lower the max size"


def _what_is_in_the_way(result: Result, job: Job) -> str:
    search = result.search
    name, threshold = result.threshold_name, result.resolved.min_count
    opening = "Only single events were found" if len(result) else "Nothing was found"
    size = max(search.min_size, 2 if len(result) else 1)
    what = "pattern" if size == 1 else f"pattern of {size} events"
    if search.starts_with or search.ends_with or search.no_repeats:
        what += " that meets the constraints"
    if size > _LARGEST_SOUGHT:
        return f"{opening}: no {what} is frequent. Lower the min size or {name}."
    if best := _best_count(result, replace(search, min_size=size), job):
        if best >= threshold:  # head counting admits only frequent labels
            return f"{opening}: each {what} has a label or a count below {name}. Lower {name}."
        return (
            f"{opening}: {name} is {threshold:,}, but the best {what} reaches {best:,}. "
            f"Lower {name}{', or raise k' if size > 1 and search.k else ''}."
        )
    free = replace(search, starts_with=None, ends_with=None, no_repeats=False, min_size=size)
    if free != replace(search, min_size=size) and _best_count(result, free, job):
        return f"{opening}: no pattern meets the constraints on its labels. Loosen them."
    if size > 2:
        wider = f", or raise {_bound_name(search)}" if search.k or search.max_span else ""
        return f"{opening}: no pattern has {size} events. Lower the min size{wider}."
    if search.kind != "parallel" and (result.indexed.after == result.indexed.case_end).all():
        if result.log.case_count == len(result.log):
            return f"{opening}: every case has a single event. Choose another case column, or none."
        return f"{opening}: in each case all events share one time. Order ties by row instead."
    bound = _bound_name(search)
    if search.min_gap is not None:
        within = f" and within {bound}" if search.k or search.max_span else ""
        return f"{opening}: no gap is above the minimum gap{within}. Widen that range."
    return f"{opening}: no two events follow each other within {bound}. Raise {bound}."


def _best_count(result: Result, search: Search, job: Job) -> int:
    """The highest count among the smallest patterns that the search allows."""
    size = search.min_size
    if search.ends_with is not None and search.starts_with not in (None, search.ends_with):
        size = max(size, 2)
    indexed = result.indexed.with_thresholds(replace(result.resolved, min_count=1, max_size=size))
    tree, is_found, _ = Searcher(indexed, replace(search, top=1), job).find()
    return int(tree.count[is_found].max(initial=0))
