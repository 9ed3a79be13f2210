"""A program's log: a line for each event, perhaps with further lines such as a stack trace.

Patterns are slow, and most lines differ only in their digits. So every digit, hexadecimal ones
too, is set to 0, which leaves a line's *shape*, and only the distinct shapes are matched. That
tells where the fields lie in every line of the shape, and what its template is.
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bytes
from episode_studio.events.source import coded_text, texts_by_code
from episode_studio.events.threads import in_threads
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.formats.log_lines import MESSAGE_BELOW, REQUEST, LineFormat, plain
from episode_studio.reading.formats.table import Table, passed_over
from episode_studio.reading.formats.templates import MASK, templates_of
from episode_studio.reading.formats.text_file import Text, scanned_lines
from episode_studio.reading.options import ReadOptions
from episode_studio.wording import counted

BLOCK_BYTES = 2 * 1024 * 1024  # memory for larger ones is not reused, and fresh memory is slow
_PART_BYTES = 512 * 1024  # these fit the cache, and threads seldom have to wait for the GIL
_NAME = "raw log"
_SHAPE = pl.col("shape").to_physical()  # its index among the distinct ones
_SHAPES_A_SLICE = 20_000
_HEX_LETTERS_IN_A_ROW = 4  # on each side of a digit; more only make a few more shapes


def read_raw_log(text: Text, form: LineFormat, job: Job, *, whole: bool) -> Table:
    lines, shapes = _lines_and_shapes(text, job, whole)
    groups = _matched(shapes, form.pattern, job)
    starts_event = groups["message"].is_not_null()
    fields = _columns(groups, shapes, starts_event, form)
    if starts_event.all():
        frame, notices = lines.lazy().select(fields).collect(), tuple[str, ...]()
    else:
        starts_event = starts_event.gather(lines["shape"].to_physical())
        if form.omits_same_time and form.has_message_below:  # the time has a line of its own
            starts_event &= ~starts_event.shift(fill_value=False)
        events = lines.filter(starts_event).lazy().select(fields).collect()
        frame, notices = _with_further_lines(events, lines, starts_event)
    if form.omits_same_time:
        frame = frame.with_columns(pl.col("time").cast(pl.String).replace("", None).forward_fill())
    if form.has_message_below:
        frame = _with_messages_below(frame)
    has_hosts = "host" in frame and frame["host"].n_unique() > 1
    case = ("client",) if "client" in frame else ("host",) * has_hosts
    found = ReadOptions(
        time=("date", "time") if form.keys[:1] == ("date",) else ("time",) * ("time" in frame),
        event=(form.event,) * bool(form.event),
        case=case,
        no_time="time" not in frame,
        no_case=not (case or form.keys),
        no_end=True,
        no_state=True,
        layout="log",
        ties="row-order",
    )
    name = "web server log" if form.is_web else "log of keys and values" if form.keys else _NAME
    return Table(frame, name, found, is_whole=whole or text.is_short, notices=notices)


def with_shared_templates(tables: Sequence[Table]) -> list[Table]:
    """Which words vary depends on all the messages, so files that are read together must agree."""
    logs = [table for table in tables if table.format_name == _NAME and "template" in table.frame]
    if len(logs) < 2:
        return list(tables)
    templates = _labels(pl.concat(table.frame["message"].cast(pl.String) for table in logs))
    shared, start = {}, 0
    for table in logs:
        own = templates.slice(start, table.frame.height)
        shared[table] = replace(table, frame=table.frame.with_columns(template=own))
        start += len(own)
    return [shared.get(table, table) for table in tables]


def _lines_and_shapes(text: Text, job: Job, whole: bool) -> tuple[pl.DataFrame, pl.Series]:
    """Each line's `text` and `shape`, and the distinct shapes."""
    shape_type, hex_letters = coded_text(), _hex_letters(text.head)

    def cut(block: bytes) -> pl.DataFrame:
        block = plain(block)
        shapes = scanned_lines(_zeroed(block, hex_letters)).cast(shape_type)
        texts, shapes_of_texts = pl.collect_all([scanned_lines(block), shapes])
        return pl.DataFrame({"text": texts.to_series(), "shape": shapes_of_texts.to_series()})

    pieces, count = [], 0
    for piece in in_threads(cut, text.line_blocks(BLOCK_BYTES, job, whole=whole), spare=2):
        pieces.append(piece)
        limits.LINES.check(count := count + piece.height)
    lines = pl.concat(pieces)
    return lines, texts_by_code(lines["shape"])


def _hex_letters(head: str) -> bytes:
    """`a` if ids such as `3fa9c2` are common, and `A` if such as `3FA9C2` are."""
    head = head[:20_000]
    # Beside a digit, a capital may also be part of a time: `10:00AM`, or the level in `E0312`.
    letters = "a" if re.search(r"(?m)[0-9][AP]M|^[IWEF][0-9]", head) else "aA"
    ids = {a: re.findall(f"[0-9][{a}-{chr(ord(a) + 5)}]+[0-9]", head) for a in letters}
    return bytes(ord(a) for a in letters if 10 * len(ids[a]) > head.count("\n"))


def _zeroed(block: bytes, hex_letters: bytes) -> bytes:
    copy = io.BytesIO(block)  # can be written to, and then gives its bytes without another copy
    codes = np.frombuffer(copy.getbuffer(), np.uint8)
    for start in range(0, len(codes), _PART_BYTES):
        _zero_in_place(codes[start : start + _PART_BYTES], hex_letters)
    del codes
    return copy.getvalue()


