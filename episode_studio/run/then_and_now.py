"""Each starred pattern in the data that it was starred in, and in the new data."""

from dataclasses import replace
from itertools import groupby

import polars as pl

from episode_studio.analyses.base import Findings
from episode_studio.events.log import EventLog
from episode_studio.job import Job
from episode_studio.mining.suggestion.suggest import suggest_k
from episode_studio.model.columns import Column
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import Quality, Search
from episode_studio.run.preparing import prepare
from episode_studio.run.project import Project
from episode_studio.run.running import run
from episode_studio.run.settings import in_force

_MEASURES = (
    Column("", "Count", "Its count", "count"),
    Column("rate_", "Rate", "Its count for each 1,000 events"),
    Column("conf_", "Confidence", "The confidence of its last step", "index"),
)
COLUMNS = tuple(
    Column(each.name + when, f"{each.title} {when}", f"{each.meaning} in the {data}.", each.form)
    for each in _MEASURES
    for when, data in (("then", "earlier data"), ("now", "new data"))
)


def then_and_now(project: Project, log: EventLog, job: Job) -> pl.DataFrame:
    """For a project from `on_new_data` and its prepared log: a row for each star."""
    earlier = project.earlier
    assert earlier is not None
    logs = {"then": prepare(earlier.log, earlier.preparation, job), "now": log}
    stars = [each for each in project.marks.patterns if each in project.marks.stars]
    rows = {each: {"pattern": str(each), "kind": each.kind} for each in stars}
    cells: dict[Pattern, dict[str, float]] = {each: {} for each in stars}
    for kind, group in groupby(stars, lambda pattern: pattern.kind):
        patterns, counting = list(group), project.reset()
        if kind != "motif":
            search = in_force(replace(project, search=replace(project.search, kind=kind))).search
            # One k for both, and no search beyond single events: the stars are counted on the spot.
            search = suggest_k(logs["then"], _for_counting(search), job).search
            counting = replace(counting, search=search, quality=Quality())
        for when, each_log in logs.items():
            name = "summary" if kind == "motif" else "episodes"
            side = replace(counting, earlier=earlier if when == "now" else None)
            findings = run(side, name, each_log, job, patterns=patterns).findings
            for pattern, (count, conf) in _counts(findings, patterns).items():
                rate = 1000 * count / len(each_log)
                cells[pattern] |= {when: count, f"rate_{when}": rate, f"conf_{when}": conf}
    types = {each.name: pl.Int64 if each.form == "count" else pl.Float64 for each in COLUMNS}
    schema = {"pattern": pl.String, "kind": pl.String} | types
    return pl.DataFrame([rows[each] | cells[each] for each in stars], schema).fill_nan(None)


def _for_counting(search: Search) -> Search:
    threshold = {"min_sup": "1"} if search.kind == "sequences" else {"min_fr": 1}
    gaps = {name: getattr(search, name) for name in ("k", "counting", "min_gap", "max_span")}
    return Search(search.kind, max_size=1, **gaps, **threshold)


def _counts(findings: Findings, patterns: list[Pattern]) -> dict[Pattern, tuple[int, float]]:
    names = [column.name for column in findings.columns]
    counts = findings.values(next(name for name in ("fr", "sup", "count") if name in names))
    confs = findings.values("conf") if "conf" in names else counts * float("nan")
    found = dict.fromkeys(patterns, (0, float("nan")))
    for row, place in zip(*findings.rows_of(patterns), strict=True):
        found[patterns[place]] = int(counts[row]), float(confs[row])
    return found
