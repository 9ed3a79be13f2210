"""XES (IEEE 1849), the format of process mining."""

import re
from collections import Counter
from xml.parsers.expat import ExpatError, ParserCreate

import polars as pl

from episode_studio.errors import InputError
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.formats.nesting import Row
from episode_studio.reading.formats.table import Pieces, Table, distinct_names, frame_of_records
from episode_studio.reading.formats.text_file import HEAD_BYTES, SMALL_BLOCK_BYTES, Text
from episode_studio.reading.options import ReadOptions

_NAME, _TIME, _CASE = "concept:name", "time:timestamp", "case:concept:name"
_CUT_SHORT = {3, 5, 6}  # expat's codes: no element found, unclosed token, partial character


def is_xml(raw_head: bytes) -> bool:
    start = raw_head[:400].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return bool(re.match(rb"<(\?xml|!--|!DOCTYPE|(\w+:)?log[\s>/]|html)", start, re.IGNORECASE))


def read_xes(text: Text, job: Job, *, whole: bool) -> Table:
    whole = whole or text.is_short
    handler, pieces = _Handler(), Pieces()
    # XML names its own encoding, unless the user knows better.
    parser = ParserCreate("utf-8" if text.encoding else None)
    read = text.blocks if text.encoding else text.raw_blocks
    parser.StartElementHandler, parser.EndElementHandler = handler.start, handler.end
    parser.EntityDeclHandler = _refuse_entity
    try:
        for index, block in enumerate(read(SMALL_BLOCK_BYTES if whole else HEAD_BYTES, job)):
            parser.Parse(block if index else block.lstrip(b" \t\r\n"))
            if not whole and (handler.rows or handler.events):
                handler.end_trace()
            if handler.rows:
                pieces.add(frame_of_records(handler.rows))
                handler.rows.clear()
            limits.EVENTS.check(len(handler.events))
            if not whole and pieces.height:
                break
        else:
            parser.Parse(b"", True)
    except ExpatError as error:
        state = "truncated" if error.code in _CUT_SHORT else "not well-formed XML"
        raise InputError(f"The XES file is {state} ({error}).") from None
    except InputError:
        raise
    except (LookupError, ValueError) as error:  # an encoding that expat lacks
        raise InputError(f"The XES file cannot be read ({error}). Try --encoding.") from None
    frame = pieces.joined()
    frame.columns = distinct_names(frame.columns)
    labels = (_NAME,) if _NAME in frame else handler.classifier
    found = ReadOptions(
        time=(_TIME,) * (_TIME in frame),
        event=tuple(key for key in labels if key in frame),
        case=(_CASE,) * (_CASE in frame),
    )
    frame = frame.select(
        *found.case, *found.event, *found.time, pl.exclude(found.case + found.event + found.time)
    )
    notices = ("told traces with the same name apart by a number",) * handler.has_namesakes
    return Table(frame, "XES", found, is_whole=whole, notices=notices)


def _refuse_entity(*_: object) -> None:
    raise InputError("The file declares XML entities, which XES does not use.")


class _Handler:
    """Collects a row an event: its attributes, and its trace's under `case:`.

    The log's own attributes and the `global` declarations describe no event, so they are passed
    over. An attribute within another gets a dotted path.
    """

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.events: list[Row] = []  # of the open trace, whose attributes may yet follow
        self.classifier: tuple[str, ...] = ()
        self.has_namesakes = False
        self._trace: Row | None = None
        self._trace_count = 0
        self._names: Counter[str] = Counter()
        # For each open element: the row that attributes within it go to, and their prefix.
        self._open: list[tuple[Row | None, str]] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._open:
            if tag.rpartition(":")[2] != "log":
                raise InputError(
                    f"This is XML, but not XES: it starts with <{tag[:40]}>, not <log>."
                )
            self._open.append((None, ""))
            return
        row, prefix = self._open[-1]
        if "key" in attributes:
            prefix += attributes["key"]
            if row is not None and "value" in attributes:
                value = attributes["value"]
                row[prefix] = (
                    f"{row[prefix]}, {value}" if "." in prefix and prefix in row else value
                )
            prefix += "."
        else:
            row, prefix = self._start_part(tag.rpartition(":")[2], attributes) or (row, prefix)
        self._open.append((row, prefix))
        if len(self._open) > limits.NESTING.most:
            raise limits.NESTING.error()

    def end(self, _tag: str) -> None:
        self._open.pop()
        if len(self._open) == 1:
            self.end_trace()

    def end_trace(self) -> None:
        """Also ends an event that lies outside any trace, as the standard allows."""
        if self._trace is not None:
            name = self._trace.get(_CASE) or f"trace {self._trace_count}"
            self._names[name] += 1
            if self._names[name] > 1:
                name, self.has_namesakes = f"{name} ({self._names[name]})", True
            self._trace[_CASE] = name
            for event in self.events:
                event.update(self._trace)
        self.rows += self.events
        self.events, self._trace = [], None

    def _start_part(self, tag: str, attributes: dict[str, str]) -> tuple[Row, str] | None:
        if tag == "event":
            self.events.append({})
            return self.events[-1], ""
        if tag == "trace":
            self._trace = {}
            self._trace_count += 1
            return self._trace, "case:"
        if tag == "classifier" and attributes.get("scope", "event") == "event":
            # A key with spaces in it stands between single quotes.
            keys = re.findall(r"'([^']*)'|(\S+)", attributes.get("keys", ""))
            self.classifier = self.classifier or tuple(map("".join, keys))
        return None
