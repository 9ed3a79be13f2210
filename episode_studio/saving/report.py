"""One HTML page for a reader without the program. It has no scripts and loads nothing."""

from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from episode_studio.drawing import charts as figures
from episode_studio.drawing.markup import Markup, tag
from episode_studio.events.arrays import Ints
from episode_studio.mining.queries.occurrences import find_occurrences
from episode_studio.model.pattern import Pattern
from episode_studio.resource_files import RESOURCES
from episode_studio.saving.facts import data_facts, setting_facts
from episode_studio.saving.listing import Listing
from episode_studio.saving.tables import number_format

MOST_LISTED = 5_000
MOST_DETAILED = 200
_MOST_TYPES = 12
_MOST_GAPS = 8
_EXAMPLES = 5
_COLOURS = [f"c{index}" for index in range(8)]
_HEAD = (
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)
_MEANINGS = {
    "size": "the number of events in the pattern",
    "fr": "frequency: the number of occurrences",
    "sup": "support: the number of cases that hold it",
    "conf": "confidence: how often the end follows, once the start has occurred",
    "coh": "cohesion: how often these events come in this order, when they come together",
    "conf_b": "backward confidence: how often the first event precedes the rest",
    "expected": "the count that chance alone would give",
    "lift": "how many times more often it occurs than by chance",
    "p": "the probability of so high a count by chance, corrected for the whole search",
}


def write_report(file: BinaryIO, listing: Listing) -> None:
    listed = listing.table(slice(MOST_LISTED), as_text=True)
    detailed = _rows_to_detail(listing)
    if len(detailed) < len(listing):
        listing.omissions.append(
            f"Of {len(listing):,} {listing.noun}, the report lists {listed.height:,} and shows "
            f"{len(detailed):,} in detail: those with a star or a note, then the first."
        )
    names = ", ".join(each.name for each in listing.result.log.source.files[:3])
    title = f"{listing.noun.capitalize()} in {names}"
    body = [
        tag("header", tag("p", "Episode Studio report"), tag("h1", title)),
        *(tag("p", each, class_="notice") for each in listing.notices + listing.omissions),
        *_overview(listing),
        tag("h2", f"{listing.noun.capitalize()} ({len(listing):,})"),
        *_table(listing, listed, set(detailed)),
        *_details(listing, detailed),
        tag("footer", "A pattern shows what tends to occur together. It does not show a cause."),
    ]
    style = "".join((RESOURCES / name).read_text("utf-8") for name in ("report.css", "figure.css"))
    head = tag("head", Markup(_HEAD), tag("title", title), tag("style", Markup(style)))
    file.write(f"<!DOCTYPE html>\n{tag('html', head, tag('body', body), lang='en')}\n".encode())


def _rows_to_detail(listing: Listing) -> list[int]:
    """Every row with a star or a note, and as many of the first as there is room for."""
    marked: list[int] = []
    if listing.export.stars or listing.export.notes:
        marks = pl.concat(listing.marks(part) for part in listing.parts())
        marked = (marks["starred"] | marks["note"].is_not_null()).arg_true().to_list()
    others = sorted(set(range(min(len(listing), MOST_DETAILED))) - set(marked))
    return sorted(marked + others[: max(MOST_DETAILED - len(marked), 0)])


def _overview(listing: Listing) -> Iterator[Markup]:
    log = listing.result.log
    yield tag(
        "div",
        tag("section", tag("h2", "Data"), _facts(data_facts(log))),
        tag("section", tag("h2", "Settings"), _facts(setting_facts(listing))),
        class_="pair",
    )
    yield _figure("All events over time", figures.over_time(log, log.times, "Events"))
    counts = log.label_counts
    rows = (
        tag(
            "tr",
            tag("td", log.label_names[label], class_="text"),
            tag("td", f"{counts[label]:,}"),
            tag("td", tag("i", style=f"width:{counts[label] / counts.max():.1%}"), class_="bar"),
        )
        for label in np.argsort(-counts, kind="stable")[:_MOST_TYPES]
    )
    many = len(counts) > _MOST_TYPES
    caption = f"The {_MOST_TYPES} most frequent event types" if many else "Event types"
    yield _figure(caption, tag("table", rows, class_="types"))


