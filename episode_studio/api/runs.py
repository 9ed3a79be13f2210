"""Mining a log, and what can be done with the outcome."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import polars as pl

from episode_studio.api.logs import Log, as_log, prepared
from episode_studio.api.patterns import as_pattern
from episode_studio.api.planning import blank, planned
from episode_studio.api.progress import with_progress
from episode_studio.api.terminal import printable_lines
from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.mining import mine as mining
from episode_studio.mining.filters.quality import narrow, select
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.mining.rules import find_rules
from episode_studio.model.catalogue import QUALITY, SHAPE
from episode_studio.model.pattern import Kind, Pattern
from episode_studio.saving import project as projects
from episode_studio.saving.atomic import AnyPath, check_writable
from episode_studio.saving.export import Export, write_export
from episode_studio.saving.listing import Listing
from episode_studio.saving.occurrence_table import occurrence_table
from episode_studio.saving.project import Project


@dataclass(frozen=True, eq=False, repr=False)
class Found:
    """The patterns, or the rules, that a run lists."""

    project: Project  # its `search` has every suggested value filled in
    listing: Listing

    def __len__(self) -> int:
        return len(self.listing)

    def __repr__(self) -> str:
        head = self.listing.table(slice(10), as_text=True)
        return printable_lines(
            f"<Found: {len(self):,} {self.listing.noun}>", *self.notices, str(head)
        )

    @property
    def complete(self) -> bool:
        """False if a limit cut the run short. Every number is true even then."""
        return self.listing.complete

    @property
    def notices(self) -> tuple[str, ...]:
        """What was suggested and why, which limit was reached, or why nothing was found."""
        return (*self.listing.notices, *self.listing.omissions)

    def to_frame(self) -> pl.DataFrame:
        """A row for each pattern or rule. The columns are the keys of the JSON output."""
        return self.listing.table()

    def occurrences(self, pattern: Any) -> pl.DataFrame:
        """A row for each event of each occurrence, with its case, time, file and row.

        `pattern` is a row of `to_frame()` by its index, or any pattern, frequent or not, as a
        list of labels (of itemsets, for sequences) or as text such as "A -> B".
        """
        result = self.listing.result
        if isinstance(pattern, Integral):
            if not -len(self) <= int(pattern) < len(self):
                raise InputError(f"There is no row {pattern} among {len(self):,}, counted from 0.")
            wanted = self.listing.rows.pattern(int(pattern) % len(self))
        else:
            wanted = as_pattern(pattern, result.search.kind, result.log)
        found = with_progress(lambda job: find_occurrences(result, wanted, job))
        return occurrence_table(result.log, [found], pl.Series([str(wanted)]))

    def starred(self) -> "Found":
        """The project's starred patterns with their counts in this run, frequent or not."""
        export = self.listing.export
        if not export.stars:
            raise InputError(
                "No pattern is starred. Star some in the window, and save the project."
            )
        starred = replace(export, patterns=sorted(export.stars, key=str))
        return Found(self.project, with_progress(lambda job: Listing(starred, job)))

    def export(self, path: AnyPath, *, occurrences: bool = False) -> tuple[str, ...]:
        """Write .csv, .json, .parquet, .txt (SPMF), .xlsx, .html or .episodes (a project).

        Gives a sentence for each thing that the file had to leave out.
        """
        export = self.listing.export
        if occurrences or not projects.has_project_suffix(path):
            return with_progress(lambda job: write_export(export, path, job, occurrences))
        check_writable(path, export.inputs)
        with_progress(lambda job: projects.save_project(self.project, path, job))
        return ()


@dataclass(frozen=True, eq=False)
class SavedRun:
    """An opened project. `log` holds its events after the saved preparation."""

    log: Log

    @property
    def stars(self) -> frozenset[Pattern]:
        return self.log.project.stars

    @property
    def notes(self) -> Mapping[Pattern, str]:
        return self.log.project.notes

    def mine(self, **changes: Any) -> Found:
        """Repeat the saved run. Keywords of `mine` or `mine_sequences` replace saved values."""
        saved, events = self.log.project, self.log.events
        try:
            project = planned(saved, changes, events)
        except InputError as error:
            planned(blank(saved, saved.search.kind), changes, events)  # wrong in themselves?
            raise InputError(f"{error} Saved settings count too; --reset drops them.") from None
        return _run(self.log, project)


def mine(log: Any, k: Any = None, min_fr: int | None = None, **keywords: Any) -> Found:
    """Find frequent episodes. `k` and `min_fr` are suggested if they are left out.

    Keywords are the flags of `episode-studio mine` with underscores: `parallel`, `max_size`,
    `rules`, `min_conf`, `maximal`, `significant`... A gap is a number in the file's own unit,
    a text such as "30s", or a `timedelta`.
    """
    return _fresh_run(as_log(log), "serial", {"k": k, "min_fr": min_fr, **keywords})


def mine_sequences(log: Any, min_sup: int | str | None = None, **keywords: Any) -> Found:
    """Find the sequences of itemsets that at least `min_sup` cases hold: 58, or "5%".

    Keywords are the flags of `episode-studio sequences` with underscores.
    """
    return _fresh_run(as_log(log), "sequences", {"min_sup": min_sup, **keywords})


def open_project(path: AnyPath) -> SavedRun:
    """Open a `.episodes` file."""
    project = with_progress(lambda job: projects.open_project(path, job))
    return SavedRun(prepared(project, inputs=[path]))


def _fresh_run(log: Log, kind: Kind, keywords: dict[str, Any]) -> Found:
    return _run(log, planned(blank(log.project, kind), keywords, log.events))


def _run(log: Log, project: Project) -> Found:
    return with_progress(lambda job: _found(log, project, job))


def _found(log: Log, project: Project, job: Job) -> Found:
    quality, shape = project.quality, project.shape
    result = mining.mine(log.events, project.search, job, significant=quality.significant)
    job.check()
    chosen = (
        find_rules(result, quality, job)
        if project.rules
        else narrow(result, select(result, quality, job), shape)
    )
    marks = project.stars, project.notes
    listing = Listing(
        Export(result, quality, chosen, *marks, log.inputs, project.preparation, shape)
    )
    filters = QUALITY.without("any", "maximal", "closed").changed(quality) | SHAPE.changed(shape)
    if len(result) and filters and not len(listing):
        flags = ", ".join(option.flag for option in filters)
        listing.notices.append(
            f"{len(result):,} patterns are frequent, but nothing passes. Loosen {flags}."
        )
    return Found(replace(project, search=result.search), listing)
