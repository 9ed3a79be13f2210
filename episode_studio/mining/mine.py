"""From a log and a search to a result."""

from dataclasses import replace

import numpy as np

from episode_studio.errors import Cancelled
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.chance.significance import add_chance
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.measures.indexes import columns_of
from episode_studio.mining.notices import notices_for, percentage_notices
from episode_studio.mining.resolved_search import resolve_search
from episode_studio.mining.result import Result
from episode_studio.mining.search.searcher import Searcher
from episode_studio.mining.suggestion.suggest import suggest_and_find
from episode_studio.model.settings import CHANCE_COLUMNS, Search


def mine(
    log: EventLog, search: Search, job: Job | None = None, *, significant: bool = False
) -> Result:
    """Find the patterns, first suggesting any setting that was left open.

    `significant` says that only significant episodes will be wanted. A cancel during the search
    gives back what is certain by then, marked incomplete.
    """
    job = job or Job()
    if significant:
        search = replace(search, chance=True)
    (search, reason), known = suggest_and_find(log, search, job, significant)
    indexed = IndexedLog(log, resolve_search(log, search))
    searcher = Searcher(indexed, search, job)
    tree, is_found, min_count = searcher.find(known)
    indexed = indexed.with_thresholds(replace(indexed.resolved, min_count=min_count))
    columns = columns_of(indexed, tree, is_found, job)
    result = Result(
        search=search,
        indexed=indexed,
        tree=tree,
        is_found=is_found,
        columns=columns,
        complete=searcher.whole_up_to is None and not job.cancelled,
        notices=(),
    )
    notices = (*notices_for(result, searcher.whole_up_to, job), *percentage_notices(result))
    result = replace(result, notices=(reason, *notices) if reason else notices)
    if not search.chance:
        return result
    try:
        return add_chance(result, job)
    except Cancelled:
        blank = dict.fromkeys(CHANCE_COLUMNS, np.full(len(tree), np.nan))
        notices = notices_for(result, None, job)
        return replace(result, columns=columns | blank, complete=False, notices=notices)
