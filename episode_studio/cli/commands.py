"""What each command does: a call of the API, and its outcome in the form that was asked for."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

import episode_studio as es
from episode_studio.analyses import MINED
from episode_studio.api.logs import Log, opened, prepared, project_among
from episode_studio.api.progress import with_progress
from episode_studio.cli.parsing import Request
from episode_studio.cli.streams import say
from episode_studio.cli.table_output import check_table_path, give, suffix_of
from episode_studio.errors import InputError
from episode_studio.events.preparing import PREPARING, Preparation
from episode_studio.model.catalogue import COUNTING, options_of_kind
from episode_studio.model.settings import Search
from episode_studio.run.facts import data_facts
from episode_studio.run.new_data import on_new_data
from episode_studio.run.project import Project
from episode_studio.saving.atomic import check_writable
from episode_studio.wording import setting


def run(command: str, request: Request) -> int:
    if request.output is not None:
        check_writable(request.output, [*request.files, *request.on])
    if command in ("count", "info", "generate"):
        check_table_path(request)
    if command in ("info", "generate"):  # these need not wait for the compiler to be imported
        return _info(request) if command == "info" else _generate(request)

    from episode_studio.cli.first_run import announcing_compilation

    with announcing_compilation():
        return _count(request) if command == "count" else _analyse(command, request)


def _analyse(command: str, request: Request) -> int:
    from episode_studio.api.results import found
    from episode_studio.cli.findings_output import check_output, give_findings

    check_output(request)
    log, name = _log(request), command
    if command in ("mine", "sequences"):
        log = replace(log, project=_for_mining(log.project, request, command == "sequences"))
        name = "episodes"  # or their rules, if the flags or the project say so
    return give_findings(found(log, name, request.keywords), request)


def _for_mining(project: Project, request: Request, over_cases: bool) -> Project:
    """A project's run is the base of this one, unless the other kind of pattern is asked for."""
    if project.search.kind == "sequences":
        of_episodes = options_of_kind("serial", "parallel") - options_of_kind("sequences")
        is_other_kind = not of_episodes.isdisjoint(request.keywords)
    else:
        is_other_kind = over_cases
    if not is_other_kind:
        return project
    others = {name: saved for name, saved in project.analyses.items() if name not in MINED}
    search = Search("sequences" if over_cases else "serial")
    return replace(project.reset(), search=search, analyses=others)


def _count(request: Request) -> int:
    keywords = dict(request.keywords)
    if not (labels := keywords.pop("episode", None)):
        raise InputError("Name the episode to count, as in --episode A B C.")
    log = _log(request)
    episode = labels[0] if len(labels) == 1 else labels
    saved = {o.keyword: value for o, value in COUNTING.changed(log.project.search).items()}
    counted = es.count(log, episode, **(saved | keywords))
    say(*counted.notices)
    table, header = counted.table, {"episode": counted.pattern.labels, "fr": counted.fr}
    if suffix_of(request) == ".json":
        header["occurrences"] = counted.occurrences
    elif suffix_of(request) == ".table":
        table = table.drop("pattern", *(["case"] if log.events.case_count == 1 else []))
    give(request, table, None, header, f"{counted.pattern}: fr = {counted.fr:,}")
    return 0


def _info(request: Request) -> int:
    events = _log(request).events
    table = pl.DataFrame({"count": events.label_counts, "event": events.label_names})
    first, last = map(events.clock.time_text, events.time_range)
    header = {
        "events": len(events),
        "types": len(events.label_names),
        "cases": events.all_case_count,
        "first": first,
        "last": last,
        "unit": events.clock.unit,
    }
    facts = data_facts(events)
    width = max(len(name) for name, _ in facts)
    table = table.sort("count", descending=True, maintain_order=True)
    give(request, table, "labels", header, *(f"{name:<{width}}  {text}" for name, text in facts))
    return 0


def _generate(request: Request) -> int:
    keywords = dict(request.keywords)
    if "rates" in keywords:
        keywords["rates"] = dict(text.rpartition("=")[::2] for text in keywords["rates"])
    log = es.generate(chains=keywords.pop("chain", None), **keywords)
    request = replace(request, format=request.format or "csv")
    give(request, log.events.source.files[0].table, "events", {})
    if request.output is not None:
        say(f"{len(log):,} events. Wrote {request.output}.")
    return 0


def _log(request: Request) -> Log:
    path = project_among(request.files)
    if path is None and request.on:
        raise InputError(f"{setting('on')} applies a project to new files. Name one first.")
    # With reading options, `load` refuses a project and says why.
    if path is None or request.reading or request.for_file:
        own: Mapping[Any, Mapping[str, Any]] = request.for_file
        log = es.load(request.files, for_file=own, **request.reading, **request.preparing)
    else:
        saved = opened(path)
        project = saved.reset() if request.reset else saved
        if request.on:
            project = with_progress(lambda job: on_new_data(project, request.on, job))
        base = Preparation() if request.reset else project.preparation
        log = prepared(project, PREPARING.take(request.preparing, base))
    if request.output is not None:
        check_writable(request.output, log.project.inputs)  # these include a project's sources
    say(*log.notices)
    return log
