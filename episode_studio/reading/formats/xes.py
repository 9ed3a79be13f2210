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
from episode_studio.wording import setting

_NAME, _TIME, _CASE = "concept:name", "time:timestamp", "case:concept:name"
_LIFECYCLE = "lifecycle:transition"
_TRACE = "\0trace"  # the number of an event's trace, under a key that XML cannot hold
_CUT_SHORT = {3, 5, 6}  # expat's codes: no element found, unclosed token, partial character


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
        advice = f"Try {setting('encoding')}."
        raise InputError(f"The XES file cannot be read ({error}). {advice}") from None
    frame = pieces.joined()
    # The default of a time is a mere stand-in, such as 1970.
    defaults = (each for each in handler.defaults.items() if each[0] in frame and each[0] != _TIME)
    frame = frame.with_columns(frame[key].fill_null(value) for key, value in defaults)
    names, has_namesakes = _case_names(handler.trace_names)
    if _TRACE in frame:
        cases = pl.Series(_CASE, names, pl.String).gather(frame[_TRACE].cast(pl.UInt32))
        frame = frame.drop(_TRACE).with_columns(cases)
    frame.columns = distinct_names(frame.columns)
    labels = (_NAME,) if _NAME in frame else _classifier_keys(handler.classifier, frame.columns)
    found = ReadOptions(
        time=(_TIME,) * (_TIME in frame),
        event=labels,
        case=(_CASE,) * (_CASE in frame),
        state=(_LIFECYCLE,) * (_LIFECYCLE in frame and _LIFECYCLE not in labels),
        ties="row-order",
    )
    roles = found.case + found.event + found.time
    frame = frame.select(*roles, pl.exclude(roles))
    notices = ("told traces with the same name apart by a number",) * has_namesakes
    return Table(
        frame, "XES", found, is_whole=whole, empty_cases=handler.empty_traces, notices=notices
    )


def _case_names(given: list[str | None]) -> tuple[list[str], bool]:
    """A name of its own for each trace, and whether any had to be changed."""
    taken, uses, names = set(given), Counter[str](), []
    for number, own in enumerate(given, 1):
        name = stem = own or f"trace {number}"
        uses[stem] += 1
        if not own or uses[stem] > 1:
            while name in taken:
                name = f"{stem} ({uses[stem]})"
                uses[stem] += name in taken
        taken.add(name)
        names.append(name)
    return names, any(own and own != name for own, name in zip(given, names, strict=True))


def _classifier_keys(keys: str, known: list[str]) -> tuple[str, ...]:
    """Spaces part the keys, but a key may hold spaces too, with or without single quotes."""
    longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    found = re.findall(rf"(?<![^\s'])(?:{longest_first})(?![^\s'])", keys)
    return tuple(dict.fromkeys(filter(None, found)))


def _refuse_entity(*_: object) -> None:
    raise InputError("The file declares XML entities, which XES does not use.")


class _Handler:
    """Collects a row an event: its attributes, and its trace's under `case:`.

    The log's own attributes describe no event, so they are passed over. An attribute within
    another gets a dotted path.
    """

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.events: list[Row] = []  # of the open trace, whose attributes may yet follow
        self.classifier = ""
        self.trace_names: list[str | None] = []
        self.empty_traces = 0
        self._trace: Row | None = None
        self.defaults: Row = {}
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
                is_listed = "." in prefix and prefix in row
                row[prefix] = f"{row[prefix]}, {value}" if is_listed else value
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
            self._trace[_TRACE] = str(len(self.trace_names))
            self.trace_names.append(self._trace.pop(_CASE, None))
            self.empty_traces += not self.events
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
            return self._trace, "case:"
        is_of_events = attributes.get("scope", "event") == "event"
        if tag == "global":
            return self.defaults, "" if is_of_events else "case:"
        if tag == "classifier" and is_of_events:
            self.classifier = self.classifier or attributes.get("keys", "")
        return None
