"""Finds how a text file is laid out, and reads one of rows and columns a block at a time."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import accumulate

import numpy as np
import polars as pl

from episode_studio.errors import InputError
from episode_studio.events.threads import in_threads
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.formats.aligned import Aligned
from episode_studio.reading.formats.delimited import (
    DELIMITERS,
    Delimited,
    best_delimited,
    end_of_records,
    lines_of,
)
from episode_studio.reading.formats.header import TOP_ROWS, rows_without_data
from episode_studio.reading.formats.logs.keyed_values import keys_of
from episode_studio.reading.formats.logs.line_format import UNTIMED
from episode_studio.reading.formats.logs.raw_log import read_raw_log
from episode_studio.reading.formats.logs.recognising import line_format
from episode_studio.reading.formats.logs.shapes import plain
from episode_studio.reading.formats.sequences import lines_of_labels, read_lines
from episode_studio.reading.formats.table import (
    Damaged,
    Pieces,
    Table,
    check_labels,
    compact_schema,
)
from episode_studio.reading.formats.text_file import BLOCK_BYTES, HEAD_BYTES, Text
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.roles.clues import (
    CASE_WORDS,
    EVENT_WORDS,
    ID_WORDS,
    names_a_role,
    weight_of,
)
from episode_studio.wording import setting

_LOG_LINES = 400
_SMALL_BYTES = 4_000_000  # in a smaller file, it is not worth finding out which text repeats
_MOST_CELLS_A_BLOCK = 8 * BLOCK_BYTES
_DELIMITER_CALLED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", " ": "space"}


def read_text_table(text: Text, options: ReadOptions, job: Job, *, whole: bool) -> Table:
    lines = lines_of(text.head_lines or text.head, TOP_ROWS + (options.header_row or 0))
    delimiter = _delimiter(options.delimiter)
    is_open = not (options.layout or options.header_row)
    form = None
    named = options.time + options.event + options.case
    are_numbered = any(re.fullmatch("(column )?[0-9]+", str(each)) for each in named)
    is_table = delimiter is not None or are_numbered or _has_header(lines)
    if options.layout == "log" or (is_open and not is_table):
        form = line_format(lines_of(plain(text.head_lines.encode()).decode(), _LOG_LINES))
        if options.layout or (form and form.is_log and not form.may_be_case):
            return read_raw_log(text, form or UNTIMED, options.case, job, whole=whole)
    if options.layout == "lines" or (
        is_open and {*options.time, *options.event} <= {"step", "event"}
    ):
        sequences = lines_of_labels(lines, delimiter, options)
        if sequences is not None:
            return read_lines(text, sequences, job, whole=whole)
    if form and form.is_log:
        return read_raw_log(text, form, options.case, job, whole=whole)
    layout = _layout(lines, delimiter, options.header_row)
    is_steady = layout.top.width > 1 and layout.top.typed and not layout.has_message
    if form and form.is_log is None and not is_steady:
        return read_raw_log(text, form, options.case, job, whole=whole)
    return _read_rows(text, layout, options, job, whole)


def _has_header(lines: list[str]) -> bool:
    """Whether the text plainly starts as a delimited table, as most do."""
    header, row = [*lines, ""][:2]
    cells = max((header.split(each) for each in DELIMITERS if each in row), key=len, default=[])
    if sum(map(names_a_role, cells)) < 2 or re.search("[0-9]:[0-9]|[0-9]{6}", header):
        return False
    # If the next line has the same keys, each cell has its own heading.
    return not any({*keys_of(header, mark)} & {*keys_of(row, mark)} for mark in "=:")


def _read_rows(
    text: Text, layout: Delimited | Aligned, options: ReadOptions, job: Job, whole: bool
) -> Table:
    top = layout.top
    schema = pl.Schema(dict.fromkeys(top.names_for(top.width), pl.String))
    if whole:
        _check_length(text, job)
    if whole and text.file.size > _SMALL_BYTES:
        head = _after_lines(text.head_lines.encode(), layout.first_line)
        schema = compact_schema(layout.cut(head, schema.names())[0], options)
    blocks = _data_blocks(text, layout.first_line, job, whole)
    pieces, passed = Pieces(), Counter[str]()
    for frame, damaged, counts in in_threads(partial(_data_rows, layout, schema), blocks):
        passed += counts
        pieces.add(frame, damaged)
        # Messages are no labels yet, so they are not held to the limit on those.
        if options.event and options.event[0] in schema and not options.templates:
            check_labels(frame[options.event[0]])
    delimiter = "tab" if layout.delimiter == "\t" else layout.delimiter
    return Table(
        pieces.joined(),
        layout.name,
        ReadOptions(delimiter=delimiter, header_row=top.header_row),
        is_whole=whole or text.is_short,
        has_header=bool(top.header),
        damaged=pieces.damaged,
        notices=top.notices(passed),
    )


def _check_length(text: Text, job: Job) -> None:
    """Counts the lines first if the head suggests too many, which is far quicker."""
    if text.file.size / HEAD_BYTES * text.head.count("\n") > limits.LINES.most:
        for count in accumulate(block.count(b"\n") for block in text.blocks(BLOCK_BYTES, job)):
            limits.LINES.check(count)


def _data_rows(
    layout: Delimited | Aligned, schema: pl.Schema, block: bytes
) -> tuple[pl.DataFrame, Damaged, Counter[str]]:
    """The block's rows of data, and how many lines of other kinds lie among them."""
    if len(schema) > 8 and block.count(b"\n") * len(schema) > _MOST_CELLS_A_BLOCK:
        raise InputError(f"Nearly all rows are far shorter than the {len(schema):,} headings.")
    frame, damaged = layout.cut(block, schema.names())
    if isinstance(layout, Delimited) and layout.is_cut_short(block):
        damaged.setdefault(frame.height - 1, ("the file ends in the middle of it", ""))
    dropped, counts = rows_without_data(frame, layout.top)
    if dropped.any():
        is_kept = ~dropped.to_numpy()
        index = np.cumsum(is_kept) - 1
        frame = frame.filter(is_kept)
        damaged = {int(index[row]): why for row, why in damaged.items() if is_kept[row]}
    return pl.DataFrame([cells.cast(schema[cells.name]) for cells in frame]), damaged, counts