def _table(listing: Listing, listed: pl.DataFrame, detailed: set[int]) -> Iterator[Markup]:
    if listed.is_empty():
        yield tag("p", "Nothing passes these settings.")
        return
    names = [name for name in listed.columns if name in _MEANINGS]
    titles = listing.titles(slice(listed.height))
    rows = (
        tag(
            "tr",
            tag("td", f"{row + 1:,}", class_="rank"),
            tag(
                "td",
                _star(values),
                tag("a", title, href=f"#p{row + 1}") if row in detailed else title,
                class_="text",
            ),
            (tag("td", _number(name, values[name])) for name in names),
        )
        for row, (title, values) in enumerate(zip(titles, listed.to_dicts(), strict=True))
    )
    noun = tag("th", listing.noun.removesuffix("s"), class_="text")
    heading = tag("thead", tag("tr", tag("th"), noun, (tag("th", name) for name in names)))
    yield _facts(((name, _MEANINGS[name]) for name in names), "glossary")
    yield tag("div", tag("table", heading, tag("tbody", rows)), class_="listing")


def _details(listing: Listing, rows: list[int]) -> Iterator[Markup]:
    for done, row in enumerate(rows):
        listing.job.check()
        listing.job.report("Drawing the report", done / len(rows))
        part, pattern = slice(row, row + 1), listing.rows.pattern(row)
        values = listing.table(part).row(0, named=True)
        numbers = (
            tag("li", f"{name} ", tag("b", _number(name, value)))
            for name, value in values.items()
            if name in _MEANINGS and value is not None
        )
        occurrences = find_occurrences(listing.result, pattern, listing.job)
        yield tag(
            "article",
            tag("h3", tag("span", f"{row + 1:,}"), _star(values), listing.titles(part)[0]),
            tag("p", listing.rows.sentence(row), class_="sentence"),
            tag("ul", numbers),
            [tag("blockquote", values["note"])] if values.get("note") else [],
            _figures(listing, pattern, occurrences) if len(occurrences) else [],
            id=f"p{row + 1}",
        )


def _figures(listing: Listing, pattern: Pattern, occurrences: Ints) -> Iterator[Markup]:
    log = listing.result.log
    times = log.times[occurrences]
    yield _figure("When it occurs", figures.over_time(log, times.min(axis=1), "Occurrences"))
    if len(pattern.steps) > 1 or (pattern.kind == "parallel" and len(pattern) > 1):
        colours = dict(zip(dict.fromkeys(pattern.labels), cycle(_COLOURS)))
        legend = [tag("span", tag("i", class_=c), label) for label, c in colours.items()]
        shown = min(len(occurrences), figures.MOST_ALIGNED)
        caption = f"{shown:,} of {len(occurrences):,} occurrences, aligned"
        yield _figure([caption, *legend], figures.aligned(log, occurrences, colours))
        lengths = np.diff(times[:, np.cumsum([len(step) for step in pattern.steps]) - 1])
        gaps = (
            _figure(
                f"Gap {Pattern(pattern.kind, pattern.steps[step : step + 2])}",
                figures.gaps(log, lengths[:, step], listing.result.plan.k),
            )
            for step in range(min(lengths.shape[1], _MOST_GAPS))
        )
        yield tag("div", gaps, class_="pair")
    yield _examples(listing, occurrences[:_EXAMPLES])


def _examples(listing: Listing, occurrences: Ints) -> Markup:
    log = listing.result.log
    table = log.describe(occurrences.ravel())
    table = table.drop("case") if log.case_count == 1 else table
    cells = [tag("tr", (tag("td", str(cell)) for cell in row)) for row in table.iter_rows()]
    size = occurrences.shape[1]
    return tag(
        "details",
        tag("summary", "Its first occurrences in the data"),
        tag(
            "table",
            tag("thead", tag("tr", (tag("th", name) for name in table.columns))),
            (tag("tbody", cells[start : start + size]) for start in range(0, len(cells), size)),
        ),
    )


def _facts(facts: Iterable[tuple[str, str]], style: str = "facts") -> Markup:
    return tag("dl", *((tag("dt", name), tag("dd", text)) for name, text in facts), class_=style)


def _figure(caption: str | Iterable[str], content: Markup) -> Markup:
    return tag("figure", tag("figcaption", caption), content)


def _star(values: dict[str, Any]) -> str:
    return tag("em", "★ ", title="Starred") if values.get("starred") else ""


def _number(name: str, value: float | None) -> str:
    if value is None:
        return "–"
    return format(value, "," if isinstance(value, int) else number_format(name))
