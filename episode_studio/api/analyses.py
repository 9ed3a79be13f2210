"""The questions beyond the list of frequent episodes."""

from dataclasses import replace
from os import PathLike
from typing import Any

from episode_studio.api.keywords import Gap, Names, Source, Time, given, public
from episode_studio.api.logs import Log, as_log, sources_in
from episode_studio.api.mining import fresh
from episode_studio.api.progress import with_progress
from episode_studio.api.results import Found
from episode_studio.run.new_data import read_alike
from episode_studio.run.settings import groups_of


def analyse(name: str, log: Log | Source, **keywords: Any) -> Found:
    """Run any analysis, with its flags as keywords.

    `name` is its command, such as "sweep", or "episodes" or "rules" for what `mine` lists.
    """
    return fresh(log, name, keywords)


@public(*groups_of("summary"))
def summarize(
    log: Log | Source,
    *,
    sort: str | None = None,
    starred: bool = False,
    title: str | None = None,
    conclusion: str | None = None,
) -> Found:
    """Describe a log by a few motifs, in which each event counts once. It needs no setting.

    Args:
        log: A log, or anything that `load` takes.
    """
    return fresh(log, "summary", given(locals(), "log"))


@public(*groups_of("links"))
def find_links(
    log: Log | Source,
    *,
    explain: Names | None = None,
    threads: int | None = None,
    sort: str | None = None,
    starred: bool = False,
    title: str | None = None,
    conclusion: str | None = None,
) -> Found:
    """Find which labels set off which, directly. It needs no setting.

    Args:
        log: A log, or anything that `load` takes.
    """
    return fresh(log, "links", given(locals(), "log"))


@public(*groups_of("predict"))
def predict(
    log: Log | Source,
    target: Names,
    *,
    horizon: Gap | None = None,
    split: Time | None = None,
    sort: str | None = None,
    starred: bool = False,
    title: str | None = None,
    conclusion: str | None = None,
) -> Found:
    """Choose a few rules that warn of the target, and score them on the later part of the log.

    Args:
        log: A log, or anything that `load` takes.
    """
    return fresh(log, "predict", given(locals(), "log"))


@public(*groups_of("compare"))
def compare(
    log: Log | Source,
    *,
    by: str | None = None,
    split: Time | None = None,
    cases_with: str | None = None,
    chosen_cases: Names | None = None,
    against: Log | Source | None = None,
    k: Gap | None = None,
    sort: str | None = None,
    starred: bool = False,
    title: str | None = None,
    conclusion: str | None = None,
) -> Found:
    """Find the labels and patterns whose rates differ between two sides.

    One of the first five keywords gives the sides. `against` may also be a frame or a log.

    Args:
        log: A log, or anything that `load` takes.
    """
    keywords = given(locals(), "log")
    first = as_log(log)
    sources = [] if against is None else sources_in(against)
    if not all(isinstance(each, str | PathLike) for each in sources):
        if isinstance(against, Log):
            other = against.events
        else:
            other, _ = with_progress(lambda job: read_alike(first.project, sources, job))
        keywords["against"] = [file.name for file in other.source.files]
        first = replace(first, project=replace(first.project, other_log=other))
    return fresh(first, "compare", keywords)
