"""A file on disk or in a zip archive, and the formats that are known but not read."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

from episode_studio.errors import InputError

_UNPACK = "Unpack it first; zip, gzip, bzip2 and xz are read as they are."
_EXPORT = "Export its events as CSV or Parquet."
_FLATTEN = "Flatten it to one type of object, and save that as XES or CSV."
# How the content starts, what it is, and what to do.
_NOT_READ = (
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb".{8}DUCK[^ -~]", "a DuckDB database", _EXPORT),
    (rb".{4}Standard (Jet|ACE) DB", "an Access database", _EXPORT),
    (rb"\x89HDF\r\n|CDF[\x01\x02]", "an HDF5 or NetCDF file", _EXPORT),
    (rb"MATLAB \d\.\d MAT-file", "a MATLAB file", _EXPORT),
    (rb"\x93NUMPY", "a NumPy array", _EXPORT),
    (rb"\x80[\x02-\x05]", "a Python pickle", _EXPORT),
    (rb"RD[XA][23]\n|X\n\0\0\0[\x02\x03]", "an R data file", _EXPORT),
    (rb"\$FL[23]@|<stata_dta>", "an SPSS or Stata file", _EXPORT),
    (rb"ARROW1\0|Obj\x01", "an Arrow, Feather or Avro file", _EXPORT),
    (rb"ElfFile\0", "a Windows event log (EVTX)", "Save it as CSV in the Event Viewer."),
    (rb"LPKSHHRH", "a systemd journal", "Save the output of journalctl -o short-iso."),
    (rb"\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4|\n\r\r\n.{4}M<", "a packet capture", _EXPORT),
    (rb"(\xef\xbb\xbf)?BEGIN:VCALENDAR", "a calendar (iCalendar)", _EXPORT),
    (
        rb"(?i)(--[^\n]*\n|\s)*(INSERT INTO \S+ [^\n]*VALUES *\(|CREATE TABLE [^\n]*\()",
        "an SQL script",
        _EXPORT,
    ),
    (rb"%PDF-", "a PDF document", _EXPORT),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "packed with Zstandard", _UNPACK),
    (rb".{257}ustar[\0 ]", "a tar archive", _UNPACK),
    (rb"version https://git-lfs", "a Git LFS pointer to a file", "Fetch it with git lfs pull."),
    (
        rb'\s*\{.*"(ocel:(events|global-\w+)|objectTypes)"\s*:\s*[\[{]'
        rb'|\s*\{\s*"(events|eventTypes)".*"(objectId|attributes)"\s*:.*"(qualifier|objectId)"'
        rb'|\s*<.*<((object|event)-types>|global scope="object")',
        "an object-centric log (OCEL), whose events have no single case",
        _FLATTEN,
    ),
)


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    path: Path | None = None  # None in an archive

    @cached_property
    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(8)

    def content(self) -> bytes:
        with self.open() as stream:
            return stream.read()


def file_at(path: Path) -> File:
    if path.is_dir():
        raise InputError("This is a folder. Choose the files in it.")
    if not path.exists():
        raise InputError(f"The file does not exist in {path.absolute().parent}.")
    if not path.is_file():
        raise InputError("This is a pipe or a device. Save its content to a file first.")
    return File(path.name, path.stat().st_size, lambda: path.open("rb"), path)


def refuse_other_formats(head: bytes) -> None:
    for pattern, what, advice in _NOT_READ:
        if re.match(pattern, head[:4000], re.DOTALL):
            raise InputError(f"This is {what}. It is not read. {advice}")
