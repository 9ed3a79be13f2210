"""The `.episodes` project: a ZIP archive of one JSON document and Parquet tables."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.job import Job
from episode_studio.model.catalogue import Switches
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Search, Shape
from episode_studio.reading.options import ReadOptions
from episode_studio.saving.atomic import AnyPath, atomic_path
from episode_studio.saving.checked_json import Mismatch, from_plain
from episode_studio.saving.marks import marks_from_json, marks_to_json
from episode_studio.saving.stored_log import LogHeader, restored_log, stored_tables

PROJECT_SUFFIX = ".episodes"
FORMAT_NAME = "episode-studio-project"
FORMAT_VERSION = 1
_DOCUMENT = "project.json"
# Members are stored as they are, but someone who edits a project may zip it up again.
_MOST_EXPANSION = 50
_ALWAYS_ALLOWED_BYTES = 2**24
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,  # a seek to a place outside the file
    RuntimeError,  # a password, an unknown compression, JSON nested too deeply
    ValueError,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)


@dataclass(frozen=True, eq=False)
class Project:
    """Everything needed to take up the work again."""

    log: EventLog  # as loaded, before preparation
    paths: tuple[str, ...] = ()
    read_options: tuple[ReadOptions, ...] = ()  # one for each path
    preparation: Preparation = field(default_factory=Preparation)
    search: Search = field(default_factory=Search)
    quality: Quality = field(default_factory=Quality)
    stars: frozenset[Pattern] = frozenset()
    notes: Mapping[Pattern, str] = field(default_factory=dict)
    view: dict[str, Any] = field(default_factory=dict)  # JSON values that only the window reads
    shape: Shape = field(default_factory=Shape)
    rules: bool = False  # the run lists rules, not patterns

    @property
    def switches(self) -> Switches:
        return Switches(self.search.kind == "parallel", self.rules)


@dataclass(frozen=True)
class _Settings:
    """The fields of a project that the document holds as they are."""

    paths: tuple[str, ...]
    read_options: tuple[ReadOptions, ...]
    preparation: Preparation
    search: Search
    quality: Quality
    shape: Shape
    rules: bool
    view: dict[str, Any]


def has_project_suffix(path: AnyPath) -> bool:
    return Path(path).suffix.lower() == PROJECT_SUFFIX


def is_project(path: AnyPath) -> bool:
    """Whether to open a file as a project: by its name or, if it was renamed, by its content."""
    with suppress(*_DAMAGE):
        if not has_project_suffix(path) and Path(path).is_file():  # a pipe can be read only once
            with zipfile.ZipFile(path) as archive:
                return {_DOCUMENT, "events.parquet"} <= set(archive.namelist())
    return has_project_suffix(path)


def save_project(project: Project, path: AnyPath, job: Job | None = None) -> None:
    job = job or Job()
    settings = _Settings(**{name: getattr(project, name) for name in _Settings.__annotations__})
    document = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "log": asdict(LogHeader.of(project.log)),
        "settings": asdict(settings),
        "marks": marks_to_json(project.stars, project.notes),
    }
    tables = dict(stored_tables(project.log))
    with atomic_path(path, project.paths) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(_DOCUMENT, json.dumps(document, indent=1))
        for done, (name, table) in enumerate(tables.items()):
            job.report("Saving the project", done / len(tables))
            content = io.BytesIO()
            table.write_parquet(content, compression_level=1, statistics=False)
            job.check()
            archive.writestr(name, content.getbuffer())


def open_project(path: AnyPath, job: Job | None = None) -> Project:
    try:
        file = Path(path).open("rb")  # noqa: SIM115 (closed below, where errors mean damage)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            _check_members(archive, Path(path).stat().st_size)
            return _read(archive, job or Job())
    except _NewerVersion as newer:
        raise InputError(
            f"{path} was saved by a newer Episode Studio (project format {newer}; this one reads "
            f"up to {FORMAT_VERSION}). Update the program to open it."
        ) from None
    except _DAMAGE as error:
        cause = (str(error).splitlines() or ["it ends too early"])[0][:200].rstrip(".")
        raise InputError(f"{path} is damaged, or is not a project: {cause}.") from error


class _NewerVersion(Exception):
    pass


def _check_members(archive: zipfile.ZipFile, size: int) -> None:
    members = archive.infolist()
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise Mismatch("it uses an unknown compression")
    if sum(member.file_size for member in members) > _ALWAYS_ALLOWED_BYTES + _MOST_EXPANSION * size:
        raise Mismatch(f"it unpacks to more than {_MOST_EXPANSION} times its size")


def _read(archive: zipfile.ZipFile, job: Job) -> Project:
    names = archive.namelist()

    def read(name: str) -> bytes:
        job.check()
        if name not in names:
            raise Mismatch(f"{name} is missing")
        job.report("Opening the project", names.index(name) / len(names))
        return archive.read(name)

    document = json.loads(read(_DOCUMENT))
    if not isinstance(document, dict) or document.get("format") != FORMAT_NAME:
        raise Mismatch(f"{_DOCUMENT} does not name the format")
    version = from_plain(int, document.get("version"), "version")
    if version > FORMAT_VERSION:
        raise _NewerVersion(version)
    if version < 1:
        raise Mismatch(f"version cannot be {version}")
    settings = from_plain(_Settings, document.get("settings"), "settings")
    for name, value in (*vars(settings.search).items(), *vars(settings.shape).items()):
        if isinstance(value, int) and abs(value) >= 2**63:
            raise Mismatch(f"{name} is too large")
    stars, notes = marks_from_json(document.get("marks"))
    log = restored_log(from_plain(LogHeader, document.get("log"), "log"), read)
    return Project(log, stars=stars, notes=notes, **vars(settings))
