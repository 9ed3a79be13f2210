"""JSON and JSON Lines, and lists as Python prints them."""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.formats.header import TOP_ROWS, find_top
from episode_studio.reading.formats.logs.keyed_values import QUOTED
from episode_studio.reading.formats.nesting import (
    LIST_NAME,
    Row,
    lists_of_events,
    rows_of,
    unread_lists,
    with_late_lists,
)
from episode_studio.reading.formats.sequences import read_lists
from episode_studio.reading.formats.table import (
    Pieces,
    Table,
    distinct_names,
    frame_of_records,
    passed_over,
)
from episode_studio.reading.formats.text_file import SMALL_BLOCK_BYTES, Text
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.roles.clues import look_of, names_a_role

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|[\[\]{},]')
_REMARKS = ("//", "#", "```")
_NEXT_VALUE = re.compile(r"(?:[\s,]+|(?://|#|```).*)*+(?=.)")
_IN_JSON = {
    "(": "[",
    ",)": "]",
    ")": "]",
    "True": "true",
    "False": "false",
    "None": "null",
    "nan": "NaN",
}
_RECORDS_A_PIECE = 20_000


class _Broken(str):
    """A line that is not JSON."""


def read_json(text: Text, options: ReadOptions, job: Job, *, whole: bool, is_python: bool) -> Table:
    whole, as_json = whole or text.is_short, _python_as_json if is_python else str

    # Numbers stay as they are written. The hook lets other threads run, and this one stop.
    def checked(record: dict[str, Any]) -> dict[str, Any]:
        job.check()
        return record

    decoder = json.JSONDecoder(
        parse_int=str,
        parse_float=str,
        parse_constant=lambda _: None,
        object_hook=checked,
        strict=False,
    )
    try:
        is_lines = _is_lines(as_json(text.head_lines), decoder)
        if is_lines:
            blocks = text.line_blocks(SMALL_BLOCK_BYTES, job, whole=whole)
            records = _lines((as_json(block.decode()) for block in blocks), decoder)
        else:
            document = _document(text, as_json, decoder, job, whole)
            if not whole and _is_by_columns(document):  # of which the head has only the first
                document = _document(text, as_json, decoder, job, whole := True)
            records = iter(_records_of(document))
        first = list(islice(records, TOP_ROWS))
        name = "JSON Lines" if is_lines else "JSON"
        return replace(_table(first, records, options, job), format_name=name, is_whole=whole)
    except RecursionError:
        raise limits.NESTING.error() from None
    except UnicodeError:
        raise InputError("The JSON holds a \\u escape that stands for no character.") from None


def _python_as_json(printed: str) -> str:
    parts = re.split(f"({QUOTED})", printed.replace("\0", ""))
    between = "\0".join(parts[::2])
    for python, own in _IN_JSON.items():
        between = between.replace(python, own)
    parts[::2], parts[1::2] = between.split("\0"), map(_text_as_json, parts[1::2])
    return "".join(parts)


def _text_as_json(quoted: str) -> str:
    if "\\" not in quoted and '"' not in quoted[1:-1]:
        return f'"{quoted[1:-1]}"'
    try:
        return json.dumps(ast.literal_eval(quoted))
    except (SyntaxError, ValueError):
        return quoted  # the decoder will report it


def _table(first: list[Any], rest: Iterator[Any], options: ReadOptions, job: Job) -> Table:
    names: list[str] = []
    has_header, empty = True, 0
    notices: tuple[str, ...] = ()
    if first and isinstance(first[0], list):  # rows of cells, perhaps under a header
        rows = [[str(cell or "") for cell in row] if isinstance(row, list) else [] for row in first]
        top = find_top(rows, options.header_row)
        is_ragged = len({len(row) for row in rows[top.data_index :]}) > 1 and not top.header
        is_table = options.layout or (top.is_convincing and not is_ragged)
        if options.layout == "lines" or not is_table:
            return read_lists([*first, *rest])
        names, has_header = top.names_for(max(map(len, rows))), bool(top.header)
        first, notices = first[top.data_index :], top.notices({})
    spread = lists_of_events(first, options)
    pieces = Pieces()
    records = chain(first, rest)
    while batch := list(islice(records, _RECORDS_A_PIECE)):
        job.check()
        spread = spread and with_late_lists(spread, first, batch, options)
        flat: list[Row] = []
        for record in batch:
            if isinstance(record, _Broken):
                pieces.damaged[pieces.height + len(flat)] = ("not valid JSON", str(record))
                flat.append({})
                continue
            if isinstance(record, list):
                names += [f"column {n + 1}" for n in range(len(names), len(record))]
                record = dict(zip(names, record, strict=False))
            own = rows_of(record if isinstance(record, dict) else {"event": record}, spread)
            empty += not own
            flat += own
        pieces.add(frame_of_records(flat))
    frame = pieces.joined()
    for path in {to for path, to in spread.items() if f"{to}.{LIST_NAME}" in frame and path != to}:
        # Until a second list turned up, the items of the first were not marked.
        marks = frame[f"{path}.{LIST_NAME}"]
        frame = frame.with_columns(marks.fill_null(path.rpartition(".")[2]))
    frame.columns = distinct_names(frame.columns)
    notices += passed_over({"empty list": empty}) + (unread_lists(frame) if spread else ())
    return Table(frame, "JSON", has_header=has_header, damaged=pieces.damaged, notices=notices)


