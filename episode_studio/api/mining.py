"""Mining a log for episodes and sequences."""

from dataclasses import replace
from typing import Any

import polars as pl

from episode_studio.api.keywords import Gap, Names, Source, given, public
from episode_studio.api.logs import Log, as_log
from episode_studio.api.results import Found, found
from episode_studio.model.pattern import Kind
from episode_studio.model.settings import CountingName, Search
from episode_studio.run.settings import groups_of


@public(*groups_of("episodes"))
def mine(
    log: Log | Source,
    k: Gap | None = None,
    min_fr: int | None = None,
    *,
    parallel: bool = False,
    rules: bool = False,
    top: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    counting: CountingName | None = None,
    min_gap: Gap | None = None,
    max_span: Gap | None = None,
    starts_with: str | None = None,
    ends_with: str | None = None,
    no_repeats: bool = False,
    chance: bool = False,
    seed: int | None = None,
    limit: int | None = None,
    threads: int | None = None,
    min_conf: float | None = None,
    min_coh: float | None = None,
    min_conf_b: float | None = None,
    any: bool = False,
    where: str | None = None,
    significant: bool = False,
    maximal: bool = False,
    show_min_size: int | None = None,
    show_max_size: int | None = None,
    show_contains: Names | None = None,
    show_starts_with: str | None = None,
    show_ends_with: str | None = None,
    show_no_repeats: bool = False,
    sort: str | None = None,
    starred: bool = False,
    title: str | None = None,
    conclusion: str | None = None,
) -> Found:
    """Find frequent episodes, or their rules. `k` and `min_fr` are suggested if left out.

    Args:
        log: A log, or anything that `load` takes.
    """
    return fresh(log, "episodes", given(locals(), "log"))


@public(*groups_of("episodes"))
def mine_sequences(
    log: Log | Source,
    min_sup: int | str | None = None,
    *,
    rules: bool = False,
    k: Gap | None = None,
    top: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    min_gap: Gap | None = None,
    max_span: Gap | None = None,
    starts_with: str | None = None,
    ends_with: str | None = None,
    no_repeats: bool = False,
    seed: int | None = None,
    limit: int | None = None,
    threads: int | None = None,
    min_conf: float | None = None,
    min_conf_b: float | None = None,
    any: bool = False,
    where: str | None = None,
    maximal: bool = False,
    closed: bool = False,
    show_min_size: int | None = None,
    show_max_size: int | None = None,
    show_contains: Names | None = None,
    show_starts_with: str | None = None,
    show_ends_with: str | None = None,
    show_no_repeats: bool = False,
    sort: str | None = None,
    starred: bool = False,
    title: str | None = None,
    conclusion: str | None = None,
) -> Found:
    """Find the sequences of itemsets that at least `min_sup` cases hold: 58, or "5%".

    Args:
        log: A log, or anything that `load` takes.
    """
    return fresh(log, "episodes", given(locals(), "log"), "sequences")


@public(*groups_of("sweep"))
def sweep(
    log: Log | Source,
    k: Gap | list[Gap] | None = None,
    *,
    parallel: bool = False,
    min_fr: int | None = None,
    min_sup: int | str | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    counting: CountingName | None = None,
    min_gap: Gap | None = None,
    max_span: Gap | None = None,
    starts_with: str | None = None,
    ends_with: str | None = None,
    no_repeats: bool = False,
    seed: int | None = None,
    limit: int | None = None,
    threads: int | None = None,
    min_conf: float | None = None,
    min_coh: float | None = None,
    min_conf_b: float | None = None,
    sort: str | None = None,
) -> pl.DataFrame:
    """Mine at each gap in `k`: a row each, with the numbers of patterns and the threshold used.

    The three thresholds of quality default to the paper's 0.8, 0.8 and 0.5. With `min_sup`,
    sequences are mined. `analyse("sweep", ...)` gives a result that can be exported.

    Args:
        log: A log, or anything that `load` takes.
    """
    return fresh(log, "sweep", given(locals(), "log")).to_frame()


def fresh(log: Log | Source, name: str, keywords: dict[str, Any], kind: Kind = "serial") -> Found:
    """Run an analysis with none of the settings that the log's project may hold."""
    base = as_log(log)
    project = replace(base.project.reset(), search=Search(kind))
    return found(Log(project, base.events), name, keywords)