def _zero_in_place(codes: Bytes, hex_letters: bytes) -> None:
    nine = np.uint8(ord("9"))
    np.subtract(nine, codes, out=codes)  # the digits are now the least bytes, and 0 their greatest
    for first in hex_letters:  # a word with a digit is masked, whatever its letters are
        is_digit = codes < 10
        is_letter = np.uint8((ord("9") - first) % 256) - codes < 6
        for _ in range(_HEX_LETTERS_IN_A_ROW):
            is_digit[1:] |= is_digit[:-1] & is_letter[1:]
            is_digit[:-1] |= is_digit[1:] & is_letter[:-1]
        codes *= (~is_digit).view(np.uint8)
    np.clip(codes, np.uint8(9), np.uint8(255), out=codes)
    np.subtract(nine, codes, out=codes)


def _matched(shapes: pl.Series, pattern: str, job: Job) -> pl.DataFrame:
    slices = (shapes.slice(at, _SHAPES_A_SLICE) for at in range(0, len(shapes), _SHAPES_A_SLICE))
    matched = []
    for piece in in_threads(lambda each: each.str.extract_groups(pattern), slices):
        job.check()
        matched.append(piece)
    return pl.concat(matched).struct.unnest()


def _columns(
    groups: pl.DataFrame, shapes: pl.Series, is_event: pl.Series, form: LineFormat
) -> list[pl.Expr]:
    """All at once, as adding one later would make polars copy the others."""
    values = [_value_of(key, shapes) for key in form.keys]
    parts = [groups.drop("message"), *values] if values else [groups]
    columns = [pl.col("text"), *(each for part in parts for each in _fields(part, is_event))]
    if form.event == "template" and not form.has_message_below:
        named = (part[key] for part in values for key in ("message", "msg") if key in part)
        messages = pl.select(pl.coalesce(*named, groups["message"])).to_series()
        templates = _requests(messages) if form.is_web else _labels(messages)
        columns.append(pl.lit(templates).gather(_SHAPE).alias("template"))
    return sorted(columns, key=lambda each: each.meta.output_name() != "time")


def _value_of(key: str, shapes: pl.Series) -> pl.DataFrame:
    """Groups as a pattern would give them for `key=value`, but found much faster."""
    before, after = (" " + shapes).str.splitn(f" {key}=", 2).struct.unnest()
    quote, quoted, bare = after.str.extract_groups(r'^(")((?:[^"\\]|\\.)*)|^(\S*)').struct.unnest()
    return pl.DataFrame({"1": before + f"{key}=", "2": quote, key: quoted.fill_null(bare), "3": ""})


def _fields(groups: pl.DataFrame, is_event: pl.Series) -> Iterator[pl.Expr]:
    """The lines' cells for each named group. `groups` has a row for each shape."""

    def of_lines(of_shapes: pl.Series) -> pl.Expr:
        """A constant if it can be, since polars cuts at a fixed place without copying."""
        distinct = of_shapes.filter(is_event).unique()
        return pl.lit(distinct[0]) if len(distinct) == 1 else pl.lit(of_shapes).gather(_SHAPE)

    start = pl.zeros(groups.height, pl.Int64, eager=True)
    for group in groups.fill_null(""):
        length = group.str.len_chars().cast(pl.Int64)
        if not group.name.isdigit():
            if group.str.contains("0", literal=True).any():
                count = None if group.name == groups.columns[-1] == "message" else of_lines(length)
                cells = pl.col("text").str.slice(of_lines(start), count)
                cells = cells.cast(coded_text()) if group.name in ("client", "host") else cells
            else:  # without digits, a shape is the text itself
                cells = pl.lit(group.cast(coded_text())).gather(_SHAPE)
            yield cells.alias(group.name.replace("field_", "field "))
        start += length


def _with_further_lines(
    events: pl.DataFrame, lines: pl.DataFrame, starts_event: pl.Series
) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """Each event's text takes in the lines up to the next."""
    further = (
        lines.with_columns(event=starts_event.cum_sum().cast(pl.Int64) - 1)
        .filter(~starts_event)
        .filter(pl.col("text").str.contains(r"\S"))
    )
    titles = int((further["event"] < 0).sum())
    tails = further.slice(titles).group_by("event").agg(pl.col("text").str.join("\n"))
    texts = events["text"].gather(tails["event"]) + "\n" + tails["text"]
    joined = further.height - titles
    notices = (f"kept {counted(joined, 'further line')} with the event above",) * (joined > 0)
    events = events.with_columns(events["text"].scatter(tails["event"], texts))
    return events, notices + passed_over({"title row": titles})


def _with_messages_below(frame: pl.DataFrame) -> pl.DataFrame:
    """Takes the message from an entry's second line, or else from the words before its time."""
    below = frame["text"].str.extract_groups(MESSAGE_BELOW).struct.unnest()
    levels = [below["level"]] if below["level"].count() else []
    opening = frame["text"].str.extract("^([^0-9\n]*)")
    messages = below["message"].fill_null(opening)
    return frame.with_columns(*levels, messages, template=_labels(messages))


def _labels(messages: pl.Series) -> pl.Series:
    return templates_of(messages.str.strip_chars().replace("", "(no message)"))


def _requests(messages: pl.Series) -> pl.Series:
    """`GET /items/58?page=2 HTTP/1.1` as `GET /items/<*>`; any other message as its template."""
    method, path = messages.str.extract_groups(REQUEST).struct.unnest()
    requests = method + " " + path.str.replace_all("[^/.]*[0-9][^/.]*", MASK)
    others = _labels(messages.set(requests.is_not_null(), None))
    return requests.fill_null(others.cast(pl.String)).cast(coded_text())
