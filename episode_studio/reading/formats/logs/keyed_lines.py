"""Finds out whether a log is made of keys and values, and where its records start."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from episode_studio.reading.formats.logs.fields import after_the_time
from episode_studio.reading.formats.logs.keyed_values import (
    MESSAGE_KEYS,
    OPENING,
    Keys,
    keys_in,
    keys_of,
    start_of_record,
)
from episode_studio.reading.formats.logs.line_format import (
    MOST,
    LineFormat,
    count_of,
    half_match,
    most_match,
)

_QUOTE = r""" *['"\[]?"""  # or whatever else may stand before a value
_MOST_LINES_AN_ENTRY = 30


def keyed_records(lines: Sequence[str], times: Sequence[str] = ()) -> LineFormat | None:
    """Nothing but keys and values. If the lines have times, one of `times` is a value."""
    fewest = len(lines) / _MOST_LINES_AN_ENTRY
    for mark in "=:":
        if 3 * count_of(lines, f"[- ]*{start_of_record(mark)}") < len(lines):
            continue
        time = next((t for t in times if count_of(lines, f".*?{mark}{_QUOTE}{t}") >= fewest), None)
        if times and time is None:
            continue
        in_lines = list(filter(None, (keys_of(line, mark) for line in lines)))
        alone = Counter(each[0] for each in in_lines if len(each) == 1)
        if len(alone) > 1 and alone.total() >= MOST * len(in_lines):
            leading = next(key for key in alone if alone[key] >= MOST * max(alone.values()))
            form = _a_line_for_each_key(lines, mark, leading)
        else:
            form = _a_line_for_each_record(lines, mark, time)
        if form:
            return form
    return None


def _a_line_for_each_key(lines: Sequence[str], mark: str, leading: str) -> LineFormat | None:
    first = Keys((leading,), mark).line_of(leading)
    records = re.split(f"\n(?={first})", "\n".join(["", *lines]))[1:]
    keys = keys_in(records, mark)
    if not (keys and keys.for_event and len(keys.names) > 1 and len(records) > 1):
        return None
    return replace(_of_keys(f"^(?P<message>{first}.*)", keys), has_message_below=True)


def _a_line_for_each_record(lines: Sequence[str], mark: str, time: str | None) -> LineFormat | None:
    keys = keys_in(lines, mark)
    if keys is None or not most_match(lines, start_of_record(mark)):
        return None
    for key in keys.names if time and len(keys.names) > 1 else ():
        usual = rf".*?\b{keys.before_value(key)}{_QUOTE}"
        if half_match(lines, f"{usual}{time}"):
            # A line with a time is an event, even if that has another key or none.
            before = rf"|{usual}|[^ \t].*?{mark}{_QUOTE}"
            form = _of_keys(f"^({before})(?P<time>{time})(?P<message>.*)", keys)
            return replace(form, time_key=key)
    pattern = f"^(?P<message>{start_of_record(mark)}.*)"
    return _of_keys(pattern, keys) if keys.for_event else None


def keyed_messages(start: str, rests: Sequence[str]) -> LineFormat | None:
    """If keys and values follow the time and its fields, and one is named like the event."""
    few = rests[:: len(rests) // 40 | 1]  # an odd step, since two kinds of line may alternate
    for keys in (keys_in(few, mark) for mark in "=:"):
        if keys is None or keys.for_event is None:
            continue
        record = re.compile(rf"(?<![^\s,;|\]])(?! )(\{{['\"]|{OPENING}{keys.before_value()})")
        found = list(filter(None, map(record.search, rests)))
        stubs = [each.string[: each.start()].lstrip(",;") + "x" for each in found]
        if len(found) > len(rests) / 2:
            fields = after_the_time(stubs, False)[0]
            if count_of(stubs, f"{fields}x$") > len(rests) / 2:
                own = keys_in([each.string[each.start() :] for each in found], keys.mark) or keys
                return _of_keys(f"{start}([,;]?){fields}(?P<message>.*)", own)
    return None


def _of_keys(pattern: str, keys: Keys) -> LineFormat:
    names = {name.lower() for name in keys.names}
    has_event = any(re.fullmatch("event[ _]?(type|name)?|activity", name) for name in names)
    is_message = not has_event and not names.isdisjoint(MESSAGE_KEYS)
    return LineFormat(pattern, event="template" * is_message, keys=keys)
