"""Fills in the settings that the user left open, from the data, and says why."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.plan import plan_search
from episode_studio.mining.search.finding import Searcher
from episode_studio.mining.suggestion.delays import delay_scale
from episode_studio.mining.track import Track
from episode_studio.model.settings import Search

_BROWSABLE = 300  # patterns of two or more events
_LARGEST_TIE = 700
_LEAST_TESTABLE = 5  # fewer occurrences cannot pass the test against chance
_TESTABLE = (1_000, 20_000)  # patterns; a larger log leaves time for fewer
_TEST_BUDGET = 2e9  # patterns times events


class Suggestion(NamedTuple):
    search: Search
    reason: str  # empty if nothing was left open


def suggest(
    log: EventLog, search: Search, job: Job | None = None, *, significant: bool = False
) -> Suggestion:
    """With `significant`, the threshold is the lowest that the test and the time allow."""
    job = job or Job()
    search, k_reason = suggest_k(log, search, job)
    search, threshold_reason = _suggest_threshold(log, search, significant, job)
    return Suggestion(search, f"{k_reason} {threshold_reason}".strip())


def suggest_k(log: EventLog, search: Search, job: Job) -> Suggestion:
    if search.k is not None or search.kind == "sequences" or search.counting == "head":
        return Suggestion(search, "")
    track = Track(log, plan_search(log, search))
    job.report("Looking at the delays")
    gap, stands_out = delay_scale(track)
    job.check()
    why = "covers the delays that stand out" if stands_out else "no delay stands out"
    if track.plan.min_gap is not None and gap.ticks <= track.plan.min_gap:
        raise InputError(f"The suggested k, {gap.text}, is within the minimum gap. Give k as well.")
    return Suggestion(replace(search, k=gap.text), f"Suggested k = {gap.text} ({why}).")


def _suggest_threshold(log: EventLog, search: Search, significant: bool, job: Job) -> Suggestion:
    over_cases = search.kind == "sequences"
    if search.top is not None or (search.min_sup if over_cases else search.min_fr) is not None:
        return Suggestion(search, "")
    if over_cases and log.case_count == 1:
        raise InputError("The log is a single case. To count cases, name a case column (--case).")

    track = Track(log, plan_search(log, search))
    if significant:
        wanted, floor = int(np.clip(_TEST_BUDGET / len(log), *_TESTABLE)), _LEAST_TESTABLE
    else:
        wanted, floor = _BROWSABLE, 2 if over_cases else int(np.clip(len(log) // 300, 2, 10))
    threshold, found = _threshold_for(track, search, wanted, floor, job)
    if found == 0 and threshold == floor and not significant:
        threshold, found = _threshold_for(track, search, _BROWSABLE // 10, 1, job)

    if significant:
        why = f"the lowest that {'the test' if threshold == floor else 'time'} allows"
    else:
        why = "leaves few enough to browse"
    if over_cases:
        search = replace(search, min_sup=str(threshold))
        return Suggestion(search, f"Suggested min_sup = {threshold:,} ({why}).")
    search = replace(search, min_fr=threshold)
    return Suggestion(search, f"Suggested min_fr = {threshold:,} ({why}).")


def _threshold_for(
    track: Track, search: Search, wanted: int, floor: int, job: Job
) -> tuple[int, int]:
    """The highest threshold, down to the floor, that leaves so many patterns; and how many."""
    min_size = min(max(search.min_size, 2), track.plan.max_size)
    search = replace(search, top=wanted, min_size=min_size, limit=wanted + _LARGEST_TIE)
    track = track.with_plan(replace(track.plan, min_count=floor))
    finder = Searcher(track, search, job, "Choosing a threshold").find_top()
    job.check()
    return finder.min_count, finder.in_room
