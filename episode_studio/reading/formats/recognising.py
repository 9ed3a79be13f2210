"""Knows a format by its content, and hands it to its reader."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading.formats.frames import read_frame, read_parquet
from episode_studio.reading.formats.json_text import is_json, read_json
from episode_studio.reading.formats.spmf import read_spmf, spmf_form
from episode_studio.reading.formats.table import Table
from episode_studio.reading.formats.text_file import Text
from episode_studio.reading.formats.text_table import read_text_table
from episode_studio.reading.formats.workbook import read_workbook
from episode_studio.reading.formats.xes import is_xml, read_xes
from episode_studio.reading.options import ReadOptions

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def path_of(source: Any) -> Path | None:
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else None


def read_table(source: Any, options: ReadOptions, job: Job, *, whole: bool) -> Table:
    """Unless `whole`, a large file's first rows may be all that is read."""
    if (options.header_row or 0) < 0:
        raise InputError("--header-row counts from 1, or is 0 if there is no header.")
    path = path_of(source)
    try:
        table = read_frame(source, options) if path is None else _read(path, options, job, whole)
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror or error}.") from None
    if table.frame.is_empty():
        below = " under the header" if table.found.header_row else ""
        raise InputError(f"There are no events: the {table.format_name} has no rows{below}.")
    return table


def _read(path: Path, options: ReadOptions, job: Job, whole: bool) -> Table:
    if path.is_dir():
        raise InputError("This is a folder. Choose the files in it.")
    if not path.exists():
        raise InputError(f"The file does not exist in {path.absolute().parent}.")
    if not path.is_file():
        raise InputError("This is a pipe or a device. Save its content to a file first.")
    with path.open("rb") as file:
        start = file.read(5)
    if start.startswith(_WORKBOOKS):
        return read_workbook(path, options, job)
    if start.startswith(b"PAR1") and not start[4:].decode("latin-1").isprintable():
        return read_parquet(path, options, job, whole=whole)
    text = Text(path, options.encoding)
    table = _read_text(text, options, job, whole)
    return replace(table, found=replace(table.found, encoding=text.encoding))


def _read_text(text: Text, options: ReadOptions, job: Job, whole: bool) -> Table:
    if is_xml(text.raw_head):
        return read_xes(text, job, whole=whole)
    if not text.head.strip():
        raise InputError("The file is empty.")
    if options.delimiter is None:
        if is_json(text.head):
            return read_json(text, options, job, whole=whole)
        if form := spmf_form(text.head):
            return read_spmf(text, form, job, whole=whole)
    return read_text_table(text, options, job, whole=whole)
