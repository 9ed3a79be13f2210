"""Preparing a project's log, with the steps that need mining, and with work that follows."""

from dataclasses import replace
from typing import Any

import numpy as np

from episode_studio.analyses import ANALYSES
from episode_studio.events import preparing
from episode_studio.events.arrays import Bools
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import PREPARING, Preparation
from episode_studio.job import Job
from episode_studio.model.catalogue import SEARCH, SHAPE
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import parse_pattern
from episode_studio.model.settings import Search
from episode_studio.options import Group
from episode_studio.run.project import Project


class _Finder:
    """It imports the compiler only when it is used, since `info` prepares a log too."""

    def cases_with(self, log: EventLog, pattern: str, gap: str | None, job: Job) -> Bools:
        from episode_studio.mining.queries.occurrences import count

        wanted = parse_pattern(pattern, "sequences", log.label_names)
        events = count(log, Search("sequences", gap), wanted, job)
        return np.bincount(log.cases_of(events[:, 0]), minlength=log.case_count) > 0

    def residue(self, log: EventLog, job: Job) -> Bools:
        from episode_studio.analyses.summary.findings import RESIDUE, Summary
        from episode_studio.analyses.summary.summarize import summarize

        return np.asarray(Summary(log, summarize(log, job)).owners == RESIDUE)


def prepare(log: EventLog, preparation: Preparation, job: Job | None = None) -> EventLog:
    return preparing.prepare(log, preparation, job, _Finder())


def with_preparation(project: Project, preparation: Preparation) -> Project:
    """The project under other preparing steps. Its marks and settings follow renamed labels."""
    old = project.preparation
    new_names = _new_names(project.log, old, preparation)
    if not new_names:
        return replace(project, preparation=preparation)
    old_names = [dict(old.rename).get(name, name).strip() for name in project.log.label_names]

    def renamed(text: str, is_label: bool) -> str:
        if is_label:
            return new_names.get(text.strip(), text)
        pattern = parse_pattern(text, "sequences", old_names, strict=False)
        return (
            text if new_names.keys().isdisjoint(pattern.labels) else str(pattern.renamed(new_names))
        )

    def followed(group: Group[Any], settings: Any) -> Any:
        changes = {}
        for option, value in group.changed(settings).items():
            if option.placeholder in ("LABEL", "PATTERN", "'A -> B'"):
                texts = [
                    renamed(each, option.placeholder == "LABEL") for each in option.typed(value)
                ]
                changes[option.keyword] = texts if option.is_repeatable else texts[0]
        return group.take(changes, settings)

    # Steps that come before the renaming, or that are new along with it, are right as they stand.
    steps = ("keep_cases_with", "leave_out_cases_with")
    unchanged = (step for step in steps if getattr(old, step) == getattr(preparation, step))
    for name in project.analyses.keys() & ANALYSES.keys():
        options = ANALYSES[name].analysis.options
        project = project.with_parameters(name, followed(options, project.parameters(name)))
    return replace(
        project,
        preparation=followed(PREPARING.only(*unchanged), preparation),
        search=followed(SEARCH, project.search),
        shape=followed(SHAPE, project.shape),
        marks=project.marks.renamed(new_names),
    )


def marks_under(marks: Marks, log: EventLog, old: Preparation, new: Preparation) -> Marks:
    """Marks that were made under one preparation of a log, as they read under another."""
    return marks.renamed(_new_names(log, old, new))


def _new_names(log: EventLog, old: Preparation, new: Preparation) -> dict[str, str]:
    """A merged label that is taken apart becomes the part of that name, or else the commonest."""
    before, after = ({name: to.strip() for name, to in each.rename} for each in (old, new))
    touched = {*before, *after, *before.values(), *after.values()}
    labels = sorted(label for label in map(log.label_index, touched) if label is not None)
    new_names: dict[str, str] = {}
    for label in sorted(labels, key=lambda label: log.label_ranks[label]):
        name = log.label_names[label]
        was, becomes = before.get(name, name), after.get(name, name)
        if was == becomes or was not in new_names:
            new_names[was] = becomes
    return {was: becomes for was, becomes in new_names.items() if was != becomes}
