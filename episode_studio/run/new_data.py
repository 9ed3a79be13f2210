"""Reads other files as a project's own were read, and carries its work over to them."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from episode_studio.errors import InputError
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.events.typed_times import tick_at
from episode_studio.job import Job
from episode_studio.model.pattern import parse_pattern
from episode_studio.model.settings import Heading
from episode_studio.reading import load as reading
from episode_studio.reading.options import ReadOptions
from episode_studio.run.preparing import prepare
from episode_studio.run.project import Project


def on_new_data(project: Project, sources: Sequence[Any], job: Job) -> Project:
    """A project of other files or frames, with this one's settings and marks.

    The conclusion stays behind, since it was drawn from the old data.
    """
    new = _with_split_fitted(carried_over(project, _loaded(project, sources, job)))
    heading = Heading(title=project.heading.title)
    return replace(new, heading=heading, view={}, other_inputs=project.inputs, earlier=project)


def earlier_log(project: Project, job: Job) -> EventLog:
    """The log that a project was applied from, with its labels tidied as they are now.

    Each log keeps its own choice of rows, times and cases.
    """
    earlier = project.earlier
    assert earlier is not None
    old, new = earlier.preparation, project.preparation

    def has(each: Project, label: str) -> bool:
        return each.log.label_index(label) is not None

    alike = replace(
        old,
        leave_out=(
            *(label for label in old.leave_out if not has(project, label)),
            *(label for label in new.leave_out if has(earlier, label)),
        ),
        rename=(
            *(pair for pair in old.rename if not has(project, pair[0])),
            *(pair for pair in new.rename if has(earlier, pair[0])),
        ),
        collapse=new.collapse,
        ends_as_events=new.ends_as_events,
        split_at=new.split_at,
        residue=new.residue,
    )
    return prepare(earlier.log, alike, job)


def carried_over(project: Project, loaded: Project) -> Project:
    """The project's settings and marks on the log of another."""
    preparation, dropped = _fitted(project.preparation, loaded.log)
    return replace(
        project,
        log=loaded.log,
        paths=loaded.paths,
        read_options=loaded.read_options,
        stamps=loaded.stamps,
        notices=(*loaded.notices, *dropped),
        preparation=preparation,
    )


def read_alike(
    project: Project, sources: Sequence[Any], job: Job
) -> tuple[EventLog, Sequence[str]]:
    """Other files, read and prepared as the project's own, and what there is to say of that."""
    if project.other_log is not None:
        return project.other_log, ()
    new = carried_over(project, _loaded(project, sources, job))
    return prepare(new.log, new.preparation, job), new.notices


def _loaded(project: Project, sources: Sequence[Any], job: Job) -> Project:
    """Each source is read as the old one in its place was or, failing that, as any other."""
    for source in sources:
        if isinstance(source, str | PathLike) and Path(source).suffix == ".episodes":
            raise InputError(f"{source} is a project. Name the files that it was read from.")
    old = project.read_options or (ReadOptions(),)
    if len(set(old)) == 1:
        each = [old[0]] * len(sources)
    else:
        each = [
            _first_that_fits(source, (*old[place:], *old[:place]), job)
            for place, source in enumerate(sources)
        ]
    try:
        return Project.of(reading.load(sources, each, job))
    except InputError as error:
        if not project.paths:
            raise
        names = ", ".join(Path(path).name for path in project.paths)
        raise InputError(
            f"The new data cannot be read in the same way as {names}. {error}"
        ) from None


def _first_that_fits(source: Any, choices: Sequence[ReadOptions], job: Job) -> ReadOptions:
    for options in dict.fromkeys(choices):
        try:
            reading.load([source], [options], job)
        except InputError:
            continue
        return options
    return choices[0]


def _fitted(old: Preparation, log: EventLog) -> tuple[Preparation, list[str]]:
    """Without the steps that speak of labels, cases or times that the new log does not have."""
    new = replace(
        old,
        leave_out=tuple(name for name in old.leave_out if log.label_index(name) is not None),
        rename=tuple(pair for pair in old.rename if log.label_index(pair[0]) is not None),
        cases=tuple(name for name in old.cases if name in log.case_names),
    )
    names = [dict(new.rename).get(name, name).strip() for name in log.label_names]
    avoided = (text for text in old.leave_out_cases_with if _can_occur(text, names))
    new = replace(new, leave_out_cases_with=tuple(avoided))
    notices = []
    if absent := [name for name in old.cases if name not in new.cases]:
        outcome = "" if new.cases else ", so all its cases are kept"
        notices.append(f"The new data has no case {', '.join(map(repr, absent[:10]))}{outcome}.")
    middle = sum(log.time_range) / 2
    is_before = old.start is not None and middle < tick_at(log, old.start)
    if is_before or (old.end is not None and middle > tick_at(log, old.end)):
        new = replace(new, start=None, end=None)
        notices.append("The saved time range belongs to the earlier data, and is not applied.")
    return new, notices


def _can_occur(pattern: str, names: Sequence[str]) -> bool:
    labels = parse_pattern(pattern, "sequences", names, strict=False).labels
    return all(label in names or label.removesuffix(" (end)") in names for label in labels)


def _with_split_fitted(project: Project) -> Project:
    """Without a prediction's split, if that is a time outside the log."""
    keywords, log = dict(project.analyses.get("predict", {})), project.log
    split = str(keywords.pop("split", None) or "%")
    if "%" in split or log.time_range[0] < tick_at(log, split) <= log.time_range[1]:
        return project
    notice = f"The prediction's split at {split} lies outside the new data, and is not applied."
    analyses = {**project.analyses, "predict": keywords}
    return replace(project, analyses=analyses, notices=(*project.notices, notice))