def _delimiter(given: str | None) -> str | None:
    delimiter = _DELIMITER_CALLED.get(given or "", given)
    if delimiter is not None and not re.fullmatch(r'space|[^"\r\n]|[^\w"\r\n]{2,5}', delimiter):
        raise InputError(
            f"{setting('delimiter')} takes a character, a few marks, tab or space; got {given!r}."
        )
    return delimiter


def _layout(lines: list[str], delimiter: str | None, header_row: int | None) -> Delimited | Aligned:
    if delimiter == "space":
        return Aligned(lines, header_row)
    if delimiter is not None:
        return Delimited(lines, delimiter, header_row)
    delimited = best_delimited(lines, header_row)
    if delimited is not None and delimited.top.is_convincing and delimited.fit[1] >= 0.9:
        return delimited
    aligned = Aligned(lines, header_row)
    if delimited is not None and (delimited.top.is_convincing or not aligned.top.typed):
        return delimited
    if (aligned.top.typed or _heads_cases_and_events(aligned.top.header)) and aligned.top.width > 1:
        return aligned
    # One column, perhaps with an empty one after it.
    trailing = [each for each in ",;" if all(line.endswith(each) for line in lines if line)]
    return Delimited(lines, trailing[0] if trailing else "\t", header_row)


def _heads_cases_and_events(header: tuple[str, ...]) -> bool:
    """As `user action` does, but not `Alarm text`, or a label such as `Machine fault`."""
    is_phrase = len({each[:1].isupper() for each in header}) > 1 and header[0].istitle()
    roles = (CASE_WORDS | dict.fromkeys(ID_WORDS, 1), EVENT_WORDS)
    return not is_phrase and all(weight_of(" ".join(header), each) for each in roles)


def _data_blocks(text: Text, first_line: int, job: Job, whole: bool) -> Iterator[bytes]:
    """Blocks that start with a row of data, and do not end inside a quoted cell."""
    rest = b""
    for index, lines in enumerate(text.line_blocks(BLOCK_BYTES, job, whole=whole)):
        block = rest + lines if index else _after_lines(lines, first_line)
        end = end_of_records(block)
        rest = block[end:]
        if end and not block.isspace():
            yield block[:end]
    if rest and (whole or text.is_short):
        yield rest


def _after_lines(block: bytes, count: int) -> bytes:
    return b"".join(block.split(b"\n", count)[count:])
