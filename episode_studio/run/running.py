"""Runs an analysis of a project, and lists its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from episode_studio.analyses import ANALYSES, MINED
from episode_studio.analyses.base import Analysis, Findings, Inputs
from episode_studio.analyses.episodes import Episodes
from episode_studio.events.arrays import Longs
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.chance.significance import add_chance
from episode_studio.mining.result import Result
from episode_studio.model.kinds import why_not
from episode_studio.model.pattern import Pattern
from episode_studio.run.new_data import earlier_log, read_alike
from episode_studio.run.ordering import ordered
from episode_studio.run.project import Project
from episode_studio.run.settings import in_force

_PIECE = 100_000
_QUICK_CHANCE_EVENTS, _QUICK_CHANCE_PATTERNS = 200_000, 20_000


@dataclass(frozen=True, eq=False)
class Run:
    """Some rows of an analysis's findings, in the order in which they are listed."""

    project: Project  # with every suggested value filled in
    name: str  # of the analysis
    log: EventLog  # as prepared
    findings: Findings
    rows: Longs

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Longs) -> "Run":
        """With only these rows of the findings, in this order."""
        return replace(self, rows=np.asarray(rows, np.int64))

    def sorted_by(self, sort: str | None) -> "Run":
        """The same rows in another order; see `ordering.ordered`."""
        listing = replace(self.project.listing(self.name), sort=sort)
        order = ordered(self.findings, sort, self.project.marks)
        if len(self) < len(order):
            order = order[np.isin(order, self.rows, kind="table")]
        return replace(self, project=self.project.with_listing(self.name, listing), rows=order)

    def with_quick_chance(self, job: Job) -> "Run":
        """With its serial episodes tested against chance, if that takes only a moment."""
        found = self.findings
        if not isinstance(found, Episodes) or found.search is None or found.search.chance:
            return self
        if why_not(found.search, "chance") or not is_chance_quick(found.result):
            return self
        tested = Episodes(add_chance(found.result, job), found.nodes)
        tested.notices = found.notices
        project = replace(self.project, search=replace(self.project.search, chance=True))
        return replace(self, project=project, findings=tested)

    def for_readers(self) -> "Run":
        """The strongest rows first, as in the window, unless an order was chosen."""
        return self if self.project.listing(self.name).sort else self.sorted_by("strength")

    def headline(self) -> str:
        text = self.findings.headline()
        is_part = len(self) < len(self.findings)
        return f"{text} Listed here: {len(self):,} of {len(self.findings):,}." if is_part else text

    def table(self, part: slice = slice(None), *, flat: bool = False) -> pl.DataFrame:
        """Listed rows under their JSON keys or, if `flat`, for a spreadsheet; with any marks."""
        rows = self.rows[part]
        table = self.findings.flat(rows) if flat else self.findings.frame(rows)
        if self._marks is None:
            return table
        texts, places = self._marks
        return table.hstack(texts[places[rows]])

    def parts(self, job: Job) -> Iterator[slice]:
        """All rows in at least one part, with progress and a chance to cancel between them."""
        for start in range(0, max(len(self), 1), _PIECE):
            job.check()
            job.report(f"Writing {self.findings.noun}", start / max(len(self), 1))
            yield slice(start, start + _PIECE)

    @cached_property
    def _marks(self) -> tuple[pl.DataFrame, Longs] | None:
        """The marks, then a row for no mark; and for each finding its row of these."""
        marks, patterns = self.project.marks, self.project.marks.patterns
        if not patterns or (len(self.findings) and self.findings.pattern(0) is None):
            return None
        texts = {"note": marks.notes}
        if marks.names:
            texts["name"] = marks.names
        table = pl.DataFrame(
            [pl.Series("starred", [*(each in marks.stars for each in patterns), False])]
            + [
                pl.Series(key, [*map(of.get, patterns), None], pl.String)
                for key, of in texts.items()
            ]
        )
        places = np.full(len(self.findings), len(patterns))
        rows, which = self.findings.rows_of(patterns)
        places[rows] = which
        return table, places


def is_chance_quick(result: Result) -> bool:
    """Whether chance is worked out for a reader who has not asked for it."""
    is_small = len(result.log) <= _QUICK_CHANCE_EVENTS and len(result) <= _QUICK_CHANCE_PATTERNS
    return is_small and result.complete


def inputs_of(project: Project, log: EventLog, result: Result | None = None) -> Inputs:
    used = in_force(project)
    reader = partial(read_alike, project)
    return Inputs(log, used.search, used.quality, used.shape, project.marks, reader, result)


def run(
    project: Project,
    name: str,
    log: EventLog,
    job: Job | None = None,
    *,
    result: Result | None = None,
    patterns: Sequence[Pattern] | None = None,
) -> Run:
    """Run the analysis `name` on `log`, which is the project's log as prepared.

    `result` saves mining again, if the project's search has been mined. With `patterns`, or if
    only the starred are to be listed, the rows are theirs, whether or not they would be found.
    """
    job = job or Job()
    analysis, listing = ANALYSES[name].analysis, project.listing(name)
    if name in MINED:
        project = replace(project, rules=name == "rules")
    # A fault in the settings for mining must not stop an analysis that reads none of them.
    inputs = inputs_of(project if analysis.shares else project.reset(), log, result)
    parameters = project.parameters(name)
    if patterns is None and listing.starred:
        patterns = project.marks.starred
    if patterns is None or analysis.recount is None:
        findings = analysis.find(inputs, parameters, job)
    else:
        if project.earlier is not None:
            inputs.earlier = earlier_log(project, job)
        findings = analysis.recount(inputs, parameters, patterns, job)
    job.check()

    rows = ordered(findings, listing.sort, project.marks)
    if patterns is not None and analysis.recount is None:
        rows = rows[np.isin(rows, findings.rows_of(patterns)[0])]
    project = project.with_parameters(name, findings.parameters or parameters)
    project = replace(
        project, other_inputs=(*project.other_inputs, *_files_of(analysis, parameters))
    )
    if findings.search is not None:
        project = replace(project, search=project.search.filled_from(findings.search))
    return Run(project, name, log, findings, rows)


def _files_of(analysis: Analysis[Any], parameters: Any) -> list[str]:
    """The further files that it reads, which no export may overwrite."""
    changed = analysis.options.changed(parameters)
    return [path for option in changed if option.is_file for path in option.typed(changed[option])]
