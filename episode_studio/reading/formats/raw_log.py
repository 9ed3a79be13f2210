"""A program's log: a line for each event, perhaps with further lines such as a stack trace.

Patterns are slow, and most lines differ only in their digits. So every digit, hexadecimal ones
too, is set to 0, which leaves a line's *shape*, and only the distinct shapes are matched. That
tells where the fields lie in every line of the shape, and what its template is.
"""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from episode_studio.events.arrays import Bytes
from episode_studio.events.source import coded_text, texts_by_code
from episode_studio.events.threads import in_threads
from episode_studio.job import Job
from episode_studio.reading import limits
from episode_studio.reading.formats.keyed_values import MESSAGE_KEYS, OPENING, Keys
from episode_studio.reading.formats.log_lines import (
    MESSAGE_BELOW,
    REQUEST,
    LineFormat,
    plain,
)
from episode_studio.reading.formats.table import Damaged, Table, distinct_names, passed_over
from episode_studio.reading.formats.templates import MASK, labels_of, templates_of
from episode_studio.reading.formats.text_file import Text, scanned_lines
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.roles.clues import TIME_WORDS, look_of, weight_of
from episode_studio.wording import counted

BLOCK_BYTES = 2 * 1024 * 1024  # memory for larger ones is not reused, and fresh memory is slow
_PART_BYTES = 512 * 1024  # these fit the cache, and threads seldom have to wait for the GIL
_NAME, LABELLED = "raw log", "text of times and labels"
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
        frame = _with_keys_below(frame, form) if form.keys else _with_messages_below(frame)
    if form.has_labels:
        frame = frame.with_columns(template=labels_of(frame["message"]))
    if form.time_key and form.time_key not in frame:
        frame = frame.rename({"time": form.time_key})
    name = "web server log" if form.is_web else "log of keys and values" if form.keys else _NAME
    return Table(
        frame,
        LABELLED if form.has_labels else name,
        _roles(frame, form, has_time="time" in groups),
        is_whole=whole or text.is_short,
        damaged=_doubled(frame, form.keys) if form.keys and form.has_message_below else {},
        notices=notices,
    )


def _roles(frame: pl.DataFrame, form: LineFormat, *, has_time: bool) -> ReadOptions:
    """If there is a time, it is the first column."""
    time = tuple(frame.columns[:has_time])
    if form.time_key and re.match("[0-9]+:", str(frame.head(1).to_series().first())):
        time = (*(name for name in frame.columns[1:] if name.lower() == "date"), *time)
    has_hosts = "host" in frame and frame["host"].n_unique() > 1
    case = ("client",) if "client" in frame else ("host",) * has_hosts
    return ReadOptions(
        time=time,
        event=(form.event,) * bool(form.event),
        case=case,
        no_time=not (time or (form.keys and any(map(_may_be_time, frame.head(400))))),
        no_case=not (case or form.keys),
        no_end=bool(form.event),
        no_state=bool(form.event),
        layout="log",
        ties="row-order",
    )


def _may_be_time(cells: pl.Series) -> bool:
    """A log is written in order, so numbers that go up and down, as in `time=31ms`, are not it."""
    texts = cells.cast(pl.String).drop_nulls()
    steps = texts.str.extract("^[0-9.]+", 0).cast(pl.Float64, strict=False).diff().drop_nulls()
    is_named = cells.name == "prefix" or weight_of(cells.name, TIME_WORDS) > 1
    is_date = len(texts) > 0 and look_of(texts[0]) == "time"
    return is_date or (is_named and 10 * (steps < 0).sum() <= len(steps))


def _doubled(frame: pl.DataFrame, keys: Keys) -> Damaged:
    """Where an entry lacks its first key, it has become part of the one above."""
    counts = frame["text"].str.count_matches(f"(?m)^[- ]*{keys.before_value(keys.for_event or '')}")
    return dict.fromkeys((counts > 1).arg_true(), (f"it has {keys.for_event} twice", ""))


