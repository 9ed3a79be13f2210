"""Getting a log: from files, frames, a project or the generator."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl

from episode_studio.api.frames import with_source_columns
from episode_studio.api.keywords import Gap, Names, Pairs, Source, Time, given, public
from episode_studio.api.progress import with_progress
from episode_studio.api.terminal import printable_lines
from episode_studio.errors import InputError
from episode_studio.events import generator
from episode_studio.events.log import EventLog, Ties
from episode_studio.events.preparing import PREPARING, Preparation
from episode_studio.model.catalogue import GENERATING
from episode_studio.options import listed, refuse_unknown
from episode_studio.reading import load as reading
from episode_studio.reading.flags import READING
from episode_studio.reading.options import ReadOptions
from episode_studio.run import preparing
from episode_studio.run.facts import data_notices
from episode_studio.run.project import Project
from episode_studio.saving.atomic import AnyPath
from episode_studio.saving.html import render, text_table
from episode_studio.saving.project_file import is_project, open_project
from episode_studio.wording import counted

_USUAL_RATE = 6.0
_ROWS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """Events that are ready to be analysed."""

    project: Project
    events: EventLog  # after the project's preparation

    def __len__(self) -> int:
        return len(self.events)

    def __repr__(self) -> str:
        return printable_lines(repr(self.events), *self.notices)

    def _repr_html_(self) -> str:
        log = self.events
        sizes = {"event": len(log), "type": len(log.label_names), "case": log.case_count}
        head = text_table(
            log.describe(np.arange(min(len(log), _ROWS_SHOWN))), _ROWS_SHOWN, log.clock
        )
        return render(
            "notebook.html",
            headline=", ".join(counted(size, noun) for noun, size in sizes.items()),
            table=head._replace(height=len(log)),
            notices=self.notices,
        )

    @property
    def notices(self) -> tuple[str, ...]:
        """What was guessed, skipped or paired in reading, and what preparing left."""
        return tuple(data_notices(self.project, self.events))

    def to_frame(self) -> pl.DataFrame:
        """A row for each event, by case and time, with the source's other columns."""
        events = np.arange(len(self))
        return with_source_columns(self.events.describe(events), self.project, self.events, events)


@public(READING, PREPARING)
def load(
    source: Source,
    *,
    time: Names | None = None,
    event: Names | None = None,
    case: Names | None = None,
    no_time: bool = False,
    no_case: bool = False,
    case_per_file: bool = False,
    case_per_restart: bool = False,
    end_time: Names | None = None,
    duration: Names | None = None,
    state: Names | None = None,
    no_end: bool = False,
    no_state: bool = False,
    templates: bool = False,
    no_templates: bool = False,
    time_format: str | None = None,
    time_unit: str | None = None,
    time_zone: str | None = None,
    ties: Ties | None = None,
    layout: Literal["rows", "lines", "wide", "log"] | None = None,
    sheet: Names | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header_row: int | None = None,
    skip_bad_rows: bool = False,
    for_file: Mapping[AnyPath, Mapping[str, Any]] | None = None,
    keep_rows: Pairs | None = None,
    leave_out: Names | None = None,
    start: Time | None = None,
    end: Time | None = None,
    cases: Names | None = None,
    rename: Pairs | None = None,
    collapse: Gap | None = None,
    ends_as_events: bool = False,
    split_at: Gap | None = None,
    keep_cases_with: Names | None = None,
    leave_out_cases_with: Names | None = None,
    pattern_gap: Gap | None = None,
    residue: bool = False,
) -> Log:
    """Read a log. What is left out is guessed; an ambiguous file raises `InputError`.

    Args:
        source: A path, a pandas or polars frame, a list of these, or a list of lists of labels.
            Of a project, only the events and the marks are taken.
        for_file: Reading keywords for single files, by path.
    """
    keywords = given(locals(), "source", "for_file")
    if isinstance(source, io.IOBase):  # its lines would be taken for paths
        raise InputError("Give the path of a file, or a pandas or polars frame; not an open file.")
    sources = sources_in(source)
    options, preparation = READING.take(keywords), PREPARING.take(keywords)
    if path := project_among(sources):
        if options != ReadOptions() or for_file:
            raise InputError("A project's events are read already, so it takes no reading options.")
        return prepared(opened(path).reset(), preparation)
    each = _options_of_each(sources, options, for_file or {})
    project = Project.of(with_progress(lambda job: reading.load(sources, each, job)))
    # Whoever chooses rows by their state wants those rows, and not the events that they pair into.
    guessed = {name for used in project.read_options for name in used.state if not options.state}
    if {name.lower() for name in guessed} & {name.lower() for name, _ in preparation.keep_rows}:
        each = [replace(own, no_state=not own.state) for own in each]
        project = Project.of(with_progress(lambda job: reading.load(sources, each, job)))
    repeated = (path for path, times in Counter(project.paths).items() if times > 1)
    notices = [f"{path} is named more than once, and counts each time." for path in repeated]
    return prepared(replace(project, notices=(*project.notices, *notices)), preparation)


