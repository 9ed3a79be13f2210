"""What each command does: a call of the API, and its outcome in the form that was asked for."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import polars as pl

import episode_studio as es
from episode_studio.api.logs import Log, prepared, project_among
from episode_studio.api.progress import with_progress
from episode_studio.cli.parsing import Request
from episode_studio.cli.readable import show_table
from episode_studio.cli.streams import output, say
from episode_studio.cli.table_output import check_table_path, give, suffix_of
from episode_studio.errors import InputError
from episode_studio.events.preparing import PREPARING
from episode_studio.model.catalogue import COUNTING, SWEEP_SEARCH, run_groups
from episode_studio.model.settings import Search
from episode_studio.options import Group
from episode_studio.saving.atomic import check_writable
from episode_studio.saving.project import has_project_suffix, open_project

if TYPE_CHECKING:
    from episode_studio.api.runs import Found
    from episode_studio.saving.listing import Listing

CUT_SHORT = 3


def run(command: str, request: Request) -> int:
    if request.output is not None:
        check_writable(request.output, request.files)
    if command not in ("mine", "sequences"):
        check_table_path(request)
    if command in ("info", "generate"):  # these need not wait for the compiler to be imported
        return _info(request) if command == "info" else _generate(request)

    from episode_studio.cli.first_run import announcing_compilation

    with announcing_compilation():
        if command in ("count", "sweep"):
            return _count(request) if command == "count" else _sweep(request)
        return _mine(request, sequences=command == "sequences")


def _mine(request: Request, *, sequences: bool) -> int:
    from episode_studio.saving.export import export_suffix, write_to
    from episode_studio.saving.occurrence_table import occurrence_pieces

    if request.output is not None and (
        request.occurrences or not has_project_suffix(request.output)
    ):
        export_suffix(request.output, request.occurrences)
    log = _log(request)
    if _repeats_saved_run(request, log, sequences=sequences):
        found = es.SavedRun(log).mine(**request.keywords)
    else:
        found = (es.mine_sequences if sequences else es.mine)(log, **request.keywords)
    if request.starred:
        found = found.starred()

    if request.output is not None:
        omissions = found.export(request.output, occurrences=request.occurrences)
        say(*(each for each in omissions if each not in found.notices))
    elif request.format in (None, "table"):
        show_table((occurrence_pieces if request.occurrences else _readable)(found.listing))
    else:
        export, suffix = found.listing.export, f".{request.format}"
        with output() as file:
            with_progress(lambda job: write_to(file, export, suffix, job, request.occurrences))
    say(_summary(found, request), *found.notices)
    return 0 if found.complete else CUT_SHORT


def _repeats_saved_run(request: Request, log: Log, *, sequences: bool) -> bool:
    """A project's run is the base of this one, unless the other kind of pattern is asked for."""
    if not _uses_saved_settings(request):
        return False
    if log.project.search.kind != "sequences":
        return not sequences
    taken = {option.keyword for group in run_groups("sequences") for option in group.options}
    return taken.issuperset(request.keywords)


def _readable(listing: "Listing") -> Iterator[pl.DataFrame]:
    """The labels come last, where neither their length nor wide characters disturb the columns."""
    for part in listing.parts():
        titles = listing.titles(part).alias(listing.noun.removesuffix("s"))
        yield listing.table(part, as_text=True).select(pl.exclude(pl.String), titles, "^note$")


def _summary(found: "Found", request: Request) -> str:
    noun = found.listing.noun.removesuffix("s" if len(found) == 1 else "")
    text = f"{len(found):,} {noun}"
    frequent = len(found.listing.result.nodes)
    if found.listing.noun != "rules" and len(found) < frequent and not request.starred:
        text += f", of {frequent:,} frequent"
    if not found.complete:
        text += " (incomplete)"
    return f"{text}." if request.output is None else f"{text}. Wrote {request.output}."


def _count(request: Request) -> int:
    keywords = dict(request.keywords)
    if not (labels := keywords.pop("episode", None)):
        raise InputError("Name the episode to count, as in --episode A B C.")
    log = _log(request)
    episode = labels[0] if len(labels) == 1 else labels
    counted = es.count(log, episode, **(_saved(log, COUNTING) | keywords))
    say(*counted.notices)
    table, header = counted.to_frame(), {"episode": counted.pattern.labels, "fr": counted.fr}
    if suffix_of(request) == ".json":
        header["occurrences"] = counted.occurrences
    elif suffix_of(request) == ".table":
        table = table.drop("pattern", *(["case"] if log.events.case_count == 1 else []))
    give(request, table, None, header, f"{counted.pattern}: fr = {counted.fr:,}")
    return 0


def _sweep(request: Request) -> int:
    from episode_studio.api.sweeps import sweep_with_notices

    keywords = dict(request.keywords)
    ks = keywords.pop("k", None)
    if any("," in k for k in ks or ()):
        raise InputError("Put spaces between the gaps, and a point in a decimal: -k 0.01 0.02.")
    log = _log(request)
    table, notices = sweep_with_notices(log, ks, _saved(log, SWEEP_SEARCH) | keywords)
    complete = bool(table["complete"].all())
    say(*notices)
    give(request, table, "sweep", {"complete": complete})
    if not complete:
        say("Some rows were cut short by the limit. Raise --min-fr or --limit, or lower k.")
    return 0 if complete else CUT_SHORT


def _info(request: Request) -> int:
    from episode_studio.saving.facts import data_facts

    log = _log(request).events
    table = pl.DataFrame({"count": log.label_counts, "event": log.label_names})
    first, last = map(log.clock.time_text, log.time_range)
    sizes = {"events": len(log), "types": len(log.label_names), "cases": log.case_count}
    facts = data_facts(log)
    width = max(len(name) for name, _ in facts)
    give(
        request,
        table.sort("count", descending=True, maintain_order=True),
        "labels",
        sizes | {"first": first, "last": last, "unit": log.clock.unit},
        *(f"{name:<{width}}  {value}" for name, value in facts),
    )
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


def _saved(log: Log, group: Group[Search]) -> dict[str, Any]:
    """What a project says for these options; nothing, for other files."""
    return {option.keyword: value for option, value in group.changed(log.project.search).items()}


def _uses_saved_settings(request: Request) -> bool:
    return project_among(request.files) is not None and not request.reset


def _log(request: Request) -> Log:
    # With reading options, `load` refuses a project and says why.
    if _uses_saved_settings(request) and not (request.reading or request.for_file):
        saved = with_progress(lambda job: open_project(request.files[0], job))
        preparation = PREPARING.take(request.preparing, saved.preparation)
        log = prepared(replace(saved, preparation=preparation), inputs=request.files)
    else:
        own: Mapping[Any, Mapping[str, Any]] = request.for_file
        log = es.load(request.files, for_file=own, **request.reading, **request.preparing)
    if request.output is not None:
        check_writable(request.output, log.inputs)  # these include a project's source files
    say(*log.notices)
    return log