def _is_lines(head: str, decoder: json.JSONDecoder) -> bool:
    """Whether there are several lines, of which the first, and most others, stand alone."""
    lines = [line.strip() for line in head.split("\n", 50)[:50]]
    lines = [line for line in lines if line and not line.startswith(_REMARKS)]
    is_whole = [not isinstance(each, _Broken) for each in _lines(lines, decoder)]
    if lines and lines[0].rstrip().endswith("["):  # a document with a record on each line
        return False
    return len(lines) > 1 and (is_whole[0] or (lines[0][0] == "{" and all(is_whole[1:])))


def _lines(blocks: Iterable[str], decoder: json.JSONDecoder) -> Iterator[Any]:
    for block in blocks:
        for line in block.split("\n"):
            if (line := line.strip()) and not line.startswith(_REMARKS):
                try:
                    yield decoder.decode(line.removesuffix(","))
                except json.JSONDecodeError:
                    yield _Broken(line)


def _document(
    text: Text, as_json: Callable[[str], str], decoder: json.JSONDecoder, job: Job, whole: bool
) -> Any:
    if whole:
        content = bytearray()
        for block in text.blocks(SMALL_BLOCK_BYTES, job):
            content += block
            limits.DOCUMENT_BYTES.check(len(content))
        source = as_json(content.decode()).rstrip()
    else:
        source = _closed(as_json(text.head))
    values, position = [], 0
    job.report(f"Reading {text.file.name}")
    try:
        # Several values may follow one another.
        while token := _NEXT_VALUE.match(source, position):
            value, position = decoder.raw_decode(source, token.end())
            values.append(value)
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(source) or error.msg.startswith("Unterminated")
        cause = "truncated: it ends too early" if is_cut else f"not valid: {error.msg}"
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"The JSON is {cause} ({place}).") from None
    return values[0] if len(values) == 1 else values


def _closed(head: str) -> str:
    """The start of a document up to its last complete record, with its brackets closed."""
    closers = ""
    after_record = after_value = (0, "")
    for token in _TOKEN.finditer(head):
        if token[0] in ("[", "{"):
            closers = {"[": "]", "{": "}"}[token[0]] + closers
            limits.NESTING.check(len(closers))
        elif token[0] in ("]", "}"):
            closers = closers[1:]
            if closers[:1] != "}":
                after_record = (token.end(), closers)
        elif token[0] == ",":
            after_value = (token.start(), closers)
    end, closers = after_record if after_record[0] > len(head) // 2 else after_value
    return head[:end] + closers


def _is_by_columns(document: Any) -> bool:
    parts = document.values() if isinstance(document, dict) else ()
    columns = (list(each.values()) if isinstance(each, dict) else each for each in parts)
    long = (each for each in columns if isinstance(each, list) and len(each) > TOP_ROWS)
    return any(not isinstance(each[0], dict | list) for each in long)


def _records_of(document: Any) -> list[Any]:
    """The records of a document, in any of the ways in which programs lay a table out."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        names = distinct_names(map(str, document["columns"]))
        return [
            dict(zip(names, row, strict=False)) for row in document["data"] if isinstance(row, list)
        ]
    values = list(document.values())
    are_times = all(look_of(key) == "time" for key in islice(document, 50))
    if len(values) > 1 and are_times and all(isinstance(value, str) for value in values):
        return [{"time": time, "event": event} for time, event in document.items()]
    keys_are_names = any(map(names_a_role, islice(document, 50))) and not any(
        re.search(r"\d", key) for key in islice(document, 50)
    )
    if len(values) > 1 and all(isinstance(value, dict) for value in values):
        usual = Counter(frozenset(value) for value in values[:50]).most_common(1)[0][1]
        if not keys_are_names and usual > max(min(len(values), 50) / 5, 1):
            return [{"key": key, **value} for key, value in document.items()]
        if all(key.isdecimal() for value in values for key in islice(value, 5)):
            return [{name: cells.get(key) for name, cells in document.items()} for key in values[0]]
    if len(values) > 1 and all(isinstance(value, list) for value in values) and not keys_are_names:
        kinds = {frozenset(v[0]) if isinstance(v[0], dict) else None for v in values if v}
        # A list of events under the name of each case, unlike `clicks` and `orders`.
        if len(kinds) == 1 and not all(re.fullmatch("[a-z_]+s", key) for key in document):
            return [{"case": key, "events": value} for key, value in document.items()]
    return [document]
