"""The tables that a run can give besides its rows, each by its name."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from episode_studio.analyses.base import Table
from episode_studio.errors import InputError
from episode_studio.events.arrays import Longs
from episode_studio.events.occurrences import Occurrences, occurrence_table
from episode_studio.events.threads import in_threads
from episode_studio.job import Job
from episode_studio.run import then_and_now
from episode_studio.run.running import Run
from episode_studio.wording import setting

OCCURRENCES, FEATURES, THEN_AND_NOW = "occurrences", "features", "then_and_now"
MOST_FEATURES, MOST_FEATURE_CELLS = 16_000, 500_000_000  # a sheet has 16,384 columns
_EVENTS_A_PIECE = 200_000


def tables_of(run: Run) -> dict[str, Table]:
    tables = {
        OCCURRENCES: Table.of_occurrences("Occurrences", run.findings, run.findings.occurrences),
        FEATURES: Table("Features", partial(_features, run), is_short=False),
    }
    if run.project.earlier is not None and run.project.marks.stars:
        tables[THEN_AND_NOW] = Table(
            "Then and now",
            lambda _, job: then_and_now.then_and_now(run.project, run.log, job),
            columns=then_and_now.COLUMNS,
        )
    return run.findings.tables() | tables


def table_called(run: Run, name: str) -> Table:
    tables = tables_of(run)
    if name not in tables:
        raise InputError(
            f"{setting('table')} must be one of {', '.join(tables)}; got {name[:60]!r}."
        )
    return tables[name]


def pieces(run: Run, table: str | None, job: Job, *, flat: bool = False) -> Iterator[pl.DataFrame]:
    """The listed rows, or the table of this name for them, in at least one piece."""
    if table is None:
        return in_threads(partial(run.table, flat=flat), run.parts(job))
    if table == OCCURRENCES:
        return _occurrence_pieces(run, run.rows, job)
    return iter([table_called(run, table).make(run.rows, job)])


def _occurrence_pieces(run: Run, rows: Longs, job: Job) -> Iterator[pl.DataFrame]:
    findings = run.findings
    found: list[Occurrences] = []
    first = events = 0
    for place, row in enumerate(rows.tolist()):
        job.check()
        job.report("Writing occurrences", place / len(rows))
        if events >= _EVENTS_A_PIECE:
            yield occurrence_table(findings.log, found, findings.titles(rows[first:place]))
            found, first, events = [], place, 0
        found.append(findings.occurrences(row, job))
        events += len(found[-1].events)
    yield occurrence_table(findings.log, found, findings.titles(rows[first:]))


def _features(run: Run, rows: Longs, job: Job) -> pl.DataFrame:
    """A row for each case, and for each listed row a column with its occurrences in that case."""
    findings, log = run.findings, run.findings.log
    if len(rows) > MOST_FEATURES or len(rows) * log.case_count > MOST_FEATURE_CELLS:
        raise InputError(
            f"{len(rows):,} {findings.noun} by {log.case_count:,} cases is too large a table: it "
            f"can have {MOST_FEATURES:,} columns and {MOST_FEATURE_CELLS:,} cells. List fewer."
        )
    columns = {"case": log.case_names}
    for done, (row, title) in enumerate(zip(rows.tolist(), findings.titles(rows), strict=True)):
        job.check()
        job.report("Counting by case", done / len(rows))
        cases = log.cases_of(findings.occurrences(row, job).firsts)
        while title in columns:
            title += "'"
        columns[title] = pl.Series(np.bincount(cases, minlength=log.case_count), dtype=pl.Int32)
    return pl.DataFrame(columns)
