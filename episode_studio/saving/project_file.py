"""The `.episodes` project: a ZIP archive of one JSON document and Parquet tables."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.preparing import Preparation
from episode_studio.job import Job
from episode_studio.model.marks import Marks
from episode_studio.model.settings import Heading, Quality, Search, Shape
from episode_studio.reading.options import ReadOptions
from episode_studio.run.preparing import marks_under
from episode_studio.run.project import Project
from episode_studio.saving.atomic import AnyPath, atomic_path, check_writable
from episode_studio.saving.checked_json import Mismatch, from_plain
from episode_studio.saving.marks import marks_from_json, marks_to_json
from episode_studio.saving.migrations import from_format_1
from episode_studio.saving.stored_log import LogHeader, restored_log, stored_tables

Value = TypeVar("Value")

PROJECT_SUFFIX = ".episodes"
FORMAT_NAME = "episode-studio-project"
FORMAT_VERSION = 2
_NO_MARKS = Marks()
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
    stamps: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    analyses: dict[str, dict[str, Any]] = field(default_factory=dict)
    heading: Heading = field(default_factory=Heading)


def has_project_suffix(path: AnyPath) -> bool:
    return Path(path).suffix.lower() == PROJECT_SUFFIX


def is_project(path: AnyPath) -> bool:
    """Whether to open a file as a project: by its name or, if it was renamed, by its content."""
    with suppress(*_DAMAGE):
        if not has_project_suffix(path) and Path(path).is_file():  # a pipe can be read only once
            with zipfile.ZipFile(path) as archive:
                return {_DOCUMENT, "events.parquet"} <= set(archive.namelist())
    return has_project_suffix(path)


def save_project(
    project: Project, path: AnyPath, job: Job | None = None, *, since: Marks | None = _NO_MARKS
) -> Project:
    """Write the project, and give it back as it was written.

    The marks of a project that is already there are kept. `since` are the marks that this one
    last had in common with that file, so that what it has removed stays removed. With None, the
    file is replaced whatever it holds.
    """
    job = job or Job()
    check_writable(path, project.paths)
    if since is not None and Path(path).is_file():
        project = _with_work_in(path, project, since)
    settings = _Settings(**{name: getattr(project, name) for name in _Settings.__annotations__})
    document = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "log": asdict(LogHeader.of(project.log)),
        "settings": asdict(settings),
        "marks": marks_to_json(project.marks),
    }
    tables = dict(stored_tables(project.log))
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(_DOCUMENT, json.dumps(document, indent=1))
        for done, (name, table) in enumerate(tables.items()):
            job.report("Saving the project", done / len(tables))
            content = io.BytesIO()
            table.write_parquet(content, compression_level=1, statistics=False)
            job.check()
            archive.writestr(name, content.getbuffer())
    return project


def open_project(path: AnyPath, job: Job | None = None) -> Project:
    def read(document: dict[str, Any], member: Callable[[str], bytes]) -> Project:
        settings, marks = _work_in(document)
        log = restored_log(from_plain(LogHeader, document.get("log"), "log"), member)
        nearby = tuple(_copies_beside(Path(path).absolute(), settings.paths))
        return Project(log, marks=marks, other_inputs=nearby, **vars(settings))

    return _reading(path, read, job or Job())


def _with_work_in(path: AnyPath, project: Project, since: Marks) -> Project:
    if Path(path).stat().st_size == 0:
        return project
    try:
        settings, marks = _reading(path, lambda document, _: _work_in(document), Job())
    except InputError as error:
        raise InputError(f"{error} It is left as it is; choose another name.") from None
    marks = marks_under(marks, project.log, settings.preparation, project.preparation)
    heading = project.heading if project.heading != Heading() else settings.heading
    return replace(project, marks=project.marks.merged(marks, since), heading=heading)


def _copies_beside(project: Path, sources: tuple[str, ...]) -> Iterator[str]:
    """Where the sources lie if they were copied along with the project, from any system."""
    for source in sources:
        parts = PureWindowsPath(source).parts[1:]  # it takes either kind of slash
        for depth in range(1, len(parts) + 1):
            # One folder up too, for a project and a log in folders side by side.
            for folder in project.parents[: min(depth, 2)]:
                yield str(folder.joinpath(*parts[-depth:]))


def _reading(
    path: AnyPath, read: Callable[[dict[str, Any], Callable[[str], bytes]], Value], job: Job
) -> Value:
    """What `read` makes of the document, in the present format, and of the archive's members."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115 (closed below, where errors mean damage)
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            _check_members(archive, Path(path).stat().st_size)
            member = partial(_member, archive, job)
            return read(_current(json.loads(member(_DOCUMENT))), member)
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


def _member(archive: zipfile.ZipFile, job: Job, name: str) -> bytes:
    job.check()
    names = archive.namelist()
    if name not in names:
        raise Mismatch(f"{name} is missing")
    job.report("Opening the project", names.index(name) / len(names))
    return archive.read(name)


def _current(document: object) -> dict[str, Any]:
    if not isinstance(document, dict) or document.get("format") != FORMAT_NAME:
        raise Mismatch(f"{_DOCUMENT} does not name the format")
    version = from_plain(int, document.get("version"), "version")
    if version > FORMAT_VERSION:
        raise _NewerVersion(version)
    if version < 1:
        raise Mismatch(f"version cannot be {version}")
    if version == 1:
        from_format_1(document)
    return document


def _work_in(document: dict[str, Any]) -> tuple[_Settings, Marks]:
    settings = from_plain(_Settings, document.get("settings"), "settings")
    for name, value in (*vars(settings.search).items(), *vars(settings.shape).items()):
        if isinstance(value, int) and abs(value) >= 2**63:
            raise Mismatch(f"{name} is too large")
    return settings, marks_from_json(document.get("marks"))
