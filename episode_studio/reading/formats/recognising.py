"""Knows a format by its content, and hands it to its reader.

The rarer readers are imported when they are needed, which lets a command start sooner.
"""

import os
import re
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading.formats.dittos import UnderDays, day_heading, with_days_filled
from episode_studio.reading.formats.files import File, file_at, refuse_other_formats
from episode_studio.reading.formats.sequences import read_lists
from episode_studio.reading.formats.spmf import is_spmf, read_spmf
from episode_studio.reading.formats.table import Table
from episode_studio.reading.formats.text_file import Text
from episode_studio.reading.formats.text_table import read_text_table
from episode_studio.reading.formats.wide import with_a_row_for_each_event
from episode_studio.reading.options import Layout, ReadOptions
from episode_studio.wording import setting

_XML = (
    rb"(?is)[\xef\xbb\xbf\xff\xfe\s]*<"
    rb"(\?xml|!--|!DOCTYPE|(\w+:)?log[\s>/]|html|[a-z]+( [^<>]*)?>(\r?\n\s*)?<\w.*</)"
)
_JSON = (  # perhaps after comments
    r"(?:[\s,]+|(?://|#|```).*)*+"
    r'(\{\s*("|\}|$)|\[\s*([{\]]|$|\[\s*[-\d"\[\]]|"[^"\n]*"\s*[,\]]))'
)

_PYTHON = r"""\s*[\[(][-\s\d.,\[({]*'[^'\n]*'[,:\])]"""  # a list or a tuple, as it is printed


def path_of(source: Any) -> Path | None:
    return Path(source).expanduser() if isinstance(source, str | os.PathLike) else None


def read_table(source: Any, options: ReadOptions, job: Job, *, whole: bool) -> Table:
    """Unless `whole`, a large file's first rows may be all that is read."""
    if (options.header_row or 0) < 0:
        raise InputError(f"{setting('header_row')} counts from 1, or is 0 if there is no header.")
    if options.layout not in (None, *get_args(Layout)):
        layouts = ", ".join(get_args(Layout))
        raise InputError(f"{setting('layout')} takes one of {layouts}; got {options.layout!r}.")
    if (path := path_of(source)) is not None:
        try:
            table = _read(file_at(path), options, job, whole)
        except OSError as error:
            raise InputError(f"The file cannot be read: {error.strerror or error}.") from None
    elif isinstance(source, list | tuple):
        table = read_lists(source)
    else:
        from episode_studio.reading.formats.frames import read_frame

        table = read_frame(source, options)
    if options.layout in ("lines", "log") and table.found.layout != options.layout:
        layout = setting("layout", options.layout)
        raise InputError(f"{layout} is for plain text, and this is read as {table.format_name}.")
    table = with_a_row_for_each_event(with_days_filled(table), options)
    if table.frame.is_empty():
        below = " under the header" if table.found.header_row else ""
        raise InputError(f"There are no events: the {table.format_name} has no rows{below}.")
    return table


def _read(file: File, options: ReadOptions, job: Job, whole: bool) -> Table:
    if file.start.startswith((b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0")):
        return _read_workbook_or_archive(file, options, job, whole)
    if file.start.startswith(b"PAR1") and not file.start[4:5].decode("latin-1").isprintable():
        from episode_studio.reading.formats.frames import read_parquet

        return read_parquet(file, options, job, whole=whole)
    text = Text(file, options.encoding)
    table = _read_text(text, options, job, whole)
    return replace(table, found=replace(table.found, encoding=text.encoding))


def _read_workbook_or_archive(file: File, options: ReadOptions, job: Job, whole: bool) -> Table:
    from episode_studio.reading.formats.parts import ZIP_ERRORS, read_archive
    from episode_studio.reading.formats.workbook import read_workbook

    if not file.start.startswith(b"PK"):
        return read_workbook(file, None, options, job)
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            if any(name.startswith(("xl/", "content.xml")) for name in archive.namelist()):
                return read_workbook(file, archive, options, job)
            if file.path is None:
                raise InputError("An archive within an archive is not read. Unpack it first.")
            read = partial(_read, options=replace(options, sheet=()), job=job, whole=whole)
            return read_archive(archive, options.sheet, read, whole=whole)
    except ZIP_ERRORS as error:
        raise InputError(f"The workbook or archive is truncated or damaged ({error}).") from None


def _read_text(text: Text, options: ReadOptions, job: Job, whole: bool) -> Table:
    refuse_other_formats(text.raw_head)
    if re.match(_XML, text.raw_head[:400].replace(b"\0", b"")):
        from episode_studio.reading.formats.xes import read_xes

        return read_xes(text, job, whole=whole)
    if not text.head.strip():
        raise InputError("The file is empty.")
    if options.delimiter is None and options.layout != "log":
        if (is_python := bool(re.match(_PYTHON, text.head))) or re.match(_JSON, text.head):
            from episode_studio.reading.formats.json_text import read_json

            return read_json(text, options, job, whole=whole, is_python=is_python)
        if options.layout != "lines" and is_spmf(text.head):
            return read_spmf(text, job, whole=whole)
    has_no_days = options.time_format in ("one-day", "running-days")
    if has_no_days or not (heading := day_heading(text.head_lines)):
        return read_text_table(text, options, job, whole=whole)
    table = read_text_table(UnderDays(text, options.encoding, heading), options, job, whole=whole)
    return replace(table, notices=(*table.notices, UnderDays.NOTICE))
