"""A column for each key of a log."""

from collections.abc import Iterable

import polars as pl

from episode_studio.events.source import coded
from episode_studio.reading.formats.logs.keyed_values import MESSAGE_KEYS, Keys, start_of_record
from episode_studio.reading.formats.logs.line_format import LineFormat
from episode_studio.reading.formats.logs.messages import message_labels, with_messages_below
from episode_studio.reading.formats.logs.shapes import SHAPE, cells_at
from episode_studio.reading.formats.table import Damaged, distinct_names
from episode_studio.reading.roles.clues import TIME_WORDS, look_of, weight_of

_ESCAPE = r"\\[u0][0-9a-f]{4}"  # as JSON spells other letters, in a shape


def keyed_columns(
    form: LineFormat, shapes: pl.Series, records: pl.Series, taken: Iterable[str]
) -> tuple[dict[str, pl.Expr], pl.Series]:
    """A column for each key, and each shape's message. `records` are the shapes' last parts."""
    assert form.keys is not None
    columns, messages, is_event = {}, records, records.is_not_null()
    start = shapes.str.len_chars() - records.str.len_chars()
    for key, name in _names_of(form, taken).items():
        within, values = form.keys.values(key, records)
        cells = cells_at(values.alias(name), start + within, is_event)
        if values.str.contains(_ESCAPE).any():
            cells = ('"' + cells.cast(pl.String) + '"').str.json_path_match("$").fill_null(cells)
        if key.lower() in MESSAGE_KEYS:
            messages = values.fill_null(messages)
        if key == form.keys.for_event and not form.event:
            # Other lines among them, such as `Server started`, are labelled as in any log.
            is_record = records.str.contains(f"^{start_of_record(form.keys.mark)}")
            others = records.set(values.is_not_null() & is_record, None)
            if others.count():
                labels = message_labels(others).cast(pl.String)
                cells = pl.lit(labels).gather(SHAPE).fill_null(cells)
        columns[name] = cells
    return columns, messages


def with_escaped_messages_labelled(frame: pl.DataFrame, shapes: pl.Series) -> pl.DataFrame:
    """A shape has lost the digits of an escape, so the labels must come from the messages."""
    names = [name for name in frame.columns if name.lower() in MESSAGE_KEYS]
    if not (names and shapes.str.contains(_ESCAPE).any()):
        return frame
    labels = message_labels(frame[names[-1]].cast(pl.String)).cast(pl.String)
    return frame.with_columns(template=coded(labels.fill_null(frame["template"].cast(pl.String))))


def with_keys_below(frame: pl.DataFrame, form: LineFormat) -> pl.DataFrame:
    """Each key of an entry has a line of its own."""
    assert form.keys is not None
    for key, name in _names_of(form, frame.columns).items():
        values = form.keys.values(key, frame["text"])[1]
        is_message = form.event and key.lower() in MESSAGE_KEYS
        if (is_message or key == form.keys.for_event) and values.has_nulls():
            values = values.fill_null(with_messages_below(frame)["template"].cast(pl.String))
        frame = frame.with_columns(values.alias(name))
        frame = frame.with_columns(template=message_labels(values)) if is_message else frame
    return frame


def may_be_time(cells: pl.Series) -> bool:
    """A log is written in order, so numbers that go up and down, as in `time=31ms`, are not it."""
    texts = cells.cast(pl.String).drop_nulls()
    steps = texts.str.extract("^[0-9.]+", 0).cast(pl.Float64, strict=False).diff().drop_nulls()
    is_named = cells.name == "prefix" or weight_of(cells.name, TIME_WORDS) > 1
    is_date = len(texts) > 0 and look_of(texts[0]) == "time"
    return is_date or (is_named and 10 * (steps < 0).sum() <= len(steps))


def doubled_entries(frame: pl.DataFrame, keys: Keys) -> Damaged:
    """Where an entry lacks its first key, it has become part of the one above."""
    counts = frame["text"].str.count_matches(f"(?m)^{keys.line_of(keys.for_event or '')}")
    return dict.fromkeys((counts > 1).arg_true(), (f"it has {keys.for_event} twice", ""))


def _names_of(form: LineFormat, taken: Iterable[str]) -> dict[str, str]:
    """The column of each key."""
    keys = [key for key in form.keys.names if key != form.time_key] if form.keys else []
    return dict(zip(keys, distinct_names([*taken, "template", *keys])[-len(keys) :], strict=True))
