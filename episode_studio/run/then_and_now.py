"""Each starred pattern in the data that it was starred in, and in the new data."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.queries.occurrences import count
from episode_studio.mining.suggestion.suggest import suggest_k
from episode_studio.model.columns import Column
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Search
from episode_studio.run.new_data import earlier_log
from episode_studio.run.project import Project
from episode_studio.run.running import run
from episode_studio.run.settings import in_force

_MEASURES = (
    Column("", "Count", "Its count", "count"),
    Column("rate_", "Rate", "Its count for each 1,000 events"),
    Column("conf_", "Confidence", "The confidence of its last step", "index"),
)
COLUMNS = (
    *(
        Column(each.name + when, f"{each.title} {when}", f"{each.meaning} in {data}.", each.form)
        for each in _MEASURES
        for when, data in (("then", "the earlier data"), ("now", "the new data"))
    ),
    Column("k", "Largest gap", "The largest gap between its steps, in both counts.", "duration"),
)


def then_and_now(project: Project, log: EventLog, job: Job) -> pl.DataFrame:
    """For a project from `on_new_data` and its prepared log: a row for each star."""
    logs = {"then": earlier_log(project, job), "now": log}
    stars = project.marks.starred
    motifs = [each for each in stars if each.kind == "motif"]
    motif_counts = {
        "then": _motif_counts(replace(project, earlier=None), logs["then"], motifs, job),
        "now": _motif_counts(project, log, motifs, job),
    }
    searches = {
        kind: suggest_k(logs["then"], _way_of_counting(project, kind), job).search
        for kind in {each.kind for each in stars} - {"motif"}
    }
    rows = []
    for star in stars:
        job.check()
        row: dict[str, object] = {"pattern": str(star), "kind": star.kind}
        search = searches.get(star.kind)
        if search is not None:
            search = _wide_enough(search, logs["then"], star, job)
            if search.k is not None:
                row["k"] = float(log.clock.ticks_in(search.k) * log.clock.tick)
        for when, each in logs.items():
            found = _count(each, search, star, job) if search else motif_counts[when].get(star, 0)
            row |= {when: found, f"rate_{when}": 1000 * found / len(each)}
            start = Pattern(star.kind, star.steps[:-1])
            if search and start.steps and (begun := _count(each, search, start, job)):
                row[f"conf_{when}"] = found / begun
        rows.append(row)
    types = {each.name: pl.Int64 if each.form == "count" else pl.Float64 for each in COLUMNS}
    return pl.DataFrame(rows, {"pattern": pl.String, "kind": pl.String} | types)


def _way_of_counting(project: Project, kind: Any) -> Search:
    """The project's own, unless only one of the two counts cases."""
    if (kind == "sequences") != (project.search.kind == "sequences"):
        return Search(kind)
    saved = in_force(replace(project, search=replace(project.search, kind=kind))).search
    gaps = {name: getattr(saved, name) for name in ("k", "counting", "min_gap", "max_span")}
    return Search(kind, **gaps)


def _wide_enough(search: Search, log: EventLog, star: Pattern, job: Job) -> Search:
    """A star from another analysis, such as a slow link, may need the k of its own labels."""
    labels = [log.label_index(name) for name in star.labels]
    if search.k is None or None in labels or _count(log, search, star, job):
        return search
    own = log.subset(np.isin(log.labels, np.array(labels)))
    wider = suggest_k(own, Search(search.kind), job).search
    return wider if _count(log, wider, star, job) else search


def _count(log: EventLog, search: Search, pattern: Pattern, job: Job) -> int:
    if any(log.label_index(name) is None for name in pattern.labels):
        return 0
    return len(count(log, search, pattern, job))


def _motif_counts(
    project: Project, log: EventLog, motifs: list[Pattern], job: Job
) -> dict[Pattern | None, int]:
    if not motifs:
        return {}
    found = run(project.reset(), "summary", log, job, patterns=motifs).findings
    return {found.pattern(row): int(count) for row, count in enumerate(found.values("count"))}
