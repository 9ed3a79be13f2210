"""A project's settings from keywords and as keywords, and those of them that are in force."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from episode_studio.analyses import ANALYSES, MINED
from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.mining.filters.conditions import parse_condition
from episode_studio.mining.filters.quality import check_quality, needs_chance
from episode_studio.mining.resolved_search import resolve_search
from episode_studio.model.catalogue import HEADING, LISTING, QUALITY, SEARCH, SHAPE, Switches
from episode_studio.model.kinds import method_of, why_no_column, why_not
from episode_studio.model.settings import CHANCE_COLUMNS, Heading, Quality, Search, Shape
from episode_studio.options import Group, Option, refuse_unknown
from episode_studio.run.project import Project
from episode_studio.wording import is_command, setting

# The attribute of a project that holds each shared parameter object.
_HOMES = {
    Switches: "switches",
    Search: "search",
    Quality: "quality",
    Shape: "shape",
    Heading: "heading",
}


def groups_of(name: str) -> tuple[Group[Any], ...]:
    """All options of an analysis, beyond those of reading and preparing."""
    if name not in ANALYSES:
        raise InputError(f"There is no analysis {name!r}. There are: {', '.join(ANALYSES)}.")
    analysis = ANALYSES[name].analysis
    return (analysis.options, *analysis.shares, LISTING, HEADING)


def in_force(project: Project) -> Project:
    """Without the settings that do not apply to its search, and with what its filters need."""
    search, rules = project.search, project.mined_analysis == "rules"
    # In this order: whether there is a minimum gap decides which thresholds exist.
    search = SEARCH.take(_idle(SEARCH, search, search), search)
    quality = QUALITY.take(_idle(QUALITY, project.quality, search), project.quality)
    if _reads_absent_column(quality.where, search, rules):
        quality = replace(quality, where=None)
    return replace(
        project,
        search=replace(search, chance=search.chance or _needs_chance(quality, search)),
        quality=quality,
        shape=Shape() if rules else SHAPE.take(_idle(SHAPE, project.shape, search), project.shape),
        rules=rules,
    )


def with_keywords(
    project: Project, name: str, keywords: Mapping[str, Any], log: EventLog
) -> Project:
    """The project, as far as the keywords of an analysis do not replace its settings.

    Whatever is wrong is refused here, before any slow work. `log` is the prepared one.
    """
    try:
        return _checked(project, name, keywords, log)
    except InputError as error:
        blank = replace(project.reset(), search=Search(project.search.kind))
        _checked(blank, name, keywords, log)  # if they are wrong in themselves, this says so
        remedy = f"{setting('reset')} drops them" if is_command() else "`load` takes none of them"
        raise InputError(f"{error} Saved settings count too; {remedy}.") from None


def keywords_of(project: Project, name: str) -> dict[Option, Any]:
    """The options that repeat an analysis, as far as they are not at their defaults."""
    analysis = ANALYSES[name].analysis
    values: dict[Option, Any] = {}
    for group in analysis.shares:
        used = in_force(replace(project, rules=name == "rules"))
        values |= group.changed(getattr(used, _HOMES[group.owner]))
    values |= analysis.options.changed(project.parameters(name))
    return values | LISTING.changed(project.listing(name))


def _checked(base: Project, name: str, keywords: Mapping[str, Any], log: EventLog) -> Project:
    refuse_unknown(keywords, [each for group in groups_of(name) for each in group.keywords])
    analysis, project = ANALYSES[name].analysis, base
    if name == "rules":
        base = replace(base, rules=True)
    if analysis.shares:
        project = _with_shared(base, analysis.shares, keywords)
        _refuse_idle(base, project, analysis.shares, keywords)
        used = in_force(project)
        quality = used.quality
        if keywords.get("where") or in_force(base).quality.where:  # it must not fall idle unsaid
            quality = replace(quality, where=project.quality.where)
        check_quality(resolve_search(log, used.search), quality, rules=used.rules)
    if name in MINED:
        name = project.mined_analysis
    sorts_by_chance = str(keywords.get("sort")).partition(":")[0] in CHANCE_COLUMNS
    if name == "episodes" and sorts_by_chance and not why_not(project.search, "chance"):
        project = replace(project, search=replace(project.search, chance=True))
    if keywords.get("starred") and not project.marks.stars:
        raise InputError("No pattern is starred. Star some in the window, and save the project.")
    project = project.with_parameters(name, analysis.options.take(keywords, base.parameters(name)))
    project = project.with_listing(name, LISTING.take(keywords, base.listing(name)))
    return replace(project, heading=HEADING.take(keywords, base.heading))


def _with_shared(
    base: Project, groups: tuple[Group[Any], ...], keywords: Mapping[str, Any]
) -> Project:
    project = base
    if keywords.get("counting") not in (None, base.search.counting):
        project = replace(base, search=replace(base.search, max_span=None))  # it was that one's
    for group in groups:
        home = _HOMES[group.owner]
        taken = group.take(keywords, getattr(project, home))
        if not isinstance(taken, Switches):
            project = replace(project, **{home: taken})
            continue
        kind = project.search.kind
        if keywords.get("min_sup") is not None:
            kind = "sequences"
        elif taken.parallel or kind != "sequences":
            kind = "parallel" if taken.parallel else "serial"
        project = replace(project, search=replace(project.search, kind=kind), rules=taken.rules)
    return project


def _refuse_idle(
    base: Project, project: Project, groups: tuple[Group[Any], ...], keywords: Mapping[str, Any]
) -> None:
    """Only a setting that was idle before, and is not asked for now, may stay so unremarked."""
    for group in groups:
        for option in group.changed(getattr(project, _HOMES[group.owner])):
            keyword = option.keyword
            reason = why_not(project.search, keyword)
            if reason and (keyword in keywords or not why_not(base.search, keyword)):
                raise InputError(reason)
            if project.rules and group.owner is Shape and keyword in keywords:
                others = ", ".join(map(setting, ("where", "starts_with", "ends_with")))
                raise InputError(
                    f"{setting(keyword)} narrows a list of patterns, not of rules. Use {others}."
                )


def _idle(group: Group[Any], settings: Any, search: Search) -> dict[str, None]:
    return {o.keyword: None for o in group.changed(settings) if why_not(search, o.keyword)}


def _reads_absent_column(condition: str | None, search: Search, rules: bool) -> bool:
    names = parse_condition(condition).names if condition else frozenset()
    own = method_of(search).rule_columns if rules else ()
    return any(why_no_column(search, name) for name in names.difference(own))


def _needs_chance(quality: Quality, search: Search) -> bool:
    return why_not(search, "chance") is None and needs_chance(quality, search)
