"""Counting the patterns at each of several k."""

from dataclasses import replace
from typing import Any

import polars as pl

from episode_studio.api.logs import as_log
from episode_studio.api.progress import with_progress
from episode_studio.job import Job
from episode_studio.mining import sweep as sweeping
from episode_studio.mining.mine import mine
from episode_studio.mining.suggestion.suggest import suggest
from episode_studio.model.catalogue import COUNTING, SWEEP_SEARCH, THRESHOLDS
from episode_studio.model.settings import PAPER_QUALITY
from episode_studio.options import listed, refuse_unknown


def sweep(log: Any, k: Any = None, **keywords: Any) -> pl.DataFrame:
    """Mine at each gap in the list `k`: a row each, with the numbers of episodes and patterns.

    Keywords are those of `mine` that steer the search, and `min_conf`, `min_coh` and
    `min_conf_b`, which default to the paper's 0.8, 0.8 and 0.5.
    """
    return sweep_with_notices(log, k, keywords)[0]


def sweep_with_notices(
    log: Any, k: Any, keywords: dict[str, Any]
) -> tuple[pl.DataFrame, list[str]]:
    refuse_unknown(keywords, SWEEP_SEARCH, THRESHOLDS)
    events = as_log(log).events
    given = SWEEP_SEARCH.take(keywords)
    thresholds = {name: value for name, value in keywords.items() if value is not None}
    quality = THRESHOLDS.take(thresholds, PAPER_QUALITY)
    gaps = [] if k is None else [str(COUNTING.take({"k": each}).k) for each in listed(k)]

    def work(job: Job) -> tuple[pl.DataFrame, list[str]]:
        search, notices = replace(given, k=gaps[len(gaps) // 2] if gaps else None), []
        if search.k is None or search.min_fr is None:
            suggestion = suggest(events, search, job)
            search, notices = suggestion.search, [suggestion.reason] if suggestion.reason else []
        ks = gaps or sweeping.usual_ks(mine(events, replace(search, max_size=1), job))
        return sweeping.sweep(events, search, ks, quality, job), notices

    return with_progress(work)
