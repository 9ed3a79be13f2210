"""Getting a log: from files, frames or the generator."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from episode_studio.api.progress import with_progress
from episode_studio.api.terminal import printable_lines
from episode_studio.errors import InputError
from episode_studio.events import generator, preparing
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import PREPARING
from episode_studio.model.catalogue import GENERATING
from episode_studio.options import listed, refuse_unknown
from episode_studio.reading import load as reading
from episode_studio.reading.flags import READING
from episode_studio.reading.options import ReadOptions
from episode_studio.saving.atomic import AnyPath
from episode_studio.saving.project import Project, is_project, open_project

_USUAL_RATE = 6.0


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """Events that are ready to be mined. `notices` says what was guessed or skipped."""

    project: Project
    events: EventLog  # after the project's preparation
    inputs: tuple[str, ...] = ()  # the files that an export must not overwrite
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.events)

    def __repr__(self) -> str:
        return printable_lines(repr(self.events), *self.notices)

    def to_frame(self) -> pl.DataFrame:
        """A row for each event, by case and time: `event`, `case`, `time`, `file` and `row`."""
        return self.events.describe(np.arange(len(self)))


def load(
    source: Any, *, for_file: Mapping[AnyPath, Mapping[str, Any]] | None = None, **keywords: Any
) -> Log:
    """Read a path, a pandas or polars frame, or a list of them. Of a project, only its events.

    Keywords are the reading and preparing flags with underscores: `time`, `event`, `case`,
    `time_format`, `ties`, `leave_out`, `rename`... `for_file` gives one file keywords of its own.
    """
    refuse_unknown(keywords, READING, PREPARING)
    if isinstance(source, io.IOBase):  # its lines would be taken for paths
        raise InputError("Give the path of a file, or a pandas or polars frame; not an open file.")
    sources = list(source) if isinstance(source, list | tuple | Iterator) else [source]
    options, preparation = READING.take(keywords), PREPARING.take(keywords)
    if path := project_among(sources):
        if options != ReadOptions() or for_file:
            raise InputError("A project's events are read already, so it takes no reading options.")
        saved = with_progress(lambda job: open_project(path, job))
        project = Project(saved.log, saved.paths, saved.read_options, preparation)
        return prepared(replace(project, stars=saved.stars, notes=saved.notes), inputs=[path])
    each = _options_of_each(sources, options, for_file or {})
    loaded = with_progress(lambda job: reading.load(sources, each, job))
    paths = tuple(str(Path(path).absolute()) for path in loaded.paths)
    repeated = (path for path, times in Counter(paths).items() if times > 1)
    notices = [f"{path} is named more than once, and counts each time." for path in repeated]
    project = Project(loaded.log, paths, loaded.options, preparation)
    return prepared(project, [*loaded.notices, *notices])


def prepare(log: Any, **keywords: Any) -> Log:
    """A tidier log: `keep_rows`, `leave_out`, `start`, `end`, `cases`, `rename` and `collapse`."""
    refuse_unknown(keywords, PREPARING)
    log = as_log(log)
    project = log.project
    if project.preparation != preparing.Preparation():  # these steps come on top of the earlier
        project = replace(project, log=log.events, paths=(), read_options=())
    return prepared(replace(project, preparation=PREPARING.take(keywords)), log.notices, log.inputs)


def generate(
    *,
    rates: Mapping[str, float] | None = None,
    chains: Iterable[Iterable[str]] | None = None,
    **keywords: Any,
) -> Log:
    """A synthetic log: `chains` of labels planted in noise of the given `rates` a second.

    Other keywords: `shortest_delay`, `longest_delay`, `reliability`, `length` and `seed`.
    """
    refuse_unknown(keywords, GENERATING)
    model = GENERATING.take(keywords)
    if chains is not None:
        lists = [listed(chain) for chain in listed(chains)]
        if any(len(chain) < 2 for chain in lists):
            raise InputError("Each chain is a list of two labels or more, as in --chain A B.")
        model = replace(model, chains=tuple(tuple(map(str, chain)) for chain in lists))
        planted = {label: _USUAL_RATE for chain in model.chains for label in chain}
        model = replace(model, rates=tuple(sorted((planted | dict(model.rates)).items())))
    if rates is not None:
        try:
            model = replace(model, rates=tuple((str(a), float(b)) for a, b in rates.items()))
        except (AttributeError, TypeError, ValueError):
            raise InputError("Give each label a number of events per second, as in A=6.") from None
    return prepared(Project(with_progress(lambda _: generator.generate(model))))


def prepared(project: Project, notices: Sequence[str] = (), inputs: Sequence[AnyPath] = ()) -> Log:
    events = with_progress(lambda job: preparing.prepare(project.log, project.preparation, job))
    files = (*project.paths, *(str(Path(path).absolute()) for path in inputs))
    return Log(project, events, files, tuple(notices))


def as_log(log: Any) -> Log:
    """Lets a path or a frame stand where a log is expected."""
    return log if isinstance(log, Log) else load(log)


def project_among(sources: Sequence[Any]) -> AnyPath | None:
    projects = [each for each in sources if _is_path(each) and is_project(each)]
    if projects and len(sources) > 1:
        raise InputError(f"{projects[0]} is a project, which cannot be merged with other files.")
    return projects[0] if projects else None


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _options_of_each(
    sources: list[Any], shared: ReadOptions, for_file: Mapping[AnyPath, Mapping[str, Any]]
) -> list[ReadOptions]:
    paths = [Path(source).absolute() if _is_path(source) else None for source in sources]
    own = {}
    for path, keywords in for_file.items():
        if Path(path).absolute() not in paths:
            raise InputError(f"There are options for {path}, which is not one of the files.")
        refuse_unknown(keywords, READING)
        own[Path(path).absolute()] = READING.take(keywords, shared)
    return [own.get(path, shared) if path else shared for path in paths]
