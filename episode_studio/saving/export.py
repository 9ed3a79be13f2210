"""Writes chosen patterns or rules to a file, by its extension, or for the clipboard."""

import codecs
import io
from pathlib import Path
from typing import Any, BinaryIO

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.saving.atomic import AnyPath, atomic_path
from episode_studio.saving.facts import parameters
from episode_studio.saving.listing import Export as Export
from episode_studio.saving.listing import Listing
from episode_studio.saving.occurrence_table import occurrence_pieces
from episode_studio.saving.spmf import write_spmf
from episode_studio.saving.tables import write_csv, write_json, write_parquet

FORMATS = {
    ".csv": "CSV",
    ".json": "JSON",
    ".parquet": "Parquet",
    ".txt": "SPMF text",
    ".xlsx": "Workbook",
    ".html": "HTML report",
}
OCCURRENCE_FORMATS = (".csv", ".json", ".parquet", ".xlsx")
_CLIPBOARD_ROWS = 1_000_000  # a sheet holds little more


def write_export(
    export: Export, path: AnyPath, job: Job | None = None, occurrences: bool = False
) -> tuple[str, ...]:
    """Write the patterns, or their `occurrences`; a workbook has both.

    Gives a sentence for each thing that the file had to leave out, to be shown to the user.
    """
    suffix = export_suffix(path, occurrences)
    with atomic_path(path, export.inputs) as temporary, temporary.open("wb") as file:
        if suffix == ".csv":
            file.write(codecs.BOM_UTF8)  # without it, Excel garbles the arrows
        return write_to(file, export, suffix, job, occurrences)


def export_suffix(path: AnyPath, occurrences: bool = False) -> str:
    """The extension of a path, if it names a format for this export."""
    suffix = Path(path).suffix.lower()
    known = OCCURRENCE_FORMATS if occurrences else tuple(FORMATS)
    if suffix not in known:
        what = "occurrences" if occurrences else "results"
        raise InputError(f"Cannot write {what} to {path}: end its name in {', '.join(known)}.")
    return suffix


def write_to(
    file: BinaryIO, export: Export, suffix: str, job: Job | None = None, occurrences: bool = False
) -> tuple[str, ...]:
    """As `write_export`, to a file that is already open."""
    listing = Listing(export, job)
    pieces = occurrence_pieces(listing) if occurrences else listing.pieces(as_text=suffix == ".csv")
    if suffix == ".csv":
        write_csv(file, pieces)
    elif suffix == ".json":
        write_json(file, pieces, "occurrences" if occurrences else listing.noun, _header(listing))
    elif suffix == ".parquet":
        write_parquet(file, pieces, _header(listing))
    elif suffix == ".txt":
        write_spmf(file, listing)
    elif suffix == ".xlsx":
        from episode_studio.saving.workbook import write_workbook

        write_workbook(file, listing, needs_occurrences=occurrences)
    else:
        from episode_studio.saving.report import write_report

        write_report(file, listing)
    listing.job.check()
    return tuple(listing.omissions)


def clipboard_text(export: Export, job: Job | None = None) -> str:
    """A table with tabs between its cells, which pastes into a spreadsheet."""
    listing = Listing(export, job)
    if len(listing) > _CLIPBOARD_ROWS:
        raise InputError(
            f"{len(listing):,} rows are too many to paste; the limit is {_CLIPBOARD_ROWS:,}. "
            "Export them to a file."
        )
    text = io.BytesIO()
    write_csv(text, listing.pieces(as_text=True), "\t")
    return text.getvalue().decode()


def _header(listing: Listing) -> dict[str, Any]:
    return {
        "complete": listing.complete,
        "parameters": parameters(listing),
        "notices": listing.notices + listing.omissions,
    }
