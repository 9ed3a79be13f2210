"""Fills in the settings that the user left open, from the data, and says why."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.chance.significance import LEAST_TESTABLE
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.resolved_search import resolve_search
from episode_studio.mining.search.collectors import FoundPatterns
from episode_studio.mining.suggestion.delays import time_scales
from episode_studio.mining.suggestion.threshold import threshold_for
from episode_studio.model.kinds import method_of
from episode_studio.model.settings import Search
from episode_studio.wording import setting

_BROWSABLE = 300  # patterns of two or more events
_LOWEST = 2
_TESTABLE = (1_000, 20_000)  # patterns; a larger log leaves time for fewer
_TEST_BUDGET = 2e9  # patterns times events


class Suggestion(NamedTuple):
    search: Search
    reason: str  # empty if nothing was left open


def suggest(
    log: EventLog, search: Search, job: Job | None = None, *, significant: bool = False
) -> Suggestion:
    """With `significant`, the threshold is the lowest that the test and the time allow."""
    return suggest_and_find(log, search, job or Job(), significant)[0]


def suggest_and_find(
    log: EventLog, search: Search, job: Job, significant: bool
) -> tuple[Suggestion, FoundPatterns | None]:
    """The suggestion, with its patterns if choosing the threshold has found them."""
    search, k_reason = suggest_k(log, search, job)
    threshold = search.min_sup if search.kind == "sequences" else search.min_fr
    if search.top is not None or threshold is not None:
        return Suggestion(search, k_reason), None
    (search, reason), patterns = _suggest_threshold(log, search, significant, job)
    return Suggestion(search, f"{k_reason} {reason}".strip()), patterns


def suggest_k(log: EventLog, search: Search, job: Job) -> Suggestion:
    if search.k is not None or not method_of(search).needs_k:
        return Suggestion(search, "")
    min_gap = resolve_search(log, search).min_gap
    job.report("Looking at the delays")
    gap, standing_out = time_scales(log, job)
    if min_gap is not None and gap.ticks <= min_gap:
        raise InputError(
            f"The suggested k, {gap.text}, is within the minimum gap. Give {setting('k')} as well."
        )
    if others := [other.text for other in standing_out if other != gap]:
        why = f"delays stand out up to it; other time scales: {', '.join(others)}"
    else:
        why = "covers the delays that stand out" if standing_out else "no delay stands out"
    return Suggestion(replace(search, k=gap.text), f"Suggested k = {gap.text} ({why}).")


def _suggest_threshold(
    log: EventLog, search: Search, significant: bool, job: Job
) -> tuple[Suggestion, FoundPatterns | None]:
    over_cases = search.kind == "sequences"
    if over_cases and log.case_count == 1:
        raise InputError(f"The log is a single case. To count cases, set {setting('case')}.")

    indexed = IndexedLog(log, resolve_search(log, search))
    if significant:
        wanted, floor = int(np.clip(_TEST_BUDGET / len(log), *_TESTABLE)), LEAST_TESTABLE
    else:
        wanted = _BROWSABLE
        floor = _LOWEST if over_cases else int(np.clip(len(log) // 300, _LOWEST, 10))
    found = threshold_for(indexed, wanted, floor, job)
    if found is None and floor > _LOWEST:
        found = threshold_for(indexed, _BROWSABLE // 10, _LOWEST, job)

    threshold = _LOWEST if found is None else found.threshold
    if found is None:
        why = "what occurs once is not frequent"
    elif found.is_crowded:
        why = "a higher one leaves no pattern of several events"
    elif significant and threshold >= floor:
        why = f"the lowest that {'the test' if threshold == floor else 'time'} allows"
    else:
        why = "leaves few enough to browse"
    if over_cases:
        search = replace(search, min_sup=str(threshold))
    else:
        search = replace(search, min_fr=threshold)
    name = method_of(search).threshold_name
    suggestion = Suggestion(search, f"Suggested {name} = {threshold:,} ({why}).")
    return suggestion, None if found is None else found.patterns
