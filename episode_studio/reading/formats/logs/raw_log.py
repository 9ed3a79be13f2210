"""A program's log: a line for each event, perhaps with further lines such as a stack trace."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from episode_studio.job import Job
from episode_studio.reading.formats.logs.keyed_columns import (
    doubled_entries,
    keyed_columns,
    may_be_time,
    with_escaped_messages_labelled,
    with_keys_below,
)
from episode_studio.reading.formats.logs.line_format import LineFormat
from episode_studio.reading.formats.logs.messages import (
    message_labels,
    request_labels,
    with_messages_below,
)
from episode_studio.reading.formats.logs.shapes import SHAPE, cells_at, lines_and_shapes, matched
from episode_studio.reading.formats.logs.subjects import with_one_subject, with_subjects
from episode_studio.reading.formats.logs.templates import labels_of
from episode_studio.reading.formats.table import Table, passed_over
from episode_studio.reading.formats.text_file import Text
from episode_studio.reading.options import ReadOptions
from episode_studio.wording import counted

_NAME, LABELLED = "raw log", "text of times and labels"


def read_raw_log(
    text: Text, form: LineFormat, case: Sequence[str], job: Job, *, whole: bool
) -> Table:
    """`case` is what the user named, which may be a word of the messages."""
    lines, shapes = lines_and_shapes(text, form.pattern, job, whole)
    groups = matched(shapes, form.pattern, job)
    starts_event = groups["message"].is_not_null()
    fields = _columns(groups, shapes, starts_event, form)
    events, notices = lines, tuple[str, ...]()
    if not starts_event.all():
        starts_event = starts_event.gather(lines["shape"].to_physical())
        if form.omits_same_time and form.has_message_below:  # the time has a line of its own
            starts_event &= ~starts_event.shift(fill_value=False)
        if form.has_message_above:
            lines, starts_event = _with_times_first(lines, starts_event)
        events = lines.filter(starts_event)
    frame = events.lazy().select(fields).collect()
    if events is not lines:
        frame, notices = _with_further_lines(frame, lines, starts_event)
    if form.omits_same_time:
        frame = frame.with_columns(pl.col("time").cast(pl.String).replace("", None).forward_fill())
    if form.has_message_below:
        frame = with_keys_below(frame, form) if form.keys else with_messages_below(frame)
    elif form.keys and form.event == "template":
        frame = with_escaped_messages_labelled(frame, shapes)
    if form.has_labels:
        frame = frame.with_columns(template=labels_of(frame["message"]))
    if form.time_key and form.time_key not in frame:
        frame = frame.rename({"time": form.time_key})
    name = "web server log" if form.is_web else "log of keys and values" if form.keys else _NAME
    table = Table(
        frame,
        LABELLED if form.has_labels else name,
        _roles(frame, form, has_time="time" in groups),
        is_whole=whole or text.is_short,
        damaged=doubled_entries(frame, form.keys) if form.keys and form.has_message_below else {},
        notices=notices,
    )
    if form.event != "template" or form.keys:
        return table
    return with_subjects(table, case, events, groups, text.head_lines.count("\n") + 1)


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
        no_time=not (time or (form.keys and any(map(may_be_time, frame.head(400))))),
        no_case=not (case or form.keys),
        no_end=bool(form.event),
        no_state=bool(form.event),
        layout="log",
        ties="row-order",
    )


def read_alike(tables: Sequence[Table]) -> list[Table]:
    """Logs that are read together must agree on their templates and their cases."""
    logs = [t for t in tables if t.format_name in (_NAME, LABELLED) and "template" in t.frame]
    if len(logs) < 2:
        return list(tables)
    label = labels_of if any(table.format_name == LABELLED for table in logs) else message_labels
    templates = label(pl.concat(table.frame["message"].cast(pl.String) for table in logs))
    alike, start = [], 0
    for table in logs:
        own = templates.slice(start, table.frame.height)
        alike.append(replace(table, frame=table.frame.with_columns(template=own)))
        start += len(own)
    shared = dict(zip(logs, with_one_subject(alike), strict=True))
    return [shared.get(table, table) for table in tables]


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
            columns[name] = cells_at(group, start, is_event, to_the_end=is_last)
        start += group.str.len_chars()
    if form.keys and not form.has_message_below:
        records = shapes.set(~is_event, None) if form.time_key else messages
        values, messages = keyed_columns(form, shapes, records, taken=columns)
        columns |= values
    if form.event == "template" and not (form.has_message_below or form.has_labels):
        templates = request_labels(messages) if form.is_web else message_labels(messages)
        columns["template"] = pl.lit(templates).gather(SHAPE)
    return [columns[name].alias(name) for name in sorted(columns, key=lambda each: each != "time")]


def _with_times_first(lines: pl.DataFrame, is_time: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    """Each time changes places with the message above it."""
    is_filled = lines["text"].str.contains(r"\S")
    lines, is_time = lines.filter(is_filled), is_time.filter(is_filled)
    moves = is_time & ~is_time.shift(fill_value=True)
    order = pl.int_range(len(moves), eager=True) - moves + moves.shift(-1, fill_value=False)
    return lines[order], is_time.gather(order)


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
