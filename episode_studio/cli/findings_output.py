"""Gives the findings of any analysis in the form that was asked for."""

from collections.abc import Iterator

import polars as pl

from episode_studio.api.progress import with_progress
from episode_studio.api.results import Found
from episode_studio.cli.parsing import Request
from episode_studio.cli.readable import show_table
from episode_studio.cli.streams import output, say
from episode_studio.events.threads import in_threads
from episode_studio.job import Job
from episode_studio.run.running import Run
from episode_studio.run.tables import THEN_AND_NOW, pieces, table_called
from episode_studio.saving.export import export_suffix, write_to
from episode_studio.saving.html import marked_titles, written
from episode_studio.saving.project_file import has_project_suffix

CUT_SHORT = 3
_MOST_SENTENCES = 5


def check_output(request: Request) -> None:
    """Refuse a name that fits no format, before any slow work."""
    if request.output is not None and (request.table or not has_project_suffix(request.output)):
        export_suffix(request.output, request.table)


def give_findings(found: Found, request: Request) -> int:
    """The exit status."""
    run, ending = found.run, ""
    if request.output is not None:
        say(*found.export(request.output, table=request.table))
        ending = f" Wrote {request.output}."
    elif request.format not in (None, "table"):
        with output() as file:
            with_progress(lambda job: write_to(file, run, f".{request.format}", job, request.table))
    elif request.table is not None:
        _show_further(found, request.table)
    else:
        show_table(_readable(run), numbers=[column.name for column in run.findings.columns])
        if run.findings.search is None and len(run):  # a few findings, each worth its sentence
            places = range(min(len(run), _MOST_SENTENCES))
            show_table([], ["", *(f"{place + 1}. {found.sentence(place)}" for place in places)])
        if THEN_AND_NOW in found.table_names:
            _show_further(found, THEN_AND_NOW, "", "The starred patterns, then and now")
    say(found.headline + ending, *found.notices)
    return 0 if found.complete else CUT_SHORT


def _show_further(found: Found, name: str, *title: str) -> None:
    run = found.run
    columns, clock = table_called(run, name).columns, run.findings.log.clock
    tables = (written(piece, columns, clock) for piece in pieces(run, name, Job()))
    show_table(tables, title, [column.name for column in columns])


def _readable(run: Run) -> Iterator[pl.DataFrame]:
    """The labels come last, where neither their length nor wide characters disturb the columns."""
    findings = run.findings

    def written_out(part: slice) -> pl.DataFrame:
        table = run.table(part, flat=True)
        titles = marked_titles(table, findings.titles(run.rows[part]))
        if "note" in table.columns:
            titles += ("  — " + table["note"]).fill_null("")
        numbers = (column.texts(table, findings.log.clock) for column in findings.columns)
        return table.select(*numbers, *findings.word_columns, titles.alias(findings.row_name))

    return in_threads(written_out, run.parts(Job()))
