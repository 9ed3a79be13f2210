"""A sequence of labels on each line of a text, or in each list of a list."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.source import coded_text
from episode_studio.job import Job
from episode_studio.reading.formats.table import Pieces, Table, passed_over, tidy_text
from episode_studio.reading.formats.text_file import BLOCK_BYTES, Text, lines_in
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.problems import AmbiguousReading, Candidate
from episode_studio.reading.roles.clues import look_of, names_a_role

_ARROWS, _MARKS = ("-->", "->", "=>", "→"), ("\t", ";", "|", ",")
_BETWEEN_LABELS = (*_ARROWS, *_MARKS, ">", " ")
_HEADINGS = ("sequence", "sequences", "trace", "path", "events", "activities", "variant")
_COMMENT = "^([#%] |[#%]$|@[A-Z]+[=_])"
_FOUND = ReadOptions(
    ("step",), ("event",), ("sequence",), no_end=True, no_state=True, layout="lines"
)


@dataclass(frozen=True)
class Lines:
    """How the lines are written."""

    delimiter: str
    has_names: bool  # the first cell names the sequence
    first_line: int  # from 0, after any header

    def cells(self, lines: pl.Series) -> pl.DataFrame:
        """The `line` and the `event` of each cell that is not blank."""
        if self.delimiter == " ":
            cells = lines.str.extract_all(r'"[^"]*"|\S+')
        elif len(self.delimiter) == 1 and lines.str.contains('"', literal=True).any():
            cells = lines.str.extract_all(f' *"[^"]*"|[^{self.delimiter}]+')
        else:
            cells = lines.str.split(self.delimiter)
        flat = cells.to_frame("event").with_row_index("line").explode("event", empty_as_null=True)
        return flat.with_columns(tidy_text(flat["event"].str.strip_chars(' "'))).drop_nulls()


def lines_of_labels(
    lines: Sequence[str], delimiter: str | None, options: ReadOptions
) -> Lines | None:
    """None unless the layout is given, or the same labels turn up at any place in the lines."""
    first_line = _title_count(lines) if options.header_row is None else options.header_row
    lines = [line for line in lines[first_line:] if line.strip() and not re.match(_COMMENT, line)]
    if options.layout is None and all(re.search(r"\d:\d\d|\d[-/.]\d", line) for line in lines[-3:]):
        return None  # they hold times
    delimiter = " " if delimiter == "space" else delimiter or _usual(lines, _BETWEEN_LABELS) or " "
    if options.layout is None and delimiter in _ARROWS and _are_a_table(lines, delimiter):
        return None
    rows, places = _rows_and_places(lines, delimiter)
    names = {row[0] for row in rows if places[row[0]] == {0}}
    has_names = len(rows) > 2 and len(names) == len(rows)
    found = Lines(delimiter, has_names, first_line)
    if options.layout == "lines":
        return found
    uses = Counter(label for row in rows for label in row)
    widest = max(map(len, rows), default=0)
    has_header = any(
        all(uses[cell] == 1 for cell in row)
        and (any(map(names_a_role, row)) or (len(row) == widest and not "".join(row).isdigit()))
        for row in rows[:4]
    )
    rows = [row[has_names:] for row in rows]
    if len(rows) < 2 or has_header or not _are_sequences(rows, places):
        return None
    if all(len(set(row)) == len(row) for row in rows):
        raise AmbiguousReading(
            "Each line lists items and repeats none, so it could be a sequence or a set in no "
            "order. Sets need times: end each line with |TIME, as in SPMF's streams.",
            [
                Candidate("A sequence on each line", " → ".join(rows[0][:4]), {"layout": "lines"}),
                Candidate(
                    "An event on each line", f"{max(map(len, rows)):,} columns", {"layout": "rows"}
                ),
            ],
        )
    return found


def between_steps(cells: pl.Series, *, is_sure: bool) -> str | None:
    """What parts the labels, if each cell is a sequence. Only arrows need no heading to say so."""
    lines, arrows = cells.drop_nulls().to_list(), (*_ARROWS, ">")
    is_named = cells.name.lower() in {*_HEADINGS} - {"path"}  # that may be a page's or a file's
    delimiter = _usual(lines, (*arrows, *_MARKS, " ", "-") if is_named else arrows)
    if delimiter is None:
        return None
    rows, places = _rows_and_places(lines, delimiter)
    is_plain = is_sure or (is_named and delimiter in arrows and len(places) > 1)
    return delimiter if rows and (is_plain or _are_sequences(rows, places)) else None


def _are_a_table(lines: Sequence[str], arrow: str) -> bool:
    """Under a header or after a name, with the sequences in one of its columns."""
    mark = next((each for each in _MARKS if all(each in line for line in lines)), None)
    names = {line.split(mark)[0] for line in lines}
    return mark is not None and (arrow not in lines[0] or len(names) == len(lines))


def _usual(lines: Sequence[str], delimiters: Sequence[str]) -> str | None:
    counts = ((each, sum(each in line.strip() for line in lines)) for each in delimiters)
    return next((each for each, count in counts if 3 * count > len(lines)), None)


def _rows_and_places(
    lines: Sequence[str], delimiter: str
) -> tuple[list[list[str]], dict[str, set[int]]]:
    """Each line's labels, and where in their lines each label stands."""
    cells = Lines(delimiter, False, 0).cells(pl.Series(lines, dtype=pl.String).str.head(2000))
    rows = cells.group_by("line", maintain_order=True).agg("event")["event"].to_list()
    places = defaultdict(set)
    for row in rows:
        for place, label in enumerate(row):
            places[label].add(place)
    return rows, places