@public(PREPARING)
def prepare(
    log: "Log | Source",
    *,
    keep_rows: Pairs | None = None,
    leave_out: Names | None = None,
    start: Time | None = None,
    end: Time | None = None,
    cases: Names | None = None,
    rename: Pairs | None = None,
    collapse: Gap | None = None,
    ends_as_events: bool = False,
    split_at: Gap | None = None,
    keep_cases_with: Names | None = None,
    leave_out_cases_with: Names | None = None,
    pattern_gap: Gap | None = None,
    residue: bool = False,
) -> Log:
    """A tidier log. These steps come on top of any that made `log`.

    Args:
        log: A log, or anything that `load` takes.
    """
    preparation = PREPARING.take(given(locals(), "log"))
    base = as_log(log)
    project = base.project
    if project.preparation != Preparation():  # the files no longer give the log that is prepared
        project = replace(
            project,
            log=base.events,
            paths=(),
            stamps=(),
            notices=base.notices,
            preparation=Preparation(),
            other_inputs=project.inputs,
        )
    return prepared(project, preparation)


@public(GENERATING)
def generate(
    *,
    rates: Mapping[str, float] | None = None,
    chains: Iterable[Iterable[str]] | None = None,
    shortest_delay: float | None = None,
    longest_delay: float | None = None,
    reliability: float | None = None,
    length: float | None = None,
    seed: int | None = None,
) -> Log:
    """A synthetic log, with chains of labels planted in noise.

    Args:
        rates: For each label, its own events per second.
        chains: Lists of labels, each of which triggers the next.
    """
    model = GENERATING.take(given(locals()))
    if chains is not None:
        lists = [listed(chain) for chain in listed(chains)]
        if any(len(chain) < 2 for chain in lists):
            raise InputError("Each chain is a list of two labels or more, such as A and B.")
        model = replace(model, chains=tuple(tuple(map(str, chain)) for chain in lists))
        planted = {label: _USUAL_RATE for chain in model.chains for label in chain}
        model = replace(model, rates=tuple(sorted((planted | dict(model.rates)).items())))
    if rates is not None:
        try:
            model = replace(model, rates=tuple((str(a), float(b)) for a, b in rates.items()))
        except (AttributeError, TypeError, ValueError):
            raise InputError("Give each label a number of events per second, as in A=6.") from None
    return prepared(Project(with_progress(lambda _: generator.generate(model))))


def opened(path: AnyPath) -> Project:
    project = with_progress(lambda job: open_project(path, job))
    return replace(project, other_inputs=(*project.other_inputs, str(Path(path).absolute())))


def prepared(project: Project, preparation: Preparation | None = None) -> Log:
    """The project's log, under its own preparation or another."""
    if preparation is not None:
        project = preparing.with_preparation(project, preparation)
    steps = project.preparation
    return Log(project, with_progress(lambda job: preparing.prepare(project.log, steps, job)))


def as_log(log: "Log | Source") -> Log:
    """Lets a path or a frame stand where a log is expected."""
    return log if isinstance(log, Log) else load(log)


def sources_in(source: Source) -> list[Any]:
    """A list of lists of labels is one source, not several."""
    if not isinstance(source, list | tuple | Iterator):
        return [source]
    items = list(source)
    return [items] if items and all(isinstance(each, list | tuple) for each in items) else items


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
        refuse_unknown(keywords, READING.keywords)
        own[Path(path).absolute()] = READING.take(keywords, shared)
    return [own.get(path, shared) if path else shared for path in paths]
