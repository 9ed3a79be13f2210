"""What an analysis gives a script, and what can be done with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from episode_studio.analyses import MINED
from episode_studio.analyses.episodes import Mined
from episode_studio.analyses.rules import RuleFindings
from episode_studio.api.frames import with_source_columns
from episode_studio.api.keywords import Source
from episode_studio.api.logs import Log, opened, prepared, sources_in
from episode_studio.api.patterns import PatternLike, as_pattern
from episode_studio.api.progress import with_progress
from episode_studio.api.terminal import printable_lines
from episode_studio.errors import InputError
from episode_studio.events.occurrences import Occurrences, occurrence_table
from episode_studio.job import Job
from episode_studio.mining.queries.asking import ask
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.mining.queries.rule_exceptions import find_exceptions
from episode_studio.mining.result import Result
from episode_studio.model.pattern import Pattern, Rule, parse_rule
from episode_studio.run.branches import branch_table
from episode_studio.run.looked_at import other_runs
from episode_studio.run.new_data import on_new_data
from episode_studio.run.ordering import check_sort
from episode_studio.run.project import Project
from episode_studio.run.running import Run, inputs_of, run
from episode_studio.run.settings import with_keywords
from episode_studio.run.tables import FEATURES, OCCURRENCES, table_called, tables_of
from episode_studio.saving.atomic import AnyPath, check_writable
from episode_studio.saving.export import export_suffix, write_export
from episode_studio.saving.html import render, rows_table
from episode_studio.saving.project_file import has_project_suffix, save_project

_ROWS_SHOWN = 10


@dataclass(frozen=True, eq=False, repr=False)
class Found:
    """The rows that an analysis lists: episodes, rules, motifs, links or differences."""

    run: Run

    def __len__(self) -> int:
        return len(self.run)

    def __repr__(self) -> str:
        head = self.run.table(slice(_ROWS_SHOWN), flat=True)
        title = f"<Found: {len(self):,} {self.run.findings.noun}>"
        return printable_lines(title, self.headline, *self.notices, str(head))

    def _repr_html_(self) -> str:
        table = rows_table(self.run, _ROWS_SHOWN)
        return render("notebook.html", headline=self.headline, table=table, notices=self.notices)

    @property
    def project(self) -> Project:
        """The settings behind these rows, with every suggested value filled in."""
        return self.run.project

    @property
    def headline(self) -> str:
        """All rows in one sentence."""
        return self.run.headline()

    @property
    def complete(self) -> bool:
        """False if a limit cut the run short. Every number is true even then."""
        return self.run.findings.complete

    @property
    def notices(self) -> tuple[str, ...]:
        """What was suggested and why, which limit was reached, or why nothing was found."""
        return self.run.findings.notices

    @property
    def totals(self) -> dict[str, Any]:
        """The values that stand beside the rows in JSON, such as a summary's `explained`."""
        return self.run.findings.totals()

    @property
    def table_names(self) -> list[str]:
        """What `table` takes."""
        return list(tables_of(self.run))

    def to_frame(self) -> pl.DataFrame:
        """A row for each finding. The columns are the keys of the JSON output."""
        return self.run.table()

    def sentence(self, row: int) -> str:
        """A row of `to_frame()`, by its index, in plain words."""
        return with_progress(lambda job: self.run.findings.sentence(self._row(row), job))

    def table(self, name: str) -> pl.DataFrame:
        """One of `table_names`, for the listed rows."""
        table, rows, log = table_called(self.run, name), self.run.rows, self.run.findings.log

        def work(job: Job) -> pl.DataFrame:
            if table.with_events is None:
                return table.make(rows, job)
            frame, events = table.with_events(rows, job)
            return with_source_columns(frame, self.project, log, events)

        return with_progress(work)

    def features(self) -> pl.DataFrame:
        """A row for each case, and a column of counts for each listed row."""
        return self.table(FEATURES)

    def occurrences(self, pattern: "int | PatternLike") -> pl.DataFrame:
        """A row for each event of each occurrence, with its case, time, file and row.

        `pattern` is a row of `to_frame()` by its index. After mining it may also be any pattern,
        frequent or not, as a list of labels or of steps, or as text such as "A -> B".
        """
        findings = self.run.findings
        if isinstance(pattern, Integral):
            row = self._row(pattern)
            title = str(findings.pattern(row) or findings.titles(np.array([row]))[0])
            return self._events(with_progress(lambda job: findings.occurrences(row, job)), title)
        result, wanted = self._result("A pattern by its labels"), self._pattern(pattern)
        found = with_progress(lambda job: find_occurrences(result, wanted, job))
        return self._events(Occurrences.of_rows(found), str(wanted))

    def exceptions(self, rule: "int | PatternLike") -> pl.DataFrame:
        """The occurrences of a rule's start that were not followed by its end.

        `rule` is a row by its index, a text such as "A ⇒ B → C", or a pattern, which is then cut
        before its last step.
        """
        result, findings = self._result("A list of exceptions"), self.run.findings
        if isinstance(rule, Integral) and isinstance(findings, RuleFindings):
            cut = findings.rule(self._row(rule))
        elif isinstance(rule, str):
            cut = parse_rule(rule, result.search.kind, result.log.label_names)
        else:
            whole = self._pattern(rule)
            cut = Rule(whole, len(whole.steps) - 1)
        if cut.cut == 0:
            raise InputError(f"{cut.whole} has a single step, so it makes no rule.")
        found = with_progress(lambda job: find_exceptions(result, cut, job))
        return self._events(Occurrences.of_rows(found.not_followed), str(cut))

    def why_missing(self, pattern: PatternLike) -> str | None:
        """Why a pattern is not among those that the search and its filters give, if it is not."""
        result, wanted = self._result("Asking for a pattern"), self._pattern(pattern, strict=False)
        used = inputs_of(self.project, self.run.log)
        return with_progress(
            lambda job: ask(result, used.quality, wanted, job, shape=used.shape)
        ).reason

    def rule_tree(self, *, backward: bool = False, search: str = "") -> pl.DataFrame:
        """The rule tree, a row for each branch: what follows each start or, if `backward`, what
        leads to each outcome. With `search`, only the branches with these words in their labels.
        """
        result, used = self._result("The rule tree"), inputs_of(self.project, self.run.log)
        return with_progress(lambda job: branch_table(result, used.quality, search, backward, job))

    def starred(self) -> "Found":
        """The project's starred patterns, or their rules, whether this run found them or not."""
        findings = self.run.findings
        result = findings.result if isinstance(findings, Mined) else None
        return found(Log(self.project, self.run.log), self.run.name, {"starred": True}, result)

    def export(
        self, path: AnyPath, *, occurrences: bool = False, table: str | None = None
    ) -> tuple[str, ...]:
        """Write .csv, .json, .parquet, .txt (SPMF), .xlsx, .html, .svg or .episodes (a project).

        With `occurrences`, or one of `table_names` as `table`, that is written in place of the
        rows. Gives a sentence for each thing that the file had to leave out.
        """
        name = OCCURRENCES if occurrences else table
        check_writable(path, self.project.inputs)
        if name is None and has_project_suffix(path):
            if self.project.other_log is not None:
                raise InputError("A project can name a second file, but cannot hold a second log.")
            with_progress(lambda job: save_project(self.project, path, job))
            return ()
        is_report = export_suffix(path, name) == ".html"
        others, gaps = (
            with_progress(lambda job: other_runs(self.run, job)) if is_report else ([], [])
        )
        return (*gaps, *with_progress(lambda job: write_export(self.run, path, job, name, others)))

    def _row(self, index: Any) -> int:
        if not (isinstance(index, Integral) and -len(self) <= int(index) < len(self)):
            raise InputError(f"There is no row {index!r} among {len(self):,}, counted from 0.")
        return int(self.run.rows[int(index)])

    def _result(self, what: str) -> Result:
        if not isinstance(self.run.findings, Mined):
            raise InputError(f"{what} needs the result of mining episodes or sequences.")
        return self.run.findings.result

    def _pattern(self, value: Any, *, strict: bool = True) -> Pattern:
        if isinstance(value, Integral):
            value = self.run.findings.pattern(self._row(value))
        return as_pattern(value, self.project.search.kind, self.run.log, strict=strict)

    def _events(self, occurrences: Occurrences, title: str) -> pl.DataFrame:
        log = self.run.findings.log
        table = occurrence_table(log, [occurrences], pl.Series([title]))
        return with_source_columns(table, self.project, log, occurrences.events)


