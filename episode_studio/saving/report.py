"""One HTML page for a reader without the program. It has no scripts and loads nothing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import polars as pl

from episode_studio.analyses import ANALYSES
from episode_studio.analyses.base import Table
from episode_studio.analyses.episodes import Mined
from episode_studio.drawing import charts
from episode_studio.drawing.markup import Markup, tag
from episode_studio.drawing.plot import label_class
from episode_studio.drawing.titles import compact
from episode_studio.events.arrays import Longs
from episode_studio.events.log import EventLog
from episode_studio.events.occurrences import Occurrences
from episode_studio.job import Job
from episode_studio.model.pattern import Pattern
from episode_studio.model.settings import SIGNIFICANCE_LEVEL
from episode_studio.run import facts
from episode_studio.run.running import Run
from episode_studio.run.tables import THEN_AND_NOW, tables_of
from episode_studio.saving.html import (
    TextTable,
    marked_titles,
    render,
    rows_table,
    short_titles,
    text_table,
)

MOST_LISTED = 5_000
MOST_DETAILED = 20
_BESIDE_THE_MAIN = (50, 3)  # the same two limits for the other analyses
_LEADING_SENTENCES, _ROWS_SEARCHED = 5, 200
_MOST_TYPES = 12
_MOST_GAPS = 8
_EXAMPLES = 5
_MOST_FURTHER_ROWS = 200
_PLAIN = re.compile(r"[a-z]+|[0-9.,%]+")


class _Figure(NamedTuple):
    caption: str
    svg: Markup
    legend: Sequence[tuple[str, str]] = ()  # a colour's class, and its label


class _Lead(NamedTuple):
    """A finding among those that a report opens with."""

    number: int
    title: str  # with its star and name; empty if the sentence says as much
    sentence: Markup
    note: str | None


@dataclass
class _Detail:
    number: int
    title: str
    marks: dict[str, Any]
    sentence: Markup
    values: list[tuple[str, str]]
    figures: list[_Figure] = field(default_factory=list)
    gaps: list[_Figure] = field(default_factory=list)
    examples: list[TextTable] = field(default_factory=list)


def write_report(file: BinaryIO, main: Run, others: Sequence[Run], job: Job) -> list[str]:
    """The analyses come in their usual order, each with its strongest rows first unless sorted."""
    runs = {each.name: each for each in (*others, main)}
    sections = [_section(runs[name], name == main.name, job) for name in ANALYSES if name in runs]
    log, heading = main.log, main.project.heading
    counts = log.label_counts
    page = render(
        "report.html",
        title=heading.title or f"Findings in {_file_names(log)}",
        conclusion=heading.conclusion,
        changes=_then_and_now(main, job),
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
    title = ANALYSES[run.name].title
    settings = [fact for fact in facts.setting_facts(run) if fact != ("Looking for", title)]
    run = run.with_quick_chance(job).for_readers()
    findings, notable = run.findings, _notable_places(run)
    most_listed, most_detailed = (MOST_LISTED, MOST_DETAILED) if is_main else _BESIDE_THE_MAIN
    details: list[_Detail] = []
    for place in (places := _places_to_detail(run, most_detailed)):
        job.check()
        job.report("Drawing the report", len(details) / len(places))
        details.append(_detail(run, place, job))
    details = [each for each in details if each.figures or each.marks]
    return {
        "name": run.name,
        "title": "Sequences" if findings.noun == "patterns" else title,
        "headline": run.headline(),
        "leads": [_lead(run, place, job) for place in _leading_places(run, notable)],
        "figure": findings.figure(run.rows[notable], job) if len(run) else None,
        "rows": rows_table(run, most_listed),
        "tables": [
            (table.title, _further_table(run, table, job))
            for table in findings.tables().values()
            if table.is_short
        ],
        "details": details,
        "omission": _omission(run, most_listed, len(details)),
        "notices": findings.notices,
        # Those of a complete mining only explain its settings, and can wait for the end.
        "notices_lead": findings.search is None or not findings.complete or not len(run),
        "settings": settings,
    }


def _omission(run: Run, most_listed: int, detailed: int) -> str:
    parts = [f"lists {most_listed:,}"] if len(run) > most_listed else []
    if 0 < detailed < len(run):
        parts.append(f"shows {detailed:,} in detail: any with a star or a note, then the first")
    if not parts:
        return ""
    return f"Of {len(run):,} {run.findings.noun}, the report {' and '.join(parts)}."


def _further_table(run: Run, table: Table, job: Job) -> TextTable:
    """Where rows share their first cell, only the first of them shows it."""
    rows, first = table.make(run.rows, job), pl.first()
    if rows.dtypes[0] == pl.String:
        rows = rows.with_columns(pl.when(first.ne_missing(first.shift())).then(first))
    return text_table(rows, _MOST_FURTHER_ROWS, run.findings.log.clock, table.columns)


def _then_and_now(run: Run, job: Job) -> tuple[str, TextTable] | None:
    table, earlier = tables_of(run).get(THEN_AND_NOW), run.project.earlier
    if table is None or earlier is None:
        return None
    rows = table.make(run.rows, job)
    rows = rows.with_columns(pl.first().map_elements(compact, pl.String))
    caption = f"Then: {_file_names(earlier.log)}. Now: {_file_names(run.log)}."
    return caption, text_table(rows, len(rows), run.log.clock, table.columns)


def _file_names(log: EventLog) -> str:
    files = log.source.files
    more = f" and {len(files) - 3:,} more" * (len(files) > 3)
    return ", ".join(each.name for each in files[:3]) + more


def _notable_places(run: Run) -> Longs:
    """The rows that a report opens with. If any episode beats chance, the others need a star."""
    first = run.table(slice(_ROWS_SEARCHED), flat=True)
    if isinstance(run.findings, Mined) and "p" in first:
        is_starred = "starred" in first and first["starred"].to_numpy()
        if (beats_chance := first["p"].to_numpy() <= SIGNIFICANCE_LEVEL).any():
            return np.flatnonzero(beats_chance | is_starred)
    return np.arange(len(run))


def _leading_places(run: Run, notable: Longs) -> list[int]:
    """The first rows. Mined ones must each bring a new label, or they would all say the same."""
    if not isinstance(run.findings, Mined) or run.project.listing(run.name).starred:
        return list(map(int, notable[:_LEADING_SENTENCES]))
    places: list[int] = []
    told: set[str] = set()
    for place in notable[:_ROWS_SEARCHED].tolist():
        pattern = run.findings.pattern(int(run.rows[place]))
        if pattern and (pattern in run.project.marks.stars or not told.issuperset(pattern.labels)):
            places.append(place)
            told.update(pattern.labels)
    return places[:_LEADING_SENTENCES]


def _lead(run: Run, place: int, job: Job) -> _Lead:
    findings, row = run.findings, int(run.rows[place])
    cells, sentence = run.table(slice(place, place + 1), flat=True), findings.sentence(row, job)
    pattern, title = findings.pattern(row), short_titles(run, slice(place, place + 1))
    is_named = pattern is None or all(label in sentence for label in pattern.labels)
    title = marked_titles(cells, pl.Series([""]) if is_named else title)
    note = cells["note"][0] if "note" in cells.columns else None
    return _Lead(place + 1, title[0].strip(), _with_labels_set_off(sentence, pattern), note)


def _with_labels_set_off(sentence: str, pattern: Pattern | None) -> Markup:
    """A label may be a sentence itself. One that is a number or a plain word is left alone, since
    the sentence may use it in its own right."""
    labels = {each for each in (pattern.labels if pattern else ()) if not _PLAIN.fullmatch(each)}
    if not labels:
        return tag("span", sentence)
    any_label = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    parts = re.split(rf"(?<!\w)({any_label})(?!\w)", sentence)
    return tag("span", (tag("b", part) if place % 2 else part for place, part in enumerate(parts)))


def _places_to_detail(run: Run, most: int) -> list[int]:
    """Every listed row with a mark, and as many of the first as there is room for."""
    is_marked = np.isin(run.rows, run.findings.rows_of(run.project.marks.patterns)[0])
    first = np.flatnonzero(~is_marked)[: max(most - int(is_marked.sum()), 0)]
    return sorted([*np.flatnonzero(is_marked).tolist(), *first.tolist()])


def _detail(run: Run, place: int, job: Job) -> _Detail:
    findings, row = run.findings, int(run.rows[place])
    log, cells = findings.log, run.table(slice(place, place + 1), flat=True).row(0, named=True)
    detail = _Detail(
        number=place + 1,
        title=short_titles(run, slice(place, place + 1))[0],
        marks={key: cells[key] for key in ("starred", "note", "name") if cells.get(key)},
        sentence=_with_labels_set_off(findings.sentence(row, job), findings.pattern(row)),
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
    if (log.times[found.lasts] > starts).any():
        caption = f"{min(len(found), charts.MOST_ALIGNED):,} of {len(found):,} occurrences, aligned"
        labels = dict.fromkeys(log.labels[found.events[np.argsort(found.steps)]].tolist())
        legend = [(label_class(log, label), log.label_names[label]) for label in labels]
        detail.figures.append(_Figure(caption, charts.aligned(log, found), legend))
    # Where each label has a slot of its own in every occurrence, the gaps are between those slots.
    if (pattern := findings.pattern(row)) and len(found.events) == len(found) * len(pattern):
        k = None if findings.search is None else findings.search.k
        detail.gaps = list(_gap_figures(log, pattern, found, k))
    earliest = np.argsort(starts, kind="stable")[:_EXAMPLES]
    tables = (log.describe(found[each]).drop(["case"] * (log.case_count == 1)) for each in earliest)
    detail.examples = [text_table(table, 50, log.clock) for table in tables]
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
