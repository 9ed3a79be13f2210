"""One HTML page for a reader without the program. It has no scripts and loads nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from episode_studio.analyses import ANALYSES
from episode_studio.drawing import charts
from episode_studio.drawing.markup import Markup
from episode_studio.drawing.plot import label_class
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern
from episode_studio.run import facts
from episode_studio.run.running import Run
from episode_studio.run.tables import tables_of
from episode_studio.saving.html import TextTable, render, rows_table, text_table

MOST_LISTED = 5_000
MOST_DETAILED = 20
_BESIDE_THE_MAIN = (200, 5)  # the same two limits for the other analyses
_LEADING_SENTENCES = 5
_MOST_TYPES = 12
_MOST_GAPS = 8
_EXAMPLES = 5


@dataclass
class _Figure:
    caption: str
    svg: Markup
    legend: Sequence[tuple[str, str]] = ()  # a colour's class, and its label


@dataclass
class _Detail:
    number: int
    title: str
    marks: dict[str, Any]
    sentence: str
    values: list[tuple[str, str]]
    figures: list[_Figure] = field(default_factory=list)
    gaps: list[_Figure] = field(default_factory=list)
    examples: list[TextTable] = field(default_factory=list)


def write_report(file: BinaryIO, main: Run, others: Sequence[Run], job: Job) -> list[str]:
    """The analyses come in their usual order, each with its strongest rows first unless sorted."""
    runs = {each.name: each for each in (*others, main)}
    sections = [_section(runs[name], name == main.name, job) for name in ANALYSES if name in runs]
    log, heading = main.log, main.project.heading
    names = ", ".join(each.name for each in log.source.files[:3])
    counts = log.label_counts
    page = render(
        "report.html",
        title=heading.title or f"Findings in {names}",
        conclusion=heading.conclusion,
        sections=sections,
        data=[*facts.data_facts(log), *facts.preparation_facts(main.project), facts.MADE_WITH],
        data_notices=facts.data_notices(main.project, log),
        events=charts.over_time(log, log.times, "Events"),
        types=[
            (log.label_names[label], counts[label], counts[label] / counts.max())
            for label in log.labels_by_count[:_MOST_TYPES]
        ],
        has_more_types=len(counts) > _MOST_TYPES,
    )
    file.write(page.encode(errors="replace"))
    return [section["omission"] for section in sections if section["omission"]]


def _section(run: Run, is_main: bool, job: Job) -> dict[str, Any]:
    if run.project.listing(run.name).sort is None:
        run = run.sorted_by("strength")
    findings = run.findings
    most_listed, most_detailed = (MOST_LISTED, MOST_DETAILED) if is_main else _BESIDE_THE_MAIN
    details: list[_Detail] = []
    for place in (places := _places_to_detail(run, most_detailed, job)):
        job.check()
        job.report("Drawing the report", len(details) / len(places))
        details.append(_detail(run, place, job))
    omission = ""
    if len(details) < len(run):
        omission = (
            f"Of {len(run):,} {findings.noun}, the report lists {min(len(run), most_listed):,} and "
            f"shows {len(details):,} in detail: those with a star or a note, then the first."
        )
    leading = run.rows[:_LEADING_SENTENCES].tolist()
    return {
        "name": run.name,
        "title": "Sequences" if findings.noun == "patterns" else ANALYSES[run.name].title,
        "headline": run.headline(),
        "sentences": [findings.sentence(row, job) for row in leading],
        "figure": findings.figure(run.rows, job) if len(run) else None,
        "rows": rows_table(run, most_listed),
        "columns": findings.columns,
        "tables": [
            (table.title, text_table(table.make(run.rows, job), _BESIDE_THE_MAIN[0]))
            for table in tables_of(run).values()
            if table.is_short
        ],
        "details": [each for each in details if each.figures or each.marks],
        "omission": omission,
        "notices": findings.notices,
        "settings": facts.setting_facts(run),
    }


def _places_to_detail(run: Run, most: int, job: Job) -> list[int]:
    """Every listed row with a mark, and as many of the first as there is room for."""
    is_marked = np.isin(run.rows, run.findings.rows_of(run.project.marks.patterns)[0])
    first = np.flatnonzero(~is_marked)[: max(most - int(is_marked.sum()), 0)]
    return sorted([*np.flatnonzero(is_marked).tolist(), *first.tolist()])


def _detail(run: Run, place: int, job: Job) -> _Detail:
    findings, row = run.findings, int(run.rows[place])
    log, cells = findings.log, run.table(slice(place, place + 1), flat=True).row(0, named=True)
    detail = _Detail(
        number=place + 1,
        title=findings.titles(run.rows[place : place + 1])[0],
        marks={key: cells[key] for key in ("starred", "note", "name") if cells.get(key)},
        sentence=findings.sentence(row, job),
        values=[
            (column.title, column.text(cells, log.clock))
            for column in findings.columns
            if cells[column.name] is not None
        ],
    )
    found = findings.occurrences(row, job)
    if not len(found):
        return detail
    starts = log.times[found.firsts]
    detail.figures.append(_Figure("When it occurs", charts.over_time(log, starts, "Occurrences")))
    if len(found.events) > len(found):
        caption = f"{min(len(found), charts.MOST_ALIGNED):,} of {len(found):,} occurrences, aligned"
        labels = dict.fromkeys(log.labels[found.events[np.argsort(found.steps)]].tolist())
        legend = [(label_class(log, label), log.label_names[label]) for label in labels]
        detail.figures.append(_Figure(caption, charts.aligned(log, found), legend))
    # Where each label has a slot of its own in every occurrence, the gaps are between those slots.
    if (pattern := findings.pattern(row)) and len(found.events) == len(found) * len(pattern):
        k = None if findings.search is None else findings.search.k
        detail.gaps = list(_gap_figures(log, pattern, found, k))
    earliest = np.argsort(starts, kind="stable")[:_EXAMPLES]
    detail.examples = [text_table(_described(log, found[each]), 50) for each in earliest]
    return detail


def _gap_figures(
    log: EventLog, pattern: Pattern, found: Occurrences, k: str | None
) -> Iterator[_Figure]:
    times = np.sort(log.times[found.events].reshape(len(found), -1))
    if pattern.kind != "motif":
        lengths = np.diff(times[:, np.cumsum([len(step) for step in pattern.steps]) - 1])
        limit = None if k is None else log.clock.ticks_in(k)
        for step in range(min(lengths.shape[1], _MOST_GAPS)):
            title = f"Gap {Pattern(pattern.kind, pattern.steps[step : step + 2])}"
            yield _Figure(title, charts.gaps(log, lengths[:, step], limit))


def _described(log: EventLog, events: Any) -> pl.DataFrame:
    table = log.describe(events)
    return table.drop("case") if log.case_count == 1 else table
