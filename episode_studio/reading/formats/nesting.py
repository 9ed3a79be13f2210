"""Turns nested records into rows: fields get dotted paths, and lists of events are spread out."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import polars as pl

from episode_studio.reading import limits
from episode_studio.reading.options import ReadOptions
from episode_studio.reading.roles.clues import TIME_WORDS, weight_of
from episode_studio.reading.roles.words import words_of

Row = dict[str, str | None]
# For the path of each list that is spread out, the path under which its items' fields go.
Spread = Mapping[str, str]
LIST_NAME = "list"  # the field that tells the items of several lists apart

_LISTS_OF_LABELS = {
    "event",
    "activities",
    "action",
    "item",
    "label",
    "sequence",
    "trace",
    "step",
    "path",
}


def lists_of_events(records: Sequence[Any], options: ReadOptions) -> Spread:
    """The lists that hold events, as opposed to an event's tags or details."""
    named = [name.casefold() for name in options.time + options.event]
    paths: dict[str, str] = {}
    prefix, level = "", 0
    while records:
        level += 1
        limits.NESTING.check(level)
        scalars, lists = _fields(records, prefix)
        asked = [p for p in lists if any(f"{n}.".startswith(f"{p.casefold()}.") for n in named)]
        has_time = any(map(_is_time, scalars))
        of_records = {p: items for p, items in lists.items() if isinstance(items[0], dict)}
        of_values = [path for path in lists if path not in of_records]
        candidates = [
            path
            for path, items in of_records.items()
            if not has_time
            or _last_word(path) in _LISTS_OF_LABELS - {"item", "label"}
            or _promise(items)[0]
        ]
        wanted = [path for path in asked if path in of_records] or candidates
        if not wanted:
            # Parallel lists, such as of times and of labels, are spread out side by side.
            spread = [
                path
                for path in of_values
                if path in asked
                or (not has_time and (_is_time(path) or _last_word(path) in _LISTS_OF_LABELS))
            ]
            lengths = {len(lists[path]) for path in spread}
            return paths | {path: path for path in of_values if len(lists[path]) in lengths}
        path = max(wanted, key=lambda each: _promise(lists[each]))
        # Such as `clicks` and `orders`: further lists with the same time, or all the same fields.
        fields = _fields(lists[path][:50], "")[0]
        for other, items in of_records.items():
            own = _fields(items[:50], "")[0]
            if own == fields or any(map(_is_time, own & fields)):
                paths[other] = path
        records, prefix = lists[path][:200], f"{path}."
    return paths


def with_late_lists(
    spread: Spread, first: Sequence[Any], later: Sequence[Any], options: ReadOptions
) -> Spread:
    """Adds the lists of events that were empty or missing in the first records."""
    samples = {
        key: record
        for record in later
        if isinstance(record, dict)
        for key, value in record.items()
        if type(value) is list and value and key not in spread
    }
    found = lists_of_events([*samples.values(), *first], options) if samples else {}
    targets = {found[path]: target for path, target in spread.items() if path in found}
    return {path: targets[to] for path, to in found.items() if to in targets} | dict(spread)


def unread_lists(frame: pl.DataFrame) -> tuple[str, ...]:
    """A notice for each column that holds, as text, lists of records with times."""
    firsts = {
        cells.name: cells.filter(cells.str.starts_with("[{")).first()
        for cells in frame.select(pl.col(pl.String))
    }
    return tuple(
        f"did not read the list {name} as events"
        for name, text in firsts.items()
        if any(map(_is_time, re.findall(r"""["'](\w+)["']: """, str(text).partition("}")[0])))
    )


def rows_of(record: Mapping[str, Any], spread: Spread, prefix: str = "") -> list[Row]:
    """A row for the record, or one for each item of its lists at the `spread` paths."""
    shared: Row = {}
    lists: dict[str, list[Any]] = {}
    _flatten(record, prefix, spread, shared, lists, 1)
    if not lists:
        return [shared]
    rows = []
    for items in zip_longest(*lists.values()):
        row, inner = dict(shared), [Row()]
        for path, item in zip(lists, items, strict=True):
            if isinstance(item, dict):
                inner = rows_of(item, spread, f"{path}.")
            elif isinstance(item, list):  # a pair such as [time, label]
                row |= {f"{path}.{number}": _text(each) for number, each in enumerate(item, 1)}
            else:
                row[path] = _text(item)
        rows += [row | each for each in inner]
    return rows


def _flatten(
    record: Mapping[str, Any],
    prefix: str,
    spread: Spread,
    row: Row,
    lists: dict[str, list[Any]],
    level: int,
) -> None:
    limits.NESTING.check(level)
    for key, value in record.items():
        if type(value) is str:
            row[prefix + key] = value
        elif isinstance(value, dict):
            _flatten(value, f"{prefix}{key}.", spread, row, lists, level + 1)
        elif isinstance(value, list) and prefix + key in spread:
            target = spread[prefix + key]
            if list(spread.values()).count(target) > 1:
                value = [
                    {LIST_NAME: key, **(v if isinstance(v, dict) else {key: v})} for v in value
                ]
            lists.setdefault(target, []).extend(value)
        elif value is not None or prefix + key not in spread:
            row[prefix + key] = _text(value)


def _text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    level, inner = 0, [value]
    while inner := [each for each in inner if isinstance(each, list | dict)]:
        limits.NESTING.check(level := level + 1)
        inner = [x for each in inner for x in (each.values() if isinstance(each, dict) else each)]
    return json.dumps(value, ensure_ascii=False)


def _fields(records: Iterable[Any], prefix: str) -> tuple[set[str], dict[str, list[Any]]]:
    """The paths of single values, and all items of each list that has any."""
    scalars: set[str] = set()
    lists: dict[str, list[Any]] = {}
    pending = [(prefix, record) for record in records if isinstance(record, dict)]
    for start, record in pending:  # grows as it is walked
        for key, value in record.items():
            if isinstance(value, dict):
                pending.append((f"{start}{key}.", value))
            elif not isinstance(value, list):
                scalars.add(start + key)
            elif value:
                lists.setdefault(start + key, []).extend(value)
    return scalars, lists


def _promise(items: Sequence[Any]) -> tuple[bool, int]:
    return any(map(_is_time, _fields(items[:50], "")[0])), len(items)


def _last_word(path: str) -> str:
    return "".join(words_of(path)[-1:])


def _is_time(path: str) -> bool:
    return weight_of(path.rpartition(".")[2], TIME_WORDS) >= 3
