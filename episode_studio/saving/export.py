"""Writes a run to a file, by its extension, or for the clipboard."""

import codecs
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

from episode_studio.drawing.plot import standalone
from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.run.facts import header_of
from episode_studio.run.running import Run
from episode_studio.run.tables import THEN_AND_NOW, pieces, tables_of
from episode_studio.saving.atomic import AnyPath, atomic_path
from episode_studio.saving.spmf import write_spmf
from episode_studio.saving.tables import write_csv, write_json, write_parquet

FORMATS = {
    ".csv": "CSV",
    ".json": "JSON",
    ".parquet": "Parquet",
    ".txt": "SPMF text",
    ".xlsx": "Workbook",
    ".html": "HTML report",
    ".svg": "SVG figure",
}
TABLE_FORMATS = (".csv", ".json", ".parquet", ".xlsx")  # for occurrences and other named tables
_CLIPBOARD_ROWS = 1_000_000  # a sheet holds little more


def write_export(
    run: Run,
    path: AnyPath,
    job: Job | None = None,
    table: str | None = None,
    others: Sequence[Run] = (),
) -> tuple[str, ...]:
    """Write the listed rows, or the `table` of this name for them. A report also holds `others`.

    Gives a sentence for each thing that the file had to leave out, to be shown to the user.
    """
    suffix = export_suffix(path, table)
    with atomic_path(path, run.project.inputs) as temporary, temporary.open("wb") as file:
        if suffix == ".csv":
            file.write(codecs.BOM_UTF8)  # without it, Excel garbles the arrows
        return write_to(file, run, suffix, job or Job(), table, others)


def export_suffix(path: AnyPath, table: str | None = None) -> str:
    """The extension of a path, if it names a format for this export."""
    suffix = Path(path).suffix.lower()
    known = TABLE_FORMATS if table else tuple(FORMATS)
    if suffix not in known:
        what = table or "results"
        raise InputError(f"Cannot write {what} to {path}: end its name in {', '.join(known)}.")
    return suffix


def write_to(
    file: BinaryIO,
    run: Run,
    suffix: str,
    job: Job,
    table: str | None = None,
    others: Sequence[Run] = (),
) -> tuple[str, ...]:
    """As `write_export`, to a file that is already open."""
    omissions: Sequence[str] = ()
    if suffix == ".csv":
        write_csv(file, pieces(run, table, job, flat=True))
    elif suffix == ".json":
        write_json(file, pieces(run, table, job), table or run.findings.noun, _header(run, job))
    elif suffix == ".parquet":
        write_parquet(file, pieces(run, table, job), _header(run, job))
    elif suffix == ".txt":
        write_spmf(file, run, job)
    elif suffix == ".svg":
        job.report("Drawing the figure")
        if (figure := run.findings.figure(run.for_readers().rows, job)) is None:
            raise InputError(f"There is nothing to draw. {run.headline()}")
        file.write(standalone(figure).encode())
    elif suffix == ".xlsx":
        from episode_studio.saving.workbook import write_workbook

        omissions = write_workbook(file, run, table, job)
    else:
        from episode_studio.saving.report import write_report

        omissions = write_report(file, run, others, job)
    job.check()
    return tuple(omissions)


def clipboard_text(run: Run, job: Job | None = None) -> str:
    """A table with tabs between its cells, which pastes into a spreadsheet."""
    if len(run) > _CLIPBOARD_ROWS:
        raise InputError(
            f"{len(run):,} rows are too many to paste; the limit is {_CLIPBOARD_ROWS:,}. "
            "Export them to a file."
        )
    text = io.BytesIO()
    write_csv(text, pieces(run, None, job or Job(), flat=True), "\t")
    return str(text.getbuffer(), "utf-8")


def _header(run: Run, job: Job) -> dict[str, Any]:
    changes = tables_of(run).get(THEN_AND_NOW)
    return header_of(run) | (
        {} if changes is None else {THEN_AND_NOW: changes.make(run.rows, job).to_dicts()}
    )