def with_shared_templates(tables: Sequence[Table]) -> list[Table]:
    """Which words vary depends on all the messages, so files that are read together must agree."""
    logs = [t for t in tables if t.format_name in (_NAME, LABELLED) and "template" in t.frame]
    if len(logs) < 2:
        return list(tables)
    label = labels_of if any(table.format_name == LABELLED for table in logs) else _labels
    templates = label(pl.concat(table.frame["message"].cast(pl.String) for table in logs))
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
    messages, columns = groups["message"], {"text": pl.col("text")}
    start = pl.zeros(groups.height, pl.Int64, eager=True)
    for group in groups.fill_null(""):
        name = group.name.replace("field_", "field ")
        if not name.isdigit() and not (form.keys and name == "message"):
            is_last = name == groups.columns[-1] == "message"
            columns[name] = _cells(group, start, is_event, to_the_end=is_last)
        start += group.str.len_chars()
    if form.keys and not form.has_message_below:
        records = shapes.set(~is_event, None) if form.time_key else messages
        values, messages = _keyed_columns(form, shapes, records, taken=columns)
        columns |= values
    if form.event == "template" and not (form.has_message_below or form.has_labels):
        templates = _requests(messages) if form.is_web else _labels(messages)
        columns["template"] = pl.lit(templates).gather(_SHAPE)
    return [columns[name].alias(name) for name in sorted(columns, key=lambda each: each != "time")]


def _keyed_columns(
    form: LineFormat, shapes: pl.Series, records: pl.Series, taken: Iterable[str]
) -> tuple[dict[str, pl.Expr], pl.Series]:
    """A column for each key, and each shape's message. `records` are the shapes' last parts."""
    assert form.keys is not None
    columns, messages, is_event = {}, records, records.is_not_null()
    start = shapes.str.len_chars() - records.str.len_chars()
    for key, name in _names_of(form, taken).items():
        within, values = form.keys.values(key, records)
        cells = _cells(values.alias(name), start + within, is_event)
        if values.str.contains(r"\\u[0-9a-f]{4}").any():  # as JSON spells other letters
            cells = ('"' + cells.cast(pl.String) + '"').str.json_path_match("$").fill_null(cells)
        if key.lower() in MESSAGE_KEYS:
            messages = values.fill_null(messages)
        if key == form.keys.for_event and not form.event:
            # Other lines among them, such as `Server started`, are labelled as in any log.
            is_record = records.str.contains(f"^{OPENING}{form.keys.before_any_value}")
            others = records.set(values.is_not_null() & is_record, None)
            if others.count():
                cells = pl.lit(_labels(others).cast(pl.String)).gather(_SHAPE).fill_null(cells)
        columns[name] = cells
    return columns, messages


def _names_of(form: LineFormat, taken: Iterable[str]) -> dict[str, str]:
    """The column of each key."""
    keys = [key for key in form.keys.names if key != form.time_key] if form.keys else []
    return dict(zip(keys, distinct_names([*taken, "template", *keys])[-len(keys) :], strict=True))


def _cells(
    part: pl.Series, start: pl.Series, is_event: pl.Series, *, to_the_end: bool = False
) -> pl.Expr:
    """What each line has where its shape has `part`."""

    def of_lines(of_shapes: pl.Series) -> pl.Expr:
        """A constant if it can be, since polars cuts at a fixed place without copying."""
        distinct = of_shapes.cast(pl.Int64).filter(is_event).unique()
        return pl.lit(distinct[0]) if len(distinct) == 1 else pl.lit(of_shapes).gather(_SHAPE)

    if not part.str.contains("0", literal=True).any():  # without digits, a shape is the text itself
        return pl.lit(part.cast(coded_text())).gather(_SHAPE)
    count = None if to_the_end else of_lines(part.str.len_chars().fill_null(0))
    cells = pl.col("text").str.slice(of_lines(start), count)
    cells = cells.replace("", None) if part.filter(is_event).has_nulls() else cells
    return cells.cast(coded_text()) if part.name in ("client", "host") else cells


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


def _with_keys_below(frame: pl.DataFrame, form: LineFormat) -> pl.DataFrame:
    """Each key of an entry has a line of its own."""
    assert form.keys is not None
    for key, name in _names_of(form, frame.columns).items():
        values = form.keys.values(key, frame["text"])[1]
        is_message = form.event and key.lower() in MESSAGE_KEYS
        if (is_message or key == form.keys.for_event) and values.has_nulls():
            values = values.fill_null(_with_messages_below(frame)["template"].cast(pl.String))
        frame = frame.with_columns(values.alias(name))
        frame = frame.with_columns(template=_labels(values)) if is_message else frame
    return frame


def _labels(messages: pl.Series) -> pl.Series:
    return templates_of(messages.str.strip_chars().replace("", "(no message)"))


def _requests(messages: pl.Series) -> pl.Series:
    """`GET /items/58?page=2 HTTP/1.1` as `GET /items/<*>`; any other message as its template."""
    method, path = messages.str.extract_groups(REQUEST).struct.unnest()
    requests = method + " " + path.str.replace_all("[^/.]*[0-9][^/.]*", MASK)
    others = _labels(messages.set(requests.is_not_null(), None))
    return requests.fill_null(others.cast(pl.String)).cast(coded_text())
