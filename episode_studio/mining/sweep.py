"""How results change with k."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.events.log import EventLog
from episode_studio.events.round_gaps import Gap, round_gaps
from episode_studio.job import Job
from episode_studio.mining.filters.quality import select, thresholds_of
from episode_studio.mining.indexed_log import IndexedLog
from episode_studio.mining.mine import mine
from episode_studio.mining.queries.occurrences import occurrences_on
from episode_studio.mining.resolved_search import resolve_search
from episode_studio.mining.result import Result
from episode_studio.mining.suggestion.suggest import suggest
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import PAPER_QUALITY, Quality, Search

# In the order of the paper's Table 1.
COMBINATIONS = (
    *("conf", "conf_b", "coh"),
    *("conf+conf_b", "coh+conf_b", "conf+coh", "conf+coh+conf_b"),
)


def sweep(
    log: EventLog,
    search: Search,
    ks: Sequence[str],
    quality: Quality = PAPER_QUALITY,
    job: Job | None = None,
) -> pl.DataFrame:
    """For each k, the frequent and the maximal patterns, and those under each mix of thresholds.

    A threshold that `quality` leaves off takes the paper's value. An open min_fr is suggested
    once, at the middle k. A mix with an index that the count lacks is null.
    """
    if not ks:
        raise InputError("Give at least one k to sweep over.")
    job = job or Job()
    for k in ks:
        resolve_search(log, replace(search, k=k))
    search, _ = suggest(log, replace(search, k=ks[len(ks) // 2], chance=False), job)
    thresholds = thresholds_of(PAPER_QUALITY) | thresholds_of(quality)
    rows = []
    for index, k in enumerate(ks):
        result = mine(log, replace(search, k=k), job.part(f"k = {k}", index, len(ks)))
        job.check()
        maximal = Quality(maximal=True)
        row = {"k": k, "frequent": len(result), "maximal": len(select(result, maximal, job))}
        for mix in COMBINATIONS:
            names = mix.split("+")
            if all(name in result.columns for name in names):
                conf, coh, conf_b = (thresholds[n] if n in names else None for n in thresholds)
                mixed = replace(maximal, min_conf=conf, min_coh=coh, min_conf_b=conf_b)
                row[mix] = len(select(result, mixed, job))
        rows.append(row | {"complete": result.complete})
    counts = dict.fromkeys(("frequent", "maximal", *COMBINATIONS), pl.Int64)
    return pl.DataFrame(rows, schema={"k": pl.String, **counts, "complete": pl.Boolean})


def usual_ks(result: Result) -> list[str]:
    """Round values around the result's k."""
    return [gap.text for gap in _gaps_around(result, below=3, above=1)]


def frequency_by_k(result: Result, pattern: Pattern, job: Job | None = None) -> tuple[Longs, Longs]:
    """Round gaps in ticks, around the result's k, and the pattern's count under each."""
    job = job or Job()
    ticks = [gap.ticks for gap in _gaps_around(result, below=7, above=4)]
    counts = np.zeros(len(ticks), np.int64)
    labels = [result.log.label_index(name) for name in pattern.labels]
    if None not in labels:
        # Events of other labels play no part in a count.
        log = result.log.keep(np.isin(result.log.labels, np.array(labels)))
        for index, k in enumerate(ticks):
            job.check()
            counts[index] = len(
                occurrences_on(IndexedLog(log, replace(result.resolved, k=k)), pattern, job)
            )
    return np.array(ticks), counts


def _gaps_around(result: Result, below: int, above: int) -> list[Gap]:
    resolved = result.resolved
    earliest, latest = result.log.time_range
    centre = min(resolved.reach, max(latest - earliest, 1))
    gaps = [gap for gap in round_gaps(result.log.clock) if gap.ticks > (resolved.min_gap or 0)]
    own = [Gap(centre, result.search.k)] if result.search.k and centre == resolved.k else []
    shorter = [gap for gap in gaps if gap.ticks < centre]
    longer = [gap for gap in gaps if gap.ticks >= centre + len(own)]
    return [*shorter[-below:], *own, *longer[:above]]
