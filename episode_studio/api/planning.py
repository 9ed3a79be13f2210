"""Turns keywords into the parameters of a run, and refuses bad ones before any mining."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.mining.filters.quality import check_quality, needs_chance
from episode_studio.mining.plan import plan_search
from episode_studio.model.catalogue import THRESHOLDS, run_groups
from episode_studio.model.pattern import Kind
from episode_studio.model.settings import Quality, Search, Shape
from episode_studio.options import refuse_unknown
from episode_studio.saving.project import Project


def blank(project: Project, kind: Kind) -> Project:
    """The project with every parameter of its run at the default."""
    return replace(project, search=Search(kind), quality=Quality(), shape=Shape(), rules=False)


def planned(base: Project, keywords: Mapping[str, Any], log: EventLog) -> Project:
    """The parameters of `base`, as far as `keywords` do not replace them."""
    switching, searching, judging, narrowing = groups = run_groups(base.search.kind)
    refuse_unknown(keywords, *groups)
    switches = switching.take(keywords, base.switches)
    search = searching.take(keywords, _making_way(base.search, keywords))
    if search.kind != "sequences":
        search = replace(search, kind="parallel" if switches.parallel else "serial")
    quality = judging.take(keywords, base.quality)
    shape = narrowing.take(keywords, Shape() if switches.rules else base.shape)
    project = replace(base, search=search, quality=quality, shape=shape, rules=switches.rules)
    _check(project, log)
    return replace(project, search=replace(search, chance=search.chance or needs_chance(quality)))


def _making_way(saved: Search, keywords: Mapping[str, Any]) -> Search:
    """Without the saved values whose place a keyword takes."""
    given = {name for name, value in keywords.items() if value is not None}
    if given & {"top", "min_fr", "min_sup"}:
        saved = replace(saved, top=None, min_fr=None, min_sup=None)
    if "counting" in given and keywords["counting"] != saved.counting:
        saved = replace(saved, max_span=None)
    return saved


def _check(project: Project, log: EventLog) -> None:
    search, quality = project.search, project.quality
    if search.kind == "parallel":
        flags = [option.flag for option in THRESHOLDS.changed(quality)]
        flags += ["--rules"] * project.rules + ["--significant"] * quality.significant
        if flags:
            raise InputError(
                f"--parallel cannot be used with {' or '.join(flags)}: parallel episodes have no "
                "order, and so no indexes, rules or test against chance."
            )
    if project.rules and project.shape != Shape():
        raise InputError(
            "The --show options narrow a list of patterns, not of rules. "
            "Use --where, --starts-with or --ends-with."
        )
    check_quality(plan_search(log, search), quality)