@dataclass(frozen=True, eq=False)
class SavedRun:
    """An opened project. `log` holds its events after the saved preparation."""

    log: Log

    @property
    def stars(self) -> frozenset[Pattern]:
        return self.log.project.marks.stars

    @property
    def notes(self) -> Mapping[Pattern, str]:
        return self.log.project.marks.notes

    @property
    def names(self) -> Mapping[Pattern, str]:
        return self.log.project.marks.names

    def mine(self, **changes: Any) -> Found:
        """Repeat the saved mining. Keywords of `mine` or `mine_sequences` replace saved values."""
        return found(self.log, "episodes", changes)

    def analyse(self, name: str, **changes: Any) -> Found:
        """Repeat an analysis, by its name as for `es.analyse`, with any changes."""
        return found(self.log, name, {"rules": False} | changes if name == "episodes" else changes)

    def on(self, source: Source | Sequence[Source]) -> "SavedRun":
        """The saved reading, preparation, settings and marks, on other files or frames."""
        sources, project = sources_in(source), self.log.project
        return SavedRun(prepared(with_progress(lambda job: on_new_data(project, sources, job))))


def open_project(path: AnyPath) -> SavedRun:
    """Open a `.episodes` file."""
    return SavedRun(prepared(opened(path)))


def found(log: Log, name: str, keywords: Mapping[str, Any], result: Result | None = None) -> Found:
    """Run an analysis with the settings of the log's project that no keyword replaces."""
    project = with_keywords(log.project, name, keywords, log.events)
    listed = project.mined_analysis if name in MINED else name
    outcome = with_progress(lambda job: run(project, listed, log.events, job, result=result))
    if sort := keywords.get("sort"):
        check_sort(outcome.findings, sort)
    return Found(outcome)