def _title_count(lines: Sequence[str]) -> int:
    """The lines of text above lines of numbers, or the heading of a single column."""
    for index, line in enumerate(lines[:10]):
        are_numbers = not re.search("[A-Za-z]", "".join(lines[index:]))
        if are_numbers and re.fullmatch("[0-9][0-9 \t,;]*", line):
            widths = [len(re.split("[ \t,;]+", each.strip())) for each in lines[index - 1 :]]
            return 0 if not index or widths[0] == max(widths) else index  # the header of a table
    return int(lines[0].strip().lower() in _HEADINGS)


def _are_sequences(rows: list[list[str]], places: dict[str, set[int]]) -> bool:
    labels = [label for row in rows for label in row]
    lengths = [len(row) for row in rows]
    is_ragged = max(map(lengths.count, set(lengths))) < 0.7 * len(rows)
    looks = {label: look_of(label) for label in set(labels)}
    if max(lengths) < 3 or "time" in looks.values():
        return False
    moves = sum(len(places[label]) > 1 for label in labels) / len(labels)
    if all(look == "number" for look in looks.values()):  # far more often a table, if not ragged
        return all(map(str.isdigit, looks)) and (is_ragged or (min(lengths) > 7 and moves > 0.9))
    # Labels of several words, one on each line, make few distinct lines of their words.
    is_varied = 2 * len(set(map(tuple, rows))) > min(len(rows), 2 * len(looks))
    are_numbered = 2 * sum(look_of(row[0]) == "number" for row in rows if row) >= len(rows)
    return moves > 0.7 and is_varied and not are_numbered


def read_lines(text: Text, form: Lines, job: Job, *, whole: bool) -> Table:
    pieces, label_type = Pieces(), coded_text()
    count = comments = 0
    for index, block in enumerate(text.line_blocks(BLOCK_BYTES, job, whole=whole)):
        lines = lines_in(block).slice(0 if index else form.first_line)
        is_comment = lines.str.contains(_COMMENT)
        cells = form.cells(lines.filter(~is_comment))
        is_first = pl.col("line").is_first_distinct()
        number = is_first.cum_sum() + count
        count += cells["line"].n_unique()
        comments += int(is_comment.sum())
        name = pl.when(is_first).then("event").forward_fill() if form.has_names else number
        row = pl.int_range(pl.len(), dtype=pl.Int32)
        step = row - pl.when(is_first).then(row).forward_fill() + (not form.has_names)
        events = cells.select(sequence=name, step=step, event="event").filter(pl.col("step") > 0)
        pieces.add(events.cast({"event": label_type}))
    frame = pieces.joined()
    return Table(
        frame,
        "text of sequences",
        _FOUND,
        is_whole=whole or text.is_short,
        counts_steps=True,
        counts_cases=not form.has_names,
        empty_cases=count - frame["sequence"].n_unique(),
        notices=(
            "read each line as a sequence",
            *passed_over({"title row": form.first_line, "comment": comments}),
        ),
    )


def read_lists(sequences: Sequence[Any]) -> Table:
    """Each step of a sequence is a label, or a collection of labels that are simultaneous."""
    collections = (list, tuple, set, frozenset)
    rows = []
    for number, steps in enumerate(sequences, 1):
        if not isinstance(steps, list | tuple):
            raise InputError(
                f"Expected a list of labels for each case; got {type(steps).__name__}."
            )
        for step, each in enumerate(steps, 1):
            for label in each if isinstance(each, collections) else [each]:
                if isinstance(label, (*collections, dict)):
                    raise InputError(
                        f"Expected a label; got {type(label).__name__} in case {number}."
                    )
                rows.append((number, step, None if label is None else str(label)))
    schema = pl.Schema({"sequence": pl.Int32(), "step": pl.Int32(), "event": pl.String()})
    frame = pl.DataFrame(rows, schema, orient="row")
    empty = len(sequences) - frame["sequence"].n_unique()
    return Table(frame, "list", _FOUND, counts_steps=True, counts_cases=True, empty_cases=empty)
