"""Preparing a project's log, with the steps that need mining, and with marks that follow."""

from dataclasses import replace

import numpy as np

from episode_studio.events import preparing
from episode_studio.events.arrays import Bools
from episode_studio.events.log import EventLog
from episode_studio.events.preparing import Preparation
from episode_studio.job import Job
from episode_studio.model.marks import Marks
from episode_studio.model.pattern import parse_pattern
from episode_studio.model.settings import Search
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
    """The project under other preparing steps. Its marks follow the labels that are renamed."""
    marks = marks_under(project.marks, project.log, project.preparation, preparation)
    return replace(project, preparation=preparation, marks=marks)


def marks_under(marks: Marks, log: EventLog, old: Preparation, new: Preparation) -> Marks:
    """Marks that were made under one preparation of a log, as they read under another.

    Where a merged label is taken apart, they go to the part that keeps its name, or else to the
    commonest part.
    """
    before, after = ({name: to.strip() for name, to in each.rename} for each in (old, new))
    touched = {*before, *after, *before.values(), *after.values()}
    labels = sorted(label for label in map(log.label_index, touched) if label is not None)
    new_names: dict[str, str] = {}
    for label in sorted(labels, key=lambda label: log.label_ranks[label]):
        name = log.label_names[label]
        was, becomes = before.get(name, name), after.get(name, name)
        if was == becomes or was not in new_names:
            new_names[was] = becomes
    return marks.renamed(new_names)
