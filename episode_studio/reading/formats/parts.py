"""Makes one table of the sheets of a workbook, or of the files in a zip archive."""

import re
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.source import coded_text
from episode_studio.reading import limits
from episode_studio.reading.formats.files import File
from episode_studio.reading.formats.logs.raw_log import read_alike
from episode_studio.reading.formats.table import Pieces, Table, distinct_names
from episode_studio.reading.problems import AmbiguousReading, Candidate, naming
from episode_studio.reading.roles.columns import find_column, listed
from episode_studio.wording import counted

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)
_HIDDEN = re.compile(r"(^|/)(\.|__MACOSX)|/$")
_ABOUT_THE_DATA = re.compile(r"(?i)(^|/)(read_?me|licen[cs]e)[^/]*$")
_FIRST_ROWS = 5000


def read_archive(
    archive: zipfile.ZipFile, wanted: Sequence[str], read: Callable[[File], Table], *, whole: bool
) -> Table:
    """The wanted files, or else all of the kind that the largest is."""
    members = {m.filename: m for m in archive.infolist() if not _HIDDEN.search(m.filename)}
    limits.TEXT_BYTES.check(sum(member.file_size for member in members.values()))
    data = sorted(name for name in members if not _ABOUT_THE_DATA.search(name))
    if not data:
        raise InputError("The zip archive holds no data.")
    kind = _kind(max(data, key=lambda name: members[name].file_size))
    names = named(wanted, list(members), "file") or [name for name in data if _kind(name) == kind]
    tables: dict[str, Table] = {}
    height = 0
    for name in names:
        if members[name].flag_bits & 1:
            raise InputError("The zip archive is encrypted. Unpack it first.")
        with naming(name):
            tables[name] = read(File(name, members[name].file_size, partial(archive.open, name)))
        limits.EVENTS.check(height := height + tables[name].frame.height)
        if not whole and height > _FIRST_ROWS and len(tables) > 1:
            break
    first = tables[names[0]]
    if not all(belongs_with(first, table) for table in tables.values()):
        raise one_of("The files in the archive hold different tables.", tables)
    table = stacked(
        tables, "file", [] if wanted else [name for name in members if name not in names]
    )
    return replace(
        table, is_whole=table.is_whole and len(tables) == len(names), sheets=tuple(members)
    )


def named(wanted: Sequence[str], names: Sequence[str], noun: str) -> list[str]:
    found = [find_column(each, names) for each in wanted]
    if None in found:
        missing = wanted[found.index(None)]
        raise InputError(f"There is no {noun} {missing!r}. The {noun}s are: {listed(names, 20)}.")
    return list(dict.fromkeys(filter(None, found)))


def belongs_with(first: Table, other: Table) -> bool:
    """Whether one has the other's columns and few more, and their cases can be told apart."""
    fewer, more = sorted(map(_headings, (first, other)), key=len)
    has_columns = fewer <= more and 3 * len(fewer) >= 2 * len(more)
    return other is first or (has_columns and not first.counts_cases)


def _headings(table: Table) -> set[str]:
    """A raw log's subjects, which follow its templates, may differ from day to day."""
    names = table.frame.columns
    is_templated = table.found.event == ("template",)
    return {
        name.casefold() for name in names[: names.index("template") + 1 if is_templated else None]
    }


def one_of(
    question: str, tables: Mapping[str, Table], *, all_too: bool = False
) -> AmbiguousReading:
    candidates = [
        Candidate(name, listed(table.frame.columns, 5), {"sheet": (name,)})
        for name, table in list(tables.items())[:10]
    ]
    every = Candidate("All of them", "every row of each", {"sheet": tuple(tables)})
    return AmbiguousReading(question, candidates + [every] * all_too)


def stacked(tables: Mapping[str, Table], noun: str, unread: Sequence[str]) -> Table:
    """One below another, with a column that says where each row comes from."""
    first = next(iter(tables.values()))
    notices = [f"read the {noun}{'s' * (len(tables) > 1)} {listed(list(tables), 5)}"]
    notices[0] += f", and not {listed(unread, 5)}" if unread else ""
    if len(tables) == 1:
        return replace(first, notices=(*notices * bool(unread), *first.notices))
    tables = dict(zip(tables, read_alike(list(tables.values())), strict=True))
    spelled: dict[str, str] = {}  # each heading as it is first written
    for table in tables.values():
        spelled = {name.casefold(): name for name in table.frame.columns} | spelled
    origin, pieces = distinct_names([*spelled.values(), noun])[-1], Pieces()
    for name, table in tables.items():
        texts = table.frame.with_columns(pl.selectors.categorical().cast(pl.String))
        texts.columns = distinct_names(spelled[each.casefold()] for each in texts.columns)
        pieces.add(texts.with_columns(pl.lit(name).alias(origin)), table.damaged)
        notices += [f"in {name}, {notice}" for notice in table.notices]
    if len(notices) > 6:
        notices[5:] = [f"{counted(len(notices) - 5, 'more remark')} of these kinds"]
    return replace(
        next(iter(tables.values())),
        frame=pieces.joined().cast({origin: coded_text()}),
        is_whole=all(table.is_whole for table in tables.values()),
        damaged=pieces.damaged,
        empty_cases=sum(table.empty_cases for table in tables.values()),
        part_column=origin,
        notices=tuple(notices),
    )


def _kind(name: str) -> str:
    """`.log` for `app.log` and for `app.log.2.gz`."""
    return PurePosixPath(re.sub(r"(\.[0-9]+)?(\.gz)?$", "", name.lower())).suffix
