"""The labels of the messages of a raw log."""

import polars as pl

from episode_studio.events.source import coded_text
from episode_studio.reading.formats.logs.known_formats import MESSAGE_BELOW, REQUEST
from episode_studio.reading.formats.logs.templates import MASK, templates_of


def with_messages_below(frame: pl.DataFrame) -> pl.DataFrame:
    """Takes the message from an entry's second line, or else from the words before its time."""
    below = frame["text"].str.extract_groups(MESSAGE_BELOW).struct.unnest()
    levels = [below["level"]] if below["level"].count() else []
    opening = frame["text"].str.extract("^([^0-9\n]*)")
    messages = below["message"].fill_null(opening)
    return frame.with_columns(*levels, messages, template=message_labels(messages))


def message_labels(messages: pl.Series) -> pl.Series:
    return templates_of(messages.str.strip_chars().replace("", "(no message)"))


def request_labels(messages: pl.Series) -> pl.Series:
    """`GET /items/58?page=2 HTTP/1.1` as `GET /items/<*>`; any other message as its template."""
    method, path = messages.str.extract_groups(REQUEST).struct.unnest()
    requests = method + " " + path.str.replace_all("[^/.]*[0-9][^/.]*", MASK)
    others = message_labels(messages.set(requests.is_not_null(), None))
    return requests.fill_null(others.cast(pl.String)).cast(coded_text())
